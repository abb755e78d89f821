"""C's operators and conversions.

An unsigned value is kept as any term that is congruent to it, and brought into its type's range
only where that makes a difference. Arithmetic on sizes that are not known is taken not to overflow.
"""

from math import inf

from cudalint import ir
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import ONE, ZERO, Term, number, unknown
from cudalint.analysis.cost.execution.values import (
    Blank,
    Pointer,
    Value,
    anything,
    as_condition,
    as_integer,
    as_pointer,
    manageable,
    range_of,
)
from cudalint.ir import Kind, Space

COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "!="})


def converted(path: Path, value: Value, source: ir.Type, target: ir.Type) -> Value:
    match target.kind:
        case Kind.BOOL:
            return as_condition(value)
        case Kind.FLOAT:
            return Blank(value.varies)
        case Kind.POINTER if source.kind is Kind.INTEGER or value == ZERO:
            return as_pointer(value)
        case Kind.INTEGER if isinstance(value, Pointer) and target.size >= 8:
            return value
        case Kind.INTEGER if isinstance(value, Blank):
            return anything(target, value.varies)
        case Kind.INTEGER:
            return _resized(path, as_integer(value), source, target)
    return value


def unary(symbol: str, operand: Value, type: ir.Type) -> Value:
    if symbol == "!":
        return logic.negated(as_condition(operand))
    if type.kind is not Kind.INTEGER or symbol == "+":
        return operand
    return -as_integer(operand) - (symbol == "~")


def binary(
    path: Path, symbol: str, left: Value, right: Value, left_type: ir.Type, right_type: ir.Type
) -> Value:
    """Numbers must have been brought to a common type, as C does."""
    varies = left.varies or right.varies
    if Kind.FLOAT in (left_type.kind, right_type.kind) or symbol == "<=>":
        return logic.undecided(varies) if symbol in COMPARISONS else Blank(varies)
    if isinstance(right, Pointer) and not isinstance(left, Pointer) and symbol == "+":
        return _on_address(symbol, right, left, right_type)
    if isinstance(left, Pointer) or Kind.POINTER in (left_type.kind, right_type.kind):
        return _on_address(symbol, as_pointer(left), right, left_type)
    return manageable(_on_integers(path, symbol, as_integer(left), as_integer(right), left_type))


def true_value(path: Path, term: Term, type: ir.Type) -> Term:
    """Signed values are always kept as they are."""
    return term if type.signed or type.kind is not Kind.INTEGER else wrapped(path, term, type)


def wrapped(path: Path, term: Term, type: ir.Type) -> Term:
    low, high = range_of(type)
    size = int(high - low + 1)
    if high < term.high < inf or -inf < term.low < low - size * (not type.signed):
        return manageable(integers.remainder(term - int(low), number(size)) + int(low))
    if type.signed or (type.size >= 8 and term.constant is None):
        return term
    return term + _is_negative(path, term) * size


def _resized(path: Path, term: Term, source: ir.Type, target: ir.Type) -> Term:
    if target.size < min(source.size, 4):
        low, high = map(int, range_of(target))
        if low <= term.low and term.high <= high:
            return term
        return manageable(integers.remainder(term - low, number(high - low + 1)) + low)
    if target.size > source.size:
        return term if term.is_data else true_value(path, term, source)
    is_new_range = target.signed and (not source.signed or target.size < source.size)
    return wrapped(path, term, target) if is_new_range else term


def _is_negative(path: Path, term: Term) -> Term:
    return logic.FALSE if _is_last_index(term) else logic.given(path, logic.negative(term))


def _is_last_index(term: Term) -> bool:
    """Such as `n - 1`, which is taken not to be negative."""
    return term.low == -1 < term.high and all(each.kind == "parameter" for each in term.atoms)


def _on_integers(path: Path, symbol: str, left: Term, right: Term, type: ir.Type) -> Term:
    match symbol:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "<<":
            return left * integers.power_of_two(right)
        case ">>":
            return integers.quotient(_dividend(path, left, type), integers.power_of_two(right))
        case "&" | "|" | "^":
            return integers.bitwise(symbol, left, _as_mask(right, type))
        case "/" | "%":
            left, right = _dividend(path, left, type), _dividend(path, right, type)
            whole = _truncated(path, left, right)
            return whole if symbol == "/" else left - right * whole
    return _compared(path, symbol, left, right, type)


def _as_mask(term: Term, type: ir.Type) -> Term:
    """`0xffffffe0` is then `-32`, which says that the high bits pass through."""
    half = 1 << 8 * max(type.size, 1) - 1
    return term if term.constant is None else number((term.constant + half) % (2 * half) - half)


def _dividend(path: Path, term: Term, type: ir.Type) -> Term:
    term = true_value(path, term, type)
    if type.signed or type.size < 8 or term.low == -inf:
        return term
    # No term can hold what a negative one stands for in 64 bits.
    return logic.choice(_is_negative(path, term), unknown(term.varies, (0, inf)), term)


def _truncated(path: Path, dividend: Term, divisor: Term) -> Term:
    if divisor.high < 0:
        return -_truncated(path, dividend, -divisor)
    if _is_negative(path, divisor) != logic.FALSE:
        return unknown(dividend.varies or divisor.varies)
    return integers.quotient(dividend + _is_negative(path, dividend) * (divisor - 1), divisor)


def _compared(path: Path, symbol: str, left: Term, right: Term, type: ir.Type) -> Term:
    if symbol in (">", "<="):
        left, right = right, left
    is_unsigned = type.kind is Kind.INTEGER and not type.signed
    if is_unsigned:
        left, right = (_as_signed(each, type) for each in (left, right))
    if symbol in ("==", "!="):
        result = logic.zero(left - right)
    elif is_unsigned and (left == ZERO or right == ONE):
        result = logic.nonzero(right) if left == ZERO else logic.zero(left)
    else:
        result = logic.less(left, right)
        if is_unsigned:
            # A negative term stands for a number above all the others.
            first, second = _is_negative(path, left), _is_negative(path, right)
            result = logic.choice(
                second,
                logic.any_of([logic.negated(first), result]),
                logic.all_of([logic.negated(first), result]),
            )
    return logic.negated(result) if symbol in ("!=", "<=", ">=") else result


def _as_signed(term: Term, type: ir.Type) -> Term:
    """Small enough that equal values have equal terms, and negative where it wraps below zero."""
    half = 1 << 8 * type.size - 1
    if term.constant is not None:
        return _as_mask(term, type)
    if half <= term.high < inf or -inf < term.low < -half:
        return manageable(integers.remainder(term + half, number(2 * half)) - half)
    return term


def _on_address(symbol: str, left: Pointer, right: Value, type: ir.Type) -> Value:
    stride = (type.target.size or 1) if type.kind is Kind.POINTER else 1
    if symbol in ("+", "-") and not isinstance(right, Pointer):
        return left.moved(as_integer(right) * (stride if symbol == "+" else -stride))
    other = as_pointer(right)
    if symbol in ("==", "!=") and logic.FALSE in (left.exists, other.exists):
        either = logic.any_of([left.exists, other.exists])
        return either if symbol == "!=" else logic.negated(either)
    if symbol == "-" or symbol in COMPARISONS:
        if left.region is None or left.region is not other.region:
            # Two arguments may be one array.
            gap = unknown(left.varies or other.varies)
        else:
            gap = left.address - other.address
        if symbol == "-":
            return integers.quotient(gap, number(stride))
        return _compared((), symbol, gap, ZERO, _ADDRESS)
    if left.space is Space.LOCAL:
        return unknown(left.varies or right.varies)
    result = manageable(_on_integers((), symbol, left.address, as_integer(right), _ADDRESS))
    is_rounded = symbol == "&" and _as_mask(as_integer(right), _ADDRESS).high < 0
    return left._replace(address=result) if is_rounded else result


_ADDRESS = ir.Type(Kind.INTEGER, "long", 8, 8, signed=True)
