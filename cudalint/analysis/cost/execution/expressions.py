"""The value of an expression, and the address of the object that one names."""

from collections import abc
from functools import partial
from typing import Any

from cudalint import ir
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import ZERO, Term, number
from cudalint.analysis.cost.events import Operation
from cudalint.analysis.cost.execution import calls, memory, operators
from cudalint.analysis.cost.execution.branches import fork
from cudalint.analysis.cost.execution.machine import Machine
from cudalint.analysis.cost.execution.values import (
    NULL,
    UNIFORM,
    Callable,
    Pointer,
    Record,
    Value,
    anything,
    as_condition,
    as_integer,
    as_pointer,
    is_composite,
    manageable,
    range_of,
    with_field,
)
from cudalint.ir import Kind, Space
from cudalint.source import Span

_MOST_CELLS = 256


def value(machine: Machine, node: ir.Expression) -> Value:
    return _VALUES[type(node)](machine, node)


def place(machine: Machine, node: ir.Expression) -> Pointer:
    match node:
        case ir.Name():
            return memory.address_of(machine, node.variable)
        case ir.Subscript():
            base = as_pointer(machine.value(node.pointer))
            position = as_integer(machine.value(node.position))
            if position.high > range_of(node.position.type)[1] and not position.is_data:
                position = operators.true_value(machine.flow.path, position, node.position.type)
            return base.moved(position * node.type.size)
        case ir.Member():
            return machine.place(node.base).moved(node.offset)
        case ir.Deref():
            return as_pointer(machine.value(node.pointer))
        case ir.Call() if calls.returns_reference(node):
            return as_pointer(calls.call(machine, node))
        case ir.Assign() | ir.Increment(postfix=False):
            return _update(machine, node)[0]
        case ir.Cast(operand=operand) if (
            operand.type.kind is node.type.kind
            and operand.type.size == node.type.size
            and (is_composite(node.type) or operand.type.signed == node.type.signed)
        ):
            return machine.place(operand)
        case ir.Conditional() if _names_an_object(node.if_true) and _names_an_object(node.if_false):
            return as_pointer(_conditional(machine, node, machine.place))
    return machine.allocate("", node.type, machine.value(node))


def discard(machine: Machine, node: ir.Expression) -> None:
    """Only for its effects."""
    match node:
        case ir.Assign() | ir.Increment():
            _update(machine, node)
        case ir.Binary(operator=","):
            discard(machine, node.left)
            discard(machine, node.right)
        case ir.Cast() if node.type.kind is Kind.VOID and not _names_an_object(node.operand):
            discard(machine, node.operand)
        case ir.Conditional():
            condition = as_condition(machine.value(node.condition))
            machine.spend(node.span, "integer")
            arms = (partial(discard, machine, each) for each in (node.if_true, node.if_false))
            fork(machine, condition, *arms)
        case ir.Call() if node.type.kind is Kind.RECORD or calls.returns_reference(node):
            machine.place(node)  # An operator's result, which nothing reads.
        case _:
            machine.value(node)


def _names_an_object(node: ir.Expression) -> bool:
    return isinstance(node, ir.Name | ir.Subscript | ir.Member | ir.Deref)


def _loaded(machine: Machine, node: ir.Expression) -> Value:
    loaded = memory.load(machine, place(machine, node), node.type, node.span)
    if isinstance(node, ir.Member) and node.is_bit_field:
        return anything(node.type, varies=True)
    return loaded


def _constant(_: Machine, node: ir.Constant) -> Value:
    if node.type.kind is Kind.POINTER:
        return NULL if node.value == 0 else Pointer(Space.CONSTANT, None, ZERO)
    if not isinstance(node.value, int) or node.type.kind is Kind.FLOAT:
        return UNIFORM
    return operators.wrapped((), number(node.value), node.type)


def _cast(machine: Machine, node: ir.Cast) -> Value:
    operand = node.operand
    is_dropped = node.type.kind is Kind.VOID and _names_an_object(operand)
    if operand.type.kind is Kind.ARRAY or is_dropped:
        return machine.place(operand)
    if operand.type.kind is Kind.FLOAT and 8 in (operand.type.size, node.type.size):
        machine.spend(node.span, "double")
    return operators.converted(machine.flow.path, machine.value(operand), operand.type, node.type)


def _call(machine: Machine, node: ir.Call) -> Value:
    result = calls.call(machine, node)
    if calls.returns_reference(node):
        return memory.load(machine, as_pointer(result), node.type, node.span)
    return result


def _unary(machine: Machine, node: ir.Unary) -> Value:
    operand = machine.value(node.operand)
    machine.spend(node.span, "integer")
    return operators.unary(node.operator, operand, node.type)


def _binary(machine: Machine, node: ir.Binary) -> Value:
    if node.operator == ",":
        discard(machine, node.left)
        return machine.value(node.right)
    left = machine.value(node.left)
    if node.operator not in ("&&", "||"):
        right = machine.value(node.right)
        types = node.left.type, node.right.type
        return _operated(machine, node.span, node.operator, (left, right), types)
    first, is_and = as_condition(left), node.operator == "&&"
    machine.spend(node.span, "integer")
    second: list[Term] = []
    fork(
        machine,
        first if is_and else logic.negated(first),
        lambda: second.append(as_condition(machine.value(node.right))),
    )
    return (logic.all_of if is_and else logic.any_of)([first, *second])


def _operated(
    machine: Machine,
    span: Span,
    symbol: str,
    operands: tuple[Value, Value],
    types: tuple[ir.Type, ir.Type],
) -> Value:
    machine.spend(span, _operation(symbol, operands[1], types))
    return operators.binary(machine.flow.path, symbol, *operands, *types)


def _operation(symbol: str, right: Value, types: tuple[ir.Type, ir.Type]) -> Operation:
    floats = [each.size for each in types if each.kind is Kind.FLOAT]
    if symbol in ("/", "%") and not (isinstance(right, Term) and right.constant):
        return "slow"
    return "integer" if not floats else "double" if max(floats) >= 8 else "float"


def _conditional(
    machine: Machine, node: ir.Conditional, evaluate: abc.Callable[[ir.Expression], Value]
) -> Value:
    condition = as_condition(machine.value(node.condition))
    machine.spend(node.span, "integer")
    return fork(machine, condition, lambda: evaluate(node.if_true), lambda: evaluate(node.if_false))


def _update(machine: Machine, node: ir.Assign | ir.Increment) -> tuple[Pointer, Value]:
    """The object that is assigned, and the value of the expression."""
    type = node.target.type
    operand: Value
    if isinstance(node, ir.Increment):
        symbol, operand, operand_type = "+", number(node.step), ir.INT
    else:
        symbol, operand, operand_type = node.operator, machine.value(node.value), node.value.type
    target = machine.place(node.target)
    old = new = operand
    if symbol:
        old = memory.load(machine, target, type, node.target.span)
        common = _common_type(symbol, type, operand_type)
        widened = operators.converted(machine.flow.path, old, type, common)
        new = _operated(machine, node.span, symbol, (widened, operand), (common, operand_type))
        if isinstance(new, Term) and type.kind is Kind.INTEGER and type.size < 4:
            # Where its range is not known it stays linear, as a loop's counter must.
            new = manageable(operators.wrapped(machine.flow.path, new, type))
        else:
            new = operators.converted(machine.flow.path, new, common, type)
    memory.store(machine, target, type, new, node.target.span)
    return target, old if isinstance(node, ir.Increment) and node.postfix else new


def _assigned(machine: Machine, node: ir.Assign | ir.Increment) -> Value:
    target, result = _update(machine, node)
    if isinstance(node, ir.Assign) or not node.postfix:
        # `a[i] = x` names the object, so using its value reads it again.
        memory.record(machine, target, node.target.type, node.target.span, is_write=False)
    return result


def _common_type(symbol: str, target: ir.Type, operand: ir.Type) -> ir.Type:
    if target.kind not in (Kind.INTEGER, Kind.BOOL):
        return target
    promoted = ir.INT if target.size < 4 else target
    if operand.kind is not Kind.INTEGER or symbol not in ("/", "%"):
        return promoted
    return max(promoted, operand, key=lambda each: (each.size, not each.signed))


def _initializer(machine: Machine, node: ir.Initializer) -> Value:
    if not is_composite(node.type):
        return operators.converted((), ZERO, ir.INT, node.type)
    parts = [(offset, part.type, machine.value(part)) for offset, part in node.parts]
    if len(parts) > _MOST_CELLS:
        return anything(node.type, any(each.varies for *_, each in parts))
    whole = Record({}, ZERO)
    for offset, type, part in parts:
        whole = with_field(whole, offset, type, part, node.type.size)
    return whole


def _block_value(machine: Machine, node: ir.BlockValue) -> Value:
    for statement in node.statements:
        machine.run(statement)
    return machine.value(node.value)


def _opaque(machine: Machine, node: ir.Opaque) -> Value:
    operands = [machine.value(each) for each in node.reads if each.type.kind is not Kind.ARRAY]
    if node.lost or any(isinstance(each, Pointer) for each in operands):
        machine.omit(node.span, node.reason)
    for each in operands:
        memory.overwrite(machine, each)
    for target in node.writes:
        written = anything(target.type, varies=True)
        memory.store(machine, machine.place(target), target.type, written, target.span)
    machine.spend(node.span, "integer")
    return anything(node.type, varies=True)


def _launch(machine: Machine, node: ir.Launch) -> Value:
    machine.omit(node.span, "the kernel that it launches")
    return UNIFORM


_VALUES: dict[type, abc.Callable[[Machine, Any], Value]] = {
    **dict.fromkeys((ir.Name, ir.Subscript, ir.Member, ir.Deref), _loaded),
    **dict.fromkeys((ir.Assign, ir.Increment), _assigned),
    ir.Constant: _constant,
    ir.Binary: _binary,
    ir.Cast: _cast,
    ir.Builtin: lambda machine, node: machine.builtins[node.name, node.axis],
    ir.Call: _call,
    ir.Unary: _unary,
    ir.AddressOf: lambda machine, node: machine.place(node.operand),
    ir.Conditional: lambda machine, node: _conditional(machine, node, machine.value),
    ir.This: lambda machine, node: machine.frame.this or anything(node.type, varies=True),
    ir.Construct: calls.construct,
    ir.Initializer: _initializer,
    ir.FunctionName: lambda _, node: Callable(node.function),
    ir.Lambda: calls.close_over,
    ir.Launch: _launch,
    ir.BlockValue: _block_value,
    ir.Opaque: _opaque,
}
