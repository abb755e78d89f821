"""What a block does to shared memory, and what puts that in order, as the interpreter met them."""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cudalint.analysis.domain.arithmetic import TYPICAL
from cudalint.analysis.domain.claims import Claim, Path
from cudalint.analysis.domain.lanes import UNIFORM, Spread
from cudalint.analysis.domain.polynomial import Polynomial, Symbol
from cudalint.analysis.domain.values import Region

if TYPE_CHECKING:
    from cudalint.analysis.trace import Access


class Fence(IntEnum):
    """Something that orders the accesses on its two sides, or may. Each implies those before it."""

    WARP = 1
    BLOCK = 2
    END = 3
    """Code that may do anything, so that nothing after it is known to happen."""


class Stored(NamedTuple):
    """As much of a written value as tells it from another."""

    spread: Spread = UNIFORM
    number: Polynomial | None = None
    """The integer itself, or its offset in `source`."""
    source: Region | None = None
    """The memory that it is a copy from."""


class Touch(NamedTuple):
    access: "Access"
    offset: Polynomial
    threads: int
    path: Path
    """Each of `threads` that meets this makes the access, with its subscripts in range."""
    overrunning: int
    """The threads whose subscript is beyond its array."""
    stored: Stored | None


class Repetition(NamedTuple):
    """A loop that was run once, for any value of `counter`."""

    counter: Symbol
    first_serial: int
    """Symbols from this one on may stand for something else on each trip."""
    body: "list[Moment]"
    goes_on: Path
    """What takes a thread from one trip to the next."""
    test: Claim
    """The part of the body's paths that only says that the trip is made."""
    is_left_early: bool


Moment: TypeAlias = Touch | Fence | Repetition


def has_write(moments: list[Moment]) -> bool:
    return any(
        has_write(each.body) if isinstance(each, Repetition) else each.access.is_write
        for each in moments
        if not isinstance(each, Fence)
    )


def is_blurred(moments: list[Moment]) -> bool:
    """Whether it is one loop with no fence, and with an index that its summary only estimates."""
    match moments:
        case [Repetition(body=body)] if not strongest_fence(body):
            notes = (
                note for each in body if isinstance(each, Touch) for note in each.offset.assumptions
            )
            return any(note.endswith(TYPICAL) for note in notes)
    return False


def strongest_fence(moments: list[Moment]) -> Fence | None:
    found = (
        strongest_fence(each.body) if isinstance(each, Repetition) else each
        for each in moments
        if not isinstance(each, Touch)
    )
    return max(filter(None, found), default=None)
