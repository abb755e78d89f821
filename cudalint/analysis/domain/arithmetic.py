"""C's integer operators on polynomials: exact where they can be, and marked where they assume.

Symbolic sums and products never wrap, and a value is kept in its signed form. The type is applied
only where it changes the result: to the known operands of a division, a shift or a comparison.
"""

import operator
from collections.abc import Callable
from functools import lru_cache
from math import gcd, inf

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.lanes import WARP_SIZE, PerThread
from cudalint.analysis.domain.polynomial import (
    ONE,
    ZERO,
    Monomial,
    Polynomial,
    Symbol,
    known,
    symbolic,
    unexplained,
)

TYPICAL = " is typical"
"""How the assumption ends that stands in for a remainder that is not known."""

_LONGEST_NAME = 40
_LARGE = 1 << 16


def apply(symbol: str, left: Polynomial, right: Polynomial, type: ir.Type) -> Polynomial:
    if (
        symbol == "-"
        and right.symbol
        and (parts := right.symbol.definition)
        and parts[:2] == ("%", left)
    ):
        return derived("/", left, parts[2]) * parts[2]
    if symbol in _RING:
        result = _RING[symbol](left, right)
        # Products are wrapped too, or those of a hash function would grow without bound.
        wraps = result.constant is not None or (
            symbol == "*" and abs(right.constant or _LARGE) >= _LARGE
        )
        return stored(result, type) if wraps else result
    assumptions = left.assumptions | right.assumptions
    if left.is_concrete and right.is_concrete:
        operands = in_range(left.known_part, type), in_range(right.known_part, type)
        return stored(known(lanes.combine(_CONCRETE[symbol], *operands), assumptions), type)
    result = _symbolic(symbol, left, right) or derived(symbol, left, right)
    return result.assuming(*assumptions)


def in_range(value: PerThread, type: ir.Type) -> PerThread:
    """`value` as `type` reads it."""
    return lanes.combine(
        _wrap_signed if type.signed else _wrap_unsigned, value, 8 * (type.size or 8)
    )


def stored(value: Polynomial, type: ir.Type) -> Polynomial:
    """`value` in the form kept for `type`: signed, unless the type is narrower than an `int`."""
    if not value.is_concrete:
        return value
    signed = type if type.size < 4 else type._replace(signed=True)
    return known(in_range(value.known_part, signed), value.assumptions)


def convert(value: Polynomial, source: ir.Type, target: ir.Type) -> Polynomial:
    if target.size < source.size:
        return stored(value, target)
    if target.size > source.size and value.constant is not None:
        return known(in_range(value.known_part, source), value.assumptions)
    return stored(value, target) if target.size < 4 else value


@lru_cache(4096)
def derived(symbol: str, left: Polynomial, right: Polynomial) -> Polynomial:
    """A new symbol for an operation that has no closed form: the same one for the same operands."""
    spread = left.spread | right.spread
    if spread:
        varying = Symbol("?", unexplained(spread))
        if left.symbol and not right.spread and symbol in ("%", "&", "/", ">>", "min"):
            varying.sources = left.origins
        return symbolic(varying)
    name = (
        f"{symbol}({left}, {right})"
        if symbol.isalpha()
        else f"({_operand(left)} {symbol} {_operand(right)})"
    )
    result = Symbol(name if len(name) <= _LONGEST_NAME else "?")
    (left_low, left_high), (right_low, right_high) = left.bounds(), right.bounds()
    if symbol == "min":
        result.low, result.high = min(left_low, right_low), min(left_high, right_high)
    elif symbol == "max":
        result.low, result.high = max(left_low, right_low), max(left_high, right_high)
    elif symbol in "%&":
        result.low, result.high = 0, right_high - (symbol == "%") if right_low > 0 else inf
    elif symbol in ("/", ">>", "<<") and left_low >= 0:
        result.low = 0
    symbols = left.symbols | right.symbols
    result.wide = symbol in ("/", ">>", "min", "max") and all(each.wide for each in symbols)
    result.sources = left.origins | right.origins
    result.definition = symbol, left, right
    if left.symbol and right.constant is not None:
        compute = _CONCRETE[symbol]
        result.options = frozenset(
            None if option is None else compute(option, right.constant)
            for option in left.symbol.options
        )
    return symbolic(result)


def evaluate(value: Polynomial, value_of: Callable[[Symbol], int]) -> int:
    """For the first thread, given the symbols that are not worked out from others."""

    def resolve(symbol: Symbol) -> int:
        if symbol.definition is None:
            return value_of(symbol)
        operation, left, right = symbol.definition
        return _CONCRETE[operation](evaluate(left, value_of), evaluate(right, value_of))

    return lanes.at(value.substitute({each: resolve(each) for each in value.symbols}).known_part, 0)


def bounds(value: Polynomial) -> tuple[float, float]:
    """Tighter than `Polynomial.bounds`, since it knows that `4 * (n / 4) - n` is -3 to 0."""
    slack = 0, 0
    expanded = value
    for monomial, coefficient in value.terms.items():
        if len(monomial) == 1 and isinstance(coefficient, int) and monomial[0].quotient_of:
            dividend, divisor = monomial[0].quotient_of
            times, remainder = divmod(coefficient, divisor)
            if not remainder:
                expanded += dividend.scaled(times) - Polynomial({monomial: coefficient})
                dropped = -times * (divisor - 1)
                slack = slack[0] + min(dropped, 0), slack[1] + max(dropped, 0)
    low, high = value.bounds()
    if expanded is value:
        return low, high
    other_low, other_high = expanded.bounds()
    return max(low, other_low + slack[0]), min(high, other_high + slack[1])


def _symbolic(symbol: str, left: Polynomial, right: Polynomial) -> Polynomial | None:
    if symbol in "&|^" and left.is_concrete:
        left, right = right, left
    amount = right.constant
    match symbol:
        case "/" | "%":
            parts = _divide(left, right)
            return parts and parts[symbol == "%"]
        case "<<" if right.is_concrete:
            return left * known(lanes.combine(_shift_left, 1, right.known_part))
        case "<<":
            return left * derived("<<", ONE, right)
        case ">>" if amount is not None and 0 <= amount < 64:
            parts = _divide(left, known(1 << amount))
            return parts and parts[0]
        case "&" if amount is not None and amount >= 0 and _is_power_of_two(amount + 1):
            parts = _divide(left, known(amount + 1))
            return parts and parts[1]
        case "&" if amount is not None and _is_power_of_two(-amount):
            parts = _divide(left, known(-amount))
            return parts and parts[0].scaled(-amount)
        case "&" if right.known_part == -1 and len(right.terms) == 2 and not right.spread:
            # `x & (n - 1)` is written only where `n` is a power of two.
            parts = _divide(left, right + ONE)
            return parts and parts[1]
        case "&" | "|" | "^":
            return _on_low_bits(symbol, left, right)
    return None


def _on_low_bits(symbol: str, left: Polynomial, right: Polynomial) -> Polynomial | None:
    """Exact where `right` only has bits that the symbolic part of `left` leaves clear."""
    low, high = right.bounds()
    if low < 0 or high == inf:
        return None
    modulus = 1 << int(high).bit_length()
    if left.common_factor() % modulus == 0:
        return ZERO if symbol == "&" else left + right
    if not right.is_concrete or left.symbolic_part.common_factor() % modulus:
        return None
    low_bits = known(lanes.combine(_CONCRETE[symbol], left.known_part, right.known_part))
    return low_bits if symbol == "&" else left.symbolic_part + low_bits


def _divide(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial] | None:
    """Quotient and remainder, for a dividend that is taken not to be negative."""
    if divisor.spread or not divisor.terms:
        return None
    quotient, rest = _split_multiples(dividend, divisor)
    if rest.symbolic_part.spread:
        return None
    modulus = divisor.constant
    if not rest.terms:
        return quotient, ZERO
    if modulus is None:
        return _divide_by_symbols(divisor, quotient, rest)
    if modulus < 0:
        return None
    whole = known(lanes.combine(operator.floordiv, rest.known_part, modulus))
    remainder = known(lanes.combine(operator.mod, rest.known_part, modulus))
    uniform = rest.symbolic_part
    if not uniform.terms:
        return quotient + whole, remainder
    if not rest.spread:
        return quotient + derived("/", rest, divisor), derived("%", rest, divisor)
    quotient += whole + derived("/", uniform, divisor)
    if modulus > WARP_SIZE:
        remainder += derived("%", uniform, divisor)
    # No thread wraps round if the uniform part moves in steps that hold all of the known part.
    step = gcd(uniform.common_factor(), modulus)
    if (
        isinstance(lanes.combine(operator.floordiv, rest.known_part, step), int)
        and modulus > WARP_SIZE
    ):
        return quotient, remainder
    typical = f"a warp whose first index is a multiple of {modulus}{TYPICAL}"
    return quotient.assuming(typical), remainder.assuming(typical)


def _divide_by_symbols(
    divisor: Polynomial, quotient: Polynomial, rest: Polynomial
) -> tuple[Polynomial, Polynomial] | None:
    if not rest.spread:
        return quotient + derived("/", rest, divisor), derived("%", rest, divisor)
    if not all(symbol.wide for symbol in divisor.symbols):
        return None
    large = f"`{divisor}` is larger than a warp's reach"
    row = derived("/", rest.in_thread(0) + _ANY_WARP, divisor)
    return (quotient + row).assuming(large), (rest - row * divisor).assuming(large)


_ANY_WARP = symbolic(Symbol("thread", low=0, wide=True))
"""Keeps the quotient of a warp's indices apart from that of the block's first index."""


def _split_multiples(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    """`dividend` as quotient x `divisor` + rest, taking the terms that plainly divide."""
    if len(divisor.terms) != 1:
        return ZERO, dividend
    [(factors, scale)] = divisor.terms.items()
    quotient: dict[Monomial, PerThread] = {}
    rest: dict[Monomial, PerThread] = {}
    for monomial, coefficient in dividend.terms.items():
        others = _without(monomial, factors)
        if monomial and others is not None and lanes.combine(operator.mod, coefficient, scale) == 0:
            quotient[others] = lanes.combine(operator.floordiv, coefficient, scale)
        else:
            rest[monomial] = coefficient
    return Polynomial(quotient), Polynomial(rest)


def _without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    remaining = list(monomial)
    for factor in factors:
        if factor not in remaining:
            return None
        remaining.remove(factor)
    return tuple(remaining)


def _operand(value: Polynomial) -> str:
    return f"({value})" if len(value.terms) > 1 else str(value)


def _is_power_of_two(value: int) -> bool:
    return value > 0 and value & (value - 1) == 0


def _wrap_unsigned(value: int, bits: int) -> int:
    return value & ((1 << bits) - 1)


def _wrap_signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return ((value + half) & (2 * half - 1)) - half


def _quotient(left: int, right: int) -> int:
    """Rounded toward zero. A thread that would divide by zero is one that a guard keeps out."""
    if right == 0:
        return 0
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def _remainder(left: int, right: int) -> int:
    return left - right * _quotient(left, right)


def _shift_left(left: int, right: int) -> int:
    return left << right if 0 <= right < 64 else 0


def _shift_right(left: int, right: int) -> int:
    return left >> right if right >= 0 else 0


_RING: dict[str, Callable[[Polynomial, Polynomial], Polynomial]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_CONCRETE: dict[str, Callable[[int, int], int]] = {
    "/": _quotient,
    "%": _remainder,
    "<<": _shift_left,
    ">>": _shift_right,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "min": min,
    "max": max,
}
