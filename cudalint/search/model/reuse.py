"""What caches save: from one block's addresses over a few trips, and from the arrays' extents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost import requests
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import Integers, Mask
from cudalint.analysis.cost.events import Access, Profile
from cudalint.analysis.cost.totals.boxes import Axis, Boxes
from cudalint.analysis.cost.totals.forms import Evaluator
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.hardware import SECTOR_BYTES

_TRIPS_OF_A_LOOP, _TRIPS_IN_ALL = 16, 64
"""A sector that is read again within these is taken to be still in L1."""


class Reuse(NamedTuple):
    fresh_share: dict[str, float]
    """By array: the share of the sectors loaded that the block had not just loaded."""
    live_bytes: int


def reuse_in_a_block(profile: Profile, loads: Sequence[Access]) -> Reuse:
    """Addresses that depend on data are taken never to repeat."""
    asked: dict[str, int] = defaultdict(int)
    touched, lines = defaultdict(list), [np.zeros(0, np.int64)]
    warps = requests.warp_count(profile.launching.block)
    for load in loads:
        if load.address.is_data:
            continue
        addresses, active = _sample(profile, load, warps)
        asked[load.array] += int(requests.distinct(addresses // SECTOR_BYTES, active).sum())
        touched[load.array].append(addresses[active] // SECTOR_BYTES)
        lines.append(addresses[:warps][active[:warps]] // requests.LINE_BYTES)
    shares = {name: _distinct(touched[name]) / count for name, count in asked.items() if count}
    return Reuse(shares, _distinct(lines) * requests.LINE_BYTES)


def footprint_sectors(traffic: Mapping[Access, int]) -> float:
    """Each sector that is used comes from DRAM, or goes there, at least once."""
    by_array = defaultdict(list)
    for access in traffic:
        by_array[access.array, access.is_write].append(access)
    return sum(
        min(
            sum(traffic[each] for each in accesses),
            (max(x.address.high for x in accesses) - min(x.address.low for x in accesses))
            / SECTOR_BYTES
            + 1,
        )
        for accesses in by_array.values()
    )


def _sample(profile: Profile, load: Access, warps: int) -> tuple[Integers, Mask]:
    """From a block well inside the grid, or else from the first."""
    trips, left = [], _TRIPS_IN_ALL
    for loop in reversed(load.scope.loops):
        trips.append(range(int(min(loop.counter.high + 1, _TRIPS_OF_A_LOOP, left))))
        left = max(left // len(trips[-1]), 1)
    variables = [*profile.blocks, *(loop.counter for loop in reversed(load.scope.loops))]
    for block in ([int(each.high) // 3 for each in profile.blocks], [0] * len(profile.blocks)):
        points = [(*block, *counters) for counters in product(*trips)]
        starts = np.array(points, np.int64).reshape(len(points), -1).repeat(warps, axis=0)
        axes, of_warps = tuple(Axis(each, 1) for each in variables), np.arange(len(starts)) % warps
        evaluator = Evaluator(Boxes(axes, of_warps, starts, np.ones_like(starts)))
        shape = len(starts), WARP_SIZE
        active = np.broadcast_to(evaluator.form(logic.all_of(load.scope.path)).possible, shape)
        if active.any():
            break
    return np.broadcast_to(evaluator.form(load.address).base, shape), active


def _distinct(parts: list[Integers]) -> int:
    ordered = np.sort(np.concatenate(parts))
    return int(np.count_nonzero(np.diff(ordered))) + bool(len(ordered))
