"""Single trips of a loop, which know what its summary does not."""

from math import inf

from cudalint import ir
from cudalint.analysis.domain.polynomial import Polynomial, known
from cudalint.analysis.interpreter.machine import Flow, Machine
from cudalint.analysis.interpreter.trips import Checkpoint, guards_of, restore, run_body, run_test
from cudalint.analysis.timeline import (
    Fence,
    Moment,
    Touch,
    has_carried_index,
    has_write,
    is_blurred,
    strongest_fence,
)
from cudalint.analysis.trace import Access

_DOUBLINGS = 4
_MOST_STEPS = 6000
_WIDEST_HALF = 64


def first_doublings(
    machine: Machine, loop: ir.Loop, start: Checkpoint
) -> tuple[list[Access], list[Moment]]:
    """A summary of `for (s = 1; s < n; s *= 2)` knows nothing of `s`, but its first trips do."""
    if id(loop) in machine.long_loops or not _doubles_something(loop):
        return [], []
    restore(machine, start)
    machine.flow = start.flow._replace(memory=start.flow.memory.copy())
    accesses = []
    first_step = machine.trace.steps
    for trip in range(1, _DOUBLINGS + 1):
        test = run_test(machine, loop)
        machine.flow = machine.flow.narrowed(test.true)
        if not machine.flow.possible or machine.trace.steps - first_step > _MOST_STEPS:
            break
        events = len(machine.trace.events)
        machine.under(machine.flow, guards_of(machine, loop, test), lambda: run_body(machine, loop))
        reached = {f"the loop runs at least {trip} times"} if trip > 1 else set()
        accesses += [
            event._replace(assumptions=event.assumptions | reached)
            for event in machine.trace.events[events:]
            if isinstance(event, Access)
        ]
    # The summary covers the same trips again, and they must not be seen to race with themselves.
    moments = machine.trace.timeline[start.moments :]
    return accesses, [*moments, Fence.BLOCK] if moments else []


def add_to_timeline(machine: Machine, loop: ir.Loop, start: Checkpoint) -> None:
    """Once the loop is summarised, adds the trips that could show a race which that hides."""
    timeline = machine.trace.timeline
    summary = timeline[start.moments :]
    if is_blurred(summary):
        timeline += _aside(machine, loop, start.flow, 1)
    elif (halved := _halved_by(loop.step)) and has_write(summary) and not strongest_fence(summary):
        timeline += _halvings(machine, loop, start, halved)
    elif has_carried_index(summary) and machine.trace.steps - start.steps < _MOST_STEPS:
        first_trips = _aside(machine, loop, start.flow, 2)
        timeline[start.moments : start.moments] = [*first_trips, Fence.BLOCK]


def _halvings(
    machine: Machine, loop: ir.Loop, start: Checkpoint, halved: ir.Variable
) -> list[Moment]:
    """Some trips of `for (s = n / 2; s > 0; s /= 2)`. With no fence, it races at any width."""
    place = machine.frame.bindings.get(halved)
    first = start.flow.memory.get(place.region) if place else None
    if not place or not isinstance(first, Polynomial) or first.spread or first.bounds()[1] < inf:
        return []
    memory = start.flow.memory | {place.region: known(min(_WIDEST_HALF, machine.thread_count // 2))}
    sampled = _aside(machine, loop, start.flow._replace(memory=memory), _DOUBLINGS)
    touches = [each._replace(overrunning=0) for each in sampled if isinstance(each, Touch)]
    return [Fence.BLOCK, *touches, Fence.BLOCK]


def _aside(machine: Machine, loop: ir.Loop, entry: Flow, trips: int) -> list[Moment]:
    """What the first `trips` from `entry` would add to the timeline. They leave no other mark."""
    trace = machine.trace
    before = machine.flow, machine.escapes.copy(), machine.frame.exits, machine.work
    events, first_moment = len(trace.events), len(trace.timeline)
    machine.flow = entry._replace(memory=entry.memory.copy())
    for trip in range(trips):
        if trip or loop.keyword != "do":
            test = run_test(machine, loop)
            machine.flow = machine.flow.narrowed(test.true)
        if machine.flow.possible:
            run_body(machine, loop)
    moments = trace.timeline[first_moment:]
    del trace.events[events:], trace.timeline[first_moment:]
    machine.flow, machine.escapes[:], machine.frame.exits, machine.work = before
    return moments


def _halved_by(step: ir.Expression | None) -> ir.Variable | None:
    match step:
        case ir.Assign(operator=">>" | "/", target=ir.Name(variable=variable), value=ir.Constant()):
            return variable
    return None


def _doubles_something(loop: ir.Loop) -> bool:
    statements = loop.body.statements if isinstance(loop.body, ir.Block) else ()
    for each in (loop.step, *(s.expression for s in statements if isinstance(s, ir.Evaluate))):
        match each:
            case ir.Assign(operator="*" | "<<", value=ir.Constant(value=int())):
                return True
            case ir.Assign(value=ir.Binary(operator="*" | "<<")) if each is loop.step:
                return True
    return False
