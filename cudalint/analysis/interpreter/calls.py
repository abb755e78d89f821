"""Calls: a function with a body is entered, and any other is left to `library`."""

from cudalint import ir
from cudalint.analysis.domain import aggregates
from cudalint.analysis.domain.polynomial import ZERO, Polynomial
from cudalint.analysis.domain.values import (
    UNSET,
    Aggregate,
    Closure,
    Functions,
    Pointer,
    Region,
    Value,
)
from cudalint.analysis.interpreter import host, library, memory
from cudalint.analysis.interpreter.conversions import as_integer
from cudalint.analysis.interpreter.machine import Frame, Machine
from cudalint.analysis.trace import Invocation, LaunchSite
from cudalint.ir import Kind
from cudalint.source import Span

_ALLOCATORS = frozenset({"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync"})
_FILLERS = frozenset({"cudaMemset", "cudaMemsetAsync", "cudaMemcpy", "cudaMemcpyAsync"})


def returns_reference(node: ir.Call) -> bool:
    return (
        isinstance(node.callee, ir.FunctionName)
        and node.callee.function.result.kind is Kind.REFERENCE
    )


def call(machine: Machine, node: ir.Call) -> Value:
    """The result, which is an address if the function returns a reference."""
    callee = machine.value(node.callee)
    this = machine.place(node.receiver) if node.receiver else None
    if not isinstance(callee, Functions) or len(callee.targets) != 1:
        return library.call_unknown(machine, node, None, this)
    [function] = callee.targets
    if function in machine.skipped:
        return UNSET
    if machine.is_host and function.library:
        if function.name in host.FLOAT_FUNCTIONS:
            return host.call_on_floats(machine, function, node)
        if function.name in _ALLOCATORS:
            return _allocate(machine, node)
        if function.name in _FILLERS:
            return _fill(machine, function, node)
        if function.name in ("abort", "exit"):
            machine.stop()
            return UNSET
    if function.library and (model := library.model_of(function, node)):
        return model(machine, node)
    if not _can_enter(machine, function):
        return library.call_unknown(machine, node, function, this)
    return _enter(machine, function, node.span, this, node.arguments)


def construct(machine: Machine, node: ir.Construct) -> Value:
    if not _can_enter(machine, node.constructor):
        return (
            library.call_unknown(machine, node, node.constructor, None) if node.arguments else UNSET
        )
    this = machine.allocate("", node.type)
    _enter(machine, node.constructor, node.span, this, node.arguments)
    return machine.flow.memory.pop(this.region, UNSET)


def close_over(machine: Machine, node: ir.Lambda) -> Closure:
    frame = machine.frame
    for declaration in node.declarations:
        machine.run(declaration)
    bindings = frame.bindings.copy()
    for variable in node.copies:
        place = bindings.get(variable)
        if place and variable.type.kind is not Kind.REFERENCE:
            # The copy belongs to no call, since the closure may outlive this one.
            copy = Region(variable.name, ir.Space.LOCAL, variable.type)
            machine.flow.memory[copy] = machine.flow.memory.get(place.region, UNSET)
            bindings[variable] = Pointer(copy)
    return Closure(node.span, bindings, frame.this)


def launch(machine: Machine, node: ir.Launch) -> Value:
    kernel = machine.value(node.kernel)
    grid, block = _dimensions(machine, node.grid), _dimensions(machine, node.block)
    shared = as_integer(machine, machine.value(node.shared))
    arguments = tuple(map(machine.value, node.arguments or ()))
    if isinstance(kernel, Functions):
        callers = tuple(Invocation(frame.function, frame.arguments) for frame in machine.frames)
        facts = machine.flow.facts
        site = LaunchSite(
            node.span,
            kernel.targets,
            grid,
            block,
            shared,
            arguments,
            facts,
            callers,
            frozenset(machine.zeroed),
        )
        machine.trace.events.append(site)
    machine.zeroed -= {each.region for each in arguments if isinstance(each, Pointer)}
    return machine.anything()


def _allocate(machine: Machine, node: ir.Call) -> Value:
    """`cudaMalloc(&pointer, bytes)`, which is taken to succeed."""
    place, size = map(machine.value, node.arguments[:2])
    if isinstance(place, Pointer) and place.region.space is ir.Space.LOCAL:
        region = Region(place.region.name, ir.Space.GLOBAL)
        region.allocated_bytes = as_integer(machine, size).constant
        memory.store_own(machine, place, ir.pointer_to(ir.VOID), Pointer(region))
    return ZERO


def _fill(machine: Machine, function: ir.Function, node: ir.Call) -> Value:
    target, source, *_ = map(machine.value, node.arguments)
    memory.forget(machine, target)
    if isinstance(target, Pointer):
        machine.zeroed.discard(target.region)
        if "Memset" in function.name and source == ZERO == target.offset:
            machine.zeroed.add(target.region)
    return ZERO


def _dimensions(machine: Machine, node: ir.Expression) -> tuple[Polynomial, ...]:
    whole = machine.value(node)
    return tuple(
        as_integer(machine, aggregates.extract(whole, 4 * axis, ir.UNSIGNED)) for axis in range(3)
    )


def _can_enter(machine: Machine, function: ir.Function) -> bool:
    return function.body is not None and all(
        frame.function is not function for frame in machine.frames
    )


def _enter(
    machine: Machine,
    function: ir.Function,
    span: Span,
    this: Pointer | None,
    arguments: tuple[ir.Expression, ...],
) -> Value:
    frame = Frame(function, (*machine.frame.calls, span), this)
    if this and function.name == "operator()":
        held = machine.flow.memory.get(this.region)
        if isinstance(held, Aggregate) and (cell := held.cells.get(this.offset.constant or 0)):
            held = cell.value
        if isinstance(held, Closure) and held.span.contains(function.span):
            frame.bindings, frame.this = held.bindings.copy(), held.this
    for position, (parameter, argument) in enumerate(
        zip(function.parameters, arguments, strict=False)
    ):
        if parameter.type.kind is Kind.REFERENCE:
            frame.bindings[parameter] = place = machine.place(argument)
            if machine.is_host:
                frame.arguments[position] = memory.load(machine, place, argument)
            frame.argument_sites[parameter] = memory.site_of(machine, argument)
        else:
            frame.arguments[position] = value = machine.value(argument)
            region = Region(parameter.name, ir.Space.LOCAL, parameter.type)
            machine.flow.memory[region] = value
            frame.owned.append(region)
            frame.bindings[parameter] = Pointer(region)
    if not machine.flow.possible or function.body is None:
        return UNSET

    machine.enter(frame)
    entry, escapes = machine.flow, len(machine.escapes)
    machine.run(function.body)
    machine.rejoin(machine.take_escapes("return", escapes))
    del machine.escapes[escapes:]
    machine.leave()
    machine.trace.completed.add(function)
    machine.flow = entry._replace(memory=machine.flow.memory)
    for region in frame.owned:
        machine.flow.memory.pop(region, None)
    return machine.flow.memory.pop(frame.result, UNSET)
