"""Unary and binary operators, on values of any kind."""

from cudalint import ir
from cudalint.analysis.domain import arithmetic, conditions
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.polynomial import ONE, ZERO, Polynomial, unexplained, unknown_integer
from cudalint.analysis.domain.values import Number, Pointer, Value, spread_of
from cudalint.analysis.interpreter import host
from cudalint.analysis.interpreter.conversions import as_condition, as_float, as_integer, as_pointer
from cudalint.analysis.interpreter.machine import Machine
from cudalint.ir import Kind

_COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "!="})
_DIVISION_WORK = 8


def unary(machine: Machine, symbol: str, operand: Value, type: ir.Type) -> Value:
    if symbol == "!":
        return as_condition(machine, operand).negated()
    if isinstance(operand, Number):
        return Number(-operand.number)
    if type.kind is not Kind.INTEGER:
        return as_float(spread_of(operand, machine.flow.possible))
    negative = arithmetic.apply("-", ZERO, as_integer(machine, operand), type)
    return negative - ONE if symbol == "~" else negative


def binary(
    machine: Machine,
    symbol: str,
    left: Value,
    right: Value,
    left_type: ir.Type,
    right_type: ir.Type,
) -> Value:
    """Numbers must have been brought to a common type, as C does."""
    kinds = (left_type.kind, right_type.kind)
    machine.work += _DIVISION_WORK if symbol == "/" and Kind.FLOAT in kinds else 1
    if Kind.FLOAT in kinds:
        type = left_type if left_type.kind is Kind.FLOAT else right_type
        if machine.is_host and (result := host.float_operation(machine, symbol, left, right, type)):
            return result
        active = machine.flow.possible
        spread = spread_of(left, active) | spread_of(right, active)
        return (
            conditions.undecided(spread, machine.everyone)
            if symbol in _COMPARISONS
            else as_float(spread)
        )
    if Kind.POINTER in kinds or isinstance(left, Pointer) or isinstance(right, Pointer):
        return _on_addresses(machine, symbol, left, right, left_type, right_type)
    a, b = as_integer(machine, left), as_integer(machine, right)
    if symbol in _COMPARISONS:
        return conditions.compare(symbol, a, b, left_type, machine.vantage)
    if symbol == "<=>":
        return unknown_integer(a.spread | b.spread)
    return arithmetic.apply(symbol, a, b, left_type)


def _on_addresses(
    machine: Machine,
    symbol: str,
    left: Value,
    right: Value,
    left_type: ir.Type,
    right_type: ir.Type,
) -> Value:
    if symbol == "+" and left_type.kind is not Kind.POINTER and not isinstance(left, Pointer):
        left, right, left_type, right_type = right, left, right_type, left_type
    base = as_pointer(machine, left)
    stride = (left_type.target.size or 1) if left_type.kind is Kind.POINTER else 1
    if isinstance(right, Pointer) or right_type.kind is Kind.POINTER:
        return _between(machine, symbol, base, as_pointer(machine, right), stride)
    amount = as_integer(machine, right)
    if symbol in ("+", "-"):
        if amount.constant is not None and right_type.kind is Kind.INTEGER:
            amount = arithmetic.convert(amount, right_type, _ADDRESS)
        return base.moved(amount.scaled(stride if symbol == "+" else -stride))
    spread = unexplained(base.offset.spread | amount.spread)
    if symbol in _COMPARISONS:
        return conditions.undecided(spread, machine.everyone)
    if symbol == "&" and (amount.constant or 0) < 0:
        # Rounding an address down, which is exact since allocations are taken as aligned.
        return Pointer(base.region, arithmetic.apply("&", base.offset, amount, _ADDRESS))
    return unknown_integer(spread)


def _between(
    machine: Machine, symbol: str, left: Pointer, right: Pointer, stride: int
) -> Polynomial | Condition:
    if left.region is right.region and symbol in _COMPARISONS:
        return conditions.compare(symbol, left.offset, right.offset, _ADDRESS, machine.vantage)
    difference = left.offset - right.offset
    if symbol in _COMPARISONS:
        return conditions.undecided(unexplained(difference.spread), machine.everyone)
    if left.region is right.region and symbol == "-":
        return arithmetic.apply("/", difference, ONE.scaled(stride), _ADDRESS)
    return unknown_integer(unexplained(difference.spread))


_ADDRESS = ir.Type(Kind.INTEGER, "long", 8, 8, signed=True)
