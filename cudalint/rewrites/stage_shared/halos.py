"""Staging a stencil in a tile with a halo.

Each thread loads elements that it would have read itself, under its own tests. It leaves out those
that a neighbour in the block is sure to load, so only threads at an edge load more than one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import dist

from cudalint import ir
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.controls import OPPOSITES, Circuit, Comparison, Test
from cudalint.rewrites.stage_shared.excerpts import constant_name
from cudalint.rewrites.stage_shared.freshness import staying_fresh
from cudalint.rewrites.stage_shared.hoisting import loaded_ahead, meanwhile, site_for
from cudalint.rewrites.stage_shared.predication import guards_of
from cudalint.rewrites.stage_shared.replay import Replay, declarator_of
from cudalint.rewrites.stage_shared.stencils import Point, Stencil, Sweep, stencils
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.terms import Excerpt
from cudalint.rewrites.stage_shared.tiles import (
    Opportunity,
    Staged,
    Workshop,
    block_extent,
    named,
    thread_index,
    unqualified,
)
from cudalint.rewrites.steps import Step, statements_of
from cudalint.source.edits import Edit


def halos(survey: Survey, _: Capacity, accesses: Sequence[Access]) -> Iterator[Opportunity]:
    by_site: dict[Step, list[Stencil]] = defaultdict(list)
    for each in stencils(survey, accesses):
        by_site[_site_of(survey, each)].append(each)
    for site, found in by_site.items():
        widest_first = sorted(found, key=lambda each: -each.size)
        reads = [access for each in widest_first for access in each.accesses]
        span = site.span._replace(end=max(each.statement.span.end for each in reads))
        stage = partial(_stage, site=site, found=found)
        yield Opportunity(reads, span, widest_first[0].size, stage, is_stencil=True)


def _site_of(survey: Survey, stencil: Stencil) -> Step:
    """Inside any loop that is not part of the stencil, even if a guard is round that."""
    access, _, sweeps, _ = stencil.points[0]
    site = site_for(survey, stencil.accesses, [each.circuit.loop for each in sweeps])
    others = access.circuits[len(survey.places[site].circuits) : len(access.circuits) - len(sweeps)]
    body = others[-1].loop.body if others else None
    is_inside = body and all(body.span.contains(each.span) for each in stencil.accesses)
    return statements_of(body)[0] if body and is_inside else site


def _stage(shop: Workshop, site: Step, found: Sequence[Stencil]) -> Staged:
    survey, built, refusals = shop.survey, [], []
    for stencil in found:
        try:
            built.append(_Halo(shop, site, stencil))
        except RefusalError as refusal:
            refusals.append(refusal)
    if not built:
        raise refusals[0]
    tiles = [each.tile for each in built]
    reads = [access for each in built for access in each.stencil.accesses]
    pins = dict.fromkeys(line for each in built for line in each.pins())
    loads = [*pins, *(line for each in built for line in each.load())]
    return Staged(
        f"Stage {named(reads)} in a tile with a halo",
        loaded_ahead(shop, site, tiles, loads, [edit for each in built for edit in each.edits()]),
        tiles,
        partial(_assumptions, survey, [x.stencil for x in built], meanwhile(survey, site, reads)),
    )


def _assumptions(survey: Survey, found: Sequence[Stencil], nodes: Sequence[ir.Node]) -> list[str]:
    assumptions = staying_fresh(survey, [each.accesses for each in found], nodes)
    if names := sorted({x for each in found for p in each.points for x in _unpinned(survey, p)}):
        listed = ", ".join(f"`{name}`" for name in names)
        assumptions.append(f"no other -D changes the stencil's shape through {listed}")
    return assumptions


def _unpinned(survey: Survey, point: Point) -> Iterator[str]:
    """The switches inside other macros, whose numbers have no name for an assertion to use."""
    code, limits = (
        survey.code,
        (x for s in point.sweeps for x in (s.counted.first, s.counted.bound)),
    )
    excerpts = [point.access.excerpt, *limits]
    for excerpt in excerpts:
        excerpts += (x.definition for x in excerpt.term.operands if x.definition)
        for each in code.invocations:
            if excerpt.span.contains(each) and not constant_name(code, each):
                yield from code.macros.switchable(code.spelling(each)[:1])


class _Halo:
    def __init__(self, shop: Workshop, site: Step, stencil: Stencil) -> None:
        self.stencil = stencil
        self._shop = shop
        self._algebra = shop.survey.algebra
        self._place = shop.survey.places[site]
        self._common = len(self._place.controls) - len(guards_of(shop.survey, site))
        """How many controls all threads have passed when they load."""
        self._sweeps = stencil.points[0].sweeps
        first = stencil.points[0].access
        self._axes = sorted(first.address.axes, reverse=True)
        for point in stencil.points:
            self._require_predictable(point)
        margins = {axis: len(stencil.reach(axis)) - 1 for axis in (0, 1)}
        extents = (shop.capacity.extent(axis) + margins.get(axis, 0) for axis in self._axes)
        self.tile = shop.tile(first, extents, self._axes)
        self.load()

    def edits(self) -> list[Edit]:
        return [Edit(each.access.span, self._cell(each)) for each in self.stencil.points]

    def pins(self) -> Iterator[str]:
        """The halo's width is written as a number, which a later edit must not outdate unseen."""
        first = self.stencil.points[0].access
        constants = {each for point in self.stencil.points for each in point.constants}
        for symbol in sorted(self._algebra.named_constants(constants)):
            replay = Replay(self._shop.survey, self._place)
            replay.keep_meaning(symbol.name, first.excerpt)
            value = self._algebra.constants[symbol]
            pin = f'static_assert({symbol.name} == {value}, "the halo is sized for this");'
            yield f"{{ {' '.join(replay.declarations)} {pin} }}" if replay.declarations else pin

    def load(self) -> list[str]:
        shop = self._shop
        replay = Replay(shop.survey, self._place, counts=tuple(x.counted for x in self._sweeps))
        points = sorted(self.stencil.points, key=self._precedence)
        common = [x for x in self._tests(points[0]) if all(x in self._tests(p) for p in points)]
        conditions = list(dict.fromkeys(map(replay.condition, common)))
        outer, replay.declarations = replay.declarations, []
        body = []
        for position, point in enumerate(points):
            body += self._loading(replay, point, points[:position], common)
        lines = [*replay.declarations, *body]
        if conditions:
            lines = shop.layout.braced([f"if ({' && '.join(conditions)})"], lines)
        lines = [*outer, *lines]
        for sweep in reversed(self._sweeps):
            lines = shop.layout.braced([self._head(sweep)], lines)
        is_exposed = not self._sweeps and (outer or (replay.declarations and not conditions))
        return shop.layout.braced([], lines) if is_exposed else lines

    def _require_predictable(self, point: Point) -> None:
        even = [x for x in self._place.circuits if x.is_uniform] + [x.circuit for x in self._sweeps]
        for each in point.access.controls[self._common :]:
            if isinstance(each, Circuit) and all(each is not x for x in even):
                raise RefusalError(each.span, "not all threads of a block run this loop alike")
            if isinstance(each, Test) and not each.is_repeatable:
                reason = "which elements are read depends on this, and the block cannot tell ahead"
                raise RefusalError(each.span, reason)
        for sweep in self._sweeps:
            if (
                point.access.excerpt.scope.get(sweep.counted.variable.name)
                is not sweep.counted.variable
            ):
                raise RefusalError(point.access.span, "another variable hides a counter here")

    def _tests(self, point: Point) -> list[Test]:
        return [each for each in point.access.controls[self._common :] if isinstance(each, Test)]

    def _precedence(self, point: Point) -> tuple[int, float]:
        """A read can be left to a neighbour's that comes earlier in this order."""
        reaches = (self.stencil.reach(axis) for axis in (0, 1))
        pairs = zip(point.offset, reaches, strict=True)
        return len(self._tests(point)), sum(abs(at - (r[0] + r[-1]) / 2) for at, r in pairs)

    def _loading(
        self, replay: Replay, point: Point, earlier: Sequence[Point], common: Sequence[Test]
    ) -> list[str]:
        own = self._tests(point)
        conditions = [replay.condition(each) for each in own if each not in common]
        absences: list[list[str] | None] = [
            self._swept_absence(replay, own, each) for each in self._sweeps
        ]
        for other in _helpers(point, earlier):
            shifts = {x: point.offset[x] - other.offset[x] for x in (0, 1)}
            absences.append(self._absence(replay, own, self._tests(other), shifts))
        if [] in absences:
            return []
        alternatives = [" || ".join(each) for each in absences if each]
        is_alone = len(conditions) + len(alternatives) == 1
        conditions += (x if is_alone or "||" not in x else f"({x})" for x in alternatives)
        copy = f"{self._cell(point)} = {replay.text(point.access.excerpt)};"
        return self._shop.guarded(conditions, copy)

    def _swept_absence(self, replay: Replay, own: Sequence[Test], sweep: Sweep) -> list[str]:
        """The neighbour that reads the same element with its counter one nearer to home."""
        counter, symbol = _counter(sweep), sweep.counted.symbol
        inner = [each for each in own if symbol in each.term.depends]
        for test in inner:
            if not self._algebra.slides(test.term.form, sweep.axis, symbol, sweep.sign):
                raise RefusalError(test.span, "this test leaves gaps in the stencil")
        outer = [each for each in own if each not in inner]

        def absent(step: int) -> str:
            absence = self._absence(replay, own, outer, {sweep.axis: step * sweep.sign})
            if absence is None:
                reason = "a neighbour's guard cannot be told from here"
                raise RefusalError(sweep.circuit.span, reason)
            return " || ".join(absence)

        if sweep.home == sweep.values[0]:
            return [f"{counter} == {sweep.home}", absent(1)]
        return [f"{counter} == 0", f"({counter} < 0 ? {absent(-1)} : {absent(1)})"]

    def _absence(
        self,
        replay: Replay,
        own: Sequence[Test],
        theirs: Sequence[Test],
        shifts: Mapping[int, int],
    ) -> list[str] | None:
        """Conditions, one of which holds if the neighbour is missing or fails one of its tests."""
        moves = {axis: shift for axis, shift in shifts.items() if shift}
        found = [_outside(axis, shift) for axis, shift in moves.items()]
        for test in theirs:
            if test.term.depends.isdisjoint(moves):
                found += [] if test in own else [f"!({replay.condition(test)})"]
            elif test.term.may_wrap:
                return None
            elif test.comparison and self._follows(test.comparison, own, moves):
                continue
            elif test.comparison and (failure := self._failure(replay, test.comparison, moves)):
                found.append(failure)
            else:
                return None
        return found

    def _follows(self, theirs: Comparison, own: Sequence[Test], moves: Mapping[int, int]) -> bool:
        """Whether the neighbour is sure to pass, since this thread has passed its own tests."""
        mine = [each.comparison for each in own if each.comparison]
        shifted = [self._shifted(each, moves) for each in (theirs.left, theirs.right)]
        for left, operator, right in mine:
            is_alike = (operator, left.node.type) == (theirs.operator, theirs.left.node.type)
            if is_alike and [left.term.form, right.term.form] == shifted:
                return True
        axes = (theirs.left.term.depends | theirs.right.term.depends) & moves.keys()
        return theirs in mine and all(
            (theirs.direction(self._algebra, axis) or 0) * shift < 0
            for axis, shift in moves.items()
            if axis in axes
        )

    def _shifted(self, side: Excerpt, moves: Mapping[int, int]) -> Polynomial | None:
        form = side.term.form
        for axis, shift in moves.items():
            if (slope := self._algebra.slope(side.term.form, axis)) is None:
                return None
            form += slope.scaled(shift)
        return form

    def _failure(self, replay: Replay, theirs: Comparison, moves: Mapping[int, int]) -> str:
        """Or nothing, if it cannot be written."""
        texts = []
        for side in (theirs.left, theirs.right):
            slopes = {axis: self._algebra.slope(side.term.form, axis) for axis in moves}
            steps = {axis: slope.constant for axis, slope in slopes.items() if slope is not None}
            added = [_plus(moves[axis] * step) for axis, step in steps.items() if step is not None]
            if len(added) < len(moves):
                return ""
            texts.append(replay.operand(side) + "".join(added))
        return f" {OPPOSITES[theirs.operator]} ".join(texts)

    def _cell(self, point: Point) -> str:
        def index(axis: int) -> str:
            sweeps = (each for each in self._sweeps if each.axis == axis)
            swept = "".join(f" {'-+'[each.sign > 0]} {_as_int(each)}" for each in sweeps)
            margin = point.offset[axis] - self.stencil.reach(axis).start if axis < 2 else 0
            return thread_index(axis) + _plus(margin) + swept

        return self.tile.at(map(index, self._axes))

    def _head(self, sweep: Sweep) -> str:
        survey, name, values = self._shop.survey, _counter(sweep), sweep.values
        type = unqualified(survey, declarator_of(survey, sweep.counted.variable).specifiers)
        type = sweep.counted.variable.type.name if "auto" in type else type
        return f"for ({type} {name} = {values[0]}; {name} <= {values[-1]}; ++{name})"


def _helpers(point: Point, earlier: Sequence[Point]) -> list[Point]:
    """The reads of which a neighbour's may stand for this: the nearest in its row and column."""
    by_distance = sorted(earlier, key=lambda each: dist(each.offset, point.offset))
    same = [each for each in by_distance if each.offset == point.offset]
    others = by_distance[len(same) :]
    in_line = (
        next((each for each in others if each.offset[axis] == point.offset[axis]), None)
        for axis in (1, 0)
    )
    return same + (list(filter(None, in_line)) or others[: not same])


def _outside(axis: int, shift: int) -> str:
    if shift < 0:
        return f"{thread_index(axis)} {'== 0' if shift == -1 else f'< {-shift}'}"
    return f"{thread_index(axis)}{_plus(shift)} >= {block_extent(axis)}"


def _plus(number: int) -> str:
    return f" {'-' if number < 0 else '+'} {abs(number)}" if number else ""


def _counter(sweep: Sweep) -> str:
    return sweep.counted.variable.name.encode().decode("latin-1")


def _as_int(sweep: Sweep) -> str:
    name = _counter(sweep)
    return name if sweep.counted.variable.type.name == "int" else f"int({name})"
