"""Races on shared memory, each with two threads that are shown to make it.

`replay` cuts the timeline into phases. In each, `footprints` finds two threads on one word, and
`witnesses` finds values of the kernel's inputs for which both of them get there.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from math import gcd, prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.certainty import candidates, is_exact, symbols_in
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.claims import relations_in
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.domain.polynomial import known
from cudalint.analysis.races import witnesses
from cudalint.analysis.races.footprints import Clash, Footprint, clashes, footprint
from cudalint.analysis.races.replay import Step, phases
from cudalint.analysis.races.uses import (
    Use,
    is_glance,
    may_conflict,
    memory_of,
    stored_by,
    values_differ,
)
from cudalint.analysis.timeline import DataNeed
from cudalint.analysis.trace import Access, Site, Trace

_MOST_WORK = 600_000
"""Roughly in words looked at."""
_WORK_OF_A_WITNESS = 500
_WORDS_COMPARED_AT_ONCE = 16
_RECENT_USES = 3


class Race(NamedTuple):
    earlier: Access
    later: Access
    clash: Clash
    crosses_trips: bool
    assumptions: frozenset[str]
    lacks_barrier: bool = False
    """Warps race in the same phase, here or elsewhere."""


@lru_cache(2)
def races(trace: Trace, *, is_shape_guessed: bool) -> list[Race]:
    """For each later access, one between warps if there is any, or else one within a warp."""
    all_steps = list(phases(trace.timeline))
    search = _Search(trace, all_steps, is_shape_guessed=is_shape_guessed)
    found: dict[Site, Race] = {}
    for steps in all_steps:
        here = list(search.in_phase(steps))
        lacks_barrier = any(not race.clash.is_within_warp for race in here)
        for race in here:
            site = race.later.site
            if site not in found or found[site].clash.is_within_warp > race.clash.is_within_warp:
                found[site] = race._replace(lacks_barrier=lacks_barrier)
    if is_shape_guessed and (search.overlaps or not _tells_threads_apart(trace)):
        return []
    return list(found.values())


def _tells_threads_apart(trace: Trace) -> bool:
    everyone = (1 << prod(trace.shape)) - 1
    return any(each.offset.spread or each.threads != everyone for each in trace.accesses)


def _threads_that_fit(trace: Trace, all_steps: list[list[Step]]) -> int:
    """A guessed block may be larger than the kernel's arrays allow."""
    threads = (1 << prod(trace.shape)) - 1
    for steps in all_steps:
        for step in steps:
            threads &= ~step.touch.overrunning
    if trace.shape[1:] != (1, 1):
        return threads
    count = lanes.lowest(~threads)
    return (1 << (count - count % WARP_SIZE or count)) - 1


class _Search:
    def __init__(
        self, trace: Trace, all_steps: list[list[Step]], *, is_shape_guessed: bool
    ) -> None:
        self.overlaps = False
        """Two warps write one element of an array, as they would in a block of the wrong shape."""
        self._is_shape_guessed = is_shape_guessed
        self._threads = _threads_that_fit(trace, all_steps) if is_shape_guessed else lanes.EVERYONE
        self._all_steps = all_steps
        self._is_whole = not any(each.losses for each in ir.reachable(trace.function))
        self._work = 0
        self._filled: set[Hashable] = set()
        """The arrays that earlier phases wrote."""
        self._footprints: dict[Hashable, Footprint] = {}
        self._clashes: dict[tuple[int, int], list[Clash]] = {}

    def in_phase(self, steps: list[Step]) -> Iterator[Race]:
        by_memory = defaultdict(list)
        for step in steps:
            by_memory[memory_of(step, is_whole=self._is_whole)].append(step)
        for memory, group in by_memory.items():
            if any(step.touch.access.is_write for step in group):
                yield from self._in_array(self._uses(group))
                self._filled.add(memory)

    def _uses(self, steps: list[Step]) -> list[Use]:
        offsets = [step.trip.value(step.touch.offset) for step in steps]
        word_size = gcd(
            *(step.touch.access.type.size for step in steps),
            *(known(each.known_part).common_factor() for each in set(offsets)),
        )
        uses = []
        for position, (step, offset) in enumerate(zip(steps, offsets, strict=True)):
            if self._work > _MOST_WORK:
                break
            if not is_exact(offset):
                continue
            requirements = step.trip.requirements(step.touch.path)
            threads, size = step.touch.threads & self._threads, step.touch.access.type.size
            for claim, _ in requirements:
                threads &= candidates(claim)
            self._work += len(requirements)
            key = offset, size, threads, word_size
            if key not in self._footprints:
                self._work += threads.bit_count() * size // word_size
                self._footprints[key] = footprint(*key) if self._work <= _MOST_WORK else {}
            if self._footprints[key]:
                uses.append(Use(step, position, offset, requirements, self._footprints[key]))
        return uses

    def _in_array(self, uses: list[Use]) -> Iterator[Race]:
        # Uses with one footprint meet a later one at the same words, so the latest few will do.
        reads: dict[int, list[Use]] = defaultdict(list)
        writes: dict[int, list[Use]] = defaultdict(list)
        reported: dict[Site, bool] = {}
        for later in uses:
            (writes if later.access.is_write else reads)[id(later.footprint)].append(later)
            rivals = [*writes.values(), *(reads.values() if later.access.is_write else ())]
            for alike in reversed(rivals):
                if self._work > _MOST_WORK or reported.get(later.access.site) is False:
                    break
                for clash in self._clashes_of(alike[0].footprint, later.footprint):
                    if reported.get(later.access.site) in (False, clash.is_within_warp):
                        continue
                    for earlier in reversed(alike[-_RECENT_USES:]):
                        if self._is_race(earlier, later, clash, uses):
                            reported[later.access.site] = clash.is_within_warp
                            yield _race(earlier, later, clash)
                            break

    def _clashes_of(self, first: Footprint, second: Footprint) -> list[Clash]:
        key = id(first), id(second)
        self._work += 1
        if key not in self._clashes:
            found = self._clashes[key] = clashes(first, second)
            self._work += len(second) // (1 if found else _WORDS_COMPARED_AT_ONCE)
        return self._clashes[key]

    def _is_race(self, earlier: Use, later: Use, clash: Clash, uses: list[Use]) -> bool:
        # A kernel that relies on `__syncwarp`, and whose launch is not known, may have one warp.
        is_warp_ordered = earlier.step.warp_phase != later.step.warp_phase
        if is_warp_ordered and (clash.is_within_warp or self._may_be_one_warp()):
            return False
        if not may_conflict(earlier.access, later.access):
            return False
        for steered, other in ((earlier, later), (later, earlier)):
            if steered.step.touch.needs_data and (
                is_warp_ordered or clash.is_within_warp or not self._data_may_meet(steered, other)
            ):
                return False
        self._work += _WORK_OF_A_WITNESS
        if self._needs_a_large_bound(earlier, later):
            return False
        if earlier.access.is_write and later.access.is_write:
            is_harmful = self._are_rival_writes(earlier, later, clash)
        elif earlier.access.is_write:
            is_harmful = self._changes_what_is_read(
                earlier, clash.first, later, clash.second, clash.word, uses
            )
        else:
            is_harmful = self._changes_what_is_read(
                later, clash.second, earlier, clash.first, clash.word, uses
            )
        return is_harmful and witnesses.can_both_hold(
            earlier.requirements, clash.first, later.requirements, clash.second
        )

    def _data_may_meet(self, steered: Use, other: Use) -> bool:
        """An index may well keep clear of a lone word, or to a part that was filled before."""
        if other.step.touch.needs_data:
            return False
        if steered.step.touch.needs_data is DataNeed.PASS_A_TEST:
            return True
        is_filled = memory_of(steered.step, is_whole=self._is_whole) in self._filled
        return bool(other.offset.spread) and (steered.access.is_write or not is_filled)

    def _needs_a_large_bound(self, earlier: Use, later: Use) -> bool:
        """As `if (t < half) swap(s[t], s[255 - t])` does, to race."""
        return all(
            witnesses.limits_thread_index(each.requirements) for each in (earlier, later)
        ) and all(
            max(each.first, each.second) > WARP_SIZE
            for each in self._clashes_of(earlier.footprint, later.footprint)
        )

    def _may_be_one_warp(self) -> bool:
        return self._is_shape_guessed and len(self._all_steps) == 1

    def _are_rival_writes(self, earlier: Use, later: Use, clash: Clash) -> bool:
        if earlier.access.atomic or later.access.atomic:
            return True
        if self._is_shape_guessed and earlier.offset.spread and later.offset.spread:
            is_one_line = earlier.access.site == later.access.site
            is_shifted = not (earlier.offset - later.offset).spread
            self.overlaps |= is_one_line and is_shifted and not clash.is_within_warp
            return False
        return (
            values_differ(earlier, clash.first, later, clash.second)
            and witnesses.holds_inside_the_grid(earlier.requirements, clash.first)
            and witnesses.holds_inside_the_grid(later.requirements, clash.second)
        )

    def _changes_what_is_read(
        self, write: Use, writer: int, read: Use, reader: int, word: Hashable, uses: list[Use]
    ) -> bool:
        self._work += len(uses)
        if write.step.touch.needs_data and is_glance(read, write, uses):
            return False
        if any(
            own.position < read.position
            and own.step.touch.stored
            and not own.step.touch.needs_data
            and own.footprint.get(word, 0) >> reader & 1
            and not values_differ(own, reader, write, writer)
            for own in uses
        ):
            return False
        # As in `if (!found) found = 1` and `while (count < n) atomicAdd(&count, 1)`.
        tested = (each for claim, _ in write.requirements for each in symbols_in(claim))
        stored = write.step.touch.stored
        is_signal = stored is None or (stored.number and stored.number.constant is not None)
        if is_signal and any(symbol.loaded_from is write.access.region for symbol in tested):
            return False
        return not self._writes_what_is_there(write)

    def _writes_what_is_there(self, write: Use) -> bool:
        """Whether earlier phases wrote the array, and only ever just as `write` does."""
        stored = stored_by(write.step)
        if stored is None or stored.number is None:
            return False
        is_filled = False
        for steps in self._all_steps:
            self._work += len(steps)
            is_this_phase = any(step is write.step for step in steps)
            for step in steps:
                access = step.touch.access
                if access.is_write and access.region is write.access.region:
                    if (stored_by(step), step.trip.value(step.touch.offset)) != (
                        stored,
                        write.offset,
                    ):
                        return False
                    is_filled |= not is_this_phase
            if is_this_phase:
                break
        return is_filled


def _race(earlier: Use, later: Use, clash: Clash) -> Race:
    assumptions = earlier.offset.assumptions | later.offset.assumptions
    for claim, _ in (*earlier.requirements, *later.requirements):
        for relation in relations_in(claim):
            assumptions |= relation.value.assumptions
        if symbols_in(claim):
            assumptions |= {"the sizes and flags let both threads pass the tests on their way"}
    if earlier.step.touch.needs_data or later.step.touch.needs_data:
        assumptions |= {"a thread's own data can lead it to that word"}
    crosses_trips = later.access.site.span.start < earlier.access.site.span.start and (
        earlier.step.trip is not later.step.trip
        or earlier.access.iteration != later.access.iteration
    )
    return Race(earlier.access, later.access, clash, crosses_trips, assumptions)
