"""A thread's own array is kept in local memory, because it is indexed at run time.

Registers cannot be indexed. nvcc keeps an array in them only if it can make every index a constant,
by inlining and unrolling, or a short chain of selects. Otherwise each access is a load or a store,
with the latency of global memory whenever it misses the cache.

## Example

```cuda
__global__ void waves(const float* in, float* out, int steps) {
    float phase[32];
    for (int i = 0; i < 32; ++i) phase[i] = in[i * 256 + threadIdx.x];
    for (int step = 0; step < steps; ++step)
        for (int i = 0; i < 32; ++i) phase[i] += sinf(phase[i]);
    for (int i = 0; i < 32; ++i) out[i * 256 + threadIdx.x] = phase[i];
}
```

## Instead

Unroll a loop of constant length in full, which `unroll` does. Give a loop of unknown length a
constant bound and a test. Where the index is data, use shared memory with a column for each thread.

```cuda
__global__ void waves(const float* in, float* out, int steps) {
    float phase[32];
    for (int i = 0; i < 32; ++i) phase[i] = in[i * 256 + threadIdx.x];
    for (int step = 0; step < steps; ++step)
        #pragma unroll
        for (int i = 0; i < 32; ++i) phase[i] += sinf(phase[i]);
    for (int i = 0; i < 32; ++i) out[i * 256 + threadIdx.x] = phase[i];
}
```

## When it reports

Once for each array, at an access that is enough to put it in memory. Arrays in structures and those
passed to helpers count. The limits are fitted to nvcc 13.0 for sm_90, and err towards silence.

| the index | elements that it chooses from |
|---|---|
| changes in a loop that stays a loop | 8; 16 for a read, if it is not even unrolled in part |
| is unknown, for a write in such a loop | 16 |
| is only the counter of a loop of unknown length | 17, or 8 if one loop writes and another reads |
| is unknown, outside such loops | 64 for a write, 65 for a read |
| the same, in 4 reads or 8 writes once unrolled | 16; or 8, in 32 accesses |

- A loop of constant length stays a loop under `#pragma unroll 1`, or if it is heavy: 400 trips with
  those of its inner loops, some 7,500 operations, or 24 calls of `sinf`.
- `unroll` is offered when one such loop, of at most 64 trips, is all that stands in the way.
- A read of what was just written does not count, as nvcc passes the value on.
- It does not report registers that spill, nor the stack that `sinf` uses for huge arguments.
- `metrics` holds the array's `bytes`, for each thread.
"""

from collections.abc import Iterator
from functools import lru_cache

from cudalint import ir
from cudalint.analysis.indexing import Rolled
from cudalint.analysis.local_memory import LocalArray, local_arrays
from cudalint.analysis.trace import Site, Trace
from cudalint.analysis.unrolling import MOST_COPIES, constant_trips
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings

_MOST_BYTES_IN_REGISTERS = 512
"""Half of what a thread can have."""


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return _findings(trace.function, subject)


@lru_cache(maxsize=1)  # It is asked once for each shape of the block, to which it pays no heed.
def _findings(kernel: ir.Function, subject: Subject) -> list[Finding]:
    return list(_each_finding(kernel, subject))


def _each_finding(kernel: ir.Function, subject: Subject) -> Iterator[Finding]:
    for found in local_arrays(kernel, subject.sources):
        array, size = found.cause.array, found.cause.array.type.size
        label, advice = _explanation(found)
        yield Finding(
            "warning",
            found.cause.site,
            f"`{array.name}` is kept in local memory, {size} bytes for each thread",
            label,
            advice,
            subject=array.name,
            cost=size,
            metrics={"bytes": size},
            related=((f"`{array.name}` is declared", Site(array.span, found.cause.site.calls)),),
            fixes=tuple(_specs(found, subject)),
        )


def _explanation(found: LocalArray) -> tuple[str, str]:
    cause = found.cause
    fits = cause.array.type.size <= _MOST_BYTES_IN_REGISTERS
    if cause.is_from_outside:
        label = "this index is known only at run time"
        if any(each.is_write for each in found.accesses):
            first = "" if fits else "make it small enough to "
            return label, f"{first}use shared memory, with a column for each thread"
        return label, "read the values from where they are, or from a `static const` table"
    if any(loop.trips is None for loop in cause.loops):
        label = "this index follows a loop whose length is known only at run time"
        return label, "give the loop a constant bound, such as a template argument"
    is_held = any(loop.is_held for loop in cause.loops)
    why = "that its pragma keeps rolled" if is_held else "too heavy for nvcc to unroll unasked"
    advice = "put `#pragma unroll` on each loop over it" if fits else "work on a part at a time"
    return f"this index follows a loop {why}", advice


def _specs(found: LocalArray, subject: Subject) -> Iterator[str]:
    if len(found.loops) != 1 or any(each.is_from_outside for each in found.accesses):
        return
    [loop] = found.loops
    is_small = found.cause.array.type.size <= _MOST_BYTES_IN_REGISTERS
    is_short = loop.trips is not None and loop.trips <= MOST_COPIES
    if is_small and is_short and loop.span.path == subject.kernel.span.path:
        factor = "" if _is_short_everywhere(loop, subject) else f"factor={loop.trips},"
        yield f"unroll:{factor}style=pragma,line={subject.line_of(loop.span)}"


def _is_short_everywhere(loop: Rolled, subject: Subject) -> bool:
    """Then `unroll` writes a pragma with no number, which suits any other length too."""
    nodes = (each for each in ir.nodes_in(subject.functions) if isinstance(each, ir.Loop))
    lengths = (constant_trips(each) for each in nodes if each.span == loop.span)
    return all(each is not None and each <= MOST_COPIES for each in lengths)


RULE = Rule("local-array", "warning", no_findings, __doc__ or "", examine)
