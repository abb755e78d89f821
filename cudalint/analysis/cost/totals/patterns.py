"""The cost of an access over boxes in each of which its lanes move together."""

from collections.abc import Callable, Iterator
from math import gcd
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost.algebra.terms import Integers, Mask
from cudalint.analysis.cost.totals.boxes import Boxes, Weights
from cudalint.analysis.domain.lanes import WARP_SIZE

_MIXERS = np.random.default_rng(0).integers(1, 2**62, WARP_SIZE) * 2 + 1
"""Fingerprints of rows are far quicker to sort than rows."""


class Patterns(NamedTuple):
    """Distinct requests, and how often each is made at each distance from a boundary."""

    addresses: Integers
    active: Mask
    unit: int
    repeats: Weights
    """By pattern, and by that distance in `unit`s."""

    def total(self, cost: Callable[[Integers, Mask], Integers], free_unit: int = 0) -> int:
        """With a `free_unit`, each request is moved by whichever multiple of it is worst."""
        shifts = self.repeats.shape[1]
        rows, steps = np.nonzero(self.repeats)
        addresses, active = self.addresses[rows] + (steps * self.unit)[:, None], self.active[rows]
        moves = range(0, shifts * self.unit, free_unit) if free_unit else [0]
        worst = np.max([cost(addresses + each, active) for each in moves], axis=0)
        return int((self.repeats[rows, steps] * worst).sum())


def patterns_of(
    boxes: Boxes, base: Integers, slopes: Integers, active: Mask, boundary: int
) -> Iterator[Patterns]:
    """`slopes` has a column for each axis. Moving a request by `boundary` changes nothing."""
    first = base[np.arange(boxes.size), active.argmax(axis=1)]
    shapes = np.where(active, base - first[:, None], 1 << 40)
    prints = shapes @ _MIXERS
    slopes, counts = slopes % boundary, boxes.wide_counts
    kinds, kind_of = np.unique(slopes @ _MIXERS[: slopes.shape[1]], return_inverse=True)
    for kind in range(len(kinds)):
        rows = np.flatnonzero(kind_of == kind)
        steps = [int(each) for each in slopes[rows[0]]]
        unit = gcd(boundary, *steps, int(np.gcd.reduce(first[rows] % boundary)))
        repeats = np.zeros((len(rows), boundary // unit), counts.dtype)
        repeats[np.arange(len(rows)), first[rows] % boundary // unit] = 1
        for axis, step in enumerate(steps):
            repeats = _spread(repeats, step // unit, counts[rows, axis, None])
        order = np.argsort(prints[rows], kind="stable")
        starts = np.flatnonzero(np.diff(prints[rows][order], prepend=prints[rows][order[0]] - 1))
        chosen = rows[order[starts]]
        yield Patterns(
            shapes[chosen], active[chosen], unit, np.add.reduceat(repeats[order], starts)
        )


def _spread(repeats: Weights, step: int, counts: Weights) -> Weights:
    """Each request is also made `step` further on, and so on, `counts` times in all."""
    size = repeats.shape[1]
    stride = gcd(step, size)
    period = size // stride
    if period == 1:
        return np.asarray(repeats * counts)
    laps = np.tile(repeats.reshape(-1, period, stride).sum(axis=1), period) * (counts // period)
    left = (counts % period).astype(np.int64)[:, 0]
    for move in range(int(left.max())):
        rows = np.flatnonzero(left > move)
        laps[rows] += np.roll(repeats[rows], move * step, axis=1)
    return np.asarray(laps)
