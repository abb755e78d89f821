"""A prediction of a launch's time, good for ranking versions of one kernel and for nothing else.

The counts say how much is asked of each part of a card. The busiest part sets the time.
"""

from math import inf, prod
from typing import Literal, NamedTuple, TypeAlias

from cudalint.analysis.architectures import ARCHITECTURES
from cudalint.analysis.cost.requests import warp_count
from cudalint.analysis.hardware import SECTOR_BYTES
from cudalint.search.model.cards import Card
from cudalint.search.model.demand import Demand
from cudalint.verify.resources import Resources, occupancy

Limit: TypeAlias = Literal["instructions", "L1", "L2", "DRAM", "latency"]

_ISSUE_A_CYCLE = 4
_CYCLES_AN_INSTRUCTION = 3
"""For one warp, most of whose instructions wait for the one before."""
_SHARED_LATENCY, _L1_LATENCY, _L2_LATENCY, _BARRIER_LATENCY = 24, 33, 260, 60
_LOADS_IN_FLIGHT = 4
_SHARPNESS = 4
"""Parts do not overlap perfectly, so the time is this norm of theirs and not just the greatest."""


class Prediction(NamedTuple):
    cycles: float
    by_limit: dict[Limit, float]
    """The cycles that each would take if nothing else counted."""
    demand: Demand
    registers: int
    is_compiled: bool
    """The registers are ptxas's count, and not a guess."""
    occupancy: float
    busy_multiprocessors: int
    spill_bytes: int = 0

    @property
    def limit(self) -> Limit:
        return max(self.by_limit, key=self.by_limit.__getitem__)


def predict(demand: Demand, card: Card, compiled: Resources | None = None) -> Prediction:
    architecture = ARCHITECTURES[f"sm_{card.compute_capability}"]
    registers = compiled.registers if compiled else demand.registers
    share = (
        compiled.occupancy
        if compiled
        else occupancy(architecture, demand.block, registers, demand.shared_bytes)
    )
    blocks, warps = prod(demand.grid), warp_count(demand.block)
    on_the_busiest = -(-blocks // card.multiprocessors)
    resident = min(
        round(share * architecture.threads_per_multiprocessor / 32 / warps), on_the_busiest
    )
    busy = min(blocks, card.multiprocessors)
    if not resident:
        return Prediction(inf, {"latency": inf}, demand, registers, bool(compiled), 0, busy)

    room = max(card.l1_bytes - resident * demand.shared_bytes, card.l1_bytes // 8)
    kept = min(room / max(resident * demand.live_bytes, 1), 1)
    misses = demand.load_sectors - (demand.load_sectors - demand.first_loads) * kept
    # A spilled register is stored and loaded again about as often as a register is used.
    spill_bytes = compiled.spill_bytes if compiled else 0
    spills = demand.instructions * spill_bytes / 4 / max(registers, 1)
    instructions = demand.instructions + demand.doubles * card.slots_a_double + spills
    load_latency = _L1_LATENCY + _L2_LATENCY * min(misses / max(demand.loads, 1), 1)
    waits = demand.loads * load_latency + demand.shared_loads * _SHARED_LATENCY
    all_paths = (
        instructions * _CYCLES_AN_INSTRUCTION
        + waits / _LOADS_IN_FLIGHT
        + demand.barriers * (_BARRIER_LATENCY + warps)
    )
    own = on_the_busiest / blocks
    by_limit: dict[Limit, float] = {
        "instructions": own * instructions / _ISSUE_A_CYCLE,
        "L1": own * (demand.wavefronts + spills),
        "L2": own * (misses + demand.store_sectors),
        "DRAM": demand.footprint_sectors * SECTOR_BYTES / card.dram_bytes_a_cycle,
        "latency": own * all_paths / (resident * warps),
    }
    cycles = sum(each**_SHARPNESS for each in by_limit.values()) ** (1 / _SHARPNESS)
    return Prediction(
        max(cycles, 1), by_limit, demand, registers, bool(compiled), share, busy, spill_bytes
    )
