"""Threads along one axis of a block repeat the same loads and arithmetic in a loop.

If one thread did the work of several, it could do the common part once and keep it in a register.

## Example

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
```

## Instead

Let each thread work out several rows, as the [`coarsen`](../rewrites/coarsen.md) fix does.

```cuda
__global__ void product(const float* a, const float* b, float* c, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * 4;
    float sum[4] = {};
    for (int k = 0; k < n; ++k) {
        float b_value = b[k * n + column];
        for (int s = 0; s < 4; ++s) sum[s] += a[(row + s) * n + k] * b_value;
    }
    for (int s = 0; s < 4; ++s) c[(row + s) * n + column] = sum[s];
}
```

## When it reports

- Of the kernel's accesses, divisions and calls, at least 15% must change with a loop and not with
  the axis. An access weighs 4, a division or function 8, any other operation 1, and a loop's body
  counts 16 times unless it is known to run fewer. The share in the message is of all the work.
- Of the axes that qualify, it takes the one that saves the most. Along x a block must stay a whole
  number of warps wide, or a warp would span more rows and lose coalescing. The stride keeps
  neighbouring lanes on neighbouring addresses.
- The factor is 4 if that leaves 64 threads in a block and 32,768 in the grid, or else 2 if that
  leaves 32 and 8,192. A grid that is not known is taken to be large.
- It is silent on a kernel that already keeps several results for each thread in an array, and
  wherever `coarsen` would refuse.
- It is a hint because more registers for each thread can cost more than is saved. `cudalint verify`
  measures that on a GPU.
- `metrics` holds `repeated_percent`, `axis` (0 to 2) and `factor`.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING

from cudalint import ir
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.shapes import builtins_used
from cudalint.analysis.trace import Site, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings

if TYPE_CHECKING:
    from cudalint.rewrites.coarsen.sharing import Sharing

_LEAST_SHARE = 0.15
_LEAST_THREADS_LEFT = {4: (64, 32_768), 2: (32, 8_192)}
"""By factor: in a block, and in the grid."""


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    if not _may_gain(trace):
        return
    axes = [axis for name, axis in builtins_used(trace.function) if name == "threadIdx"]
    options = [
        (found.of_heavy_work * (1 - 1 / factor), axis, factor, found)
        for axis in axes
        if (factor := _factor(trace, axis))
        and (found := _sharing(subject, axis))
        and found.of_heavy_work >= _LEAST_SHARE
    ]
    if not options:
        return
    _, axis, factor, (share, _, span) = max(options)
    letter, percent = "xyz"[axis], round(100 * share)
    # The default stride suits any block, so it is the one for a block that is not known.
    stride = "" if trace.is_shape_guessed else f",stride={1 if axis else WARP_SIZE}"
    yield Finding(
        "hint",
        Site(span),
        f"{percent}% of each thread's work is repeated by all threads along {letter}",
        f"the same for every `threadIdx.{letter}`",
        f"let each thread do the work of {factor} along {letter}",
        cost=factor,
        metrics={"repeated_percent": percent, "axis": axis, "factor": factor},
        fixes=(f"coarsen:axis={letter},factor={factor}{stride}",),
    )


def _may_gain(trace: Trace) -> bool:
    """A cheap test, before any text is read."""
    nodes = list(ir.nodes_in([trace.function]))
    if not any(isinstance(node, ir.Loop) for node in nodes):
        return False
    return not any(map(_fills_own_array, nodes))


def _fills_own_array(node: ir.Node) -> bool:
    """As in `sum[s] += ...`, the mark of a kernel that is coarsened already."""
    if not isinstance(node, ir.Assign) or not isinstance(place := node.target, ir.Subscript):
        return False
    return not isinstance(place.position, ir.Constant) and any(
        isinstance(each, ir.Name)
        and each.variable.space is ir.Space.LOCAL
        and each.type.kind is ir.Kind.ARRAY
        for each in ir.walk(place.pointer)
    )


def _factor(trace: Trace, axis: int) -> int | None:
    threads, extent = prod(trace.shape), trace.shape[axis]
    for factor, (in_block, in_grid) in _LEAST_THREADS_LEFT.items():
        divides = extent % (factor * (WARP_SIZE if axis == 0 else 1)) == 0
        fills_the_card = not trace.blocks or trace.blocks * threads >= in_grid * factor
        if divides and fills_the_card and threads >= in_block * factor:
            return factor
    return None


@lru_cache(maxsize=len("xyz"))
def _sharing(subject: Subject, axis: int) -> "Sharing | None":
    from cudalint.rewrites.coarsen.sharing import sharing

    return sharing(subject, axis)


RULE = Rule("redundant-thread-work", "hint", no_findings, __doc__ or "", examine, needs_fix=True)
