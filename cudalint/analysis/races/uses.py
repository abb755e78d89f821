"""An access on a given trip, and what can be told of the value that it writes."""

from collections.abc import Hashable
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.certainty import is_exact
from cudalint.analysis.domain.lanes import is_own_data
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.races.footprints import Footprint
from cudalint.analysis.races.replay import Requirement, Step
from cudalint.analysis.timeline import Stored
from cudalint.analysis.trace import Access


class Use(NamedTuple):
    step: Step
    position: int
    """In its phase."""
    offset: Polynomial
    requirements: list[Requirement]
    footprint: Footprint

    @property
    def access(self) -> Access:
        return self.step.touch.access


def memory_of(step: Step, *, is_whole: bool) -> Hashable:
    """Equal for steps in one array. Sizes can be trusted only in code that `is_whole`."""
    region = step.touch.access.region
    if region.type is ir.UNKNOWN:
        # It stands for either of two buffers, and perhaps for another on each trip.
        return region, step.trip
    is_dynamic = region.type.kind is ir.Kind.ARRAY and not region.type.size
    return "dynamic" if is_dynamic and is_whole else region


def may_conflict(first: Access, second: Access) -> bool:
    if first.atomic and second.atomic:
        return False
    for atomic, plain in ((first.atomic, second), (second.atomic, first)):
        # A look at what others are updating is how a retry loop starts, and how a flag is polled.
        if atomic and not plain.is_write and (plain.type.is_volatile or "CAS" in atomic.name):
            return False
    return first.is_write or second.is_write


def stored_by(step: Step) -> Stored | None:
    stored = step.touch.stored
    if stored and stored.number is not None:
        return stored._replace(number=step.trip.value(stored.number))
    return stored


def values_differ(first: Use, first_thread: int, second: Use, second_thread: int) -> bool:
    """Whether two writes of one word can be told to leave different values there."""
    mine, theirs = stored_by(first.step), stored_by(second.step)
    if mine is None or theirs is None:
        return True  # One is an atomic update.
    if first.access.type.size != second.access.type.size:
        return False
    numbers = [each.number for each in (mine, theirs) if each.number and is_exact(each.number)]
    if len(numbers) == 2 and mine.source is theirs.source:
        difference = numbers[0].in_thread(first_thread) - numbers[1].in_thread(second_thread)
        return bool(difference.constant)
    if first is second:
        return not first.offset.spread and is_own_data(mine.spread)
    # One clears the word, say, and the other fills it.
    pairs = (mine, theirs), (theirs, mine)
    return any(is_own_data(a.spread) and not b.spread and not b.source for a, b in pairs)


def is_glance(read: Use, write: Use, uses: list[Use]) -> bool:
    """Whether it reads amid the updates, as `if (x > most) atomicMax(&most, x)` does."""
    sites = [each.access.site for each in uses]
    return write.access.site in sites[sites.index(read.access.site) :]
