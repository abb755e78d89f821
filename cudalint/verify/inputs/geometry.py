"""What a kernel's own code says of its block and grid."""

from collections.abc import Mapping
from math import inf
from typing import Literal

from cudalint.analysis import shapes
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.interpreter import UNKNOWN_GRID
from cudalint.verify.device import Shape
from cudalint.verify.inputs.footprint import Scalar, footprint
from cudalint.verify.inputs.trials import Trial
from cudalint.verify.sides import Side

_UNGUARDED_GRID = {"unequal": (4, 3, 2), "ragged": (3, 2, 2), "equal": (2, 2, 2)}


def usual_blocks(original: Side, candidate: Side) -> tuple[Shape, Shape]:
    """One block for both, since results may depend on it, unless each plainly needs its own."""
    instances = original.instance, candidate.instance
    tiles = [shapes.tile_shape(each) for each in instances]
    declared = (shapes.declared_shape(each, None) for each in instances)
    # An array that a row of threads indexes may be for only a few of them.
    first, second = (
        stated.shape if stated else tile if tile and tile[1] > 1 else None
        for stated, tile in zip(declared, tiles, strict=True)
    )
    rows = [tile for tile in tiles if tile and tile[0] > WARP_SIZE]
    common = first or second or (rows[0] if rows else shapes.plausible_shapes(instances[0])[0])
    return first or common, second or common


def covering_grid(
    side: Side, scalars: Mapping[str, Scalar], block: Shape, trial: Trial, threads: Shape | None
) -> Shape:
    """Just enough blocks to pass the kernel's own guards, or else to have as many `threads`."""
    used = shapes.builtins_used(side.function)
    found = footprint(side, scalars, block, UNKNOWN_GRID)
    extents = []
    for axis, limit in enumerate(found.active_blocks):
        if ("blockIdx", axis) not in used:
            extents.append(1)
        elif limit == inf:
            extents.append(
                -(-threads[axis] // block[axis]) if threads else _UNGUARDED_GRID[trial.sizes][axis]
            )
        elif trial.sizes == "ragged" and f"gridDim.{'xyz'[axis]}" in found.strides:
            extents.append(int(limit + 1) // 2)  # So that a grid-stride loop goes round again.
        else:
            extents.append(int(limit))
    x, y, z = extents
    return x, y, z


def coverage(
    side: Side, scalars: Mapping[str, Scalar], block: Shape, grid: Shape
) -> Literal["whole", "short", "unknown"]:
    """Whether `grid` reaches as far as the kernel's own guards let it."""
    used = shapes.builtins_used(side.function)
    found = footprint(side, scalars, block, UNKNOWN_GRID)
    needs = [
        (limit, grid[axis])
        for axis, limit in enumerate(found.active_blocks)
        if ("blockIdx", axis) in used and f"gridDim.{'xyz'[axis]}" not in found.strides
    ]
    if any(limit == inf for limit, _ in needs):
        return "unknown"
    return "short" if any(limit > blocks for limit, blocks in needs) else "whole"
