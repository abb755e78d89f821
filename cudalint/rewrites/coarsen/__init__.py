"""Each thread, or block, takes over the work of several, and does once what they have in common.

## Before

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

void run(const float* a, const float* b, float* c, int n) {
    product<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n);
}
```

## After

With `axis=y,factor=4`:

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    // Each thread does the work of 4 of the original threads along y.
    const unsigned block_dim_y = blockDim.y * 4;
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row[4];
    float sum[4];
    #pragma unroll
    for (int s = 0; s < 4; ++s) {
        const unsigned thread_y = threadIdx.y + s * blockDim.y;
        row[s] = blockIdx.y * block_dim_y + thread_y;
        sum[s] = 0;
    }
    for (int k = 0; k < n; ++k) {
        const auto b_value = b[k * n + column];
        #pragma unroll
        for (int s = 0; s < 4; ++s) {
            sum[s] += a[row[s] * n + k] * b_value;
        }
    }
    #pragma unroll
    for (int s = 0; s < 4; ++s) {
        c[row[s] * n + column] = sum[s];
    }
}

void run(const float* a, const float* b, float* c, int n) {
    product<<<dim3(n / 32, n / 8), dim3(32, 8 / 4)>>>(a, b, c, n);
}
```

## Parameters

- `factor` (2): how many are merged.
- `axis` (`x`): along which.
- `level` (`thread`): `thread` shrinks the block and keeps the grid; `block` shrinks the grid and
  keeps warps whole.
- `stride`: how far apart the merged ones are. Thread `t` takes over `(t/S)*F*S + t%S + k*S`. The
  default is the new extent of the block, which keeps neighbouring lanes on neighbouring addresses,
  and 1 at block level.

## What it does

- A load, a division or a call that is the same for all sub-threads is done once, and only if one of
  them would have done it. A loop whose condition they share stays one loop. Flags keep track of
  those that fail a guard, `return`, `break` or `continue`. A branch or loop with nothing to share
  is repeated whole, and so is every atomic.
- A variable that must outlive a loop over the sub-threads becomes an array. Where its type or
  initialiser does not allow that, all of its uses stay in one such loop, and a note says so. If a
  barrier lies among them, it refuses.
- Every launch in the project is updated, in the launch itself, so a `dim3` that others use is left
  alone. `__launch_bounds__` is divided too.
- At thread level the block's extent must be a multiple of `factor`, times `stride` if that is
  given. Where that is not certain, the launch gets a check that ends the program with a message.
- At block level the kernel gains a parameter for the grid's former extent.
- With over 256 threads in a block, more registers could make the launch fail. So the kernel gains
  `__launch_bounds__` where a launch is seen to be left with that many or, at block level, may be.

## When it refuses

- At either level: a loop that may wait for another thread, an operation on the whole grid, `goto`,
  an atomic whose order decides a value or an address (as in filling a queue), the index or the
  extent read in a helper or in a macro that does more than name it, and
  [what any rewrite refuses](../rewrite.md#refusals).
- At thread level: a warp operation, a `volatile` access, `__syncthreads_count` and its kin, a
  barrier that depends on the axis other than by an early return, and one in a helper whose
  arguments do.
- At block level: shared memory, a barrier, a warp operation that only some lanes may reach, and
  an overloaded kernel.

## Safety

A race-free kernel gives the same bits. It is `unsafe` if code outside the project could launch the
kernel, if a block size is checked at run time, or if the order of atomics could show.

The method is that of Magni, Dubach and O'Boyle (2013). The flags, the block level and the checks
are cudalint's own.
"""

from cudalint.rewrites import legality
from cudalint.rewrites.coarsen import checks
from cudalint.rewrites.coarsen.actions import Body
from cudalint.rewrites.coarsen.element_types import guessed_types
from cudalint.rewrites.coarsen.geometry import AXES, Geometry
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.liveness import Liveness
from cudalint.rewrites.coarsen.planning import arrange, unshared_loops
from cudalint.rewrites.coarsen.relaunching import relaunch
from cudalint.rewrites.coarsen.warps import require_whole_warps
from cudalint.rewrites.coarsen.writing import BodyWriter
from cudalint.rewrites.rewrite import Arguments, Plan, Rewrite
from cudalint.rewrites.subject import Subject


def plan(subject: Subject, arguments: Arguments) -> Plan:
    level = arguments.level or "thread"
    stride = arguments.stride or (1 if level == "block" else None)
    geometry = Geometry(level, AXES.index(arguments.axis or "x"), arguments.factor or 2, stride)
    checks.require_coarsenable(subject, geometry)
    body = Body(subject)
    checks.require_all_seen(body)
    indices = Indices(body, geometry)
    indices.require_written_out()
    arrangement = arrange(body, Liveness(body), indices, geometry)
    checks.require_single_barriers(arrangement.dependence, geometry)
    needs_whole_rows = require_whole_warps(arrangement.dependence)
    checks.require_editable_jumps(arrangement)
    writer = BodyWriter(arrangement, geometry, indices, subject.names())
    outside = relaunch(subject, geometry, writer.extent_name, needs_whole_rows=needs_whole_rows)
    return outside._replace(
        title=f"Coarsen {level}s by {geometry.factor} along {geometry.letter}",
        edits=(*writer.edits(), *outside.edits),
        assumptions=(
            *outside.assumptions,
            *checks.order_assumptions(subject),
            *guessed_types(body, arrangement.spread),
            *legality.macro_assumptions(subject, subject.kernel.span),
        ),
        notes=tuple(unshared_loops(arrangement)),
    )


REWRITE = Rewrite(
    "coarsen",
    {
        "factor": range(2, 1025),
        "stride": range(1, 1025),
        "axis": AXES,
        "level": ("thread", "block"),
    },
    plan,
    __doc__ or "",
)
