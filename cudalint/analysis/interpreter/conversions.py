"""Seeing a value as an integer, a condition or a pointer."""

from cudalint import ir
from cudalint.analysis.domain import arithmetic, conditions, lanes
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.polynomial import (
    ZERO,
    Polynomial,
    Symbol,
    known,
    symbolic,
    unexplained,
    unknown_integer,
)
from cudalint.analysis.domain.values import (
    UNIFORM_UNKNOWN,
    Functions,
    Pointer,
    Region,
    Unknown,
    Value,
    spread_of,
)
from cudalint.analysis.interpreter import host
from cudalint.analysis.interpreter.machine import Machine
from cudalint.ir import Kind

_NUMERIC_PAIRS = ({Kind.FLOAT}, {Kind.FLOAT, Kind.INTEGER})
_ANY_POINTER = ir.pointer_to(ir.UNKNOWN)


def as_integer(machine: Machine, value: Value) -> Polynomial:
    if isinstance(value, Polynomial):
        return value
    active = machine.flow.possible
    if not isinstance(value, Condition):
        spread = spread_of(value, active)
        return unknown_integer(unexplained(spread) if isinstance(value, Pointer) else spread)
    if value.is_decided(active):
        threads = value.true.possible if value.false.possible & active else machine.everyone
        return known(lanes.indicator(threads, machine.thread_count), value.assumptions)
    return symbolic(Symbol("?", spread_of(value, active), low=0, high=1))


def as_condition(machine: Machine, value: Value) -> Condition:
    if isinstance(value, Condition):
        return value
    if isinstance(value, Polynomial):
        return conditions.compare("!=", value, ZERO, ir.UNKNOWN, machine.vantage)
    spread = spread_of(value, machine.flow.possible)
    # Moving a pointer by a thread's index does not change whether it is null.
    return conditions.undecided(
        unexplained(spread) if isinstance(value, Pointer) else spread, machine.everyone
    )


def as_pointer(machine: Machine, value: Value) -> Pointer:
    if isinstance(value, Unknown):
        value = value.part(0, _ANY_POINTER)
    if isinstance(value, Pointer):
        return value
    return Pointer(Region("", ir.Space.UNKNOWN), as_integer(machine, value))


def convert(machine: Machine, value: Value, source: ir.Type, target: ir.Type) -> Value:
    is_numeric = machine.is_host and {source.kind, target.kind} in _NUMERIC_PAIRS
    if is_numeric and (number := host.computed(float, [value], target)):
        return number
    match target.kind:
        case Kind.BOOL:
            return as_condition(machine, value)
        case Kind.INTEGER if isinstance(value, Pointer | Functions) and target.size >= 8:
            return value
        case Kind.INTEGER:
            return arithmetic.convert(as_integer(machine, value), source, target)
        case Kind.FLOAT:
            return as_float(spread_of(value, machine.flow.possible))
    return value


def as_float(spread: lanes.Spread) -> Unknown:
    return Unknown(spread) if spread else UNIFORM_UNKNOWN
