"""Truth values: for which threads a test may hold, and for which it may fail."""

import operator
from collections.abc import Callable
from math import inf
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.domain import claims, lanes
from cudalint.analysis.domain.arithmetic import bounds, in_range
from cudalint.analysis.domain.claims import UNSURE, Claim, Relation
from cudalint.analysis.domain.lanes import FROM_DATA, UNEXPLAINED, UNIFORM, Spread
from cudalint.analysis.domain.polynomial import NO_ASSUMPTIONS, ONE, Polynomial, Symbol

Fact: TypeAlias = tuple[str, Polynomial]
"""That a polynomial is `<`, `==` or `!=` zero."""


class Outcome(NamedTuple):
    """One side of a test."""

    possible: int
    likely: int
    """The threads that typically get this outcome together: one for `i == n`, all for `i < n`."""
    facts: frozenset[Fact] = frozenset()
    claim: Claim = UNSURE
    """What is enough for a thread to get it."""


class Condition(NamedTuple):
    true: Outcome
    false: Outcome
    spread: Spread = UNIFORM
    """Of whatever decides the threads that could go either way."""
    assumptions: frozenset[str] = NO_ASSUMPTIONS
    gap: Polynomial | None = None
    """For an inequality, what is negative exactly when it holds."""

    def is_decided(self, among: int) -> bool:
        return not self.true.possible & self.false.possible & among

    def sure_spread(self, among: int) -> Spread:
        """How the threads of `among` are certain to differ whenever any can take either side."""
        sides = (self.true.possible, self.false.possible)
        return lanes.spread_of_set(sides[0], among) | lanes.spread_of_set(sides[1], among)

    def open_spread(self, among: int) -> Spread:
        return UNIFORM if self.is_decided(among) else self.spread

    def negated(self) -> "Condition":
        gap = None if self.gap is None else -self.gap - ONE
        return Condition(self.false, self.true, self.spread, self.assumptions, gap)


def decided(true: int, everyone: int) -> Condition:
    false = everyone & ~true
    return Condition(Outcome(true, true, claim=true), Outcome(false, false, claim=false))


def undecided(spread: Spread, everyone: int) -> Condition:
    true, false = (Outcome(everyone, everyone, claim=each) for each in claims.either_way(spread))
    return Condition(true, false, spread)


def both(left: Condition, right: Condition) -> Condition:
    true = Outcome(
        left.true.possible & right.true.possible,
        left.true.likely & right.true.likely,
        left.true.facts | right.true.facts,
        claims.all_of(left.true.claim, right.true.claim),
    )
    false = Outcome(
        left.false.possible | right.false.possible,
        left.false.likely | right.false.likely,
        claim=claims.any_of(left.false.claim, right.false.claim),
    )
    open_threads = true.possible & false.possible
    spread = left.open_spread(open_threads) | right.open_spread(open_threads)
    return Condition(true, false, spread, left.assumptions | right.assumptions)


def either(left: Condition, right: Condition) -> Condition:
    return both(left.negated(), right.negated()).negated()


def fixed_by(facts: frozenset[Fact]) -> dict[Symbol, int]:
    """The symbols that a test for equality has pinned to a constant."""
    return {
        symbol: -side.known_part
        for relation, value in facts
        if relation == "==" and len(value.terms) <= 2
        for side in (value, -value)
        if (symbol := side.symbolic_part.symbol) and isinstance(side.known_part, int)
    }


def says_a_multiple(fact: Fact) -> bool:
    """As `n % 256 == 0` does."""
    relation, remainder = fact[0], fact[1].symbol
    definition = remainder.definition if remainder else None
    return relation == "==" and definition is not None and definition[0] == "%"


def given(facts: frozenset[Fact], value: Polynomial) -> Polynomial:
    fixed = fixed_by(facts)
    return value if fixed.keys().isdisjoint(value.symbols) else value.substitute(fixed)


class Vantage(NamedTuple):
    """Where a comparison is made: by which threads, and knowing what."""

    everyone: int
    active: int
    facts: frozenset[Fact]


def compare(
    symbol: str, left: Polynomial, right: Polynomial, type: ir.Type, vantage: Vantage
) -> Condition:
    if symbol in (">", "<="):
        left, right = right, left
    difference = left - right
    is_equality = symbol in ("==", "!=")
    if left.is_concrete and right.is_concrete:
        test: Callable[[int, int], bool] = operator.eq if is_equality else operator.lt
        sides = in_range(left.known_part, type), in_range(right.known_part, type)
        result = decided(lanes.where(test, *sides, vantage.everyone), vantage.everyone)
    else:
        result = (_is_zero if is_equality else _is_negative)(difference, vantage)
        if type.kind is ir.Kind.INTEGER and not type.signed and not is_equality:
            result = _without_wrapping(result, left, right)
    result = result._replace(
        assumptions=difference.assumptions, gap=None if is_equality else difference
    )
    return result.negated() if symbol in ("!=", ">=", "<=") else result


def _without_wrapping(test: Condition, *operands: Polynomial) -> Condition:
    """An unsigned `tid - 32 < n` is claimed only where the left side is not below zero."""
    limits = [
        Relation("<", -each - ONE)
        for each in operands
        if lanes.where(operator.lt, each.known_part, 0, lanes.EVERYONE)
    ]
    if not limits:
        return test
    true, false = (
        side._replace(claim=claims.all_of(side.claim, *limits)) for side in (test.true, test.false)
    )
    return test._replace(true=true, false=false)


def _is_negative(value: Polynomial, vantage: Vantage) -> Condition:
    everyone = vantage.everyone
    holds, fails = ("<", value), ("<", -value - ONE)
    if holds in vantage.facts or fails in vantage.facts:
        return decided(everyone if holds in vantage.facts else 0, everyone)
    known, rest = value.known_part, value.symbolic_part
    low, high = bounds(rest)
    true = everyone if low == -inf else lanes.where(operator.lt, known, -int(low), everyone)
    false = everyone if high == inf else lanes.where(operator.ge, known, -int(high), everyone)
    # In `256*b + tid < 1024` the symbolic part steps over whole blocks, so no block is split.
    steps = lanes.combine(operator.floordiv, known, rest.common_factor() or 1)
    spread = lanes.spread_of(steps, vantage.active) | rest.spread_among(vantage.active)
    if spread and any(symbol.fits_launch for symbol in rest.origins):
        spread |= UNEXPLAINED
    return Condition(
        Outcome(true, true, frozenset({holds}), Relation(*holds)),
        Outcome(false, false, frozenset({fails}), Relation(*fails)),
        spread,
    )


def _is_zero(value: Polynomial, vantage: Vantage) -> Condition:
    everyone = vantage.everyone
    holds, fails = ("==", value), ("!=", value)
    if holds in vantage.facts or fails in vantage.facts:
        return decided(everyone if holds in vantage.facts else 0, everyone)
    known, rest = value.known_part, value.symbolic_part
    if not rest.terms:
        return decided(lanes.where(operator.eq, known, 0, everyone), everyone)
    low, high = rest.bounds()
    true = lanes.where(
        operator.eq, lanes.combine(operator.mod, known, rest.common_factor()), 0, everyone
    )
    if low > -inf:
        true = lanes.where(operator.le, known, -int(low), true)
    if high < inf:
        true = lanes.where(operator.ge, known, -int(high), true)
    hidden = rest.spread_among(vantage.active)
    likely = true
    if hidden & lanes.ACROSS_LANES and (hidden & UNEXPLAINED or not hidden & FROM_DATA):
        likely = 0  # Most likely a test for a leader, whose number is not known.
    elif true & vantage.active and not hidden & lanes.ACROSS_LANES:
        likely = lanes.where(
            operator.eq, known, lanes.at(known, lanes.lowest(true & vantage.active)), true
        )
    spread = hidden | lanes.spread_of(known, vantage.active)
    return Condition(
        Outcome(true, likely, frozenset({holds}), Relation(*holds)),
        Outcome(everyone, everyone, frozenset({fails}), Relation(*fails)),
        spread,
    )
