"""What a block does to shared memory, and what puts that in order, as the interpreter met them."""

from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cudalint import ir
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


class DataNeed(Enum):
    """What a thread's own data must do, for an access to be as it is recorded."""

    PASS_A_TEST = auto()
    PICK_THE_WORD = auto()


class Touch(NamedTuple):
    access: "Access"
    offset: Polynomial
    threads: int
    path: Path
    """Each of `threads` that meets this makes the access, with its subscripts in range."""
    overrunning: int
    """The threads whose subscript is beyond its array."""
    stored: Stored | None
    needs_data: DataNeed | None = None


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
    return any(_writes(moments))


def is_blurred(moments: list[Moment]) -> bool:
    """Whether it is one loop with no fence, and with an index that its summary only estimates."""
    match moments:
        case [Repetition(body=body)] if not strongest_fence(body):
            notes = (
                note for each in body if isinstance(each, Touch) for note in each.offset.assumptions
            )
            return any(note.endswith(TYPICAL) for note in notes)
    return False


def has_carried_index(moments: list[Moment]) -> bool:
    """Whether it is one loop that writes where only the trip before can say, as after a swap."""
    match moments:
        case [Repetition() as loop]:
            return any(_is_carried(each, loop) for each in _writes(loop.body))
    return False


def _is_carried(touch: Touch, loop: Repetition) -> bool:
    return touch.access.region.type is ir.UNKNOWN or any(
        symbol.serial >= loop.first_serial
        and not (symbol.spread or symbol.is_counter or symbol.definition or symbol.loaded_from)
        for symbol in touch.offset.origins
    )


def _writes(moments: list[Moment]) -> Iterator[Touch]:
    for each in moments:
        if isinstance(each, Repetition):
            yield from _writes(each.body)
        elif isinstance(each, Touch) and each.access.is_write:
            yield each


def strongest_fence(moments: list[Moment]) -> Fence | None:
    found = (
        strongest_fence(each.body) if isinstance(each, Repetition) else each
        for each in moments
        if not isinstance(each, Touch)
    )
    return max(filter(None, found), default=None)
