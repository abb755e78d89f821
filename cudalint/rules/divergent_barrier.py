"""Only some threads of a block reach a barrier.

`__syncthreads()` is allowed in conditional code only if the whole block agrees on the condition.
Otherwise the kernel may hang, or read shared memory before it is written.

## Example

```cuda
__global__ void reverse(float* x, int n) {
    __shared__ float tile[256];
    if (threadIdx.x < n) {
        tile[threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        x[threadIdx.x] = tile[n - 1 - threadIdx.x];
    }
}
```

## Instead

Guard the work, and let every thread reach the barrier.

```cuda
__global__ void reverse(float* x, int n) {
    __shared__ float tile[256];
    if (threadIdx.x < n) tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < n) x[threadIdx.x] = tile[n - 1 - threadIdx.x];
}
```

## When it reports

- The barrier, or a cooperative group's block or grid sync, is under a test that depends on the
  thread's index or on data that each thread read for itself. Loop conditions, `break` and
  `continue` count as tests, and helpers are followed.
- Threads that return from the kernel count as arrived, so an early return is not reported. A return
  from a helper is, if those threads go on to another barrier.
- It is silent where whole warps take different arms of an `if`, and each arm has as many barriers.
  The hardware counts the warps that arrive, wherever they are.
- It is a warning where a size decides, and the test can part only whole warps. Such sizes are
  usually chosen to fill the block, so a loop with a row for each warp is reported only if a launch
  gives a size that does not.
- It is silent where the kernel or its launcher asserts that the size is a multiple of something, or
  does not go on otherwise.
- It is silent where the launch shows that a bound falls between blocks, or is sized to that bound,
  as in `<<<n / 256, 256>>>` or `<<<1, min(n, 256)>>>`.
- It is also silent on a test that comes from a shuffle, inline assembly or a function with no body,
  which may well be uniform.
"""

from collections.abc import Iterator

from cudalint.analysis.certainty import symbols_in
from cudalint.analysis.domain.claims import Relation
from cudalint.analysis.domain.conditions import says_a_multiple
from cudalint.analysis.domain.lanes import ACROSS_LANES, FROM_DATA, UNEXPLAINED
from cudalint.analysis.trace import Barrier, Guard, Trace
from cudalint.rules import Severity
from cudalint.rules.finding import Finding, Rule

_GRID = ("blockIdx", "gridDim")


def check(trace: Trace) -> Iterator[Finding]:
    barriers = trace.barriers
    for position, barrier in enumerate(barriers):
        guards = barrier.guards
        if barrier.early_returns and any(not later.early_returns for later in barriers[position:]):
            guards = guards + barrier.early_returns
        found = [_finding(barrier, guard) for guard in guards if _may_part(guard, barrier)]
        if found:
            yield max(found, key=lambda finding: finding.weight)


def _may_part(guard: Guard, barrier: Barrier) -> bool:
    if guard in barrier.twins:
        return False
    if guard.is_certain:
        return True
    if guard.spread & UNEXPLAINED or _deals_rows_to_warps(guard):
        return False
    # After `assert(n % 256 == 0)`, a bound of `n` may well fall between blocks.
    return not any(
        isinstance(claim, Relation)
        and says_a_multiple(claim)
        and symbols_in(claim) <= symbols_in(guard.claim)
        and not any(
            each.name.startswith("blockIdx") or each.is_counter for each in symbols_in(claim)
        )
        for claim in barrier.path
    )


def _deals_rows_to_warps(guard: Guard) -> bool:
    """Whether it ends a loop that whole warps leave, at a size that no launch gives."""
    symbols = symbols_in(guard.claim)
    return (
        not guard.spread & (ACROSS_LANES | FROM_DATA)
        and any(each.is_counter for each in symbols)
        and any(not (each.is_counter or each.name.startswith(_GRID)) for each in symbols)
    )


def _finding(barrier: Barrier, guard: Guard) -> Finding:
    assumptions = guard.assumptions
    severity: Severity = "error"
    if guard.is_certain:
        label = "some threads of the block never get here"
    elif guard.spread & FROM_DATA:
        label = "whether a thread gets here depends on its own data"
        assumptions |= {"the data differs between the threads of a block"}
    else:
        label = "whether a thread gets here depends on its index"
        assumptions |= {"the bound can fall inside a block"}
        severity = "error" if guard.spread & ACROSS_LANES else "warning"
    return Finding(
        severity,
        barrier.site,
        "not every thread of the block reaches this barrier",
        label,
        "move the barrier out of the conditional code, and guard only the work",
        cost=guard.is_certain,
        assumptions=assumptions,
        related=(("threads part ways", guard.site),),
    )


RULE = Rule("divergent-barrier", "error", check, __doc__ or "")
