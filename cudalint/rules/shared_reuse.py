"""Many threads of a block load the same elements from global memory.

The caches serve most of those loads, but each is still a request. If the block loaded every element
once, its threads could read it from shared memory.

## Example

```cuda
__global__ void pull(const float* places, float* forces, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float own = places[i], sum = 0;
    for (int j = 0; j < n; ++j) sum += places[j] - own;
    forces[i] = sum;
}
```

## Instead

Load a strip at a time, as the [`stage-shared`](../rewrites/stage-shared.md) fix does for any size.

```cuda
__global__ void pull(const float* places, float* forces, int n) {
    __shared__ float tile[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    float own = places[i], sum = 0;
    for (int strip = 0; strip < n; strip += 256) {
        tile[threadIdx.x] = places[strip + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 256; ++j) sum += tile[j] - own;
        __syncthreads();
    }
    forces[i] = sum;
}
```

## When it reports

- A loop that may run 16 times or more reads elements that at least 8 threads have in common, or a
  stencil reads at least 5 neighbours.
- Once for a kernel, at the most costly such place, and only if `stage-shared` applies there.
- It is silent on a kernel that already uses shared memory, and where a guard leaves few threads.
- It is a hint because the barriers can cost more than the caches did. `cudalint verify` measures
  that on a GPU.
- `metrics` holds `reuse`: about how many threads read each element.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from cudalint import ir
from cudalint.analysis.trace import Site, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings

if TYPE_CHECKING:
    from cudalint.rewrites.stage_shared.tiles import Opportunity

_LEAST_POINTS = 5
_LEAST_SHARERS = 8
_LEAST_TRIPS = 16


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    if not _may_gain(trace) or not (found := _best(subject, trace.function)):
        return
    first = found.accesses[0]
    made = (each for each in trace.accesses if each.site.span == first.excerpt.node.span)
    readers = max((each.threads.bit_count() for each in made), default=found.reuse)
    if readers < min(found.reuse, _LEAST_SHARERS):
        return
    reuse = min(found.reuse, readers)
    yield Finding(
        "hint",
        Site(first.span),
        f"about {reuse} threads of a block load each element of `{first.array.name}`",
        "neighbours read this too" if found.is_stencil else "the same for many threads",
        "load each element once, into shared memory",
        cost=reuse,
        metrics={"reuse": reuse},
        fixes=("stage-shared:line={line}",),
    )


def _may_gain(trace: Trace) -> bool:
    """A cheap test, before any text is read."""
    if any(each.region.space is ir.Space.SHARED for each in trace.accesses):
        return False
    reads: Counter[object] = Counter()
    for each in trace.accesses:
        if not each.is_write and not each.site.calls:
            reads[each.region] += round(each.repeats)
    return any(count >= _LEAST_POINTS for count in reads.values())


@lru_cache(maxsize=1)
def _best(subject: Subject, function: ir.Function) -> "Opportunity | None":
    from cudalint.rewrites.stage_shared.choosing import cost_of, opportunities_in

    for each in opportunities_in(subject, function):
        is_long = cost_of(each.accesses[:1]) >= _LEAST_TRIPS and each.reuse >= _LEAST_SHARERS
        if each.reuse >= _LEAST_POINTS if each.is_stencil else is_long:
            return each
    return None


RULE = Rule("shared-reuse", "hint", no_findings, __doc__ or "", examine, needs_fix=True)
