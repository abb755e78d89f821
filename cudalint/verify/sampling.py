"""Which blocks to run, where the CPU cannot run them all."""

import random
from itertools import permutations, product
from math import gcd, prod

from cudalint.verify.device import Shape
from cudalint.verify.inputs.calls import Call
from cudalint.verify.inputs.cases import Case

_CHEAP_THREADS = 1 << 19
"""So many threads that do nothing are not worth skipping."""
_MOST_CELLS = 2048
_MOST_OVERRUN = 8
"""How many times the usual cost the smallest sample may have."""


def blocks_to_run(case: Case, call: Call, most_cost: float) -> tuple[Shape, ...] | None:
    """None for all. Else those that pass the guards, or a sample of them, and the very last."""
    if case.work > most_cost:
        blocks = _sample(case, call, most_cost)
    elif prod(call.threads) > _CHEAP_THREADS:
        x, y, z = (
            range(min(n + 1, all)) for n, all in zip(call.active_grid, call.grid, strict=True)
        )
        blocks = set(product(x, y, z))
    else:
        return None
    blocks.add((call.grid[0] - 1, call.grid[1] - 1, call.grid[2] - 1))
    return None if len(blocks) == prod(call.grid) else tuple(sorted(blocks, key=lambda b: b[::-1]))


def _sample(case: Case, call: Call, most_cost: float) -> set[Shape]:
    """Both grids are cut into the same cells, so that the sides have the same work in each."""
    cells = _common_cells(case)
    if case.work / prod(cells) > _MOST_OVERRUN * most_cost:
        cells = call.active_grid
    cost = case.work / prod(cells)
    chance = random.Random(case.trial.turn)
    corners = list(dict.fromkeys(product(*((0, n - 1) for n in cells))))
    chosen = set(
        corners if cost * len(corners) <= _MOST_OVERRUN * most_cost else [corners[0], corners[-1]]
    )
    for _ in range(int(min(most_cost / cost, _MOST_CELLS)) or cost <= most_cost):
        chosen.add(tuple(map(chance.randrange, cells)))
    if not case.has_one_geometry:
        # One side may have swapped its axes.
        mirrored = (each for cell in chosen for each in permutations(cell))
        chosen |= {each for each in mirrored if all(map(int.__lt__, each, cells))}
    spans = [blocks // count for blocks, count in zip(call.active_grid, cells, strict=True)]
    return {
        (x, y, z)
        for cell in chosen
        for x, y, z in product(
            *(range(at * n, at * n + n) for at, n in zip(cell, spans, strict=True))
        )
    }


def _common_cells(case: Case) -> tuple[int, ...]:
    pairs = list(zip(case.original.active_grid, case.candidate.active_grid, strict=True))
    if case.has_one_geometry:
        return tuple(min(pair) for pair in pairs)
    side = gcd(*(n for pair in pairs if min(pair) > 1 for n in pair))
    return tuple(side if min(pair) > 1 else 1 for pair in pairs)
