"""The limits of each GPU generation."""

from typing import NamedTuple

_KIB = 1024
_USUAL = 90


class Architecture(NamedTuple):
    compute_capability: int
    shared_bytes_per_block: int
    """The most that a kernel can opt in to."""
    threads_per_multiprocessor: int
    blocks_per_multiprocessor: int


MOST_THREADS_PER_BLOCK = 1024
SHARED_BYTES_UNASKED = 48 * _KIB
"""What a block may have unless its kernel opts in to more."""
LARGEST_BLOCK = (1024, 1024, 64)
LARGEST_GRID = (2**31 - 1, 65535, 65535)

ARCHITECTURES = {
    f"sm_{capability}": Architecture(capability, shared_kib * _KIB, threads, blocks)
    for capability, shared_kib, threads, blocks in (
        (70, 96, 2048, 32),
        (72, 96, 2048, 32),
        (75, 64, 1024, 16),
        (80, 163, 2048, 32),
        (86, 99, 1536, 16),
        (87, 163, 1536, 16),
        (89, 99, 1536, 24),
        (90, 227, 2048, 32),
        (100, 227, 2048, 32),
        (103, 227, 2048, 32),
        (110, 227, 1536, 24),
        (120, 99, 1536, 24),
        (121, 99, 1536, 24),
    )
}


def nearest_capability(built_for: int | None) -> int:
    """The newest in the table that is not newer, or else the oldest."""
    known = [each.compute_capability for each in ARCHITECTURES.values()]
    return max((each for each in known if each <= (built_for or _USUAL)), default=min(known))


def is_valid_block(shape: tuple[int, int, int]) -> bool:
    x, y, z = shape
    return _is_within(shape, LARGEST_BLOCK) and x * y * z <= MOST_THREADS_PER_BLOCK


def is_valid_grid(shape: tuple[int, int, int]) -> bool:
    return _is_within(shape, LARGEST_GRID)


def _is_within(shape: tuple[int, int, int], largest: tuple[int, int, int]) -> bool:
    return all(1 <= extent <= most for extent, most in zip(shape, largest, strict=True))
