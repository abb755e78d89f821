"""The kinds of input that a kernel is tried with."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Trial:
    sizes: Literal["unequal", "ragged", "equal"]
    """For the sizes that no launch fixes."""
    data: Literal["positive", "signed", "sparse", "tiny"]
    least_scale: float = 0
    """Of those sizes, for kernels whose tiles are large."""
    may_shrink: bool = True
    """Whether sizes that a launch does fix may be reduced."""


USUAL = (Trial("unequal", "positive"), Trial("ragged", "signed"), Trial("equal", "sparse"))
FULL_SIZE = Trial("equal", "positive", may_shrink=False)
LAST_RESORTS = (
    Trial("equal", "tiny"),
    Trial("equal", "positive", least_scale=4),
    FULL_SIZE,
)
"""For when the original survives none of the usual ones."""
