"""What the analysis says that a launch will touch: how far, how often, and from which blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.domain.lanes import UNIFORM, values_among
from cudalint.analysis.domain.polynomial import Polynomial, known
from cudalint.analysis.domain.values import (
    UNIFORM_UNKNOWN,
    Aggregate,
    Cell,
    Pointer,
    Region,
    Unknown,
    Value,
    is_composite,
)
from cudalint.analysis.interpreter import Grid, interpret
from cudalint.analysis.trace import Access
from cudalint.verify.device import Shape
from cudalint.verify.layout import Leaf
from cudalint.verify.sides import Side

Role: TypeAlias = Literal["values", "indices", "offsets"]


class Reference(NamedTuple):
    """A pointer's value."""

    array: str
    offset: int = 0


Scalar: TypeAlias = int | float | Reference


@dataclass
class Footprint:
    ends: dict[str, float] = field(default_factory=dict)
    """For each array, one past the last byte touched, with whatever has no bound taken as zero."""
    unbounded: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    by_data: set[str] = field(default_factory=set)
    """The arrays where data decides which elements are touched."""
    types: dict[str, ir.Type] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    strides: set[str] = field(default_factory=set)
    """The names of the symbols by which loops step, such as `gridDim.x`."""
    shared_end: float = 0
    accesses_a_block: float = 0
    active_blocks: tuple[float, ...] = (inf, inf, inf)
    """Along each axis, how many blocks get past the bounds guards of the kernel's stores."""


def footprint(side: Side, scalars: Mapping[str, Scalar], block: Shape, grid: Grid) -> Footprint:
    names = {each.array for each in scalars.values() if isinstance(each, Reference)}
    regions = {name: Region(name, ir.Space.GLOBAL) for name in names}
    arguments = {}
    for holder, parameter in zip(side.holders, side.function.parameters, strict=False):
        cells = {
            leaf.offset: Cell(leaf.type.size, _value(leaf, scalars[leaf.name], regions))
            for leaf in holder.leaves
        }
        whole = Aggregate(cells, Unknown(UNIFORM))
        is_scalar = cells and not is_composite(parameter.type)
        arguments[holder.position or 0] = cells[0].value if is_scalar else whole
    accesses = interpret(side.function, block, grid, arguments).accesses
    found = Footprint(accesses_a_block=sum(a.repeats * a.threads.bit_count() for a in accesses))
    for access in accesses:
        _add(found, access)
    # A block that stores nothing outside itself has no effect.
    if stores := [a for a in accesses if a.is_write and a.region.space is ir.Space.GLOBAL]:
        limits = ([_active_blocks(each, axis) for each in stores] for axis in "xyz")
        found.active_blocks = tuple(map(max, limits))
    return found


def _value(leaf: Leaf, scalar: Scalar, regions: Mapping[str, Region]) -> Value:
    if isinstance(scalar, Reference):
        return Pointer(regions[scalar.array], known(scalar.offset))
    return UNIFORM_UNKNOWN if leaf.is_float else known(int(scalar))


def _add(found: Footprint, access: Access) -> None:
    region, end = access.region, _end(access)
    if region.space is ir.Space.GLOBAL:
        found.ends[region.name] = max(found.ends.get(region.name, 0), end)
        if access.assumptions or any(
            each.spread or each.loaded_from for each in access.offset.symbols
        ):
            found.by_data.add(region.name)
        if access.is_write:
            found.written.add(region.name)
        if access.offset.bounds()[1] == inf:
            found.unbounded.add(region.name)
        found.types.setdefault(region.name, access.type)
    elif not region.type.size:
        found.shared_end = max(found.shared_end, access.offset.bounds()[1] + access.type.size)
    for name in _arrays_read_for(access.offset):
        found.roles.setdefault(name, "indices")
    for _, tested in access.facts:
        for monomial in tested.terms:
            if any(symbol.is_counter for symbol in monomial):
                found.roles |= dict.fromkeys(_arrays_read_for(tested), "offsets")
                found.strides |= {symbol.name for symbol in monomial}


def _end(access: Access) -> float:
    """Blocks that its guards keep out are not counted, though threads that they do are."""
    last_blocks = {
        symbol: int(limit) - 1
        for symbol in access.offset.symbols
        if symbol.name.startswith("blockIdx.")
        and (limit := _active_blocks(access, symbol.name[-1])) - 1 < symbol.high
    }
    offset = access.offset.substitute(
        {s: 0 for s in access.offset.symbols if s.high == inf and s not in last_blocks}
    )
    ends = (offset.substitute(each) for each in (last_blocks, dict.fromkeys(last_blocks, 0)))
    return max(each.bounds()[1] for each in ends) + access.type.size


def _arrays_read_for(value: Polynomial) -> set[str]:
    sources = (symbol.loaded_from for symbol in value.symbols)
    return {region.name for region in sources if isinstance(region, Region)}


def _active_blocks(access: Access, axis: str) -> float:
    limit = inf
    for relation, tested in access.facts:
        for monomial, step in tested.terms.items():
            if relation == "<" and [each.name for each in monomial] == [f"blockIdx.{axis}"]:
                least_step = min(values_among(step, access.threads))
                low = tested.substitute({monomial[0]: 0}).bounds()[0]
                if least_step > 0 and low > -inf:
                    limit = min(limit, max(-(low // least_step), 1))
    return limit
