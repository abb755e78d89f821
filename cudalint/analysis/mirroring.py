"""What a kernel's memory traffic would be with the roles of x and y exchanged."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis import banks, hardware, shapes
from cudalint.analysis.scenarios import Run
from cudalint.analysis.trace import Access, Site, Trace
from cudalint.analysis.variants import variant

_SHARE_TO_SAVE = 0.1
_MOST_OTHER_RUNS = 12


class _Traffic(NamedTuple):
    """Of one block, with each loop weighted by its trips."""

    sectors: dict[Site, float]
    conflicts: float
    """Wavefronts beyond the ideal."""
    is_complete: bool

    @property
    def total(self) -> float:
        return sum(self.sectors.values())


def cheaper_when_mirrored(trace: Trace, runs: Sequence[tuple[ir.Function, Run]]) -> set[Site]:
    """The accesses of `trace` that gain; none unless the kernel does, and none of `runs` loses."""
    kernel = trace.function
    if not {("threadIdx", 0), ("threadIdx", 1)} <= shapes.builtins_used(kernel):
        return set()
    run = next(run for each, run in runs if each is kernel and run.shape == trace.shape)
    before, after = _traffic(kernel, run), _traffic(_mirrored(kernel), _turned(run))
    most = (1 - _SHARE_TO_SAVE) * before.total
    # Turning a 32x8 block on its side helps even a transpose. Only what the exchange itself gains
    # counts, or the mirrored kernel would seem to gain by being mirrored again.
    unturned = _turned(run)._replace(shape=run.shape)
    if after.total > most or _traffic(_mirrored(kernel), unturned).total > most:
        return set()
    if any(_loses(*each) for each in [(kernel, run), *runs[:_MOST_OTHER_RUNS]]):
        return set()
    return {site for site, sectors in before.sectors.items() if after.sectors[site] < sectors}


def _loses(kernel: ir.Function, run: Run) -> bool:
    before, after = _traffic(kernel, run), _traffic(_mirrored(kernel), _turned(run))
    is_known = before.is_complete and after.is_complete
    return not is_known or after.total > before.total or after.conflicts > before.conflicts


@lru_cache(_MOST_OTHER_RUNS)
def _mirrored(kernel: ir.Function) -> ir.Function:
    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Builtin) and node.axis < 2:
            return node._replace(axis=1 - node.axis)
        return node

    return variant(kernel, change)


def _turned(run: Run) -> Run:
    shape, grid = run.shape, run.grid
    return run._replace(shape=(shape[1], shape[0], shape[2]), grid=(grid[1], grid[0], grid[2]))


@lru_cache(4 * _MOST_OTHER_RUNS)
def _traffic(kernel: ir.Function, run: Run) -> _Traffic:
    trace = run.trace(kernel)
    sectors: dict[Site, float] = defaultdict(float)
    for access in trace.accesses:
        if access.region.space is ir.Space.GLOBAL:
            sectors[access.site] += access.repeats * _sectors(access)
    conflicts = sum(
        access.repeats * warps.number * (cost.used - cost.ideal)
        for access, (_, warps, cost) in banks.conflicts(trace.accesses)
    )
    return _Traffic(sectors, conflicts, trace.is_complete)


def _sectors(access: Access) -> int:
    """Where addresses are not known, each lane is taken to need a sector of its own."""
    width = hardware.access_width(access.type)
    requests = hardware.requests(access.offset, access.threads)
    known = sum(each.number * hardware.sectors(each.request, width).used for each in requests)
    return (known or access.threads.bit_count()) * (access.type.size // width)
