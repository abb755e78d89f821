"""Arithmetic in floats, which is followed only in host code, where it may size a grid."""

import math
import operator
import struct
from collections.abc import Callable

from cudalint import ir
from cudalint.analysis.domain import conditions
from cudalint.analysis.domain.polynomial import Polynomial, known
from cudalint.analysis.domain.values import UNIFORM_UNKNOWN, Number, Value
from cudalint.analysis.interpreter.machine import Machine
from cudalint.ir import Kind

FLOAT_FUNCTIONS: dict[str, Callable[..., float]] = {
    f"{name}{suffix}": function
    for name, function in {
        **{name: getattr(math, name) for name in ("ceil", "floor", "sqrt", "log", "log2", "pow")},
        "fmin": min,
        "fmax": max,
        "round": lambda x: math.floor(x + 0.5),
    }.items()
    for suffix in ("", "f")
}

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_TESTS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def number_in(value: Value) -> float | None:
    if isinstance(value, Number):
        return value.number
    return value.constant if isinstance(value, Polynomial) else None


def computed(function: Callable[..., float], operands: list[Value], type: ir.Type) -> Value | None:
    """`function` of known numbers, rounded to `type`; None if it has no such value."""
    numbers = [number_in(each) for each in operands]
    if None in numbers:
        return None
    try:
        result = function(*numbers)
        if type.kind is Kind.INTEGER:
            return known(int(result))
        return Number(struct.unpack("f", struct.pack("f", result))[0] if type.size == 4 else result)
    except (ArithmeticError, TypeError, ValueError):
        return None


def float_operation(
    machine: Machine, symbol: str, left: Value, right: Value, type: ir.Type
) -> Value | None:
    if symbol in _ARITHMETIC:
        return computed(_ARITHMETIC[symbol], [left, right], type)
    a, b = number_in(left), number_in(right)
    if symbol not in _TESTS or a is None or b is None:
        return None
    return conditions.decided(machine.everyone if _TESTS[symbol](a, b) else 0, machine.everyone)


def call_on_floats(machine: Machine, function: ir.Function, node: ir.Call) -> Value:
    operands = [machine.value(argument) for argument in node.arguments]
    return computed(FLOAT_FUNCTIONS[function.name], operands, node.type) or UNIFORM_UNKNOWN
