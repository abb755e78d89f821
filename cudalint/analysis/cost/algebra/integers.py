"""Division, bits and extremes, on integers of unlimited size."""

import operator
from collections.abc import Callable, Mapping
from math import gcd, inf, prod
from typing import Literal, TypeAlias

from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.operations import operation
from cudalint.analysis.cost.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Range,
    Term,
    is_tabled,
    number,
    of,
    total,
)

BitOperator: TypeAlias = Literal["&", "|", "^"]

_ON_NUMBERS = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def quotient(dividend: Term, divisor: Term) -> Term:
    """Rounded down. The divisor must be positive."""
    size = divisor.constant
    if size is None:
        return ONE if dividend == divisor else _division(dividend, divisor)
    size = max(size, 1)
    whole = Term({atoms: each // size for atoms, each in dividend.parts.items() if not each % size})
    rest = dividend - whole * size
    if rest.constant is not None:
        return whole + rest.constant // size
    # In `(256 * block + thread) / 768`, what the thread adds cannot carry.
    unit = gcd(size, *(each for atoms, each in rest.parts.items() if not is_tabled(atoms)))
    if 1 < unit < size:
        return whole + quotient(quotient(rest, number(unit)), number(size // unit))
    return whole + _division(rest, number(size))


def quotient_up(dividend: Term, divisor: Term) -> Term:
    return quotient(dividend - 1, divisor) + 1


def remainder(dividend: Term, divisor: Term) -> Term:
    return dividend - divisor * quotient(dividend, divisor)


def flat_operands(atom: Atom) -> tuple[Term, ...]:
    """Those of `x / 6` for `x / 2 / 3`, which has fewer edges than what is within it."""
    inner = atom.operands[0].atom if atom.kind == "/" else None
    if inner is None or inner.kind != "/":
        return atom.operands
    dividend, first = flat_operands(inner)
    is_fixed = first.constant and atom.operands[1].constant
    return (dividend, first * atom.operands[1]) if is_fixed else atom.operands


def least(left: Term, right: Term) -> Term:
    gap = left - right
    if gap.high <= 0 or gap.low >= 0:
        return left if gap.high <= 0 else right
    return operation("min", (left, right), (min(left.low, right.low), min(left.high, right.high)))


def greatest(left: Term, right: Term) -> Term:
    gap = left - right
    if gap.high <= 0 or gap.low >= 0:
        return right if gap.high <= 0 else left
    return operation("max", (left, right), (max(left.low, right.low), max(left.high, right.high)))


def chosen(condition: Term, if_true: Term, if_false: Term) -> Term:
    """It knows `a < b ? a : b` for a minimum, of which much more can be said."""
    tested, gap = logic.operand_of(condition, "negative"), if_true - if_false
    if tested is not None and gap.constant is None:
        if (gap - tested).constant in (0, 1):
            return least(if_true, if_false)
        if (gap + tested).constant in (0, -1):
            return greatest(if_true, if_false)
    return logic.choice(condition, if_true, if_false)


def power_of_two(exponent: Term) -> Term:
    low, high = (2 ** int(min(max(each, 0), 62)) for each in exponent.range)
    return operation("2**", (exponent,), (low, high if exponent.high < inf else inf))


def logarithm(value: Term, base: Term) -> Term:
    """The least power of a constant `base` that is not below `value`."""

    def at(limit: float) -> float:
        return next((power for power in range(65) if base.offset**power >= limit), 64)

    return operation("log", (value, base), (at(value.low), at(value.high)))


def bitwise(symbol: BitOperator, left: Term, right: Term) -> Term:
    """In two's complement."""
    if left.constant is not None and right.constant is not None:
        return number(_ON_NUMBERS[symbol](left.constant, right.constant))
    if logic.is_condition(left) and logic.is_condition(right):
        if symbol == "^":
            return logic.choice(left, logic.negated(right), right)
        return (logic.all_of if symbol == "&" else logic.any_of)([left, right])
    wide, narrow = (right, left) if _width(left) < _width(right) else (left, right)
    if narrow.constant is None and wide.constant is not None:
        wide, narrow = narrow, wide
    if narrow.constant is not None and (masked := _with_mask(symbol, wide, narrow.constant)):
        return masked
    if _width(narrow) == inf:
        is_natural = left.low >= 0 and right.low >= 0
        return operation(symbol, (left, right), (0 if is_natural else -inf, inf))
    # The high bits pass through, and so stay linear.
    size = 1 << int(_width(narrow))
    low_bits = remainder(wide, number(size))
    if low_bits == ZERO:
        return ZERO if symbol == "&" else wide + narrow
    mixed = operation(symbol, (low_bits, narrow), (0, size - 1))
    return mixed if symbol == "&" else wide - low_bits + mixed


def substituted(term: Term, values: Mapping[Atom, Term]) -> Term:
    """With `values` in place of those atoms, at any depth."""
    leaves = frozenset().union(*(atom.leaves for atom in values))
    known = dict(values)

    def of_atom(atom: Atom) -> Term:
        if atom not in known:
            is_touched = atom.operands and not leaves.isdisjoint(atom.leaves)
            known[atom] = (
                _MAKERS[atom.kind](*map(of_term, atom.operands)) if is_touched else of(atom)
            )
        return known[atom]

    def of_term(each: Term) -> Term:
        if leaves.isdisjoint(each.leaves):
            return each
        return total(
            prod(map(of_atom, monomial), start=number(factor))
            for monomial, factor in each.parts.items()
        )

    return of_term(term)


def _division(dividend: Term, divisor: Term) -> Term:
    divisors = max(divisor.low, 1), max(divisor.high, 1)
    corners = [_floor(value, each) for value in dividend.range for each in divisors]
    reach: Range = min(corners), max(corners)
    return operation("/", (dividend, divisor), reach)


def _floor(value: float, divisor: float) -> float:
    if abs(value) == inf:
        return value
    return -(value < 0) if divisor == inf else value // divisor


def _width(term: Term) -> float:
    return int(term.high).bit_length() if term.low >= 0 and term.high < inf else inf


def _with_mask(symbol: BitOperator, value: Term, mask: int) -> Term | None:
    """None unless the mask's bits are all in one run."""
    lowest = mask & -mask
    above = mask + lowest
    if above & (above - 1) or above < 0:
        return None
    kept = ZERO
    if mask:
        kept = (remainder(value, number(above)) if above else value) - remainder(
            value, number(lowest)
        )
    return {"&": kept, "|": value - kept + mask, "^": value - kept * 2 + mask}[symbol]


_MAKERS: dict[str, Callable[..., Term]] = {
    "/": quotient,
    "min": least,
    "max": greatest,
    "&": lambda left, right: bitwise("&", left, right),
    "|": lambda left, right: bitwise("|", left, right),
    "^": lambda left, right: bitwise("^", left, right),
    "2**": power_of_two,
    "log": logarithm,
    "negative": logic.negative,
    "zero": logic.zero,
    "nonzero": logic.nonzero,
    "all": lambda *conditions: logic.all_of(conditions),
    "any": lambda *conditions: logic.any_of(conditions),
}
