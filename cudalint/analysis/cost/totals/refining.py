"""Cutting boxes until a form holds in each, or until the effort allowed is spent."""

from collections.abc import Callable, Iterator

import numpy as np

from cudalint.analysis.cost.algebra.terms import Integers, Mask
from cudalint.analysis.cost.totals.boxes import Boxes, joined
from cudalint.analysis.cost.totals.diagonals import folded
from cudalint.analysis.cost.totals.forms import Evaluator, Form, Obstacle

_ROUND_IN_BOXES = 100
"""What a round costs before it has looked at any box."""
_OPERATIONS_OF_A_CUT = 24
_MOST_SLICES = 64
_USUAL_PARTS = 4
_FAR = 2**62


class Effort:
    """In operations on a box. It is not a time, so that every machine gives the same answer."""

    def __init__(self, allowed: int) -> None:
        self.left = allowed


def refined(
    start: Evaluator, form_of: Callable[[Evaluator], Form], effort: Effort
) -> Iterator[tuple[Evaluator, Form, Mask]]:
    """Each round's boxes and form, and which of those boxes are final."""
    evaluator = start
    while True:
        before = evaluator.operations
        form, boxes = form_of(evaluator), evaluator.boxes
        price = evaluator.operations - before + _OPERATIONS_OF_A_CUT
        effort.left -= price * (boxes.size + _ROUND_IN_BOXES)
        cuts = _Cuts(boxes)
        for obstacle in form.obstacles:
            cuts.add(obstacle)
        cuts.keep_heaviest(effort.left // price)
        yield evaluator, form, cuts.is_whole
        if cuts.is_whole.all():
            return
        evaluator = Evaluator(cuts.pieces())


class _Cuts:
    """Each box is cut along one axis: into a head, a middle in some parts, and a tail.

    One that a long diagonal crosses is folded instead.
    """

    def __init__(self, boxes: Boxes) -> None:
        self._boxes = boxes
        self.is_cut = np.zeros(boxes.size, bool)
        self._axis, self._head, self._tail, self._parts = np.zeros((4, boxes.size), np.int64)
        self._folds: dict[int, Boxes] = {}

    @property
    def is_whole(self) -> Mask:
        is_whole = ~self.is_cut
        is_whole[list(self._folds)] = False
        return is_whole

    def add(self, obstacle: Obstacle) -> None:
        is_blocked = obstacle.lanes.any(axis=1)
        self._folds.update(
            folded(self._boxes, obstacle, np.flatnonzero(is_blocked & self.is_whole))
        )
        rows = np.flatnonzero(is_blocked & self.is_whole)
        if not len(rows) or not obstacle.form.slopes:
            return

        def of_rows(values: np.ndarray) -> np.ndarray:
            return values if len(values) == 1 else values[rows]

        lanes, axes = of_rows(obstacle.lanes), np.array(list(obstacle.form.slopes))
        reaches = (self._boxes.counts[rows][:, axes] - 1).T[:, :, None]
        slopes = np.stack(np.broadcast_arrays(*map(of_rows, obstacle.form.slopes.values())))
        gains = slopes * reaches
        spans = (abs(gains) * lanes).max(axis=2)
        widest, each = spans.argmax(axis=0), np.arange(len(rows))
        # Across a diagonal, slicing its shortest axis leaves edges that one more cut settles.
        lengths = np.where(spans > 0, reaches[:, :, 0] + 1, _FAR)
        is_short = (lengths.min(axis=0) <= _MOST_SLICES) & ((spans > 0).sum(axis=0) == 2)
        is_short &= spans[lengths.argmin(axis=0), each] * _USUAL_PARTS >= spans.max(axis=0)
        widest = np.where(is_short, lengths.argmin(axis=0), widest)
        counts = reaches[widest, each, 0] + 1
        head, tail = np.zeros_like(counts), counts
        if obstacle.needs_sign:
            own, base = gains[widest, each], of_rows(obstacle.form.base)
            low = base + np.minimum(gains, 0).sum(axis=0) - np.minimum(own, 0)
            high = base + np.maximum(gains, 0).sum(axis=0) - np.maximum(own, 0)
            slope = own // np.maximum(counts - 1, 1)[:, None]
            head, tail = _undecided_stretch(low, high, slope, lanes, counts)
        # Only trimming the ends would creep along a diagonal.
        is_stuck, is_alone = 2 * (tail - head) > counts, (spans > 0).sum(axis=0) == 1
        is_sliced = is_alone | is_short | (not obstacle.needs_sign)
        is_sliced &= tail - head <= _MOST_SLICES
        parts = np.where(is_sliced, tail - head, np.where(is_stuck | is_alone, _USUAL_PARTS, 1))
        self.is_cut[rows] = counts > 1
        self._axis[rows], self._head[rows], self._tail[rows] = axes[widest], head, tail
        self._parts[rows] = np.minimum(parts, tail - head)

    def keep_heaviest(self, most_pieces: int) -> None:
        ends = self._boxes.counts[np.arange(self._boxes.size), self._axis]
        pieces = (self._parts + (self._head > 0) + (self._tail < ends)) * self.is_cut
        pieces[list(self._folds)] = [each.size for each in self._folds.values()]
        if pieces.sum() > most_pieces:
            order = np.argsort(-self._boxes.counts.astype(float).prod(axis=1), kind="stable")
            is_kept = np.ones(self._boxes.size, bool)
            is_kept[order] = np.cumsum(pieces[order]) <= most_pieces
            self.is_cut &= is_kept
            self._folds = {row: each for row, each in self._folds.items() if is_kept[row]}

    def pieces(self) -> Boxes:
        rows = np.flatnonzero(self.is_cut)
        head, tail, parts = self._head[rows], self._tail[rows], self._parts[rows]
        ends = self._boxes.counts[rows, self._axis[rows]]
        owner = np.repeat(np.arange(len(rows)), parts)
        part = np.arange(len(owner)) - (np.cumsum(parts) - parts)[owner]

        def edge(number: Integers) -> Integers:
            return np.asarray(head[owner] + (tail - head)[owner] * number // parts[owner])

        return joined(
            [
                self._sliced(rows, np.zeros_like(head), head),
                self._sliced(rows[owner], edge(part), edge(part + 1)),
                self._sliced(rows, tail, ends),
                *self._folds.values(),
            ]
        )

    def _sliced(self, rows: Integers, first: Integers, end: Integers) -> Boxes:
        rows, first, end = (each[first < end] for each in (rows, first, end))
        boxes, along = self._boxes.only(rows), (np.arange(len(rows)), self._axis[rows])
        boxes.starts[along] += first
        boxes.counts[along] = end - first
        return boxes


def _undecided_stretch(
    low: Integers, high: Integers, slope: Integers, lanes: Mask, counts: Integers
) -> tuple[Integers, Integers]:
    """Outside it, each of the `lanes` has a sign. `low` and `high` are at the start of the axis."""
    size = np.maximum(abs(slope), 1)
    first = np.where(slope > 0, -(high // size), np.where(slope < 0, low // size + 1, 0))
    end = np.where(slope > 0, -(low // size), np.where(slope < 0, high // size + 1, _FAR))
    head = np.clip(np.where(lanes, first, _FAR).min(axis=1), 0, counts)
    return head, np.clip(np.where(lanes, end, 0).max(axis=1), head, counts)
