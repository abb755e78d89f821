"""Concrete per-thread integers, and sets of threads, for one block.

A set of threads is an `int` with one bit a thread, in the order that threads are dealt to warps.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import compress, repeat
from typing import Final, TypeAlias

WARP_SIZE: Final = 32
FULL_WARP: Final = (1 << WARP_SIZE) - 1
EVERYONE: Final = -1
"""All threads, whatever the size of the block."""

Spread: TypeAlias = int
"""How a value may differ between the threads of a block: a union of the flags below."""
UNIFORM: Final = 0
ACROSS_WARPS: Final = 1
ACROSS_LANES: Final = 2
VARYING: Final = ACROSS_WARPS | ACROSS_LANES
FROM_DATA: Final = 4
"""It varies because each thread read its own element of memory."""
UNEXPLAINED: Final = 8
"""It went through something that is not modelled, and may well be uniform after all."""

_CACHED_VECTORS = 1024


class Lanes:
    """One integer for each thread, not all equal."""

    __slots__ = ("_hash", "values")

    def __init__(self, values: tuple[int, ...]) -> None:
        self.values = values
        self._hash = hash(values)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lanes) and self.values == other.values


PerThread: TypeAlias = int | Lanes


def is_own_data(spread: Spread) -> bool:
    return spread & (FROM_DATA | UNEXPLAINED) == FROM_DATA


def per_thread(values: Iterable[int]) -> PerThread:
    items = tuple(values)
    return items[0] if items.count(items[0]) == len(items) else Lanes(items)


def each(value: PerThread) -> Iterable[int]:
    """The value of each thread in turn; endless for a plain integer."""
    return repeat(value) if isinstance(value, int) else value.values


def at(value: PerThread, thread: int) -> int:
    return value if isinstance(value, int) else value.values[thread]


def combine(operation: Callable[[int, int], int], left: PerThread, right: PerThread) -> PerThread:
    if isinstance(left, int) and isinstance(right, int):
        return operation(left, right)
    return _combine(operation, left, right)


def where(test: Callable[[int, int], bool], left: PerThread, right: PerThread, among: int) -> int:
    """The threads of `among` that pass `test`."""
    if isinstance(left, int) and isinstance(right, int):
        return among if test(left, right) else 0
    return _where(test, left, right) & among


def values_among(value: PerThread, threads: int) -> Iterable[int]:
    if isinstance(value, int):
        return (value,)
    return value.values if threads == EVERYONE else compress(value.values, _flags(threads))


def indicator(threads: int, count: int) -> PerThread:
    """1 for each of `threads`, and 0 for the rest of a block of `count`."""
    return per_thread(_flags(threads).ljust(count, b"\0"))


def warps(threads: int) -> Iterator[tuple[int, int]]:
    """For each warp with any of `threads`: its first thread, and its lanes as a 32-bit set."""
    for first in range(0, threads.bit_length(), WARP_SIZE):
        if lanes := threads >> first & FULL_WARP:
            yield first, lanes


def lowest(threads: int) -> int:
    return (threads & -threads).bit_length() - 1


def spread_of(value: PerThread, among: int = EVERYONE) -> Spread:
    if isinstance(value, int):
        return UNIFORM
    return _spread(value, among & ((1 << len(value.values)) - 1))


def spread_of_set(threads: int, among: int) -> Spread:
    """How membership of `threads` differs between the threads of `among`."""
    inside = threads & among
    if inside in (0, among):
        return UNIFORM
    splits_a_warp = any(among >> first & FULL_WARP != lanes for first, lanes in warps(inside))
    return VARYING if splits_a_warp else ACROSS_WARPS


@cache
def thread_index(shape: tuple[int, int, int], axis: int) -> PerThread:
    x, y, z = shape
    period = (1, x, x * y)[axis]
    return per_thread(thread // period % shape[axis] for thread in range(x * y * z))


@lru_cache(_CACHED_VECTORS)
def _combine(operation: Callable[[int, int], int], left: PerThread, right: PerThread) -> PerThread:
    return per_thread(map(operation, each(left), each(right)))


@lru_cache(_CACHED_VECTORS)
def _where(test: Callable[[int, int], bool], left: PerThread, right: PerThread) -> int:
    return int(bytes(map(test, each(left), each(right))).translate(_TO_DIGITS)[::-1], 2)


@lru_cache(_CACHED_VECTORS)
def _spread(value: Lanes, among: int) -> Spread:
    if len(set(values_among(value, among))) <= 1:
        return UNIFORM
    for first, lanes in warps(among):
        if len(set(compress(value.values[first : first + WARP_SIZE], _flags(lanes)))) > 1:
            return VARYING
    return ACROSS_WARPS


def _flags(threads: int) -> bytes:
    return f"{threads:b}".encode().translate(_FROM_DIGITS)[::-1]


_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")
