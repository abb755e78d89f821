"""Integers as sums of (per-thread coefficient x product of symbols)."""

import operator
from collections.abc import Mapping
from itertools import count
from math import gcd, inf, prod
from typing import Final, TypeAlias

from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.lanes import EVERYONE, UNIFORM, PerThread, Spread

NO_ASSUMPTIONS: Final[frozenset[str]] = frozenset()

_MOST_TERMS = 64
_HIGHEST_DEGREE = 10
_serials = count()


class Symbol:
    """An integer known only at run time: a parameter, a block index, a loop counter, a load."""

    __slots__ = (
        "definition",
        "fits_launch",
        "high",
        "is_counter",
        "loaded_from",
        "low",
        "name",
        "options",
        "serial",
        "sources",
        "spread",
        "wide",
    )

    def __init__(
        self,
        name: str,
        spread: Spread = UNIFORM,
        *,
        low: float = -inf,
        high: float = inf,
        wide: bool = False,
        is_counter: bool = False,
        options: frozenset[int | None] = frozenset({None}),
    ) -> None:
        self.name = name
        self.spread = spread
        self.low = low
        self.high = high
        self.wide = wide
        """As a stride or a divisor, it may be assumed larger than a warp's reach."""
        self.is_counter = is_counter
        """It numbers the iterations of a loop, from 0."""
        self.options = options
        """The constants that it was chosen from; None stands for any other value."""
        self.fits_launch = False
        """The launch was sized to it, so as a bound it may well hold for every thread."""
        self.sources: set[Symbol] = set()
        """The symbols that it was worked out from."""
        self.definition: tuple[str, Polynomial, Polynomial] | None = None
        """The operator and operands, if it stands for an operation with no closed form."""
        self.loaded_from: object = None
        """The region of memory that it was read from."""
        self.serial = next(_serials)

    @property
    def quotient_of(self) -> "tuple[Polynomial, int] | None":
        """Its dividend, and its divisor if that is a positive constant."""
        match self.definition:
            case "/", dividend, divisor if (constant := divisor.constant or 0) > 0:
                return dividend, constant
        return None

    def __lt__(self, other: "Symbol") -> bool:
        return self.serial < other.serial


Monomial: TypeAlias = tuple[Symbol, ...]


class Polynomial:
    """Immutable. No coefficient is zero, and `assumptions` take no part in equality."""

    __slots__ = ("assumptions", "terms")

    def __init__(
        self, terms: dict[Monomial, PerThread], assumptions: frozenset[str] = NO_ASSUMPTIONS
    ) -> None:
        self.terms = terms
        self.assumptions = assumptions

    @property
    def known_part(self) -> PerThread:
        return self.terms.get((), 0)

    @property
    def symbolic_part(self) -> "Polynomial":
        return Polynomial({m: c for m, c in self.terms.items() if m}, self.assumptions)

    @property
    def is_concrete(self) -> bool:
        """Whether every thread's value is known."""
        return len(self.terms) == (() in self.terms)

    @property
    def constant(self) -> int | None:
        known = self.terms.get((), 0)
        return known if isinstance(known, int) and len(self.terms) == (known != 0) else None

    @property
    def symbol(self) -> Symbol | None:
        """The symbol, if this is no more than one."""
        if len(self.terms) != 1:
            return None
        [(monomial, coefficient)] = self.terms.items()
        return monomial[0] if len(monomial) == 1 and coefficient == 1 else None

    @property
    def symbols(self) -> set[Symbol]:
        return {symbol for monomial in self.terms for symbol in monomial}

    @property
    def origins(self) -> set[Symbol]:
        """Its symbols, and those that they were worked out from."""
        symbols = self.symbols
        return symbols.union(*(symbol.sources for symbol in symbols))

    @property
    def spread(self) -> Spread:
        return self.spread_among(EVERYONE)

    def spread_among(self, threads: int) -> Spread:
        spread = UNIFORM
        for monomial, coefficient in self.terms.items():
            spread |= lanes.spread_of(coefficient, threads)
            if monomial and (
                isinstance(coefficient, int) or lanes.where(operator.ne, coefficient, 0, threads)
            ):
                for symbol in monomial:
                    spread |= symbol.spread
        return spread

    def common_factor(self) -> int:
        """What divides it, whatever the thread and the symbols; 0 for zero."""
        factor = 0
        for coefficient in self.terms.values():
            factor = gcd(factor, *lanes.values_among(coefficient, EVERYONE))
        return factor

    def bounds(self) -> tuple[float, float]:
        low = high = 0.0
        for monomial, coefficient in self.terms.items():
            values = tuple(lanes.values_among(coefficient, EVERYONE))
            ends: list[float] = [min(values), max(values)]
            for symbol in monomial:
                ends = [a * b if a and b else 0 for a in ends for b in (symbol.low, symbol.high)]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def assuming(self, *assumptions: str) -> "Polynomial":
        return Polynomial(self.terms, self.assumptions.union(assumptions))

    def in_thread(self, thread: int) -> "Polynomial":
        terms = ((m, lanes.at(c, thread)) for m, c in self.terms.items())
        return Polynomial({m: c for m, c in terms if c}, self.assumptions)

    def substitute(self, values: Mapping[Symbol, int]) -> "Polynomial":
        total = Polynomial({}, self.assumptions)
        for monomial, coefficient in self.terms.items():
            rest = tuple(symbol for symbol in monomial if symbol not in values)
            factor = prod(values[symbol] for symbol in monomial if symbol in values)
            total += Polynomial({rest: coefficient}).scaled(factor)
        return total

    def scaled(self, factor: int) -> "Polynomial":
        if factor == 1:
            return self
        terms = self.terms.items() if factor else ()
        scaled = {m: lanes.combine(operator.mul, c, factor) for m, c in terms}
        return Polynomial(scaled, self.assumptions)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        terms = self.terms.copy()
        for monomial, coefficient in other.terms.items():
            _accumulate(terms, monomial, coefficient)
        if len(terms) > _MOST_TERMS:
            return unknown_integer(unexplained(self.spread | other.spread))
        return Polynomial(terms, self._assumptions_with(other))

    def __neg__(self) -> "Polynomial":
        return self.scaled(-1)

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other.scaled(-1)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        degree = max(map(len, self.terms), default=0) + max(map(len, other.terms), default=0)
        if len(self.terms) * len(other.terms) > _MOST_TERMS or degree > _HIGHEST_DEGREE:
            return unknown_integer(unexplained(self.spread | other.spread))
        terms: dict[Monomial, PerThread] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = tuple(sorted(left + right)) if left and right else left or right
                product = b if a == 1 else a if b == 1 else lanes.combine(operator.mul, a, b)
                _accumulate(terms, monomial, product)
        return Polynomial(terms, self._assumptions_with(other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __str__(self) -> str:
        """As C, with the first thread's coefficients."""
        terms = sorted(self.in_thread(0).terms.items(), key=lambda term: (-len(term[0]), term[0]))
        parts = [
            "*".join([str(c)] * (c != 1 or not monomial) + [symbol.name for symbol in monomial])
            for monomial, c in terms
        ]
        return " + ".join(parts).replace("+ -", "- ").replace("- 1*", "- ") or "0"

    def _assumptions_with(self, other: "Polynomial") -> frozenset[str]:
        return self.assumptions | other.assumptions if other.assumptions else self.assumptions


def known(value: PerThread, assumptions: frozenset[str] = NO_ASSUMPTIONS) -> Polynomial:
    return Polynomial({(): value} if value != 0 else {}, assumptions)


def symbolic(symbol: Symbol) -> Polynomial:
    return Polynomial({(symbol,): 1})


def unknown_integer(spread: Spread, name: str = "?") -> Polynomial:
    return symbolic(Symbol(name, spread))


def unexplained(spread: Spread) -> Spread:
    """The spread of a result whose operands had `spread`, where the operation is not modelled."""
    return spread if spread == UNIFORM or spread & lanes.FROM_DATA else spread | lanes.UNEXPLAINED


def _accumulate(terms: dict[Monomial, PerThread], monomial: Monomial, addend: PerThread) -> None:
    total = lanes.combine(operator.add, terms[monomial], addend) if monomial in terms else addend
    if total != 0:
        terms[monomial] = total
    else:
        terms.pop(monomial, None)


ZERO: Final = known(0)
ONE: Final = known(1)
