"""Many lanes of a warp make an atomic update of one address, and are served in turn.

Where it can, nvcc combines the warp's values and makes one update. It never does so for floats,
since that would change the order of the sum. In shared memory, a float or 64-bit update is a loop
of compare-and-swap, which every lane but one must then repeat.

## Example

```cuda
__global__ void __launch_bounds__(256) total(const float* x, float* sum) {
    atomicAdd(sum, x[blockIdx.x * 256 + threadIdx.x]);
}
```

## Instead

Combine the values of the warp, or of the block, and let one lane make the update.

```cuda
__global__ void __launch_bounds__(256) total(const float* x, float* sum) {
    float value = x[blockIdx.x * 256 + threadIdx.x];
    for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(0xffffffff, value, half);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
}
```

## When it reports

- From 8 lanes on one address, in global or shared memory. `metrics` holds `lanes`.
- It is silent on what nvcc 13 combines, from sm_75 to sm_120. The address must be the same for the
  whole block, so `&sums[threadIdx.y]` is not combined. The update must be one of these:
  - a 32-bit integer `atomicAdd` or `atomicSub`;
  - a 64-bit integer `atomicAdd` of a value that is the same in all threads;
  - a 32-bit `atomicMin`, `atomicMax`, `atomicAnd`, `atomicOr` or `atomicXor`, its result unused.
- It is silent on counting by one in shared memory, which is one instruction from sm_80 on, and on
  the integer operations of `cuda::atomic`.
- It is silent where the address, or a test on the way, depends on each thread's own data.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from cudalint import ir
from cudalint.analysis import hardware
from cudalint.analysis.certainty import candidates
from cudalint.analysis.domain.lanes import EVERYONE
from cudalint.analysis.domain.polynomial import ONE
from cudalint.analysis.domain.values import spread_of
from cudalint.analysis.trace import Access, Atomic, Trace
from cudalint.rules.finding import Finding, Rule

_LANES_TO_WARN = 8
_SUMS = ("atomicAdd", "atomicSub")
_REDUCTIONS = ("atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor")


def check(trace: Trace) -> Iterator[Finding]:
    for access in trace.accesses:
        if access.atomic and not access.assumptions:
            lanes = _lanes_on_one_address(access, access.atomic)
            if lanes >= _LANES_TO_WARN and (reason := _why_not_combined(access, access.atomic)):
                yield _finding(access, access.atomic, lanes, reason)


def _lanes_on_one_address(access: Access, atomic: Atomic) -> int:
    threads = access.threads
    for claim in atomic.path:
        threads &= candidates(claim)
    requests = hardware.requests(access.offset, threads)
    if not requests:
        return 0
    request = requests[0].request
    return max(Counter(zip(request.rows, request.offsets, strict=True)).values())


def _why_not_combined(access: Access, atomic: Atomic) -> str | None:
    is_sum, size = atomic.name.startswith(_SUMS), access.type.size
    if access.type.kind is not ir.Kind.INTEGER and is_sum:
        return "nvcc does not combine floating-point sums"
    if atomic.caller.library:
        return None
    if not is_sum and not atomic.name.startswith(_REDUCTIONS):
        return f"nvcc does not combine `{atomic.name}`"
    if is_sum and access.region.space is ir.Space.SHARED and size == 4 and atomic.operand == ONE:
        return None
    if access.offset.spread:
        return "nvcc combines them only if the whole block has one address"
    if size > 4:
        is_counting = is_sum and not spread_of(atomic.operand, EVERYONE)
        return None if is_counting else "nvcc does not combine these 64-bit updates"
    if not is_sum and id(atomic.call) in _calls_with_used_results(atomic.caller):
        return f"nvcc combines `{atomic.name}` only if its result is unused"
    return None


@lru_cache(16)
def _calls_with_used_results(function: ir.Function) -> set[int]:
    """By identity. A result that is returned does not count, since the caller may drop it."""
    nodes = list(ir.nodes_in([function]))
    named = {node.variable for node in nodes if isinstance(node, ir.Name)}
    used = {id(node) for node in nodes if isinstance(node, ir.Call)}
    for node in nodes:
        match node:
            case ir.Evaluate(expression=expression):
                while isinstance(expression, ir.Cast):
                    expression = expression.operand
                used.discard(id(expression))
            case ir.Return(value=value) if value:
                used -= {id(each) for each in ir.walk(value)}
            case ir.Declare(variable=variable, value=value) if value and variable not in named:
                used -= {id(each) for each in ir.walk(value)}
    return used


def _finding(access: Access, atomic: Atomic, lanes: int, reason: str) -> Finding:
    array = f"`{access.name}`" if access.name else f"{access.region.space.value} memory"
    return Finding(
        "warning",
        access.site,
        f"{lanes} lanes of a warp queue for one address of {array} in `{atomic.name}`",
        reason,
        "combine the warp's values with shuffles, and let one lane make the update",
        subject=access.name,
        cost=lanes,
        metrics={"lanes": lanes},
        assumptions=access.offset.assumptions,
    )


RULE = Rule("atomic-contention", "warning", check, __doc__ or "")
