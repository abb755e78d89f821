"""The kinds of input that a kernel is tried with."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Trial:
    sizes: Literal["unequal", "equal", "ragged"]
    """For the sizes that no launch fixes."""
    data: Literal["positive", "coarse", "signed", "negative", "tiny"]
    turn: int = 0
    """Picks the values of flags, offsets and the like, and the sample of blocks."""
    least_scale: float = 0
    """Of those sizes, for kernels whose tiles are large."""
    may_shrink: bool = True
    """Whether sizes that a launch does fix may be reduced."""
    keeps_nulls: bool = True
    """The host may have set a pointer in a way that was not followed."""
    longest: int = 0
    """Set where one size is made far larger than the rest."""


ROUND = (Trial("unequal", "positive"), Trial("equal", "coarse", turn=1))
RAGGED = Trial("ragged", "signed", turn=2)
FULL_SIZE = Trial("equal", "positive", may_shrink=False)
LAST_RESORTS = (
    Trial("equal", "tiny", keeps_nulls=False),
    Trial("equal", "positive", least_scale=4),
    FULL_SIZE,
)
"""For when the original survives none of the others."""
