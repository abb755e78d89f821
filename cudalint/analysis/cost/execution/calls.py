"""Calls: a function with a body is entered, and any other is left to `library`."""

from collections.abc import Sequence

from cudalint import ir
from cudalint.analysis.cost.execution import library
from cudalint.analysis.cost.execution.machine import Frame, Machine
from cudalint.analysis.cost.execution.values import (
    UNSET,
    Callable,
    Pointer,
    Value,
    field,
)
from cudalint.ir import Kind
from cudalint.source import Span


def returns_reference(node: ir.Call) -> bool:
    callee = node.callee
    return isinstance(callee, ir.FunctionName) and callee.function.result.kind is Kind.REFERENCE


def call(machine: Machine, node: ir.Call) -> Value:
    """The result, which is an address if the function returns a reference."""
    callee = machine.value(node.callee)
    function = callee.function if isinstance(callee, Callable) else None
    this = machine.place(node.receiver) if node.receiver else None
    if function and function.library and not this and (model := library.model_of(function, node)):
        return model(machine, function, node)
    if function is None or not _can_enter(machine, function):
        return library.call_unknown(machine, node, function, this)
    return _enter(machine, function, node.span, this, node.arguments)


def construct(machine: Machine, node: ir.Construct) -> Value:
    if not _can_enter(machine, node.constructor):
        return library.call_unknown(machine, node, node.constructor, None)
    this = machine.allocate("", node.type)
    _enter(machine, node.constructor, node.span, this, node.arguments)
    return machine.flow.memory.get(this.region, UNSET) if this.region else UNSET


def close_over(machine: Machine, node: ir.Lambda) -> Callable:
    for declaration in node.declarations:
        machine.run(declaration)
    bindings = machine.frame.bindings.copy()
    for variable in node.copies:
        place = bindings.get(variable)
        if place and place.region and variable.type.kind is not Kind.REFERENCE:
            held = field(machine.flow.memory.get(place.region, UNSET), 0, variable.type)
            bindings[variable] = machine.allocate(variable.name, variable.type, held)
    return Callable(None, node.span, bindings, machine.frame.this)


def note_backward_jumps(machine: Machine, since: int) -> None:
    """Any `goto` that is still waiting as its function ends had its label above it."""
    if any(each.target.startswith("goto") for each in machine.escapes[since:]):
        machine.omit(machine.frame.function.span, "what a `goto` repeats")
    machine.escapes[since:] = [each._replace(target="return") for each in machine.escapes[since:]]


def _can_enter(machine: Machine, function: ir.Function) -> bool:
    is_running = any(frame.function is function for frame in machine.frames)
    return function.body is not None and not is_running and not function.is_virtual


def _enter(
    machine: Machine,
    function: ir.Function,
    span: Span,
    this: Pointer | None,
    arguments: Sequence[ir.Expression],
) -> Value:
    frame = Frame(function, machine.shown(span), this)
    if this and this.region and function.name == "operator()":
        cell = machine.flow.memory.get(this.region, UNSET).cells.get(this.address.offset)
        held = cell.value if cell else None
        if isinstance(held, Callable) and held.span and held.span.contains(function.span):
            frame.bindings, frame.this = dict(held.bindings), held.this
    owned = []
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        if parameter.type.kind is Kind.REFERENCE:
            frame.bindings[parameter] = machine.place(argument)
        else:
            value = machine.value(argument)
            frame.bindings[parameter] = machine.allocate(parameter.name, parameter.type, value)
            owned.append(frame.bindings[parameter].region)
    if not machine.is_live or function.body is None:
        return UNSET
    entry, escapes = machine.flow, len(machine.escapes)
    machine.frames.append(frame)
    try:
        machine.run(function.body)
        note_backward_jumps(machine, escapes)
    finally:
        machine.frames.pop()
    machine.rejoin(machine.take_escapes("return", escapes))
    machine.resume(machine.flow._replace(path=entry.path))
    for region in filter(None, owned):
        machine.flow.memory.pop(region, None)
    result = machine.flow.memory.pop(frame.result, UNSET)
    return field(result, 0, function.result)
