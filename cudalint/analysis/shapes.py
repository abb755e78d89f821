"""Block shapes for a kernel whose launch does not give one."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK, is_valid_block
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.trace import Shape

_ASSERTIONS = frozenset({"__cudalint_assert", "__builtin_assume"})
_USUAL_SHAPES: dict[int, tuple[Shape, ...]] = {
    1: ((256, 1, 1), (64, 1, 1)),
    2: ((16, 16, 1), (32, 8, 1), (8, 8, 1), (32, 32, 1)),
    3: ((8, 8, 4), (32, 4, 2), (4, 4, 4)),
}


class Declared(NamedTuple):
    shape: Shape
    evidence: str


def declared_shape(instance: ir.Instance, configured: Shape | None) -> Declared | None:
    """The shape that the kernel itself or the settings state."""
    asserted, axes = _asserted_extents(instance.function), _axes_used(instance.function)
    open_axes = axes - asserted.keys()
    extents = [asserted.get(axis, 1) for axis in range(3)]
    if not open_axes and asserted:
        evidence = "an assertion on `blockDim`"
    elif len(open_axes) == 1 and instance.max_threads:
        extents[min(open_axes)] = instance.max_threads // prod(extents)
        evidence = "`__launch_bounds__`"
    else:
        evidence = ""
    x, y, z = extents
    if evidence and is_valid_block((x, y, z)):
        return Declared((x, y, z), evidence)
    return Declared(configured, "the settings") if configured else None


def plausible_shapes(instance: ir.Instance, block: Sequence[Polynomial] = ()) -> list[Shape]:
    """The usual shapes that agree with what is known, which may include parts of the `block`."""
    function = instance.function
    fixed = _asserted_extents(function)
    fixed |= {axis: extent.constant for axis, extent in enumerate(block) if extent.constant}
    rank = 1 + max(axis for axis in _axes_used(function) if axis == 0 or fixed.get(axis) != 1)
    bounded = _shapes_of(instance.max_threads) if rank == 2 and instance.max_threads else []
    usual = [
        (fixed.get(0, x), fixed.get(1, y), fixed.get(2, z))
        for x, y, z in (*_USUAL_SHAPES[rank], *bounded)
    ]
    narrowed = [
        (x, fixed.get(1, max(1, min(y, 256 // x))), z)
        if x * y * z > MOST_THREADS_PER_BLOCK
        else (x, y, z)
        for x, y, z in usual
    ]
    candidates = list(dict.fromkeys(filter(is_valid_block, narrowed))) or list(_USUAL_SHAPES[rank])
    limits = _tile_limits(function)
    for keeps in (
        lambda shape: not block or fits(shape, block),
        lambda shape: prod(shape) <= (instance.max_threads or MOST_THREADS_PER_BLOCK),
        lambda shape: all(shape[axis] <= limit for axis, limit in limits),
        lambda shape: prod(shape) == instance.max_threads and fixed.get(1, 1) == 1,
    ):
        candidates = list(filter(keeps, candidates)) or candidates
    return candidates


def tile_shape(instance: ir.Instance) -> Shape | None:
    """The shape of its tiles, if thread indices go straight into any."""
    usual = plausible_shapes(instance)[0]
    limits = _tile_limits(instance.function)
    # A tile's rows are often padded by one.
    x, y, z = (
        min((limit - limit % 2 or 1 for at, limit in limits if at == axis), default=usual[axis])
        for axis in range(3)
    )
    fits_bounds = x * y * z <= (instance.max_threads or MOST_THREADS_PER_BLOCK)
    return (x, y, z) if limits and fits_bounds and is_valid_block((x, y, z)) else None


def builtins_used(function: ir.Function) -> set[tuple[str, int]]:
    """Such as `("blockIdx", 1)`, in it or its helpers."""
    return {(node.name, node.axis) for node in _nodes(function) if isinstance(node, ir.Builtin)}


def fits(shape: Shape, block: Sequence[Polynomial]) -> bool:
    """Whether a launch with the symbolic size `block` could have `shape`."""
    if any(extent.constant not in (None, size) for extent, size in zip(block, shape, strict=True)):
        return False
    return all(shape[a] == shape[b] for a, b in combinations(range(3), 2) if block[a] == block[b])


def _shapes_of(threads: int) -> list[Shape]:
    return [(x, threads // x, 1) for x in (32, 16) if threads % x == 0]


def _nodes(function: ir.Function) -> Iterator[ir.Node]:
    return ir.nodes_in(each for each in ir.reachable(function) if not each.library)


def _axes_used(function: ir.Function) -> set[int]:
    return {0} | {axis for name, axis in builtins_used(function) if name == "threadIdx"}


def _asserted_extents(function: ir.Function) -> dict[int, int]:
    extents: dict[int, int] = {}
    for node in ir.nodes_in([function]):
        match node:
            case ir.Call(callee=ir.FunctionName(function=callee), arguments=[claim, *_]) if (
                callee.name in _ASSERTIONS
            ):
                extents |= _equalities(claim)
    return extents


def _equalities(claim: ir.Expression) -> dict[int, int]:
    match _bare(claim):
        case ir.Binary(operator="&&", left=left, right=right):
            return _equalities(left) | _equalities(right)
        case ir.Binary(operator="==", left=left, right=right):
            for first, second in ((left, right), (right, left)):
                match _bare(first), _bare(second):
                    case ir.Builtin(name="blockDim", axis=axis), ir.Constant(value=int(size)):
                        return {axis: size}
    return {}


def _tile_limits(function: ir.Function) -> list[tuple[int, int]]:
    """`tile[threadIdx.y][threadIdx.x]` on a 16 by 16 array rules out a block 32 wide."""
    aliases: dict[ir.Variable, ir.Expression] = {}
    limits = []
    for node in _nodes(function):
        match node:
            case ir.Declare(variable=variable, value=value) if value:
                aliases[variable] = _bare(value)
            case ir.Subscript(pointer=ir.Cast(operand=array), position=position) if (
                array.type.length
            ):
                index = _bare(position)
                index = aliases.get(index.variable, index) if isinstance(index, ir.Name) else index
                if isinstance(index, ir.Builtin) and index.name == "threadIdx":
                    limits.append((index.axis, array.type.length))
    return limits


def _bare(expression: ir.Expression) -> ir.Expression:
    while isinstance(expression, ir.Cast):
        expression = expression.operand
    return expression
