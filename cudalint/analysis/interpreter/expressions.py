"""The value of an expression, and the address of the object that one names."""

from collections.abc import Callable
from typing import Any

from cudalint import ir
from cudalint.analysis.domain import aggregates, arithmetic, conditions
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.polynomial import ZERO, Polynomial, known
from cudalint.analysis.domain.values import (
    UNIFORM_UNKNOWN,
    Aggregate,
    Functions,
    Number,
    Pointer,
    Value,
)
from cudalint.analysis.interpreter import branches, calls, memory, operators, sharing
from cudalint.analysis.interpreter.conversions import as_condition, as_integer, as_pointer, convert
from cudalint.analysis.interpreter.machine import Machine
from cudalint.analysis.timeline import Fence
from cudalint.ir import Kind

_MOST_CELLS = 256
_ORDERINGS = frozenset({"<", ">", "<=", ">="})


def value(machine: Machine, node: ir.Expression) -> Value:
    return _VALUES[type(node)](machine, node)


def place(machine: Machine, node: ir.Expression) -> Pointer:
    match node:
        case ir.Name():
            return memory.address_of(machine, node.variable)
        case ir.Subscript():
            base = as_pointer(machine, machine.value(node.pointer))
            position = as_integer(machine, machine.value(node.position))
            if base.region.space is ir.Space.SHARED:
                machine.positions[id(node)] = position
            return base.moved(position.scaled(node.type.size))
        case ir.Member():
            owner = machine.place(node.base)
            return owner.moved(known(node.offset)) if node.offset else owner
        case ir.Deref():
            return as_pointer(machine, machine.value(node.pointer))
        case ir.Call() if calls.returns_reference(node):
            return as_pointer(machine, calls.call(machine, node))
        case ir.Assign() | ir.Increment(postfix=False):
            return _update(machine, node)[0]
        case ir.Cast(operand=operand) if (
            operand.type.kind is node.type.kind and operand.type.size == node.type.size
        ):
            return machine.place(operand)
        case ir.Conditional() if _names_an_object(node.if_true) and _names_an_object(node.if_false):
            return as_pointer(machine, _conditional(machine, node, machine.place))
    return machine.allocate("", node.type, machine.value(node))


def _loaded(machine: Machine, node: ir.Expression) -> Value:
    loaded = memory.load(machine, place(machine, node), node)
    if machine.pin and isinstance(loaded, Polynomial) and node.type.kind is Kind.INTEGER:
        return machine.pin(node, loaded)
    return loaded


def _cast(machine: Machine, node: ir.Cast) -> Value:
    operand = node.operand
    is_dropped = node.type.kind is Kind.VOID and _names_an_object(operand)
    if operand.type.kind is Kind.ARRAY or is_dropped:
        return machine.place(operand)
    return convert(machine, machine.value(operand), operand.type, node.type)


def _call(machine: Machine, node: ir.Call) -> Value:
    result = calls.call(machine, node)
    if calls.returns_reference(node):
        return memory.load(machine, as_pointer(machine, result), node)
    return result


def _unary(machine: Machine, node: ir.Unary) -> Value:
    return operators.unary(machine, node.operator, machine.value(node.operand), node.type)


def _block_value(machine: Machine, node: ir.BlockValue) -> Value:
    machine.run(ir.Block(node.span, node.statements))
    return machine.value(node.value)


def _names_an_object(node: ir.Expression) -> bool:
    return isinstance(node, ir.Name | ir.Subscript | ir.Member | ir.Deref)


def _constant(machine: Machine, node: ir.Constant) -> Value:
    if machine.is_host and isinstance(node.value, float):
        return Number(node.value)
    if not isinstance(node.value, int):
        return ZERO if node.type.kind is Kind.POINTER else UNIFORM_UNKNOWN
    if node.type.kind is Kind.BOOL:
        return conditions.decided(machine.everyone if node.value else 0, machine.everyone)
    return (
        known(node.value)
        if 0 <= node.value < 1 << 31
        else arithmetic.stored(known(node.value), node.type)
    )


def _binary(machine: Machine, node: ir.Binary) -> Value:
    left = machine.value(node.left)
    if node.operator == ",":
        return machine.value(node.right)
    if node.operator not in ("&&", "||"):
        right = machine.value(node.right)
        result = operators.binary(
            machine, node.operator, left, right, node.left.type, node.right.type
        )
        if node.operator in _ORDERINGS and isinstance(result, Condition):
            return sharing.with_order_open(machine, result, left, right)
        return result
    first = as_condition(machine, left)
    go_on = first if node.operator == "&&" else first.negated()
    if not go_on.true.possible & machine.flow.possible:
        return first
    second, _ = branches.fork(
        machine,
        node.left.span,
        go_on,
        lambda: as_condition(machine, machine.value(node.right)),
        branches.nothing,
    )
    combine = conditions.both if node.operator == "&&" else conditions.either
    return combine(first, as_condition(machine, second))


def _conditional(
    machine: Machine, node: ir.Conditional, evaluate: Callable[[ir.Expression], Value]
) -> Value:
    condition = as_condition(machine, machine.value(node.condition))
    result, _ = branches.fork(
        machine,
        node.condition.span,
        condition,
        lambda: evaluate(node.if_true),
        lambda: evaluate(node.if_false),
    )
    return result


def _update(machine: Machine, node: ir.Assign | ir.Increment) -> tuple[Pointer, Value]:
    """The object that is assigned, and the value of the expression."""
    type = node.target.type
    operand: Value
    if isinstance(node, ir.Increment):
        symbol, operand, operand_type = "+", known(node.step), ir.INT
    else:
        symbol, operand, operand_type = node.operator, machine.value(node.value), node.value.type
    target = machine.place(node.target)
    old = new = operand
    if symbol:
        old = memory.load(machine, target, node.target)
        promoted = ir.INT if type.size < 4 and type.kind is not Kind.FLOAT else type
        new = operators.binary(machine, symbol, old, operand, promoted, operand_type)
        if promoted is not type or (
            operand_type.kind is Kind.FLOAT and type.kind is not Kind.FLOAT
        ):
            new = convert(machine, new, promoted, type)
    memory.store(machine, target, node.target, new)
    return target, old if isinstance(node, ir.Increment) and node.postfix else new


def _initializer(machine: Machine, node: ir.Initializer) -> Value:
    if node.type.kind not in (Kind.RECORD, Kind.ARRAY):
        return convert(machine, ZERO, node.type, node.type)
    if len(node.parts) > _MOST_CELLS:
        return machine.anything()
    whole = Aggregate({}, ZERO)
    for offset, part in node.parts:
        whole = aggregates.insert(whole, offset, part.type, machine.value(part))
    return whole


def _opaque(machine: Machine, node: ir.Opaque) -> Value:
    for operand in node.reads:
        if operand.type.kind is not Kind.ARRAY:
            memory.forget(machine, machine.value(operand))
    for target in node.writes:
        written = machine.place(target)
        if written.region.space is ir.Space.LOCAL:
            memory.store_own(machine, written, target.type, machine.anything())
    sharing.note_fence(machine, Fence.END if node.lost else Fence.BLOCK)
    machine.work += 1
    return machine.anything()


# A `match` would try each class in turn, on the hottest path there is.
_VALUES: dict[type, Callable[[Machine, Any], Value]] = {
    **dict.fromkeys((ir.Name, ir.Subscript, ir.Member, ir.Deref), _loaded),
    **dict.fromkeys((ir.Assign, ir.Increment), lambda machine, node: _update(machine, node)[1]),
    ir.Constant: _constant,
    ir.Binary: _binary,
    ir.Cast: _cast,
    ir.Builtin: lambda machine, node: machine.builtins[node.name, node.axis],
    ir.Call: _call,
    ir.Unary: _unary,
    ir.AddressOf: lambda machine, node: machine.place(node.operand),
    ir.Conditional: lambda machine, node: _conditional(machine, node, machine.value),
    ir.This: lambda machine, _: machine.frame.this or machine.anything(),
    ir.Construct: calls.construct,
    ir.Initializer: _initializer,
    ir.FunctionName: lambda _, node: Functions(frozenset({node.function})),
    ir.Lambda: calls.close_over,
    ir.Launch: calls.launch,
    ir.BlockValue: _block_value,
    ir.Opaque: _opaque,
}
