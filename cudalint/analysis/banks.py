"""The bank conflicts of a block's accesses, as nvcc would emit them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cudalint.analysis import hardware
from cudalint.analysis.neighbours import Instruction, VectorMerging
from cudalint.analysis.trace import Access
from cudalint.ir import Space

WAYS_TO_WARN = 4


class Conflict(NamedTuple):
    """Of the commonest request."""

    instruction: Instruction
    warps: hardware.Warps
    cost: hardware.Wavefronts


def conflicts(accesses: Iterable[Access]) -> Iterator[tuple[Access, Conflict]]:
    shared = [access for access in accesses if access.region.space is Space.SHARED]
    merging = None
    for access in shared:
        if conflict_of(access, Instruction(access.offset, hardware.access_width(access.type))):
            merging = merging or VectorMerging(shared)
            if conflict := conflict_once_merged(access, merging):
                yield access, conflict


def conflict_once_merged(access: Access, merging: VectorMerging) -> Conflict | None:
    """A loop's iterations, which nvcc may or may not merge, count so if that lifts a warning."""
    conflict = conflict_of(access, merging.instruction(access, unrolled=True))
    if conflict and conflict.cost.ways >= WAYS_TO_WARN:
        return conflict_of(access, merging.instruction(access, unrolled=False))
    return conflict


def conflict_of(access: Access, instruction: Instruction) -> Conflict | None:
    requests = hardware.requests(instruction.offset, access.threads)
    cost = hardware.wavefronts(requests[0].request, instruction.width) if requests else None
    return Conflict(instruction, requests[0], cost) if cost and cost.ways > 1 else None
