"""Tiles that the block fills together, each thread loading on behalf of others.

A load is the original access, worked out for some thread and iteration that would have made it,
under that thread's own tests. So nothing is touched that the original would not have touched.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from cudalint.analysis.domain.polynomial import known
from cudalint.analysis.effects import Use
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.controls import Circuit, Control, Count, Test
from cudalint.rewrites.stage_shared.replay import FIRST_THREAD, Replay
from cudalint.rewrites.stage_shared.survey import Access, Place, Survey
from cudalint.rewrites.stage_shared.terms import Source
from cudalint.rewrites.stage_shared.tiles import (
    Workshop,
    block_extent,
    rank_among,
    thread_index,
    threads_along,
)
from cudalint.source.edits import Edit


class Strip(NamedTuple):
    """The iterations that one tile serves."""

    counted: Count
    counter_type: str
    start: str
    end: str
    """With its operator, as in `< strip_end`."""
    length: int

    @property
    def counter(self) -> str:
        return self.counted.variable.name.encode().decode("latin-1")

    @property
    def slot(self) -> str:
        return self.counter if self.start == "0" else f"{self.counter} - {self.start}"

    def first_plus(self, offset: str) -> str:
        total = offset if self.start == "0" else f"{self.start} + {offset}"
        return f"{self.counter_type} {self.counter} = {total}"


class Group(NamedTuple):
    """Accesses to one address. The others are only made where the `leader` is."""

    leader: Access
    members: list[Access]

    @property
    def use(self) -> Use:
        return reduce(or_, (each.use for each in self.members))


class _Way(NamedTuple):
    """To tell whether any thread reads a cell."""

    tests: list[Test]
    threads: dict[int, str]
    """For which the tests are worked out, by axis."""
    searched: list[int]
    needs_vote: bool = False


def groups_of(accesses: Sequence[Access]) -> list[Group]:
    found: list[Group] = []
    for access in sorted(
        accesses, key=lambda each: (len(each.controls), Use.WRITE not in each.use)
    ):
        for leader, members in found:
            is_same = (leader.address.form, leader.type) == (access.address.form, access.type)
            if is_same and Place({}, {}, leader.controls).leads_to(access.controls):
                members.append(access)
                break
        else:
            found.append(Group(access, [access]))
    return sorted(found, key=lambda each: each.leader.span)


def is_contiguous(survey: Survey, access: Access, source: Source) -> bool:
    slope = survey.algebra.number(survey.algebra.slope(access.address.form, source))
    return slope is not None and abs(slope) == access.type.size


def is_strided(survey: Survey, access: Access) -> bool:
    """Across lanes."""
    slope = survey.algebra.slope(access.address.form, 0)
    return slope is not None and slope != known(0) and not is_contiguous(survey, access, 0)


class Gathering:
    """One tile, with a cell for each value of the thread indices and the counter in an address."""

    def __init__(
        self,
        shop: Workshop,
        group: Group,
        place: Place,
        controls: Sequence[Control],
        strip: Strip | None,
    ) -> None:
        """`controls` are all that a thread which loads at `place` may not have passed."""
        self.group = group
        self.needs_vote = False
        """It may only be loaded if some thread of the block passes the guards."""
        self._shop = shop
        self._place = place
        self._strip = strip
        survey, access = shop.survey, group.leader
        self._kept = sorted(access.address.axes)
        self._sharing = [axis for axis in shop.capacity.axes if axis not in self._kept]
        self.is_transposed = is_strided(survey, access) and is_contiguous(
            survey, access, strip.counted.symbol if strip else 1
        )
        if Use.WRITE in group.use and (self._sharing or Use.WRITE not in access.use):
            raise RefusalError(access.span, "not every thread that reads this element writes it")
        self._threads: dict[int, str] = {}
        self._searched: list[int] = []
        """The axes along which a loading thread looks for one that reads its cell."""
        self._tests: list[Test] = []
        self._decide(controls)
        for each in group.members if strip else ():
            if (
                strip
                and each.excerpt.scope.get(strip.counted.variable.name)
                is not strip.counted.variable
            ):
                raise RefusalError(each.span, "another variable hides the loop's counter here")
        extents = [self._extent(each) for each in self._dimensions]
        if self.is_transposed:
            extents[-1] |= 1
        self.tile = shop.tile(access, extents, self._kept)

    def edits(self) -> list[Edit]:
        return [Edit(each.span, self.tile.at(self._indices({}))) for each in self.group.members]

    def load(self, vote: str = "") -> list[str]:
        if Use.READ not in self.group.use:
            return []
        return self._copying(is_load=True, tile=self.tile.name, vote=vote * self.needs_vote)

    def store(self, vote: str = "") -> list[str]:
        if Use.WRITE not in self.group.use:
            return []
        return self._copying(is_load=False, tile=self.tile.name, vote=vote * self.needs_vote)

    @property
    def _dimensions(self) -> list[int | Strip]:
        """Outermost first. Lanes are to read neighbouring words, or else rows of an odd length."""
        axes: list[int | Strip] = [*reversed(self._kept)]
        if not self._strip:
            return [*axes[:-2], 0, 1]
        is_across_lanes = 0 in self._kept and not self.is_transposed
        return [self._strip, *axes] if is_across_lanes else [*axes, self._strip]

    def _extent(self, dimension: int | Strip) -> int:
        if isinstance(dimension, Strip):
            return dimension.length
        return self._shop.capacity.extent(dimension)

    def _indices(self, owners: dict[int, str]) -> list[str]:
        return [
            each.slot if isinstance(each, Strip) else owners.get(each, thread_index(each))
            for each in self._dimensions
        ]

    def _decide(self, controls: Sequence[Control]) -> None:
        """Settle on the first way to tell which cells are read whose text can be written."""
        for each in controls:
            if isinstance(each, Circuit) and not each.is_uniform:
                raise RefusalError(each.span, "not all threads of a block run this loop alike")
        tests = [each for each in controls if isinstance(each, Test)]
        awkward = [x for x in tests if not x.is_repeatable or x.term.axes & {*self._sharing}]
        refusals = []
        for way in self._ways(tests, awkward):
            self._tests, self._threads, self._searched, self.needs_vote = way
            try:
                self._copying(is_load=True, tile="")
            except RefusalError as refusal:
                refusals.append(refusal)
            else:
                return
        if refusals:
            raise refusals[0]
        obstacle = next(each for each in awkward if not each.is_repeatable)
        reason = "which elements are read depends on this, and the block cannot tell ahead"
        raise RefusalError(obstacle.span, reason)

    def _ways(self, tests: list[Test], awkward: Sequence[Test]) -> Iterator[_Way]:
        """Cheapest first. The `awkward` tests are those that a cell's indices do not settle."""
        if (extremes := self._extremes(awkward)) is not None:
            yield _Way(tests, extremes, [])
        if awkward and all(map(self._suits_a_vote, awkward)):
            yield _Way([x for x in tests if not any(x is each for each in awkward)], {}, [], True)
        if awkward and all(each.is_repeatable for each in awkward):
            axes = [x for x in self._sharing if any(x in each.term.axes for each in awkward)]
            yield _Way(tests, _unranked(self._shop.local_name("reader"), axes), axes)

    def _suits_a_vote(self, test: Test) -> bool:
        """Whether it guards the whole loop, and has the same outcomes for every cell."""
        is_outside = self._strip and any(test is each for each in self._place.controls)
        return bool(is_outside) and test.term.depends.isdisjoint(self._kept)

    def _extremes(self, tests: Sequence[Test]) -> dict[int, str] | None:
        """On each axis that shares a cell, the thread that passes if any does."""
        algebra = self._shop.survey.algebra
        found: dict[int, str] = {}
        for test in tests:
            if not test.is_repeatable or not test.comparison:
                return None
            for axis in test.term.axes & {*self._sharing}:
                direction = test.comparison.direction(algebra, axis)
                thread = FIRST_THREAD if direction == 1 else f"({block_extent(axis)} - 1)"
                if not direction or found.setdefault(axis, thread) != thread:
                    return None
        return found

    def _copying(self, *, is_load: bool, tile: str, vote: str = "") -> list[str]:
        shop, strip = self._shop, self._strip
        head, setup, owners = self._transposing() if self.is_transposed else self._sharing_out()
        counts = (strip.counted,) if strip else ()
        replay = Replay(shop.survey, self._place, self._threads | owners, counts)
        conditions = [*filter(None, [vote]), *map(replay.condition, self._tests)]
        if strip and self.is_transposed:
            conditions.insert(0, f"{strip.counter} {strip.end}")
        cell = tile + "".join(f"[{each}]" for each in self._indices(owners))
        element = replay.text(self.group.leader.excerpt)
        copy = f"{cell} = {element};" if is_load else f"{element} = {cell};"
        if not self._searched:
            body = [*replay.declarations, *shop.guarded(conditions, copy)]
            return shop.layout.braced([head], [*setup, *body])
        reader = shop.local_name("reader")
        search = (
            f"for (unsigned {reader} = 0; {reader} < {threads_along(self._searched)}; ++{reader})"
        )
        found = shop.layout.braced([f"if ({' && '.join(conditions)})"], [copy, "break;"])
        body = shop.layout.braced([search], [*replay.declarations, *found])
        return shop.layout.braced([head], [*setup, *body])

    def _sharing_out(self) -> tuple[str, list[str], dict[int, str]]:
        """The threads that read the same elements each load some of them."""
        strip, axes = self._strip, self._sharing
        assert strip
        start, test = strip.first_plus(rank_among(axes)), f"{strip.counter} {strip.end}"
        return f"for ({start}; {test}; {strip.counter} += {threads_along(axes)})", [], {}

    def _transposing(self) -> tuple[str, list[str], dict[int, str]]:
        """Neighbouring lanes take neighbouring addresses, whichever threads those belong to."""
        shop, axes = self._shop, self._shop.capacity.axes
        cell = shop.local_name("cell")
        owners = {axis: shop.local_name(f"owner_{'xyz'[axis]}") for axis in self._kept}
        setup: list[str] = []
        sizes: list[str] = []
        for dimension in reversed(self._dimensions):
            size = (
                str(dimension.length) if isinstance(dimension, Strip) else block_extent(dimension)
            )
            value = " / ".join([cell, *sizes]) + f" % {size}" * (dimension != self._dimensions[0])
            sizes.append(size)
            if isinstance(dimension, Strip):
                setup.append(f"const {dimension.first_plus(value)};")
            else:
                setup.append(f"const unsigned {owners[dimension]} = {value};")
        test = f"{cell} < {' * '.join(reversed(sizes))}"
        head = (
            f"for (unsigned {cell} = {rank_among(axes)}; {test}; {cell} += {threads_along(axes)})"
        )
        return head, setup, owners


def _unranked(rank: str, axes: Sequence[int]) -> dict[int, str]:
    """The indices of the thread that has this number along these axes."""
    found = {}
    for position, axis in enumerate(axes):
        index = " / ".join([rank, *map(block_extent, axes[:position])])
        index += f" % {block_extent(axis)}" * (axis != axes[-1])
        found[axis] = index if index == rank else f"({index})"
    return found
