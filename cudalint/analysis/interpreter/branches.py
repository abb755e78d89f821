"""Branches: each side runs for its own threads, and the results are joined."""

from collections.abc import Callable
from functools import partial

from cudalint import ir
from cudalint.analysis.domain import conditions, lanes
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.joins import join
from cudalint.analysis.domain.polynomial import known
from cudalint.analysis.domain.values import Value, spread_of
from cudalint.analysis.interpreter import sharing
from cudalint.analysis.interpreter.conversions import as_integer
from cudalint.analysis.interpreter.machine import Flow, Machine
from cudalint.analysis.trace import Arm, Barrier, Branch, Guard
from cudalint.source import Span

Action = Callable[[], Value | None]


def nothing() -> None:
    """The action of an absent `else`."""


def fork(
    machine: Machine, span: Span, condition: Condition, then: Action, otherwise: Action
) -> tuple[Value, Branch | None]:
    """The value of whichever side each thread ran, and the branch if it is known to split them."""
    entry = machine.flow
    if not condition.false.possible & entry.possible:
        return machine.under(entry, [], then), None
    if not condition.true.possible & entry.possible:
        return machine.under(entry, [], otherwise), None

    sides = [
        (entry.narrowed(outcome), machine.guard(span, condition, outcome), action)
        for outcome, action in ((condition.true, then), (condition.false, otherwise))
    ]
    start, escapes = len(machine.trace.events), len(machine.escapes)
    results, arms = [], []
    ends: list[Flow] = []
    one_side_returns, exits = False, machine.frame.exits
    for flow, guards, action in sides:
        work, events, waiting = machine.work, len(machine.trace.events), len(machine.escapes)
        moments = len(machine.trace.timeline)
        results.append(machine.under(flow, guards, action))
        if guards and not ends:
            sharing.repeat_fences(machine, moments)
        ends.append(machine.flow)
        arms.append(Arm(flow.likely, machine.work - work))
        one_side_returns |= (
            not machine.flow.possible
            and all(escape.target == "return" for escape in machine.escapes[waiting:])
            and not machine.trace.barriers_since(events)
        )
    own = [guard for _, guards, _ in sides for guard in guards]
    if own and not spread_of(condition, entry.possible) & lanes.ACROSS_LANES:
        _pair_barriers(machine, own, start, events)
    if one_side_returns:
        # `if (done) return; else { ... }` is an early return, however it is written.
        for barrier in machine.trace.barriers_since(start):
            barrier.guards[:] = [guard for guard in barrier.guards if guard not in own]

    paths = machine.merge(ends[0], condition.spread, None if machine.is_host else condition.gap)
    if len(machine.escapes) == escapes and all(end.possible for end in ends):
        machine.flow = machine.flow._replace(likely=entry.likely & machine.flow.possible)
        if machine.frame.exits == exits:
            machine.reunite(entry)
    result = join(paths, *results)
    if not condition.is_decided(entry.possible):
        return result, None
    return result, _record(machine, span, condition, arms)


def _pair_barriers(machine: Machine, own: list[Guard], first_arm: int, second_arm: int) -> None:
    """Warps that wait at different barriers still release each other."""
    events = machine.trace.events
    barriers = {
        position: event
        for position, event in enumerate(events[first_arm:], first_arm)
        if isinstance(event, Barrier)
    }
    arms = [
        position >= second_arm for position, each in barriers.items() if not each.is_second_twin
    ]
    if arms.count(True) != arms.count(False):
        return
    for position, barrier in barriers.items():
        events[position] = barrier._replace(
            twins=(*barrier.twins, *own),
            is_second_twin=barrier.is_second_twin or position >= second_arm,
        )


def run_switch(machine: Machine, switch: ir.Switch) -> None:
    selector = as_integer(machine, machine.value(switch.value))
    entry, span, escapes = machine.flow, switch.value.span, len(machine.escapes)
    if not entry.possible:
        return

    def matches(labels: list[int]) -> Condition:
        tests = (
            conditions.compare("==", selector, known(label), switch.value.type, machine.vantage)
            for label in labels
        )
        result = next(tests, conditions.decided(0, machine.everyone))
        for test in tests:
            result = conditions.either(result, test)
        return result

    labels = [[label for label in case.labels if label is not None] for case in switch.cases]
    unmatched = matches([label for own in labels for label in own]).negated()
    tests = [
        conditions.either(matches(own), unmatched) if None in case.labels else matches(own)
        for case, own in zip(switch.cases, labels, strict=True)
    ]
    guards = [machine.guard(span, test, test.true) for test in tests]
    spread = selector.spread_among(entry.possible) if not selector.is_concrete else lanes.UNIFORM
    arms = []
    exits = machine.frame.exits
    machine.stop()
    for case, test, guard in zip(switch.cases, tests, guards, strict=True):
        work, moments = machine.work, len(machine.trace.timeline)
        machine.merge(entry.narrowed(test.true), spread)
        threads = machine.flow.likely
        is_everyone = machine.flow.possible == entry.possible and not spread
        machine.under(machine.flow, [] if is_everyone else guard, partial(machine.run, case.body))
        if guard:
            sharing.repeat_fences(machine, moments)
        arms.append(Arm(threads, machine.work - work))
    if not any(None in case.labels for case in switch.cases):
        machine.merge(entry.narrowed(unmatched.true), spread)
    machine.rejoin(machine.take_escapes("break", escapes))
    if len(machine.escapes) == escapes and machine.frame.exits == exits:
        machine.reunite(entry)
    if selector.is_concrete and lanes.spread_of(selector.known_part, entry.possible):
        machine.trace.events.append(
            Branch(machine.site(span), arms, selector.assumptions, is_bounds_guard=False)
        )


def _record(machine: Machine, span: Span, condition: Condition, arms: list[Arm]) -> Branch:
    # An inequality that is decided only because a launch fixed the size is still a bounds guard.
    is_guard = condition.gap is not None and bool(condition.assumptions)
    branch = Branch(machine.site(span), arms, condition.assumptions, is_guard)
    machine.trace.events.append(branch)
    return branch
