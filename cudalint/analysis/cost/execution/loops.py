"""Loops. One is run once with a counter, unless only running it trip by trip keeps it exact."""

from collections.abc import Iterable
from functools import partial, reduce
from math import inf
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.terms import Atom, Term, of, unknown
from cudalint.analysis.cost.events import Loop, Scope
from cudalint.analysis.cost.execution.expressions import discard
from cudalint.analysis.cost.execution.machine import Flow, Machine
from cudalint.analysis.cost.execution.recurrences import Recurrences
from cudalint.analysis.cost.execution.trips import Stay, geometric_ends, stay_of
from cudalint.analysis.cost.execution.values import as_condition

_MOST_TRIPS = 64
_STEPS_TO_UNROLL = 10_000
"""Of the whole kernel."""
_STEPS_TO_LOOK_AHEAD = 2_000
"""Until then, loops are unrolled even while a loop round them is being summarised."""
_FEW_TRIPS = 16
"""A loop of so few fixed trips, as over a coarsened thread's arrays, still is after that."""
_MOST_TRIPS_OF_DATA = 1 << 20
"""A higher limit comes from the type of what was loaded, and says nothing."""
_MOST_TRIPS_TO_COUNT = 1 << 56
"""Boxes are cut in 64-bit arithmetic."""


class _Trip(NamedTuple):
    test: Term
    """That of a `for` or `while` loop."""
    finished: list[Flow]
    """The lanes that left by the test or by `break`."""
    staying: Term
    """Of the lanes that passed `test`, those that go round again."""


class _Summary(NamedTuple):
    recurrences: Recurrences
    by_test: Stay
    by_body: Stay
    whole: Stay
    last: Term | None
    """No lane gets beyond this trip."""
    last_test: Term | None
    """A lane that gets to this trip fails the test."""
    is_blurred: bool


def run_loop(machine: Machine, loop: ir.Loop) -> None:
    if loop.start:
        machine.run(loop.start)
    entry, escapes = machine.flow, len(machine.escapes)
    entry = entry._replace(memory=entry.memory.copy())
    was_blurred = machine.is_blurred
    summary = _summarised(machine, loop, entry)
    is_short = summary.last is not None and summary.last.high <= _MOST_TRIPS
    is_tried = summary.is_blurred and (is_short or summary.last is None)
    is_few = summary.last is not None and (summary.last.constant or inf) <= _FEW_TRIPS
    is_worthwhile = machine.is_recording or is_few or machine.steps < _STEPS_TO_LOOK_AHEAD
    is_tried &= is_worthwhile and machine.steps < _STEPS_TO_UNROLL
    machine.is_blurred = False
    if not (is_tried and _unrolled(machine, loop, entry, is_short=is_short)):
        _run_summarised(machine, loop, entry, summary)
        machine.is_blurred |= summary.is_blurred
    machine.is_blurred |= was_blurred
    machine.reunite(entry.path, escapes)
    for region in machine.flow.memory.keys() - entry.memory.keys() - {machine.frame.result}:
        del machine.flow.memory[region]


def _trip(machine: Machine, loop: ir.Loop, body: Scope | None = None) -> _Trip:
    """A summary gives the scope of the `body`, which is simpler than that of the test."""
    is_summary = body is not None
    escapes, test = len(machine.escapes), logic.TRUE
    finished: list[Flow] = []
    if loop.keyword != "do":
        test = _test(machine, loop, is_summary=is_summary)
        finished += filter(None, [machine.flow.narrowed(logic.negated(test))])
    if body:
        machine.loops, machine.flow = body.loops, machine.flow._replace(path=body.path)
    machine.resume(machine.flow.narrowed(test))
    inside = machine.flow.path
    machine.run(loop.body)
    machine.rejoin(machine.take_escapes("continue", escapes))
    exits = [each.flow.path for each in machine.escapes[escapes:]]
    staying = [logic.negated(logic.all_of(x for x in each if x not in inside)) for each in exits]
    machine.reunite(inside, escapes)
    finished += machine.take_escapes("break", escapes)
    if machine.is_live and loop.step:
        discard(machine, loop.step)
    if machine.is_live and loop.keyword == "do":
        staying.append(_test(machine, loop, is_summary=is_summary))
        finished += filter(None, [machine.flow.narrowed(logic.negated(staying[-1]))])
        machine.resume(machine.flow.narrowed(staying[-1]))
    return _Trip(test, finished, logic.all_of(staying) if machine.is_live else logic.FALSE)


def _test(machine: Machine, loop: ir.Loop, *, is_summary: bool = False) -> Term:
    if loop.condition is None:
        return logic.TRUE
    test = as_condition(machine.value(loop.condition))
    machine.note_branch(loop.condition.span, test, ends_loop=is_summary)
    return test


def _summarised(machine: Machine, loop: ir.Loop, entry: Flow) -> _Summary:
    """Runs a trip, with a symbol for whatever changes, until nothing more is seen to change."""
    escapes = len(machine.escapes)
    recurrences = Recurrences(entry.memory, machine.adrift)
    counter = Atom("counter", range=(0, inf))
    born = counter.serial
    with machine.silenced():
        while True:
            before, machine.is_blurred = recurrences.at_any_trip(), False
            machine.resume(Flow(entry.path, before.copy()))
            trip = _trip(machine, loop)
            del machine.escapes[escapes:]
            after = machine.flow.memory if machine.is_live else before
            if not recurrences.learn(before, after):
                break
    recurrences.solve(after, born)
    values = recurrences.values_at(of(counter))
    tests, stays = (
        logic.conjuncts(logic.given(entry.path, integers.substituted(each, values)))
        for each in (trip.test, trip.staying)
    )
    is_sole = len(tests) + len(stays) == 1
    whole, by_test, by_body = (
        stay_of(each, counter, born, is_sole=is_sole) for each in ((*tests, *stays), tests, stays)
    )
    ends_by = partial(geometric_ends, recurrences=recurrences, born=born, is_sole=is_sole)
    test_ends = [by_test.last, *ends_by(trip.test)]
    ends = [whole.last, *test_ends[1:], *ends_by(trip.staying)]
    return _Summary(
        recurrences,
        by_test,
        by_body,
        whole,
        _earliest(ends),
        _earliest(test_ends),
        machine.is_blurred
        or recurrences.has_lost_a_formula
        or any(not each.is_data for each in whole.others),
    )


def _earliest(trips: Iterable[Term | None]) -> Term | None:
    known = list(filter(None, trips))
    return reduce(integers.least, known) if known else None


def _unrolled(machine: Machine, loop: ir.Loop, entry: Flow, *, is_short: bool) -> bool:
    """It gives up, leaving nothing behind, if the loop is long or its end is out of sight."""
    profile, escapes = machine.profile, len(machine.escapes)
    accesses, branches, work = len(profile.accesses), len(profile.branches), profile.work.copy()
    machine.resume(Flow(entry.path, entry.memory.copy()))
    finished: list[Flow] = []
    for _ in range(_MOST_TRIPS + 1):
        trip = _trip(machine, loop)
        finished += trip.finished
        if not machine.is_live:
            machine.rejoin(finished)
            return True
        leaves = trip.test.leaves | trip.staying.leaves
        is_open = any(each.kind in ("parameter", "previous") or each.high == inf for each in leaves)
        if is_open and not (is_short and trip.test.constant):
            break
        is_up_to_data = trip.test.is_data or (_is_endless(loop) and trip.staying.is_data)
        if machine.steps > _STEPS_TO_UNROLL or (is_up_to_data and not is_short):
            break
    del profile.accesses[accesses:], profile.branches[branches:], machine.escapes[escapes:]
    profile.work = work
    return False


def _is_endless(loop: ir.Loop) -> bool:
    return loop.condition is None or isinstance(loop.condition, ir.Constant)


def _run_summarised(machine: Machine, loop: ir.Loop, entry: Flow, summary: _Summary) -> None:
    if machine.is_recording:
        _record(machine, loop, entry, summary)
    whole, last = summary.whole, summary.whole.last
    if whole.others or last is None:
        varies = any(each.varies for each in (*whole.others, *whole.settled, last or logic.TRUE))
        last = unknown(varies, (0, summary.last.high if summary.last else inf))
    machine.resume(Flow(entry.path, summary.recurrences.at(last)))
    with machine.silenced():
        if loop.keyword == "do" or summary.by_body != stay_of((), whole.counter, 0):
            finished = _trip(machine, loop).finished
            machine.resume(None)
            machine.rejoin(finished)
        else:
            _test(machine, loop)


def _record(machine: Machine, loop: ir.Loop, entry: Flow, summary: _Summary) -> None:
    span, last = machine.shown(loop.span), summary.last
    name = machine.trip_name(span)
    highest = inf if last is None else last.high
    if last and highest > (_MOST_TRIPS_OF_DATA if last.is_data else _MOST_TRIPS_TO_COUNT):
        highest = inf
    has_last_test = loop.keyword != "do" and loop.condition is not None
    stated = machine.profile.launching.values.get(name)
    if isinstance(stated, int):
        highest = min(highest, max(stated - (not has_last_test), 0))
    counter = Atom("counter", range=(0, highest), name=name)
    trip, outer, escapes = of(counter), machine.loops, len(machine.escapes)
    # Passing a test that can only turn false says that it was passed on every trip before.
    unimplied = summary.by_test._replace(limits=()).reaches(trip)
    inside = [summary.by_test.within(trip), summary.by_body.reaches(trip), unimplied]
    if isinstance(stated, int):
        inside.append(logic.negative(trip - stated))
    tests = last and last + 1
    body = Scope(
        (*outer, Loop(counter, _earliest([tests, summary.last_test]), name, span)),
        (*entry.path, *logic.conjuncts(logic.given(entry.path, logic.all_of(inside)))),
    )
    machine.loops += (Loop(counter, tests, name, span, is_test=True),)
    reached = logic.conjuncts(summary.whole.reaches(trip))
    machine.resume(Flow((*entry.path, *reached), summary.recurrences.at(trip)))
    _trip(machine, loop, body)
    machine.loops = outer
    del machine.escapes[escapes:]
