"""What one warp's request costs: sectors in global memory, wavefronts in shared memory."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.lanes import WARP_SIZE, PerThread
from cudalint.analysis.domain.polynomial import Polynomial

SECTOR_BYTES = 32
BANKS = 32
BANK_BYTES = 4
WIDEST_ACCESS = 16


class Request(NamedTuple):
    """The addresses of one warp's active lanes, counted from the lowest in each row."""

    lanes: tuple[int, ...]
    rows: tuple[int, ...]
    """Lanes in different rows are a run-time stride apart, which is taken to be far."""
    offsets: tuple[int, ...]


class Warps(NamedTuple):
    """The warps of a block that make the same request."""

    request: Request
    first_thread: int
    """Of the first of them."""
    number: int


class Sectors(NamedTuple):
    used: int
    ideal: int


class Wavefronts(NamedTuple):
    ways: int
    """The most words that one bank must serve in turn."""
    used: int
    ideal: int
    banks: int


def access_width(type: ir.Type) -> int:
    """The bytes that one instruction moves. A larger or less aligned object takes several."""
    width = min(type.alignment, WIDEST_ACCESS)
    while type.size % width:
        width //= 2
    return width


def requests(offset: Polynomial, threads: int) -> tuple[Warps, ...]:
    """The requests of a block, commonest first; none if the addresses are not known well enough."""
    strides = []
    for monomial, coefficient in offset.terms.items():
        if any(symbol.spread & lanes.ACROSS_LANES for symbol in monomial):
            if isinstance(coefficient, int) or any(lanes.values_among(coefficient, threads)):
                return ()
        elif monomial and lanes.spread_of(coefficient, threads) & lanes.ACROSS_LANES:
            if not all(symbol.wide for symbol in monomial):
                return ()
            strides.append(coefficient)
    known = offset.known_part
    return _requests(0 if isinstance(known, int) else known, tuple(strides), threads)


@lru_cache(1024)
def sectors(request: Request, width: int) -> Sectors:
    """With each row starting on a sector, since misalignment alone is not worth a finding."""
    addresses = set(zip(request.rows, request.offsets, strict=True))
    used = {(row, offset // SECTOR_BYTES) for row, offset in addresses}
    return Sectors(len(used), -(-len(addresses) * width // SECTOR_BYTES))


@lru_cache(1024)
def wavefronts(request: Request, width: int) -> Wavefronts | None:
    """None if a run-time stride decides the banks."""
    if any(request.rows):
        return None
    words: dict[int, set[int]] = {}
    for lane, offset in zip(request.lanes, request.offsets, strict=True):
        words.setdefault(_phase(lane, width), set()).add(offset // BANK_BYTES)
    loads = [Counter(word % BANKS for word in phase) for phase in words.values()]
    ways = [max(load.values()) for load in loads]
    return Wavefronts(max(ways), sum(ways), len(ways), len(set().union(*loads)))


def colliding_lanes(request: Request, width: int) -> tuple[int, int, int]:
    """Two lanes that queue for one bank, and the bytes between them. There must be a conflict."""
    return next(
        (first, second, abs(b - a))
        for (first, a), (second, b) in combinations(
            zip(request.lanes, request.offsets, strict=True), 2
        )
        if _phase(first, width) == _phase(second, width)
        and (words := b // BANK_BYTES - a // BANK_BYTES)
        and words % BANKS == 0
    )


def lane_stride(offset: Polynomial, warps: Warps) -> Polynomial:
    """The commonest distance in bytes from one active lane's address to the next different one."""
    addresses = [offset.in_thread(warps.first_thread + lane) for lane in warps.request.lanes]
    steps = Counter(b - a for a, b in pairwise(addresses) if a != b)
    return steps.most_common(1)[0][0]


@lru_cache(1024)
def _requests(known: PerThread, strides: tuple[PerThread, ...], threads: int) -> tuple[Warps, ...]:
    found: dict[Request, Warps] = {}
    for first, active in lanes.warps(threads):
        request = _request(known, strides, first, tuple(_members(active)))
        seen = found.get(request) or Warps(request, first, 0)
        found[request] = seen._replace(number=seen.number + 1)
    return tuple(sorted(found.values(), key=lambda warps: -warps.number))


def _request(
    known: PerThread, strides: tuple[PerThread, ...], first: int, active: tuple[int, ...]
) -> Request:
    def in_warp(value: PerThread) -> list[int]:
        return (
            [value] * len(active)
            if isinstance(value, int)
            else [value.values[first + lane] for lane in active]
        )

    offsets = in_warp(known)
    if not strides:
        # Rounded down to a word, so that lanes that share one still do.
        origin = min(offsets) // BANK_BYTES * BANK_BYTES
        return Request(active, (0,) * len(active), tuple([offset - origin for offset in offsets]))
    numbers: dict[tuple[int, ...], int] = {}
    rows = tuple(
        numbers.setdefault(key, len(numbers)) for key in zip(*map(in_warp, strides), strict=True)
    )
    origins: dict[int, int] = {}
    for row, offset in zip(rows, offsets, strict=True):
        origins[row] = min(offset, origins.get(row, offset))
    return Request(
        active,
        rows,
        tuple(offset - origins[row] for row, offset in zip(rows, offsets, strict=True)),
    )


def _phase(lane: int, width: int) -> int:
    """Wide accesses are served by half or quarter warps, which cannot conflict with one another."""
    return lane // min(WARP_SIZE, BANKS * BANK_BYTES // width)


def _members(active: int) -> Iterator[int]:
    return (lane for lane in range(WARP_SIZE) if active >> lane & 1)
