"""Exchanges x and y in a kernel and its launches, so that a warp runs along the other axis.

## Before

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

void run(const float* a, const float* b, float* c) {
    const int rows = 512, columns = 1024;
    dim3 grid(rows / 8, columns / 32);
    product<<<grid, dim3(8, 32)>>>(a, b, c, columns);
}
```

## After

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

void run(const float* a, const float* b, float* c) {
    const int rows = 512, columns = 1024;
    dim3 grid(columns / 32, rows / 8);
    product<<<grid, dim3(32, 8)>>>(a, b, c, columns);
}
```

## What it does

- `.x` and `.y` change places on `threadIdx`, `blockIdx`, `blockDim` and `gridDim`. Every thread
  then computes what one thread did before, in other company. Variables keep their names.
- The grid and the block of every launch are turned to match. A `dim3` that nothing else uses is
  changed where it is declared. Any other is left alone, and the launch is given
  `dim3(grid.y, grid.x, grid.z)`.
- A grid may have 2,147,483,647 blocks along x, but only 65,535 along y. Unless the old x is proved
  to fit, the launch gets a check that ends the program with a message. Turning only the block would
  escape the limit, but would leave indices such as `blockIdx.x * blockDim.y + threadIdx.y`.

It applies wherever it is legal. `uncoalesced-access` offers it only where it saves sectors.

## When it refuses

- It matters which threads share a warp: a warp operation, a `volatile` access, or a rank in a
  cooperative group.
- It matters in what order they run: a loop that may wait for another thread, an operation on the
  whole grid, or an atomic whose order decides a value or an address.
- x or y is read in a helper, in a macro that does more than name it, by copying a whole
  `threadIdx`, or through its address.
- A launch is seen to have more than 65,535 blocks along x.
- [What any rewrite refuses](../rewrite.md#refusals).

## Safety

A race-free kernel gives the same bits. It is `unsafe` if code outside the project could launch the
kernel, if the grid is not proved to fit, if the order of atomics could show, or if another `-D`
could bring in code that was not seen.
"""

from cudalint.analysis.cooperation import Cooperation, cooperative_calls
from cudalint.rewrites import legality, thread_order
from cudalint.rewrites.rewrite import Arguments, AxisSwap, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.swap_axes.indices import (
    discarded_in_helpers,
    require_all_arms_seen,
    swapped_indices,
)
from cudalint.rewrites.swap_axes.launches import turned_launches


def plan(subject: Subject, arguments: Arguments) -> Plan:
    _require_any_company(subject)
    edits = swapped_indices(subject)
    outside = turned_launches(subject)
    return Plan(
        "Exchange x and y in the kernel and its launches",
        (*edits, *outside.edits),
        (
            *outside.assumptions,
            *discarded_in_helpers(subject),
            *thread_order.order_assumptions(subject),
            *legality.macro_assumptions(subject, subject.kernel.span),
        ),
        AxisSwap(),
    )


def _require_any_company(subject: Subject) -> None:
    """That a thread does the same whichever others share its warp."""
    legality.require_parsed(subject)
    legality.require_no_directives(subject.code, subject.kernel.span)
    legality.require_harmless_arms(subject)
    legality.require_modelled(*subject.bodies)
    require_all_arms_seen(subject)
    thread_order.require_free_shape(subject)
    for at, function, kind in cooperative_calls(*subject.bodies):
        if kind is not Cooperation.BARRIER and not function.name.startswith("__syncthreads"):
            because = "and exchanging axes changes which threads run together"
            raise RefusalError(at, f"`{function.name}` is {kind.value}, {because}")
    thread_order.require_no_lockstep(subject)
    thread_order.require_unordered_atomics(subject)


REWRITE = Rewrite("swap-axes", {}, plan, __doc__ or "")
