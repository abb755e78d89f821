"""The parts of one trip of a loop, and going back to before the first."""

from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import conditions
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.interpreter.conversions import as_condition
from cudalint.analysis.interpreter.machine import Flow, Machine
from cudalint.analysis.trace import Guard


class Checkpoint(NamedTuple):
    flow: Flow
    events: int
    escapes: int
    guards: int
    work: int
    iteration: int
    moments: int
    exits: int
    steps: int


def restore(machine: Machine, start: Checkpoint) -> None:
    """Forgets all that happened since the loop began."""
    del machine.trace.events[start.events :]
    del machine.trace.timeline[start.moments :]
    del machine.escapes[start.escapes :]
    del machine.guards[start.guards :]
    machine.work, machine.iteration = start.work, start.iteration


def run_test(machine: Machine, loop: ir.Loop) -> Condition:
    if loop.condition is None or not machine.flow.possible:
        return conditions.decided(machine.everyone, machine.everyone)
    return as_condition(machine, machine.value(loop.condition))


def guards_of(machine: Machine, loop: ir.Loop, test: Condition) -> list[Guard]:
    return machine.guard(loop.condition.span, test, test.true) if loop.condition else []


def run_body(machine: Machine, loop: ir.Loop) -> None:
    machine.iteration = next(machine.iterations)
    entry, escapes, exits = machine.flow, len(machine.escapes), machine.frame.exits
    machine.run(loop.body)
    machine.rejoin(machine.take_escapes("continue", escapes))
    if len(machine.escapes) == escapes and machine.frame.exits == exits:
        machine.reunite(entry)
    if loop.step and machine.flow.possible:
        machine.value(loop.step)
