"""The value of something where two paths meet."""

from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import claims, conditions, lanes
from cudalint.analysis.domain.conditions import Condition, Outcome
from cudalint.analysis.domain.lanes import FROM_DATA, UNEXPLAINED, WARP_SIZE, Spread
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
    UNSET,
    Aggregate,
    Cell,
    Closure,
    Functions,
    Pointer,
    Region,
    Unknown,
    Value,
    spread_of,
)

_AWAY_FROM_EDGES = "the warp is away from the edges where its index is clamped"


class Fork(NamedTuple):
    """How the threads came to be on two paths."""

    first: int
    second: int
    """The threads that may be on each."""
    open_spread: Spread
    """Of whatever decides the threads that may be on either."""
    thread_count: int
    gap: Polynomial | None = None
    """What is negative on the first path and on no other."""

    @property
    def threads(self) -> int:
        return self.first | self.second

    @property
    def spread(self) -> Spread:
        sure = lanes.spread_of_set(self.first, self.threads) | lanes.spread_of_set(
            self.second, self.threads
        )
        return sure | self.open_spread if self.first & self.second else sure


def join(fork: Fork, first: Value, second: Value) -> Value:
    if first is second or second is UNSET:
        return first
    if first is UNSET:
        return second
    match first, second:
        case Polynomial(), Polynomial():
            return join_integers(fork, first, second)
        case Pointer(), Pointer():
            return _pointers(fork, first, second)
        case (Pointer(), Polynomial()) | (Polynomial(), Pointer()) if ZERO in (first, second):
            return first if isinstance(first, Pointer) else second
        case Condition(), Condition():
            return _conditions(fork, first, second)
        case (Aggregate(), Aggregate() | Unknown()) | (Unknown(), Aggregate()):
            return _aggregates(fork, first, second)
        case Functions(), Functions():
            return Functions(first.targets | second.targets)
        case (Functions() | Closure(), _):
            return first
        case (_, Functions()):
            return second
    return Unknown(fork.spread | spread_of(first, fork.first) | spread_of(second, fork.second))


def join_integers(fork: Fork, first: Polynomial, second: Polynomial) -> Polynomial:
    if first == second:
        return first
    difference = first - second
    if not fork.first & fork.second:
        return second + known(lanes.indicator(fork.first, fork.thread_count)) * difference
    first_spread, second_spread = first.spread_among(fork.first), second.spread_among(fork.second)
    spread = first_spread | second_spread
    if not fork.spread:
        if not spread:
            return _choice(first, second, fork.gap)
        if not difference.spread:
            return second + unknown_integer(lanes.UNIFORM).scaled(difference.common_factor())
    elif spread and fork.open_spread and not fork.open_spread & (FROM_DATA | UNEXPLAINED):
        # A clamp or a wrap-around, which only the few threads at an edge take.
        if not first_spread or not second_spread:
            return (first if first_spread else second).assuming(_AWAY_FROM_EDGES)
        if not difference.spread:
            return min(second, first, key=lambda each: len(each.terms)).assuming(_AWAY_FROM_EDGES)
    return unknown_integer(fork.spread | unexplained(spread))


def _choice(first: Polynomial, second: Polynomial, gap: Polynomial | None) -> Polynomial:
    """One of two values that are each the same in all threads."""
    (first_low, first_high), (second_low, second_high) = first.bounds(), second.bounds()
    symbol = Symbol(
        "?",
        low=min(first_low, second_low),
        high=max(first_high, second_high),
        wide=_is_wide(first) and _is_wide(second),
        options=_options(first) | _options(second),
    )
    for name, difference in (("min", first - second), ("max", second - first)):
        if gap is not None and (difference - gap).constant in (0, 1):
            symbol.definition = name, first, second
    symbol.sources = first.origins | second.origins
    if symbol.wide and "?" not in (name := f"({first} or {second})"):
        symbol.name = name
    return symbolic(symbol)


def _is_wide(value: Polynomial) -> bool:
    if value.constant is not None:
        return value.constant >= WARP_SIZE
    return all(symbol.wide for symbol in value.symbols)


def _options(value: Polynomial) -> frozenset[int | None]:
    return value.symbol.options if value.symbol else frozenset({value.constant})


def _pointers(fork: Fork, first: Pointer, second: Pointer) -> Value:
    offset = join_integers(fork, first.offset, second.offset)
    if first.region is second.region:
        return Pointer(first.region, offset)
    if fork.spread:
        offset += unknown_integer(fork.spread)
    return Pointer(either_region(first.region, second.region), offset)


def either_region(first: Region, second: Region) -> Region:
    """Stands for one of two regions, as a pointer into a double buffer does."""
    if first.space is second.space is not ir.Space.LOCAL:
        either = Region(first.name if first.name == second.name else "", first.space)
        either.choices = first.choices | second.choices | {first, second}
        return either
    return Region("", ir.Space.UNKNOWN)


def _conditions(fork: Fork, first: Condition, second: Condition) -> Condition:
    if first == second:
        return first
    on_first, on_second = (
        claims.either_way(fork.spread) if fork.first & fork.second else (fork.first, fork.second)
    )
    took_first = Condition(
        Outcome(fork.first, fork.first, claim=on_first),
        Outcome(fork.second, fork.second, claim=on_second),
        fork.open_spread,
    )
    return conditions.either(
        conditions.both(took_first, first), conditions.both(took_first.negated(), second)
    )


def _aggregates(fork: Fork, first: Value, second: Value) -> Aggregate:
    left, right = (
        each if isinstance(each, Aggregate) else Aggregate({}, each) for each in (first, second)
    )
    cells = {}
    for offset, cell in (left.cells | right.cells).items():
        sides = [cell_value(side, offset, cell) for side in (left, right)]
        cells[offset] = Cell(cell.size, join(fork, *sides))
    return Aggregate(cells, join(fork, left.rest, right.rest))


def cell_value(whole: Aggregate, offset: int, like: Cell) -> Value:
    """What `whole` holds where another value of the same object has the cell `like`."""
    if offset in whole.cells:
        return whole.cells[offset].value
    if isinstance(whole.rest, Unknown) and whole.rest is not UNSET:
        if isinstance(like.value, Polynomial):
            return whole.rest.part(offset, ir.INT)
        if isinstance(like.value, Pointer):
            return whole.rest.part(offset, ir.pointer_to(ir.UNKNOWN))
    return whole.rest
