"""One side's grid, block and arguments for some sizes: from its launch, or else inferred."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

from cudalint import ir
from cudalint.analysis.architectures import is_valid_block
from cudalint.analysis.domain import aggregates
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.polynomial import ZERO, Polynomial
from cudalint.analysis.domain.values import Number, Pointer, Region, Value, is_composite
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites.rewrite import AxisSwap, LaunchChange, Resize
from cudalint.source import Span
from cudalint.verify.device import Shape
from cudalint.verify.inputs.footprint import Footprint, Reference, Scalar, footprint
from cudalint.verify.inputs.geometry import covering_grid
from cudalint.verify.inputs.given import Given, GivenLaunch
from cudalint.verify.inputs.host import concrete
from cudalint.verify.inputs.sizes import Sizes
from cudalint.verify.layout import Leaf
from cudalint.verify.sides import Side

_INTEGER_WORDS = ("char", "short", "int", "long")
_USUAL_SHARED_BYTES = 16 << 10


@dataclass
class Call:
    side: Side
    scalars: dict[str, Scalar]
    """By the name of the leaf."""
    grid: Shape
    block: Shape
    shared_bytes: int
    is_shared_known: bool
    launch: Span | None
    """Where the grid and block come from."""
    footprint: Footprint
    allocated: dict[str, int] = field(default_factory=dict)
    """The bytes that the host allocates, by array."""
    sources: dict[str, str] = field(default_factory=dict)
    """The array that each of the host's pointers stands for, by the host's name for it."""
    zeroed: set[str] = field(default_factory=set)
    """The outputs that the host clears first."""

    @property
    def threads(self) -> Shape:
        x, y, z = map(prod, zip(self.grid, self.block, strict=True))
        return x, y, z

    @property
    def active_grid(self) -> Shape:
        x, y, z = (
            int(min(pair)) for pair in zip(self.grid, self.footprint.active_blocks, strict=True)
        )
        return x, y, z

    @property
    def cost_a_block(self) -> float:
        return self.footprint.accesses_a_block + 2 * prod(self.block)

    @property
    def cost(self) -> float:
        """In accesses, roughly."""
        return self.cost_a_block * prod(self.active_grid)


def make_call(
    side: Side,
    launch: LaunchSite | None,
    sizes: Sizes,
    given: Given,
    usual_block: Shape,
    original: Call | None = None,
) -> Call | None:
    """A candidate takes the `original`'s arrays, and whatever else its own launch does not give.

    None if the original's block is one that no GPU runs. A candidate's is left for the device.
    """
    passed = passed_values(side, launch)
    scalars: dict[str, Scalar] = {}
    regions: dict[Region, str] = {}
    inherited = _inherited(side, original) | _same_sources(passed, original) if original else {}
    for leaf in side.leaves:
        value, chosen = passed.get(leaf.name), given.arguments.get(leaf.name)
        if leaf.is_pointer and value == ZERO and not sizes.trial.keeps_nulls:
            value = None
        own = None if leaf.is_pointer else number_in(value)
        if isinstance(chosen, int | float) and not (own is not None and leaf.name in sizes.asked):
            scalars[leaf.name] = chosen
        elif own is not None:
            scalars[leaf.name] = own
        elif leaf.name in inherited:
            scalars[leaf.name] = inherited[leaf.name]
        else:
            scalars[leaf.name] = (
                _pointer(leaf, value, regions) if leaf.is_pointer else _made_up(leaf, sizes)
            )
    wanted = given.launches[original is not None]
    if original and given.relaunches and not (original.launch and _is_sized(launch)):
        wanted = _relaunched(original, given.relaunches, wanted, scalars)
    elif original and given.relaunches:
        wanted = replace(wanted, shared_bytes=given.launches[0].shared_bytes)
    call = _with_geometry(side, scalars, launch, wanted, sizes, usual_block, original)
    if call:
        call.allocated = {
            name: r.allocated_bytes for r, name in regions.items() if r.allocated_bytes
        }
        call.sources = {region.name: name for region, name in regions.items()}
        if len(call.sources) < len(regions):
            call.sources = {}
        cleared = {regions.get(region) for region in launch.zeroed} if launch else set()
        call.zeroed = call.footprint.written & cleared
    return call


def _is_sized(launch: LaunchSite | None) -> bool:
    return bool(launch and shape_of(launch.grid) and shape_of(launch.block))


def _relaunched(
    original: Call, changes: Sequence[LaunchChange], wanted: GivenLaunch, scalars: dict[str, Scalar]
) -> GivenLaunch:
    """The original's launch as the rewrites would change it."""
    grid, block = changed_launch(original.grid, original.block, changes, scalars)
    shared = original.shared_bytes if original.is_shared_known else None
    return GivenLaunch(wanted.grid or grid, wanted.block or block, shared)


def changed_launch(
    grid: Shape, block: Shape, changes: Sequence[LaunchChange], scalars: dict[str, Any]
) -> tuple[Shape, Shape]:
    """The arguments that the changes add go in `scalars`."""
    shapes = {"grid": grid, "block": block}
    for change in changes:
        if isinstance(change, AxisSwap):
            shapes = {part: change.of(shape) for part, shape in shapes.items()}
            continue
        if isinstance(change, Resize):
            shapes["grid"], shapes["block"] = change.of(shapes["grid"], shapes["block"])
            continue
        former = shapes[change.part]
        x, y, z = (change.extent(n) if axis == change.axis else n for axis, n in enumerate(former))
        shapes[change.part] = x, y, z
        if change.extent_parameter:
            scalars[change.extent_parameter] = former[change.axis]
    return shapes["grid"], shapes["block"]


def passed_values(side: Side, launch: LaunchSite | None) -> dict[str, Value]:
    arguments = launch.arguments if launch else ()
    return {
        leaf.name: aggregates.extract(value, leaf.offset, leaf.type)
        if is_composite(each.type)
        else value
        for holder, each, value in zip(
            side.holders, side.function.parameters, arguments, strict=False
        )
        for leaf in holder.leaves
    }


def number_in(value: Value | None) -> int | float | None:
    match value:
        case Polynomial():
            return concrete(value)
        case Number():
            return value.number
        case Condition() if value.is_decided(1):
            return value.true.possible & 1
    return None


def _pointer(leaf: Leaf, value: Value | None, regions: dict[Region, str]) -> Scalar:
    if value == ZERO or leaf.type.target.kind is ir.Kind.OTHER:
        return 0
    if (
        isinstance(value, Pointer)
        and (offset := concrete(value.offset)) is not None
        and offset >= 0
    ):
        return Reference(regions.setdefault(value.region, leaf.name), offset)
    return Reference(leaf.name)


def _made_up(leaf: Leaf, sizes: Sizes) -> int | float:
    if leaf.is_float:
        return 0.5 + (zlib.crc32(leaf.name.encode()) % 997 + 1) / 1000
    if leaf.type.kind is ir.Kind.BOOL or not leaf.type.name.endswith(_INTEGER_WORDS):
        return (sizes.trial.turn + 1) % 2  # Both ways, for a flag or an enumeration.
    return sizes.choose(leaf.name) % (1 << 8 * leaf.type.size - 1)


def _same_sources(passed: Mapping[str, Value], original: Call) -> dict[str, Scalar]:
    """Where both hosts have the same names for their pointers, a swapped pair shows."""
    pointers = {name: value for name, value in passed.items() if isinstance(value, Pointer)}
    if not all(
        each.region.name and each.region.name in original.sources for each in pointers.values()
    ):
        return {}
    return {
        name: Reference(original.sources[each.region.name], offset)
        for name, each in pointers.items()
        if (offset := concrete(each.offset)) is not None
    }


def _inherited(side: Side, original: Call) -> dict[str, Scalar]:
    """By name, and then in order among those of one kind."""

    def kind(leaf: Leaf) -> tuple[bool, bool]:
        return leaf.is_pointer, leaf.is_float

    shared = {(leaf.name, kind(leaf)) for leaf in side.leaves} & {
        (leaf.name, kind(leaf)) for leaf in original.side.leaves
    }
    found = {name: original.scalars[name] for name, _ in shared}
    spare = [leaf for leaf in original.side.leaves if leaf.name not in found]
    for leaf in side.leaves:
        match = next((each for each in spare if kind(each) == kind(leaf)), None)
        if leaf.name not in found and match:
            spare.remove(match)
            found[leaf.name] = original.scalars[match.name]
    return found


def _with_geometry(
    side: Side,
    scalars: Mapping[str, Scalar],
    launch: LaunchSite | None,
    wanted: GivenLaunch,
    sizes: Sizes,
    usual_block: Shape,
    original: Call | None,
) -> Call | None:
    grid = block = shared = place = None
    if launch:
        grid, block, place = shape_of(launch.grid), shape_of(launch.block), launch.span
        shared = concrete(launch.shared_bytes)
    elif original and original.launch:
        grid, block, place = original.grid, original.block, original.launch
        shared = original.shared_bytes if original.footprint.shared_end else None
    if wanted.block and wanted.block != block:
        grid = shared = place = None  # They were made for another block.
    block = wanted.block or block or usual_block
    if not is_valid_block(block) or min(grid or (1,)) < 1:
        nothing = Footprint(active_blocks=(1, 1, 1))
        return original and Call(
            side, dict(scalars), grid or (1, 1, 1), block, 0, True, place, nothing
        )
    threads = original.threads if original else None
    place = None if wanted.grid or not grid else place
    grid = wanted.grid or grid or covering_grid(side, scalars, block, sizes.trial, threads)
    found = footprint(side, scalars, block, grid)
    shared = shared if wanted.shared_bytes is None else wanted.shared_bytes
    needed = _USUAL_SHARED_BYTES if found.shared_end > 1 << 17 else int(found.shared_end)
    is_known = shared is not None
    return Call(
        side,
        dict(scalars),
        grid,
        block,
        needed if shared is None else shared,
        is_known,
        place,
        found,
    )


def shape_of(extents: tuple[Polynomial, ...]) -> Shape | None:
    x, y, z = map(concrete, extents)
    return None if x is None or y is None or z is None else (x, y, z)
