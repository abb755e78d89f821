"""Which threads are on which words, and where two accesses meet."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.lanes import FULL_WARP, WARP_SIZE
from cudalint.analysis.domain.polynomial import Polynomial

Footprint = dict[Hashable, int]
"""The threads on each word. Words are equal only if they are so for all values of the symbols."""

_CLASHES_TO_TRY = 2
_ROWS_KEPT = 64


class Clash(NamedTuple):
    word: Hashable
    first: int
    second: int
    """The thread that makes each access."""

    @property
    def is_within_warp(self) -> bool:
        return self.first // WARP_SIZE == self.second // WARP_SIZE


def footprint(offset: Polynomial, size: int, threads: int, word_size: int) -> Footprint:
    monomials = sorted(monomial for monomial in offset.terms if monomial)
    if all(isinstance(offset.terms[each], int) for each in monomials):
        only_row = frozenset((each, offset.terms[each]) for each in monomials)
        words = _words_in_a_row(offset.known_part, size, threads, word_size, bool(only_row))
        return {(only_row, byte): users for byte, users in words.items()}
    columns = [lanes.each(offset.terms[monomial]) for monomial in monomials]
    rows: dict[tuple[int, ...], Hashable] = {}
    found: Footprint = {}
    for thread, start, coefficients in zip(
        range(threads.bit_length()),
        lanes.each(offset.known_part),
        zip(*columns, strict=False) if columns else repeat(()),
        strict=False,
    ):
        if not threads >> thread & 1:
            continue
        if coefficients not in rows:
            rows[coefficients] = frozenset(
                term for term in zip(monomials, coefficients, strict=True) if term[1]
            )
        row = rows[coefficients]
        if start < 0 and not row:
            continue
        for byte in range(start, start + size, word_size):
            found[row, byte] = found.get((row, byte), 0) | 1 << thread
    return found


@lru_cache(_ROWS_KEPT)
def _words_in_a_row(
    starts: lanes.PerThread, size: int, threads: int, word_size: int, may_be_negative: bool
) -> dict[int, int]:
    """The usual case, in which all threads agree on the symbolic part."""
    found: dict[int, int] = {}
    for thread, start in zip(range(threads.bit_length()), lanes.each(starts), strict=False):
        if threads >> thread & 1 and (start >= 0 or may_be_negative):
            for byte in range(start, start + size, word_size):
                found[byte] = found.get(byte, 0) | 1 << thread
    return found


def clashes(first: Footprint, second: Footprint) -> list[Clash]:
    """A few from each end of the array, those between warps first."""
    if first.keys().isdisjoint(second.keys()):
        return []
    between: list[Clash] = []
    within: list[Clash] = []
    for word, later in second.items():
        earlier = first.get(word, 0)
        if not earlier or (earlier | later).bit_count() == 1:
            continue
        for thread in dict.fromkeys((lanes.lowest(earlier), earlier.bit_length() - 1)):
            warp = FULL_WARP << thread // WARP_SIZE * WARP_SIZE
            if others := later & ~warp:
                between.append(Clash(word, thread, lanes.lowest(others)))
            if others := later & warp & ~(1 << thread):
                within.append(Clash(word, thread, lanes.lowest(others)))
        thread = lanes.lowest(later)
        if not within and (
            others := earlier & FULL_WARP << thread // WARP_SIZE * WARP_SIZE & ~(1 << thread)
        ):
            within.append(Clash(word, lanes.lowest(others), thread))
    return [*_ends(between), *_ends(within)]


def _ends(found: list[Clash]) -> list[Clash]:
    return found[:_CLASHES_TO_TRY] + found[_CLASHES_TO_TRY:][-1:]
