"""The statistics of a speedup, from times that were taken in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from statistics import median
from typing import Literal

FEWEST_PAIRS = 6
"""With fewer, even the two extremes do not bound the median with 95% confidence."""
NOISE_FLOOR = 1.02
"""Where code and data happen to lie can move a time this much, however often it is repeated."""
_TIMER_RESOLUTION_MS = 0.0005
"""Of CUDA events, as their manual gives it."""


@dataclass(frozen=True)
class Speedup:
    """The original's time over the candidate's, so above 1 the candidate is faster."""

    median: float
    low: float
    high: float
    """With `low`, the median's 95% confidence interval."""
    original_ms: float
    candidate_ms: float
    runs: int
    """Of each side."""

    @property
    def words(self) -> Literal["faster", "slower", "no measurable change"]:
        if abs(self.original_ms - self.candidate_ms) > _TIMER_RESOLUTION_MS:
            if self.low > NOISE_FLOOR:
                return "faster"
            if self.high < 1 / NOISE_FLOOR:
                return "slower"
        return "no measurable change"


def speedup(original_ms: Sequence[float], candidate_ms: Sequence[float]) -> Speedup:
    """The nth times of the two were taken together, so a drifting clock leaves their ratio."""
    ratios = sorted(
        max(original, _TIMER_RESOLUTION_MS) / max(candidate, _TIMER_RESOLUTION_MS)
        for original, candidate in zip(original_ms, candidate_ms, strict=True)
    )
    if len(ratios) < FEWEST_PAIRS:
        raise ValueError(f"a speedup needs at least {FEWEST_PAIRS} pairs of times")
    low, high = interval_of_median(ratios)
    return Speedup(
        median=median(ratios),
        low=low,
        high=high,
        original_ms=median(original_ms),
        candidate_ms=median(candidate_ms),
        runs=len(ratios),
    )


def interval_of_median(values: Sequence[float]) -> tuple[float, float]:
    """With 95% confidence, given at least `FEWEST_PAIRS` of them."""
    ordered, outside = sorted(values), _samples_outside_interval(len(values))
    return ordered[outside], ordered[-1 - outside]


def _samples_outside_interval(count: int) -> int:
    """On each side. The sign test's interval assumes no distribution, and times have outliers."""
    outside, ways_to_miss = 0, 1
    while 40 * (ways_to_miss := ways_to_miss + comb(count, outside + 1)) <= 2**count:
        outside += 1
    return outside
