"""How much a launch asks of each part of a card, whichever card that is."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cost.events import Operation, Profile, Scope
from cudalint.analysis.cost.requests import LINE_BYTES, WAVEFRONT_BYTES
from cudalint.analysis.cost.totals import Counter
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.hardware import BANK_BYTES
from cudalint.analysis.local_memory import local_arrays
from cudalint.analysis.trace import Shape
from cudalint.search.model.compiling import Instruction, global_accesses, shared_instructions
from cudalint.search.model.reuse import footprint_sectors, reuse_in_a_block
from cudalint.verify.sides import Side

_EFFORT = 150_000
_SLOTS: dict[Operation, float] = {
    "integer": 0.1,  # Most are index arithmetic and loop tests, which nvcc hoists or unrolls away.
    "float": 0.6,  # Most fuse in pairs.
    "double": 0,
    "slow": 12,
    "local": 1,
    "barrier": 1,
}
_FEWEST_REGISTERS, _MOST_REGISTERS = 24, 255


class Demand(NamedTuple):
    """Whatever is counted is for the whole launch, and by warps."""

    grid: Shape
    block: Shape
    sectors: int
    bank_conflicts: int
    """These two are of the source's accesses, as `cost` gives them."""
    instructions: float
    doubles: float
    barriers: int
    loads: int
    shared_loads: float
    wavefronts: float
    """A global request takes one, and one more for each 128-byte line; a shared one, its turns."""
    load_sectors: int
    first_loads: float
    """Those of the `load_sectors` that their block had not just read."""
    store_sectors: int
    footprint_sectors: float
    live_bytes: int
    """What a block needs of L1, for its sectors to be there when it reads them again."""
    shared_bytes: int
    registers: int
    """A guess."""


def demand_of(side: Side, profile: Profile, dynamic_shared_bytes: int) -> Demand:
    """For a profile with no missing values."""
    counter, (block, grid, _) = Counter(profile, _EFFORT), profile.launching
    done = dict.fromkeys(_SLOTS, 0)
    for work, times in profile.work.items():
        done[work.operation] += counter.executions(work.scope).value * times
    done["local"] += sum(counter.executions(each).value for each in _in_local_memory(side, profile))
    far = {each: counter.traffic(each).value for each in global_accesses(profile.accesses)}
    near = [
        (each, counter.executions(each.access.scope).value * each.share)
        for each in shared_instructions(profile.accesses)
    ]
    loads = {each: sectors for each, sectors in far.items() if not each.is_write}
    requests = {each: counter.executions(each.scope).value for each in far}
    reuse = reuse_in_a_block(profile, list(loads))
    variables = {x.variable for x in _own_nodes(side) if isinstance(x, ir.Name)}
    return Demand(
        grid or (1, 1, 1),
        block,
        sum(counter.traffic(each).value for each in profile.accesses if not each.is_shared),
        sum(counter.traffic(each).value for each in profile.accesses if each.is_shared),
        sum(_SLOTS[name] * times for name, times in done.items())
        + sum(requests.values())
        + sum(times for _, times in near),
        done["double"] * _SLOTS["float"],
        done["barrier"],
        sum(requests[each] for each in loads),
        sum(times for each, times in near if not each.access.is_write),
        sum(requests[each] + counter.traffic(each, LINE_BYTES).value for each in far)
        + sum(times * _phases(each) + counter.traffic(each.access).value for each, times in near)
        + done["local"],
        sum(loads.values()),
        sum(sectors * reuse.fresh_share.get(each.array, 1) for each, sectors in loads.items()),
        sum(sectors for each, sectors in far.items() if each.is_write),
        footprint_sectors(far),
        reuse.live_bytes,
        sum(each.type.size for each in variables if each.space is ir.Space.SHARED)
        + dynamic_shared_bytes,
        _guessed_registers(variables, block),
    )


def _phases(instruction: Instruction) -> int:
    """A wide access takes several turns, or half as many if its lanes share a few addresses."""
    access, width, _ = instruction
    table = access.address.thread_part.table
    is_known = table is not None and not (access.address - access.address.thread_part).varies
    addresses = len(set(table[0])) if table is not None and is_known else WARP_SIZE
    return max(width // BANK_BYTES // (2 if addresses * width <= WAVEFRONT_BYTES // 2 else 1), 1)


def _own_nodes(side: Side) -> Iterator[ir.Node]:
    return ir.nodes_in(each for each in ir.reachable(side.function) if not each.library)


def _guessed_registers(variables: set[ir.Variable], block: Shape) -> int:
    """Scalars come and go, but the elements of an array tend to be live together."""
    arrays = (x.type for x in variables if x.space is ir.Space.LOCAL and x.type.length)
    words = sum(each.size for each in arrays if each.kind is ir.Kind.ARRAY) // 4
    x, y, z = block
    allowed = 65536 // max(-(-x * y * z // 128) * 128, 256) // 8 * 8
    return min(max(_FEWEST_REGISTERS + words, 32), allowed, _MOST_REGISTERS)


def _in_local_memory(side: Side, profile: Profile) -> Iterator[Scope]:
    """Of each access to an array that nvcc cannot keep in registers."""
    for array in local_arrays(side.function, side.sources):
        for access in array.accesses:
            around = [each for each in profile.work if each.span.contains(access.site.span)]
            if around:
                yield min(around, key=lambda each: each.span.end - each.span.start).scope
