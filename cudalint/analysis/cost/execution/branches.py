"""Branches: each side runs on its own condition, and the results are joined."""

from collections import abc

from cudalint import ir
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import Term
from cudalint.analysis.cost.execution import operators
from cudalint.analysis.cost.execution.machine import Machine
from cudalint.analysis.cost.execution.values import UNIFORM, Value, as_integer, joined

Action = abc.Callable[[], Value | None]


def fork(
    machine: Machine, condition: Term, then: Action, otherwise: Action = lambda: None
) -> Value:
    """The value of whichever side a lane ran."""
    entry, escapes = machine.flow, len(machine.escapes)
    if not machine.is_live:
        return UNIFORM
    first, second = entry.narrowed(condition), entry.narrowed(logic.negated(condition))
    if first is None or second is None:
        return (otherwise() if first is None else then()) or UNIFORM
    machine.resume(first)
    if_true = then()
    ended = [machine.flow] if machine.is_live else []
    machine.resume(second)
    if_false = otherwise()
    machine.rejoin(ended)
    machine.reunite(entry.path, escapes)
    if if_true is None or if_false is None:
        return UNIFORM
    return joined(condition, if_true, if_false, machine.adrift)


def run_switch(machine: Machine, switch: ir.Switch) -> None:
    value = as_integer(machine.value(switch.value))
    entry, escapes = machine.flow, len(machine.escapes)
    selector = operators.true_value(entry.path, value, switch.value.type)
    machine.note_branch(switch.value.span, selector)
    matches = [
        logic.any_of(logic.zero(selector - label) for label in case.labels if label is not None)
        for case in switch.cases
    ]
    unmatched = logic.negated(logic.any_of(matches))
    machine.resume(None)
    for case, match in zip(switch.cases, matches, strict=True):
        arriving = logic.any_of([match, unmatched]) if None in case.labels else match
        machine.rejoin(filter(None, [entry.narrowed(arriving)]))
        machine.run(case.body)
    if not any(None in case.labels for case in switch.cases):
        machine.rejoin(filter(None, [entry.narrowed(unmatched)]))
    machine.rejoin(machine.take_escapes("break", escapes))
    machine.reunite(entry.path, escapes)
