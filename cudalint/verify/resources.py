"""What a kernel takes of a multiprocessor, as nvcc compiles it. This needs no GPU."""

import re
from dataclasses import dataclass
from math import inf, prod

from cudalint.analysis.architectures import ARCHITECTURES, Architecture, is_valid_block
from cudalint.errors import unknown_name
from cudalint.verify.device import BuildError, Program, Shape
from cudalint.verify.nvcc import Cubin, compile_cubin, require_nvcc

_WARP = 32
_REGISTERS_PER_MULTIPROCESSOR = 65536
_REGISTER_UNIT = 256
_SCHEDULERS = 4


@dataclass(frozen=True)
class Resources:
    registers: int
    """For each thread, as are the next two."""
    spill_bytes: int
    """Stored to local memory for want of registers."""
    stack_bytes: int
    shared_bytes: int
    """For each block, static and dynamic together."""
    occupancy: float
    """The fraction of a multiprocessor's warps that can be resident; 0 if no block fits."""


def resources(
    program: Program,
    compute_capability: int,
    block: Shape,
    shared_bytes: int,
    deadline: float = inf,
) -> Resources:
    """With the user's own flags. `shared_bytes` is the launch's dynamic shared memory."""
    name = f"sm_{compute_capability}"
    if name not in ARCHITECTURES:
        raise unknown_name("architecture", name, ARCHITECTURES)
    report = _report_on_entry(
        compile_cubin(require_nvcc(), program, compute_capability, deadline=deadline)
    )

    def figure(unit: str) -> int:
        found = re.search(rf"(\d+) {unit}", report)
        return int(found[1]) if found else 0

    registers = figure("registers")
    all_shared = figure("bytes smem") + shared_bytes
    return Resources(
        registers=registers,
        spill_bytes=figure("bytes spill stores"),
        stack_bytes=max(figure("bytes stack frame"), figure("bytes cumulative stack size")),
        shared_bytes=all_shared,
        occupancy=occupancy(ARCHITECTURES[name], block, registers, all_shared, figure("barriers")),
    )


def occupancy(
    architecture: Architecture, block: Shape, registers: int, shared_bytes: int, barriers: int = 0
) -> float:
    """By the rules of the toolkit's cuda_occupancy.h, with all shared memory opted in to."""
    if not is_valid_block(block):
        return 0.0
    capability = architecture.compute_capability
    warps = _round_up(prod(block), _WARP) // _WARP
    most_warps = architecture.threads_per_multiprocessor // _WARP
    most_blocks = architecture.blocks_per_multiprocessor
    limits = [most_blocks, most_warps // warps]
    if registers:
        # Each scheduler has its own quarter of the registers, and a warp cannot span two.
        per_warp = _round_up(registers * _WARP, _REGISTER_UNIT)
        per_scheduler = _REGISTERS_PER_MULTIPROCESSOR // _SCHEDULERS // per_warp
        limits.append(per_scheduler * _SCHEDULERS // warps)
    reserved, unit = (1024, 128) if capability >= 80 else (0, 256)
    if allocated := _round_up(shared_bytes + reserved, unit):
        limits.append((architecture.shared_bytes_per_block + reserved) // allocated)
    if barriers and capability >= 90:
        limits.append(most_blocks * (2 if capability < 110 else 1) // barriers)
    return min(limits) * warps / most_warps


def _report_on_entry(cubin: Cubin) -> str:
    for report in cubin.log.split("Compiling entry function ")[1:]:
        if report.startswith(f"'{cubin.entry}'"):
            return report
    raise BuildError("ptxas reported nothing about the kernel")


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
