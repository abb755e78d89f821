"""Comparing what two runs left in one array."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cudalint.verify.device import Bytes
from cudalint.verify.layout import Leaf, Numbers, decode

_ROUNDING = {2: 1e-2, 4: 1e-4, 8: 1e-11}
"""By the size of a float: what summing in another order may change."""


class Layout(NamedTuple):
    element_size: int
    leaves: tuple[Leaf, ...]


@dataclass(frozen=True)
class Mismatch:
    buffer: str
    index: int
    field: str
    original: int | float
    candidate: int | float
    count: int
    """The elements that differ."""
    total: int
    largest_error: float | None
    """The tolerance that would hide it, if only finite floats differ."""

    def __str__(self) -> str:
        return (
            f"`{self.buffer}[{self.index}]{self.field}` is {self.original!r} in the original and "
            f"{self.candidate!r} in the candidate; {self.count} of {self.total} elements differ"
        )


def rounding_tolerance(layout: Layout) -> float:
    return max((_ROUNDING[leaf.type.size] for leaf in layout.leaves if leaf.is_float), default=0)


def compare(
    name: str,
    layout: Layout,
    original: Bytes,
    candidate: Bytes,
    tolerance: float,
    among: NDArray[np.bool_] | None = None,
) -> Mismatch | None:
    """Bit for bit, except that padding is ignored and any NaN equals any other.

    With a `tolerance`, floats may differ by that fraction of the original's size, or of the
    array's mean size if that is larger.
    """
    if np.array_equal(original, candidate):
        return None
    total = len(original) // layout.element_size
    differing = np.zeros(total, bool)
    first: tuple[int, str, int | float, int | float] | None = None
    largest = 0.0
    for leaf in layout.leaves:
        ours, theirs = (decode(each, layout.element_size, leaf) for each in (original, candidate))
        bits = f"u{ours.itemsize}"
        wrong = ours.view(bits) != theirs.view(bits)
        errors = np.full(total, np.inf)
        if leaf.is_float:
            errors = _relative_errors(ours, theirs)
            wrong &= ~(np.isnan(ours) & np.isnan(theirs)) & ~(
                (errors <= tolerance) & (tolerance > 0)
            )
        if among is not None:
            wrong &= among
        if wrong.any():
            index = int(wrong.argmax())
            found = index, leaf.name, _plain(ours[index]), _plain(theirs[index])
            first = found if first is None or index < first[0] else first
            largest = max(largest, errors[wrong].max())
            differing |= wrong
    if first is None:
        return None
    return Mismatch(
        name, *first, int(differing.sum()), total, float(largest) if largest < np.inf else None
    )


def changed_elements(layout: Layout, before: Bytes, after: Bytes) -> NDArray[np.bool_]:
    whole = len(after) // layout.element_size * layout.element_size
    return np.asarray(
        (before[:whole] != after[:whole]).reshape(-1, layout.element_size).any(axis=1)
    )


def holds_a_result(layout: Layout, before: Bytes, after: Bytes) -> bool:
    """Whether anything changed, other than into a NaN, which would agree with any other."""
    if np.array_equal(before[: len(after)], after):
        return False
    for leaf in layout.leaves:
        old, new = (
            decode(each[: len(after)], layout.element_size, leaf) for each in (before, after)
        )
        if ((old != new) & (new == new)).any():
            return True
    return False


def _relative_errors(ours: Numbers, theirs: Numbers) -> Numbers:
    with np.errstate(all="ignore"):
        sizes = np.abs(ours.astype(float))
        finite = sizes[np.isfinite(sizes)]
        errors = np.abs(ours.astype(float) - theirs) / np.maximum(
            sizes, finite.mean() if finite.size else 1
        )
    return np.where(ours == theirs, 0, np.nan_to_num(errors, nan=np.inf, posinf=np.inf))


def _plain(number: np.generic) -> int | float:
    """With the digits that its own precision needs."""
    return float(str(number)) if isinstance(number, np.floating) else int(str(number))
