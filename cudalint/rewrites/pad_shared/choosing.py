"""Which padding to give a shared array."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cudalint.analysis import banks, hardware
from cudalint.analysis.hardware import BANK_BYTES, BANKS
from cudalint.analysis.neighbours import Instruction, VectorMerging
from cudalint.analysis.trace import Access, Site
from cudalint.rewrites.pad_shared.arrays import SharedArray
from cudalint.rewrites.pad_shared.room import Room
from cudalint.rewrites.pad_shared.rows import RowAccess
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject


class Choice(NamedTuple):
    padding: int
    """In elements."""
    wavefronts_before: int
    wavefronts_after: int
    """Of one request, at the worst of the conflicts."""
    ways_left: int


class _Cost(NamedTuple):
    """Of all the accesses to the array, in all runs."""

    conflicts: dict[tuple[int, Site], hardware.Wavefronts]
    """The worst that `bank-conflict` would report, by run and place."""
    is_free: bool
    """Of conflicts, even if nvcc merges no iterations of a loop."""
    wavefronts: float
    instructions: float
    work: float
    """The sum of those two, if nvcc does merge iterations."""

    def ways(self, place: tuple[int, Site]) -> int:
        return self.conflicts[place].ways if place in self.conflicts else 1


def best_padding(
    subject: Subject,
    array: SharedArray,
    runs: Sequence[Sequence[RowAccess]],
    alignments: Mapping[int, int],
    room: Room,
    line: int | None,
) -> Choice:
    before = _cost(runs, 0)
    home = subject.kernel.span.path
    on_line = [at for at in before.conflicts if subject.line_of(at[1].within(home)) == line]
    targets = on_line or list(before.conflicts)
    if not targets:
        raise RefusalError(array.span, f"no access to `{array.name}` is seen to have a conflict")
    worst = max(targets, key=before.ways)
    most_ways = min(before.ways(worst), banks.WAYS_TO_WARN) - 1
    helpful: dict[int, _Cost] = {}
    is_cramped = False
    for padding in _paddings(array, alignments, room):
        after = _cost(runs, padding)
        if max(map(after.ways, targets)) > most_ways or not _is_a_gain(before, after):
            continue
        if is_cramped := not room.fits(padding):
            break
        helpful[padding] = after
        if after.is_free and after.instructions <= before.instructions:
            break
    if is_cramped and not helpful:
        reason = f"padding `{array.name}` would take the kernel past 48 KB of shared memory"
        raise RefusalError(array.span, reason)
    if not helpful:
        reason = f"no padding of `{array.name}` ends this conflict at no greater cost elsewhere"
        raise RefusalError(worst[1].within(home), reason)
    padding = min(helpful, key=lambda each: _rank(helpful[each]))
    after, was = helpful[padding], before.conflicts[worst]
    now = after.conflicts[worst].used if worst in after.conflicts else was.ideal
    return Choice(padding, was.used, now, max(map(after.ways, after.conflicts), default=1))


def _paddings(array: SharedArray, alignments: Mapping[int, int], room: Room) -> list[int]:
    """After a whole turn of the banks, the conflicts repeat."""
    smallest = min(array.rows, key=lambda row: row.target.size)
    size = smallest.target.size
    return [
        padding
        for padding in range(1, min(BANKS * BANK_BYTES // size, BANKS * BANK_BYTES) + 1)
        if (smallest.size + padding * size) % BANK_BYTES == 0
        and all(padding * each % alignment == 0 for each, alignment in alignments.items())
        and room.keeps_neighbours_aligned(padding)
    ]


def _is_a_gain(before: _Cost, after: _Cost) -> bool:
    """A conflict may grow only while it stays below a warning."""
    limits = (max(before.ways(place), banks.WAYS_TO_WARN - 1) for place in after.conflicts)
    none_worse = all(map(int.__le__, map(after.ways, after.conflicts), limits))
    return none_worse and after.work < before.work


def _rank(cost: _Cost) -> tuple[bool, float, float]:
    return not cost.is_free, 0 if cost.is_free else cost.wavefronts, cost.instructions


def _cost(runs: Sequence[Sequence[RowAccess]], padding: int) -> _Cost:
    conflicts: dict[tuple[int, Site], hardware.Wavefronts] = {}
    totals: dict[bool, list[tuple[float, float]]] = defaultdict(list)
    is_free = True
    for number, run in enumerate(runs):
        accesses = [each.padded(padding) for each in run]
        for access, (_, _, cost) in banks.conflicts(accesses):
            place = number, access.site
            conflicts[place] = max(cost, conflicts.get(place, cost))
        merging = VectorMerging(accesses)
        for access in accesses:
            for unrolled in (False, True):
                instruction = merging.instruction(access, unrolled=unrolled)
                totals[unrolled].append(_share(access, instruction))
                is_free &= unrolled or not banks.conflict_of(access, instruction)
    wavefronts, instructions = (sum(each[at] for each in totals[False]) for at in range(2))
    return _Cost(conflicts, is_free, wavefronts, instructions, sum(map(sum, totals[True])))


def _share(access: Access, instruction: Instruction) -> tuple[float, float]:
    """Its part of the wavefronts, and of the instructions, of a block."""
    weight = access.repeats * access.type.size / instruction.width
    wavefronts = requests = 0
    for warps in hardware.requests(instruction.offset, access.threads):
        cost = hardware.wavefronts(warps.request, instruction.width)
        wavefronts += warps.number * (cost.used if cost else 1)
        requests += warps.number
    return weight * wavefronts, weight * requests
