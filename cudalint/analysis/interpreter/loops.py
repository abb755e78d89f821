"""Loops. A short one is iterated; any other runs once, with a symbol for its iteration."""

import operator
from math import inf

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.claims import UNSURE, Path
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.analysis.interpreter import samples
from cudalint.analysis.interpreter.induction import Induction
from cudalint.analysis.interpreter.machine import Escape, Flow, Machine, spread_of_guards
from cudalint.analysis.interpreter.trips import Checkpoint, guards_of, restore, run_body, run_test
from cudalint.analysis.timeline import Repetition
from cudalint.analysis.trace import Access

_MOST_TRIPS = 64
_STEPS_TO_UNROLL = 600
"""A counted loop is iterated only if all of it takes no more steps than this."""
_STEPS_TO_FOLLOW = 6000
"""The same for any other loop, such as a reduction, of which a summary would say little."""
_TRIPS_THAT_ARE_ONE = 4
"""So few trips are no different from the same accesses written out in the enclosing loop."""
_MOST_PASSES = 8
_USUAL_TRIPS = 8
"""What an unknown trip count weighs."""


def run_loop(machine: Machine, loop: ir.Loop) -> None:
    if loop.start:
        machine.run(loop.start)
    entry = machine.flow._replace(memory=machine.flow.memory.copy())
    start = Checkpoint(
        entry,
        len(machine.trace.events),
        len(machine.escapes),
        len(machine.guards),
        machine.work,
        machine.iteration,
        len(machine.trace.timeline),
        machine.frame.exits,
        machine.trace.steps,
    )
    induction = Induction(entry.memory, entry.possible)
    if id(loop) in machine.long_loops or not _iterate(machine, loop, start, induction):
        sampled, moments = samples.first_doublings(machine, loop, start)
        _summarise(machine, loop, start, induction)
        machine.trace.events += sampled
        if moments:
            machine.trace.timeline[start.moments : start.moments] = moments
        else:
            samples.add_to_timeline(machine, loop, start)
    if machine.frame.exits == start.exits:
        machine.reunite(entry)
    machine.iteration = start.iteration
    memory = machine.flow.memory
    for region in memory.keys() - entry.memory.keys():
        if region is not machine.frame.result:
            del memory[region]


def _iterate(machine: Machine, loop: ir.Loop, start: Checkpoint, induction: Induction) -> bool:
    """Runs the loop trip by trip. Gives up once a trip is in doubt, or there are too many."""
    finished: list[Escape] = []
    gaps: list[Polynomial | None] = []
    iterations: set[int] = set()
    first_step = machine.trace.steps
    for trip in range(_MOST_TRIPS + 1):
        if trip or loop.keyword != "do":
            test = run_test(machine, loop)
            if not test.is_decided(machine.flow.possible):
                return False
            gaps.append(test.gap)
            if test.false.possible & machine.flow.possible:
                finished.append(Escape("break", machine.flow.narrowed(test.false), ()))
                machine.guards += guards_of(machine, loop, test)
                machine.flow = machine.flow.narrowed(test.true)
        if not machine.flow.possible:
            del machine.guards[start.guards :]
            if trip <= _TRIPS_THAT_ARE_ONE:
                _as_one_iteration(machine, start, iterations)
            machine.rejoin(finished + machine.take_escapes("break", start.escapes))
            return True
        if trip and _is_too_long(
            machine, loop, gaps, (machine.trace.steps - first_step) / trip, trip, start
        ):
            break
        run_body(machine, loop)
        iterations.add(machine.iteration)
        if trip == 0 and machine.flow.possible:
            induction.learn(start.flow.memory, machine.flow.memory)
    machine.long_loops.add(id(loop))
    return False


def _as_one_iteration(machine: Machine, start: Checkpoint, iterations: set[int]) -> None:
    machine.trace.events[start.events :] = [
        event._replace(iteration=start.iteration)
        if isinstance(event, Access) and event.iteration in iterations
        else event
        for event in machine.trace.events[start.events :]
    ]


def _is_too_long(
    machine: Machine,
    loop: ir.Loop,
    gaps: list[Polynomial | None],
    steps_a_trip: float,
    trips: int,
    start: Checkpoint,
) -> bool:
    recent = [gap for gap in gaps[-3:] if gap is not None]
    if not recent:
        waiting = machine.escapes[start.escapes :]
        if any(escape.flow.possible & machine.flow.possible for escape in waiting):
            return True
    elif len(recent) == 3 or (len(recent) == 2 and _adds(loop.step)):
        step = recent[-1] - recent[-2]
        if len(recent) == 2 or step == recent[1] - recent[0]:
            total = trips + _trips(recent[-1], step, machine.flow.possible)
            if total > 2 and (total > _MOST_TRIPS or total * steps_a_trip > _STEPS_TO_UNROLL):
                return total > trips + 1 or _adds(loop.step)
    return trips * steps_a_trip > _STEPS_TO_FOLLOW


def _adds(step: ir.Expression | None) -> bool:
    return isinstance(step, ir.Increment) or (
        isinstance(step, ir.Assign) and step.operator in ("+", "-")
    )


def _trips(gap: Polynomial, step: Polynomial, threads: int) -> float:
    """How often `step` must be added before `gap` is negative in none of `threads`."""
    low, _ = gap.symbolic_part.bounds()
    if step.constant is None or step.constant <= 0 or low == -inf or not threads:
        return inf
    furthest = min(lanes.values_among(gap.known_part, threads)) + int(low)
    return max(0, -operator.floordiv(furthest, step.constant))


def _summarise(machine: Machine, loop: ir.Loop, start: Checkpoint, induction: Induction) -> None:
    entry = start.flow
    for _ in range(_MOST_PASSES):
        restore(machine, start)
        counter = Symbol("iteration", low=0, is_counter=True)
        before = induction.memory_after(symbolic(counter))
        machine.flow = entry._replace(memory=before.copy())
        if loop.keyword == "do":
            run_body(machine, loop)
        test = run_test(machine, loop)
        guards = guards_of(machine, loop, test)
        leaving = machine.flow.possible & test.false.possible
        trips = _counted_trips(test, counter, entry.possible) if loop.keyword != "do" else inf
        counter.high = max(trips - 1, 0)
        machine.flow = machine.flow.narrowed(test.true)
        if loop.keyword != "do":
            machine.under(machine.flow, guards, lambda: run_body(machine, loop))
        if not (machine.flow.possible and induction.learn(before, machine.flow.memory)):
            break

    breaks = machine.take_escapes("break", start.escapes)
    repetition = Repetition(
        counter,
        induction.first_serial,
        machine.trace.timeline[start.moments :],
        (machine.flow.possible, *machine.flow.path),
        test.true.claim,
        bool(breaks) or machine.frame.exits != start.exits,
    )
    path = _note_repetition(machine, repetition, start)
    exits = [*guards, *(guard for escape in breaks for guard in escape.guards)]
    for barrier in machine.trace.barriers_since(start.events):
        # Threads that leave later in the body still miss this barrier next time round.
        barrier.guards.extend(guard for guard in exits if guard not in barrier.guards)
    spread = spread_of_guards(exits) | (
        lanes.VARYING if any(guard.is_certain for guard in exits) else 0
    )
    if loop.condition is not None and test.false.possible | machine.flow.possible:
        leaving |= machine.flow.possible if not isinstance(loop.condition, ir.Constant) else 0
    for escape in breaks:
        induction.learn(before, escape.flow.memory, leaving=spread)
        leaving |= escape.flow.possible
    is_counted = (
        trips < inf
        and not breaks
        and not spread
        and test.gap is not None
        and test.gap.symbols <= {counter}
    )
    total = known(int(trips)) if is_counted else symbolic(Symbol("trips", spread, low=0))
    machine.flow = Flow(
        leaving, entry.likely & leaving, induction.memory_after(total), entry.facts, path
    )
    repeats = trips if trips < inf else _USUAL_TRIPS
    machine.trace.events[start.events :] = [
        event._replace(repeats=event.repeats * repeats) if isinstance(event, Access) else event
        for event in machine.trace.events[start.events :]
    ]
    machine.work = start.work + (machine.work - start.work) * int(min(trips, _USUAL_TRIPS))


def _note_repetition(machine: Machine, repetition: Repetition, start: Checkpoint) -> Path:
    """Gives the path after the loop, where it is not known which threads returned from within."""
    if repetition.body:
        machine.trace.timeline[start.moments :] = [repetition]
    return start.flow.path if machine.frame.exits == start.exits else (UNSURE,)


def _counted_trips(test: Condition, counter: Symbol, threads: int) -> float:
    if test.gap is None:
        return inf
    first = test.gap.substitute({counter: 0})
    return _trips(first, test.gap.substitute({counter: 1}) - first, threads)
