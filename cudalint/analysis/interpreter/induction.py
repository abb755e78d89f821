"""How the values that a loop changes move from one iteration to the next.

Each starts with the strongest guess that one iteration allows, and is weakened until another
iteration bears it out: a fixed step, then the same pattern across threads, then nothing.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from cudalint.analysis.domain.joins import cell_value, either_region
from cudalint.analysis.domain.lanes import UNIFORM, Spread
from cudalint.analysis.domain.polynomial import (
    ZERO,
    Polynomial,
    Symbol,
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
from cudalint.ir import Space

Memory = dict[Region, Value]


class _Motion(Enum):
    STEPS = auto()
    """By the same amount each time."""
    SHIFTS = auto()
    """By any amount that is the same in all threads."""
    UNKNOWN = auto()


class _Trend(NamedTuple):
    motion: _Motion
    step: Polynomial = ZERO
    spread: Spread = UNIFORM
    region: Region | None = None
    """What a pointer points into."""


class _Slot(NamedTuple):
    """A scalar: a whole variable, or the cell at `offset` of an aggregate. None is its rest."""

    region: Region
    offset: int | None = None
    size: int = 0


class Induction:
    def __init__(self, entry: Memory, threads: int) -> None:
        self._entry = entry
        self._threads = threads
        self.first_serial = Symbol("").serial
        self._trends: dict[_Slot, _Trend] = {}
        self._initial: dict[_Slot, Value] = {}

    def memory_after(self, trips: Polynomial) -> Memory:
        memory = self._entry.copy()
        for slot, trend in sorted(
            self._trends.items(), key=lambda item: item[0].offset is not None
        ):
            value, whole = _advance(self._initial[slot], trend, trips), memory[slot.region]
            if slot.offset is not None:
                cells, rest = whole if isinstance(whole, Aggregate) else ({}, whole)
                value = Aggregate(cells | {slot.offset: Cell(slot.size, value)}, rest)
            elif isinstance(whole, Aggregate):
                value = Aggregate(whole.cells, value)
            memory[slot.region] = value
        return memory

    def learn(self, before: Memory, after: Memory, *, leaving: Spread | None = None) -> bool:
        """Takes in one iteration, or part of one if `leaving`. Says whether any guess changed."""
        changed = False
        for slot, old, new in self._pairs(before, after):
            trend = self._trends.get(slot)
            if trend is None:
                if old is new or old == new:
                    continue
                self._initial[slot] = old
            elif leaving is not None and trend.motion is _Motion.STEPS and old == new:
                continue
            refined = self._refine(trend, old, new, leaving)
            changed |= refined != trend
            self._trends[slot] = refined
        return changed

    def _refine(
        self, trend: _Trend | None, old: Value, new: Value, leaving: Spread | None
    ) -> _Trend:
        region = trend.region if trend else None
        if isinstance(old, Pointer) and isinstance(new, Pointer):
            region = region or old.region
            if new.region is not region and (
                trend is None or region.name or new.region.space is not region.space
            ):
                region = (
                    region if region.space is Space.UNKNOWN else either_region(region, new.region)
                )
                region.name = ""
            old, new = old.offset, new.offset
        motion = trend.motion if trend else _Motion.STEPS
        if (
            motion is not _Motion.UNKNOWN
            and isinstance(old, Polynomial)
            and isinstance(new, Polynomial)
        ):
            step = new - old
            is_invariant = all(symbol.serial < self.first_serial for symbol in step.symbols)
            if motion is _Motion.STEPS and (
                step == trend.step if trend else is_invariant and leaving is None
            ):
                return _Trend(_Motion.STEPS, step, region=region)
            if (
                not step.spread_among(self._threads)
                and not leaving
                and not (trend and trend.step.spread)
            ):
                return _Trend(_Motion.SHIFTS, region=region)
        spread = (trend.spread if trend else UNIFORM) | (leaving or UNIFORM)
        for value in (old, new):
            if value is not UNSET:
                own = spread_of(value, self._threads)
                spread |= unexplained(own) if isinstance(value, Polynomial) else own
        return _Trend(_Motion.UNKNOWN, spread=spread, region=region)

    def _pairs(self, before: Memory, after: Memory) -> Iterator[tuple[_Slot, Value, Value]]:
        tracked = {slot.region for slot in self._trends}
        for region in self._entry:
            old, new = before[region], after.get(region, UNSET)
            if (old is new and region not in tracked) or isinstance(old, Closure | Functions):
                continue
            if not isinstance(old, Aggregate) and not isinstance(new, Aggregate):
                yield _Slot(region), old, new
                continue
            first, second = (
                each if isinstance(each, Aggregate) else Aggregate({}, each) for each in (old, new)
            )
            yield _Slot(region), first.rest, second.rest
            for offset, cell in (first.cells | second.cells).items():
                yield (
                    _Slot(region, offset, cell.size),
                    cell_value(first, offset, cell),
                    cell_value(second, offset, cell),
                )


def _advance(initial: Value, trend: _Trend, trips: Polynomial) -> Value:
    start = initial.offset if isinstance(initial, Pointer) else initial
    if trend.motion is _Motion.UNKNOWN or not isinstance(start, Polynomial):
        spread = trend.spread | trips.spread
        return Pointer(trend.region, unknown_integer(spread)) if trend.region else Unknown(spread)
    if trend.motion is _Motion.STEPS:
        moved = start + trend.step * trips
    elif start.spread:
        moved = start + unknown_integer(trips.spread)
    else:
        moved = unknown_integer(trips.spread)
    return Pointer(trend.region, moved) if trend.region else moved
