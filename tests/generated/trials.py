"""Takes random kernels through random rewrites, and judges each result."""

import re
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from rewriting.batches import nvcc_errors, run_on_cpu
from rewriting.programs import Program, Refused, rewritten

from generated import motifs
from generated.kernels import FILE, KERNEL, RandomKernel, random_kernel
from generated.patterned import Pattern, patterned_kernel

GENERAL = ("coarsen-thread", "coarsen-block", "unroll", "unroll-unmerge", "chain")
"""They apply to kernels of any kind."""
PATTERNED = {
    "strips": Pattern("stage-shared", motifs.strip),
    "stencils": Pattern("stage-shared", motifs.stencil),
    "convolutions": Pattern("stage-shared", motifs.convolution),
    "transposes": Pattern("stage-shared", motifs.transpose, needs_rows=True),
    "own-ranges": Pattern("stage-shared:array=out", motifs.accumulator),
    "swap-axes": Pattern("swap-axes", motifs.transpose, needs_rows=True),
    "pad-shared": Pattern("pad-shared", motifs.tile_reader, True, motifs.filled_tile),
    "distribute-branch": Pattern("distribute-branch", motifs.twin_arms),
    "promote-register": Pattern("promote-register", motifs.accumulator),
    "add-restrict": Pattern("add-restrict", motifs.strip),
    "use-float": Pattern("use-float", motifs.arithmetic),
    "simplify-math": Pattern("simplify-math", motifs.arithmetic),
    "widen-index": Pattern("widen-index", motifs.arithmetic),
    "smaller-blocks": Pattern("resize-block", motifs.accumulator),
    "larger-blocks": Pattern("resize-block:style=larger,axis=y", motifs.stencil, needs_rows=True),
    "memory-chain": Pattern("swap-axes+stage-shared+coarsen", motifs.strip, True),
}
"""These need a kernel with something for them to do."""
FAMILIES = (*GENERAL, *PATTERNED)
_SHARE_OF_CHAINS = 0.3


@dataclass(frozen=True)
class Trial:
    seed: int
    family: str
    spec: str
    original: Program
    verdict: Literal["applied", "refused", "wrong"]
    reason: str = ""
    result: Program | None = None


def run_trials(seeds: Iterable[int], families: Sequence[str] = FAMILIES) -> list[Trial]:
    """One build serves them all. A family that is not among `FAMILIES` is taken as a spec."""
    trials = [
        _attempt(seed, _kernel(seed, family), family)
        for seed in seeds
        for family in families
        if family != "chain" or Random(f"{seed} chains").random() < _SHARE_OF_CHAINS
    ]
    applied = [each for each in trials if each.result]
    results = [each.result for each in applied]
    programs = {each.original.files[FILE]: each.original for each in applied}
    runs = run_on_cpu([*programs.values(), *results])
    originals = dict(zip(programs, runs, strict=False))
    judged = [each for each in trials if not each.result]
    errors = nvcc_errors(results, syntax_only=True)
    for trial, run, error in zip(applied, runs[len(programs) :], errors, strict=True):
        original = originals[trial.original.files[FILE]]
        reason = error or run.difference_from(original)
        if original.trouble:
            reason = f"the generator is at fault: {original.trouble}"
        judged.append(replace(trial, verdict="wrong", reason=reason) if reason else trial)
    return judged


def _kernel(seed: int, family: str) -> RandomKernel:
    if family not in PATTERNED:
        return random_kernel(Random(seed))
    return patterned_kernel(Random(f"{seed} {family}"), PATTERNED[family])


def _attempt(seed: int, kernel: RandomKernel, family: str) -> Trial:
    spec = _spec(Random(f"{seed} {family}"), kernel, family)
    trial = Trial(seed, family, spec, kernel.program, "applied")
    try:
        result = rewritten(kernel.program, FILE, KERNEL, spec)
    except Exception:  # A crash is one more wrong result, and must not cost the rest of the run.
        return replace(trial, verdict="wrong", reason=traceback.format_exc(limit=-3))
    if isinstance(result, Refused):
        return replace(trial, verdict="refused", reason=result.reason)
    return replace(trial, result=result)


def _spec(chance: Random, kernel: RandomKernel, family: str, *, may_name_line: bool = True) -> str:
    line = ""
    if may_name_line and kernel.loop_lines and chance.random() < 0.7:
        line = f",line={chance.choice(kernel.loop_lines)}"
    match family:
        case "coarsen-thread":
            axis, extent = chance.choice(
                [each for each in zip("xyz", kernel.block, strict=True) if each[1] > 1]
            )
            factor = chance.choice([f for f in (2, 3, 4, 5) if extent % f == 0])
            strides = [s for s in range(1, extent) if extent % (factor * s) == 0]
            stride = chance.choice(["", f",stride={chance.choice(strides)}"])
            return f"coarsen:factor={factor},axis={axis}{stride}"
        case "coarsen-block":
            axis = chance.choice("xyz"[: kernel.grid_rank])
            stride = chance.choice(["", "", "", ",stride=2", ",stride=3"])
            return f"coarsen:level=block,factor={chance.choice([2, 2, 3, 4])},axis={axis}{stride}"
        case "unroll":
            style = chance.choice([",style=source"] * 5 + [""])
            return f"unroll:factor={chance.choice([2, 2, 3, 4, 5])}{style}{line}"
        case "unroll-unmerge":
            return f"unroll-unmerge:factor={chance.choice([2, 2, 3])}{line}"
        case "chain":
            first = _spec(chance, kernel, chance.choice(GENERAL[:-1]), may_name_line=False)
            second = _spec(chance, kernel, chance.choice(GENERAL[:-1]), may_name_line=False)
            is_usable = _fits_block([first, second], kernel)
            return f"{first}+{second}" if is_usable else _spec(chance, kernel, family)
    return PATTERNED[family].spec if family in PATTERNED else family


def _fits_block(specs: Sequence[str], kernel: RandomKernel) -> bool:
    """If not, the check that coarsening adds for a run-time block rightly ends the program."""
    extents = dict(zip("xyz", kernel.block, strict=True))
    for spec in specs:
        if found := re.fullmatch(r"coarsen:factor=(\d+),axis=(\w)(?:,stride=(\d+))?", spec):
            if extents[found[2]] % (int(found[1]) * int(found[3] or 1)):
                return False
            extents[found[2]] //= int(found[1])
    return True
