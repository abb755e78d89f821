"""Folding a box along a diagonal edge, as that of `j < i`, so that its steps are counted at once.

A square on the edge is two squares beside it and two on it, each half as wide. All the squares of
one width are evenly spaced along the edge, so they make one box, with laps.
"""

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost.totals.boxes import Boxes
from cudalint.analysis.cost.totals.forms import Obstacle

_FEWEST_STEPS = 16
_MOST_FOLDS = 256
"""Of one obstacle. Any more are cut more quickly."""
_THINNESS = 8
"""Other axes may move the edge by this fraction of what the two main ones do."""


class _Tile(NamedTuple):
    """A rectangle that is repeated `laps` times, `gap` steps of the edge apart."""

    x: int
    y: int
    width: int
    height: int
    laps: int = 1
    gap: int = 0


def folded(boxes: Boxes, obstacle: Obstacle, rows: np.ndarray) -> Iterator[tuple[int, Boxes]]:
    """Those of the `rows` that have such an edge, each with the pieces that make it up."""
    if boxes.shifts is None or not obstacle.needs_sign or len(obstacle.form.slopes) < 2:
        return
    is_long = (boxes.counts[rows] >= _FEWEST_STEPS).sum(axis=1) > 1
    rows = rows[is_long & (boxes.counts[rows, -1] == 1)]
    if not 0 < len(rows) <= _MOST_FOLDS:
        return
    shape = boxes.size, obstacle.lanes.shape[1]
    lanes = np.broadcast_to(obstacle.lanes, shape)[rows].argmax(axis=1)

    def of_lanes(values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values[rows % len(values), lanes % values.shape[1]], len(rows))

    slopes = np.zeros_like(boxes.counts[rows])
    for axis, each in obstacle.form.slopes.items():
        slopes[:, axis] = of_lanes(each)
    for row, base, own in zip(rows, of_lanes(obstacle.form.base), slopes.tolist(), strict=True):
        if pieces := _pieces(boxes, int(row), int(base), own):
            yield int(row), pieces


def _pieces(boxes: Boxes, row: int, base: int, slopes: list[int]) -> Boxes | None:
    counts = boxes.counts[row].tolist()
    spans = [abs(slope) * (count - 1) for slope, count in zip(slopes, counts, strict=True)]
    *others, across, up = sorted(range(len(spans)), key=spans.__getitem__)
    if _THINNESS * sum(spans[each] for each in others) >= spans[across]:
        return None
    a, b = slopes[across], slopes[up]
    is_mirrored = a * b > 0
    base = (base + is_mirrored * b * (counts[up] - 1)) * (1 if a > 0 else -1)
    tiles = _tiles(counts[across], counts[up], base, abs(a), abs(b))
    if not tiles:
        return None
    x, y, width, height, laps, gap = np.array(tiles).T
    pieces = boxes.only(np.full(len(tiles), row))
    assert pieces.shifts is not None
    pieces.starts[:, :-1] += pieces.shifts[:, :-1] * pieces.starts[:, -1:]
    pieces.starts[:, -1] = pieces.shifts[:] = 0
    pieces.starts[:, across] += x
    pieces.starts[:, up] += counts[up] - y - height if is_mirrored else y
    pieces.counts[:, across], pieces.counts[:, up], pieces.counts[:, -1] = width, height, laps
    pieces.shifts[:, across] = gap * (abs(b) // gcd(a, b))
    pieces.shifts[:, up] = gap * (abs(a) // gcd(a, b)) * (-1 if is_mirrored else 1)
    return pieces


def _tiles(width: int, height: int, base: int, a: int, b: int) -> list[_Tile]:
    """They cover a rectangle once, whose edge is where `base + a * x - b * y` is 0."""
    run, rise = b // gcd(a, b), a // gcd(a, b)
    x, y = max(-base, 0) // a, max(base, 0) // b
    steps = min((width - x) // run, (height - y) // rise)
    if steps < _FEWEST_STEPS:
        return []
    right, top = x + steps * run, y + steps * rise
    tiles = [
        _Tile(0, 0, x, height),
        _Tile(right, 0, width - right, height),
        _Tile(x, 0, right - x, y),
        _Tile(x, top, right - x, height - top),
        _Tile(x, y, run, rise, steps, 1),
    ]
    for side in (1 << power for power in range(steps.bit_length())):
        pairs, left = divmod(steps, 2 * side)
        for first, other, laps in (0, side, pairs), (steps - left, left - side, 1):
            corner_x, corner_y = x + first * run, y + first * rise
            tiles += (
                _Tile(corner_x + side * run, corner_y, other * run, side * rise, laps, 2 * side),
                _Tile(corner_x, corner_y + side * rise, side * run, other * rise, laps, 2 * side),
            )
    return [each for each in tiles if min(each.width, each.height, each.laps) > 0]
