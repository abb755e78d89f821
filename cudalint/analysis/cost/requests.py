"""The costs of many requests at once. Each row is a request, and each column a lane."""

from math import prod

import numpy as np

from cudalint.analysis.cost.algebra.terms import Integers, Mask
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.hardware import BANK_BYTES, BANKS
from cudalint.analysis.trace import Shape

LINE_BYTES = 128
WAVEFRONT_BYTES = BANKS * BANK_BYTES

_ABSENT = np.iinfo(np.int64).max


def warp_count(block: Shape) -> int:
    return -(-prod(block) // WARP_SIZE)


def thread_ranks(block: Shape) -> Integers:
    """By warp and lane. Those of a partial warp run past the block."""
    return np.arange(warp_count(block) * WARP_SIZE).reshape(-1, WARP_SIZE)


def distinct(values: Integers, active: Mask) -> Integers:
    return np.asarray(_firsts(values, active)[1].sum(axis=1))


def conflicts(addresses: Integers, active: Mask, width: int) -> Integers:
    """Wavefronts beyond the ideal."""
    return np.asarray(np.maximum(ways(addresses, active, width) - 1, 0).sum(axis=1))


def ways(addresses: Integers, active: Mask, width: int) -> Integers:
    """The most words that one bank serves, in each phase of each request."""
    words, is_first = _firsts(by_phase(addresses // BANK_BYTES, width), by_phase(active, width))
    banks = words % BANKS + BANKS * np.arange(len(words))[:, None]
    loads = np.bincount(banks[is_first], minlength=BANKS * len(words))
    return np.asarray(loads.reshape(-1, phase_count(width), BANKS).max(axis=2))


def scattered_conflicts(active: Mask, width: int, array_bytes: int) -> Integers:
    """The most that any addresses could have."""
    lanes = by_phase(active, width).sum(axis=1).reshape(-1, phase_count(width))
    rows = -(-array_bytes // WAVEFRONT_BYTES) + (width < BANK_BYTES) if array_bytes else WARP_SIZE
    return np.asarray(np.maximum(np.minimum(lanes, rows) - 1, 0).sum(axis=1))


def by_phase(values: np.ndarray, width: int) -> np.ndarray:
    """Wide accesses are served by half or quarter warps, each of which gets a row."""
    return values.reshape(-1, WARP_SIZE // phase_count(width))


def phase_count(width: int) -> int:
    return max(WARP_SIZE * width // WAVEFRONT_BYTES, 1)


def _firsts(values: Integers, active: Mask) -> tuple[Integers, Mask]:
    ordered = np.sort(np.where(active, values, _ABSENT), axis=1)
    is_first = ordered != _ABSENT
    is_first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    return ordered, is_first
