"""The timeline as phases between barriers, with a few trips standing for each summarised loop."""

from collections.abc import Iterator
from functools import reduce
from math import inf
from operator import mul
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import arithmetic, claims
from cudalint.analysis.domain.claims import Claim, Path, Relation
from cudalint.analysis.domain.lanes import VARYING
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.analysis.timeline import Fence, Moment, Repetition, Touch, strongest_fence

_MOST_MOMENTS = 20_000
_LONG = ir.Type(ir.Kind.INTEGER, "long", 8, 8, signed=True)


def is_input(symbol: Symbol) -> bool:
    """Whether whoever launches the kernel chooses it: a parameter, or a part of the grid."""
    is_worked_out = symbol.sources or symbol.loaded_from or symbol.options != {None}
    return not (is_worked_out or symbol.is_counter or symbol.name in ("?", "trips"))


class Carried(Symbol):
    """What a loop works out on one trip. It may well be tied to the number of that trip."""

    __slots__ = ()


class Requirement(NamedTuple):
    claim: Claim
    is_loop_test: bool


class Trip:
    """One trip of a summarised loop; or, with no loop, the kernel itself."""

    def __init__(
        self, loop: Repetition | None = None, number: int | None = 0, outer: "Trip | None" = None
    ) -> None:
        """A `number` of None is the last of an unknown number of trips."""
        self.loop, self.number, self.outer = loop, number, outer
        self.before: Trip | None = None
        """A trip that a thread must have finished."""
        self.is_last = False
        self._symbols: dict[Symbol, Polynomial] = {}
        self._requirements: dict[int, Requirement] = {}

    @property
    def nest(self) -> "list[Trip]":
        return [*self.outer.nest, self] if self.outer else []

    def value(self, value: Polynomial) -> Polynomial:
        if not self.loop or all(self._symbol(each).symbol is each for each in value.symbols):
            return value
        total = Polynomial({}, value.assumptions)
        for monomial, coefficient in value.terms.items():
            total += reduce(mul, map(self._symbol, monomial), known(coefficient))
        return total

    def requirements(self, path: Path) -> list[Requirement]:
        found = [self._requirement(claim) for claim in path]
        for trip in self.nest:
            if trip.before and trip.loop:
                finished = map(trip.before._requirement, trip.loop.goes_on)
                found += [each._replace(is_loop_test=True) for each in finished]
        return found

    def _requirement(self, claim: Claim) -> Requirement:
        if id(claim) not in self._requirements:
            tested = next(
                (each for each in self.nest if each.loop and each.loop.test is claim), None
            )
            # Whichever trip is the last, a thread that makes the first could make that one.
            is_open = tested and tested.is_last and tested.number is None
            trip = Trip(tested.loop, 0, tested.outer) if tested and is_open else self
            self._requirements[id(claim)] = Requirement(trip._claim(claim), tested is not None)
        return self._requirements[id(claim)]

    def _claim(self, claim: Claim) -> Claim:
        return claims.mapped(claim, lambda each: Relation(each.operator, self.value(each.value)))

    def _symbol(self, symbol: Symbol) -> Polynomial:
        if symbol not in self._symbols:
            self._symbols[symbol] = self._on_this_trip(symbol)
        return self._symbols[symbol]

    def _on_this_trip(self, symbol: Symbol) -> Polynomial:
        if not self.loop or not self.outer:
            return symbolic(symbol)
        if symbol.definition:
            operator, *operands = symbol.definition
            left, right = map(self.value, operands)
            if [left, right] == operands:
                return symbolic(symbol)
            return arithmetic.apply(operator, left, right, _LONG)
        if symbol is self.loop.counter and self.number is not None:
            return known(self.number)
        if symbol.serial < self.loop.first_serial or is_input(symbol):
            return self.outer._symbol(symbol)
        # What makes a trip the last is not known, so no witness may depend on what that one holds.
        spread = VARYING if self.is_last else symbol.spread
        kind = Symbol if symbol.loaded_from else Carried
        renamed = kind("?", spread, low=symbol.low, high=symbol.high, options=symbol.options)
        renamed.loaded_from = symbol.loaded_from
        return symbolic(renamed)


class Step(NamedTuple):
    touch: Touch
    trip: Trip
    warp_phase: int
    """Equal for steps with nothing between them that orders the lanes of a warp."""


def phases(timeline: list[Moment]) -> Iterator[list[Step]]:
    steps: list[Step] = []
    warp_phase = 0
    for _, (moment, trip) in zip(range(_MOST_MOMENTS), _played(timeline, Trip()), strict=False):
        if isinstance(moment, Touch):
            steps.append(Step(moment, trip, warp_phase))
        elif moment is Fence.WARP:
            warp_phase += 1
        elif moment is Fence.END:
            break
        elif steps:
            yield steps
            steps = []
    yield steps


def _played(moments: list[Moment], trip: Trip) -> Iterator[tuple[Touch | Fence, Trip]]:
    for moment in moments:
        if isinstance(moment, Repetition):
            yield from _repeated(moment, trip)
        else:
            yield moment, trip


def _repeated(loop: Repetition, outer: Trip) -> Iterator[tuple[Touch | Fence, Trip]]:
    """The first two trips, which meet what came before and each other, and then the last."""
    first = Trip(loop, 0, outer)
    yield from _played(loop.body, first)
    if loop.counter.high >= 1:
        second = Trip(loop, 1, outer)
        second.before = first
        yield from _played(loop.body, second)
    fence = strongest_fence(loop.body)
    if fence and (loop.counter.high > 1 or loop.is_left_early):
        yield fence, outer
    is_bounded = loop.counter.high < inf
    if loop.counter.high > 1 and not loop.is_left_early and (fence or is_bounded):
        last = Trip(loop, int(loop.counter.high) if is_bounded else None, outer)
        last.before, last.is_last = first, True
        yield from _played(loop.body, last)
