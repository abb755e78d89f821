"""Polynomials in named quantities that are never negative, as a user reads them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from math import comb, gcd, lcm, prod
from typing import TypeAlias

Names: TypeAlias = tuple[str, ...]


class Formula:
    def __init__(self, parts: Mapping[Names, Fraction | int]) -> None:
        self.parts = {names: Fraction(factor) for names, factor in parts.items() if factor}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(frozenset(self.parts.items()))

    def __add__(self, other: "Formula | int") -> "Formula":
        parts = dict(self.parts)
        for names, factor in _formula(other).parts.items():
            parts[names] = parts.get(names, 0) + factor
        return Formula(parts)

    def __mul__(self, other: "Formula | Fraction | int") -> "Formula":
        parts: dict[Names, Fraction] = {}
        for left, first in self.parts.items():
            for right, second in _formula(other).parts.items():
                names = tuple(sorted(left + right))
                parts[names] = parts.get(names, 0) + first * second
        return Formula(parts)

    def __str__(self) -> str:
        """In Python's syntax."""
        ordered = sorted(self.parts.items(), key=lambda part: (-len(part[0]), part[1] < 0, part[0]))
        if ordered and ordered[0][1] < 0:
            ordered.sort(key=lambda part: part[1] < 0)
        text = " ".join(
            f"{'-' if x < 0 else '+'} {_product(names, abs(x))}" for names, x in ordered
        )
        return text.removeprefix("+ ") or "0"

    @property
    def constant(self) -> Fraction | None:
        return None if any(self.parts) else self.parts.get((), Fraction())

    @property
    def names(self) -> set[str]:
        return {name for names in self.parts for name in names}

    @property
    def size(self) -> tuple[int, Fraction, Fraction]:
        """The lower degree is smaller, and then the lower coefficients from the top."""
        degree = max(map(len, self.parts), default=0)
        leading = sum((x for names, x in self.parts.items() if len(names) == degree), Fraction())
        return degree, leading, sum(self.parts.values(), Fraction())

    @property
    def positive_part(self) -> "Formula":
        return Formula({names: factor for names, factor in self.parts.items() if factor > 0})

    @property
    def bracketed(self) -> str:
        text = str(self)
        is_plain = list(self.parts.values()) == [1] and self.size[0] == 1
        return text if is_plain or text.isdecimal() else f"({text})"

    def substituted(self, name: str, value: "Formula") -> "Formula":
        return added(rest * prod([value] * power, start=ONE) for power, rest in self._by(name))

    def summed(self, name: str, count: "Formula") -> "Formula":
        """Over `name` from 0 up to, but not including, `count`."""
        return added(
            rest * _power_sum(power).substituted("#", count) for power, rest in self._by(name)
        )

    def over(self, divisor: "Formula") -> "Formula":
        """Divided and rounded up. It must not be negative."""
        if divisor == ONE or not self.parts:
            return self
        if self.constant is not None and divisor.constant:
            return constant(-(-self.constant // divisor.constant))
        factors = [*self.parts.values(), *divisor.parts.values()]
        scale = Fraction(
            lcm(*(x.denominator for x in factors)), gcd(*(x.numerator for x in factors))
        )
        top, bottom = self * scale, divisor * scale
        return top if bottom == ONE else named(f"ceil({top.bracketed}/{bottom.bracketed})")

    def _by(self, name: str) -> list[tuple[int, "Formula"]]:
        return [
            (names.count(name), Formula({tuple(each for each in names if each != name): factor}))
            for names, factor in self.parts.items()
        ]


class Clamped(str):
    """The name of a formula's value where that is positive, and of 0 elsewhere."""

    inside: Formula

    def __new__(cls, inside: Formula) -> "Clamped":
        name = super().__new__(cls, f"max(0, {inside})")
        name.inside = inside
        return name


def plainer(formula: Formula) -> Formula:
    """No lower, and with `n` for `max(0, n - 1)`."""
    for name in sorted(formula.names):
        is_rising = all(factor > 0 for names, factor in formula.parts.items() if name in names)
        if isinstance(name, Clamped) and is_rising:
            dropped = name.inside + name.inside.positive_part * -1
            if dropped.constant is not None:
                formula = formula.substituted(name, name.inside.positive_part)
    return formula


def constant(value: Fraction | int) -> Formula:
    return Formula({(): value})


def named(name: str) -> Formula:
    return Formula({(name,): 1})


def added(formulas: Iterable[Formula]) -> Formula:
    return sum(formulas, ZERO)


def envelope(formulas: Iterable[Formula]) -> Formula:
    """It is below none of them."""
    distinct = set(formulas)
    monomials = {names for each in distinct for names in each.parts}
    return Formula(
        {names: max(each.parts.get(names, 0) for each in distinct) for names in monomials}
    )


def _formula(value: Formula | Fraction | int) -> Formula:
    return value if isinstance(value, Formula) else constant(value)


def _product(names: Names, factor: Fraction) -> str:
    powers = [name if n == 1 else f"{name}**{n}" for name, n in Counter(names).items()]
    top = "*".join([str(factor.numerator)] * (factor.numerator != 1 or not names) + powers)
    return top if factor.denominator == 1 else f"{top}/{factor.denominator}"


@cache
def _power_sum(power: int) -> Formula:
    """Of `k**power` for `k` below `#`, since the sum of `(k + 1)**p - k**p` telescopes."""
    lower = added(_power_sum(each) * -comb(power + 1, each) for each in range(power))
    return (Formula({("#",) * (power + 1): 1}) + lower) * Fraction(1, power + 1)


ZERO, ONE = constant(0), constant(1)
