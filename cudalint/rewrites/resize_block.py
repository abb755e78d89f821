"""Launches a kernel with smaller or larger blocks, where it is proved not to depend on their size.

## Before

```cuda
__global__ void scale(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 2;
}

void run(float* x, int n) {
    dim3 grid((n + 1023) / 1024), block(1024);
    scale<<<grid, block>>>(x, n);
}
```

## After

With `factor=4`:

```cuda
__global__ void scale(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 2;
}

void run(float* x, int n) {
    dim3 grid((n + 1023) / 1024), block(1024);
    dim3 grid_shape = grid;
    dim3 block_shape = block;
    if (block_shape.x % 4 == 0 && grid_shape.x <= 2147483647 / 4) {
        block_shape.x /= 4;
        grid_shape.x *= 4;
    }
    scale<<<grid_shape, block_shape>>>(x, n);
}
```

## Parameters

- `factor` (2): by how much.
- `axis` (`x`): along which.
- `style` (`smaller`): or `larger`.

## What it does

The launch keeps exactly the threads that it had, in other blocks. Where that cannot be done, as
when an odd number of blocks is to be halved, it goes ahead as it was. A kernel whose blocks may
grow past 256 threads gains `__launch_bounds__(1024)`, so that its registers fit. A launch that
used to fail, as one with 2,048 threads in a block does, may then run.

No rule offers it, since only a card can say which size is best: `tune` tries it.

## When it refuses

- Along the axis, an index or extent is read other than in `blockIdx.x * blockDim.x + threadIdx.x`
  or `gridDim.x * blockDim.x`.
- It matters which threads share a block or a warp: shared memory, a barrier, a warp operation, a
  `volatile` access, a cooperative group, or a `_block` atomic or fence.
- It matters in what order they run: a loop that may wait for another thread, or an atomic whose
  order decides a value or an address.
- The kernel has `__cluster_dims__` or, for larger blocks, bounds of its own, even under an `#if`.
- No launch is found, or one is cooperative or not a statement of its own.
- [What any rewrite refuses](../rewrite.md#refusals).

## Safety

A race-free kernel gives the same bits. It is `unsafe` if the order of atomics could show, or if
another `-D` could bring in code that was not seen, or change a type that an index is cast to.
"""

from math import prod

from cudalint.analysis.architectures import LARGEST_BLOCK, LARGEST_GRID, MOST_THREADS_PER_BLOCK
from cudalint.analysis.scenarios import known_extents
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites import block_independence, legality, thread_order
from cudalint.rewrites.coarsen import signature
from cudalint.rewrites.coarsen.geometry import AXES
from cudalint.rewrites.launch_shapes import unseen_kernels
from cudalint.rewrites.launch_text import launch_text, preceded
from cudalint.rewrites.names import Names, NamesByFile
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Resize, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.swap_axes.indices import discarded_in_helpers
from cudalint.rewrites.uses import Launch, Uses
from cudalint.source.edits import Edit


def plan(subject: Subject, arguments: Arguments) -> Plan:
    axis, factor = AXES.index(arguments.axis or "x"), arguments.factor or 2
    block_independence.require_independence(subject, axis)
    uses = Uses(subject)
    if not uses.launches:
        raise RefusalError(subject.kernel.name_span, "no launch was found to resize")
    change = Resize(axis, factor, arguments.style == "larger")
    edits: list[Edit] = []
    if change.is_larger:
        edits, most = _room_to_grow(subject, uses, factor)
        change = change._replace(most_threads=most)
    names = NamesByFile()
    for launch in uses.launches:
        if "cudaLaunchCooperativeKernel" in launch.code.words(launch.nodes[0][1].span):
            reason = "all the blocks of a cooperative launch must fit at once, and others might not"
            raise RefusalError(launch.name, reason)
        edits += _resized(subject, launch, change, names.of(launch.code))
    assumptions = (
        *discarded_in_helpers(subject),
        *thread_order.order_assumptions(subject),
        *legality.macro_assumptions(subject, subject.kernel.span),
        *block_independence.type_assumptions(subject, axis),
        *unseen_kernels(subject, uses),
    )
    return Plan(
        f"Make blocks {factor} times {arguments.style or 'smaller'} along {AXES[axis]}",
        tuple(edits),
        tuple(dict.fromkeys(assumptions)),
        change,
    )


def _room_to_grow(subject: Subject, uses: Uses, factor: int) -> tuple[list[Edit], int]:
    """Any bounds that the kernel needs, and the most threads that a block may then be given."""
    seen = [x for launch in uses.launches for site in launch.estimates for x in _threads_of(site)]
    wanted = [each * factor for each in seen if each]
    is_known = all(seen) and all(launch.estimates for launch in uses.launches)
    bounds = list(signature.added_bounds(uses.declarations, MOST_THREADS_PER_BLOCK))
    if not bounds:
        raise RefusalError(subject.kernel.name_span, "its own bounds may not allow a larger block")
    if is_known and min(wanted) > MOST_THREADS_PER_BLOCK:
        raise RefusalError(uses.launches[0].name, f"no GPU runs a block of {min(wanted)} threads")
    if is_known and max(wanted) <= signature.ALWAYS_FIT:
        return [], signature.ALWAYS_FIT
    for each in uses.declarations:
        uses.require_unshared(each.name)
    return bounds, MOST_THREADS_PER_BLOCK


def _threads_of(site: LaunchSite) -> list[int]:
    """The fewest and the most that a block is seen to have; 0 where that is not known."""
    extents = [known_extents(site, axis) or {0} for axis in range(len(AXES))]
    return [prod(map(choose, extents)) for choose in (min, max)]


def _resized(subject: Subject, launch: Launch, change: Resize, names: Names) -> list[Edit]:
    text, letter, factor = launch_text(launch), AXES[change.axis], change.factor
    layout = subject.layout_at(launch.nodes[0][0].span)
    grid, block = names.fresh("grid_shape"), names.fresh("block_shape")
    shapes = {grid: text.grid, block: text.block}
    lines = []
    for name, span in shapes.items():
        legality.require_no_directives(launch.code, span)
        lines += layout.lines(f"dim3 {name} = {launch.code.text(span)};", span.start)
    if change.is_larger:
        shrinking, growing = f"{grid}.{letter}", f"{block}.{letter}"
        room = (
            f"{' * '.join(f'{block}.{each}' for each in AXES)} <= {change.most_threads} / {factor}"
        )
        if LARGEST_BLOCK[change.axis] < change.most_threads:
            room += f" && {growing} <= {LARGEST_BLOCK[change.axis]} / {factor}"
    else:
        shrinking, growing = f"{block}.{letter}", f"{grid}.{letter}"
        room = f"{growing} <= {LARGEST_GRID[change.axis]} / {factor}"
    test = f"if ({shrinking} % {factor} == 0 && {room})"
    lines += layout.braced([test], [f"{shrinking} /= {factor};", f"{growing} *= {factor};"])
    return preceded(launch, layout, lines, [Edit(span, name) for name, span in shapes.items()])


REWRITE = Rewrite(
    "resize-block",
    {"factor": range(2, 1025), "axis": AXES, "style": ("smaller", "larger")},
    plan,
    __doc__ or "",
)
