"""Accesses that make up for one another: they share sectors, or become one vector access."""

import operator
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from cudalint.analysis import hardware
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.polynomial import Polynomial, known
from cudalint.analysis.hardware import SECTOR_BYTES, Warps
from cudalint.analysis.trace import Access


class SectorSharing:
    """How much of the sectors that an access moves is used in the same loop iteration."""

    def __init__(self, accesses: list[Access]) -> None:
        self._groups: dict[Hashable, list[Access]] = defaultdict(list)
        self._used: dict[Hashable, dict[Hashable, int]] = {}
        for access in accesses:
            self._groups[self._group_of(access)].append(access)

    def used_share(self, access: Access, warps: Warps) -> float:
        group, first = self._group_of(access), warps.first_thread
        if (group, first) not in self._used:
            used = self._used[group, first] = defaultdict(int)
            for neighbour in self._groups[group]:
                for sector, mask in _bytes_by_sector(neighbour, first):
                    used[sector] |= mask
        own = {sector for sector, _ in _bytes_by_sector(access, first)}
        used_bytes = sum(self._used[group, first][sector].bit_count() for sector in own)
        return used_bytes / (SECTOR_BYTES * len(own))

    @staticmethod
    def _group_of(access: Access) -> Hashable:
        return access.region, access.iteration, access.offset.symbolic_part


def _bytes_by_sector(access: Access, first: int) -> Iterator[tuple[Hashable, int]]:
    strides = [
        c for monomial, c in access.offset.terms.items() if monomial and not isinstance(c, int)
    ]
    strides.sort(key=hash)
    for thread in range(first, first + lanes.WARP_SIZE):
        if not access.threads >> thread & 1:
            continue
        row = tuple(lanes.at(stride, thread) for stride in strides)
        sector, start = divmod(lanes.at(access.offset.known_part, thread), SECTOR_BYTES)
        mask = ((1 << access.type.size) - 1) << start
        while mask:
            yield (row, sector), mask & ((1 << SECTOR_BYTES) - 1)
            sector, mask = sector + 1, mask >> SECTOR_BYTES


class Instruction(NamedTuple):
    """A shared-memory access as the compiler emits it."""

    offset: Polynomial
    width: int


class VectorMerging:
    """nvcc turns adjacent, aligned shared accesses into one of 8 or 16 bytes."""

    def __init__(self, accesses: list[Access]) -> None:
        self._groups: dict[Hashable, list[Access]] = defaultdict(list)
        for access in accesses:
            self._groups[self._group_of(access)].append(access)

    def instruction(self, access: Access, *, unrolled: bool) -> Instruction:
        """With `unrolled`, the iterations of loops of known length are merged as well."""
        own = hardware.access_width(access.type)
        start = _first_address(access)
        spans = {
            (_first_address(other) - start, other.type.size)
            for other in self._groups[self._group_of(access)]
            if unrolled or other.iteration == access.iteration
        }
        for width in (16, 8):
            if width <= own:
                break
            offset, reach = _without_counter(access, width) if unrolled else (access.offset, 0)
            lead = start % width
            aligned = offset - known(lead)
            covered = {
                byte
                for at, size in spans
                if abs(at) < size + width
                for byte in range(at, at + max(size, reach))
            }
            if covered >= set(range(-lead, width - lead)) and _is_aligned(
                aligned, width, access.threads
            ):
                return Instruction(aligned, width)
        return Instruction(access.offset, own)

    @staticmethod
    def _group_of(access: Access) -> Hashable:
        pattern = access.offset - known(_first_address(access))
        return access.region, access.is_write, access.phase, access.threads, pattern


def _first_address(access: Access) -> int:
    return lanes.at(access.offset.known_part, lanes.lowest(access.threads))


def _without_counter(access: Access, width: int) -> tuple[Polynomial, int]:
    """The offset in a loop's first iteration, and the bytes that it goes on to walk over."""
    size = access.type.size
    for monomial, coefficient in access.offset.terms.items():
        walks = len(monomial) == 1 and coefficient == size and monomial[0].is_counter
        if walks and (monomial[0].high + 1) * size % width == 0:
            return access.offset.substitute({monomial[0]: 0}), width
    return access.offset, 0


def _is_aligned(offset: Polynomial, width: int, threads: int) -> bool:
    remainders = (
        lanes.combine(operator.mod, coefficient, width) for coefficient in offset.terms.values()
    )
    return not any(lanes.where(operator.ne, remainder, 0, threads) for remainder in remainders)
