"""A loop would gain from a kind of unrolling that nvcc does not do by itself.

nvcc unrolls small loops whose trips it can count. It leaves alone a loop whose counter may wrap,
and it never keeps the paths through a loop apart.

## Example

```cuda
__global__ void total(const float* in, float* out, size_t n) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
    float sum = 0;
    for (size_t i = first; i < n; i += step) sum += in[i];
    out[first] = sum;
}
```

## Instead

Make one test for several trips, so that their loads are issued together. `unroll` writes this.

```cuda
__global__ void total(const float* in, float* out, size_t n) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
    float sum = 0;
    {
        size_t i = first;
        for (; i < n && (n - i - 1) / 3 >= step; i += step) {
            sum += in[i];
            i += step;
            sum += in[i];
            i += step;
            sum += in[i];
            i += step;
            sum += in[i];
        }
        #pragma unroll 1
        for (; i < n; i += step) sum += in[i];
    }
    out[first] = sum;
}
```

## When it reports

Only of an innermost loop with no pragma, and only where the rewrite applies.

- A binary search. `unroll-unmerge` removes its selects, and a subtraction where a path knows the
  length of the range. One that is written with selects, as in `low = less ? middle : low`, is
  taken to be so on purpose.
- A condition that only its own arm can change. After `unroll-unmerge`, a path on which it failed
  does not test it again.
- A light grid-stride loop that only reads and accumulates, and whose step may wrap the counter, as
  any unsigned one may. After `unroll`, the loads of four trips are under way at once.

It never reports a loop with a constant number of trips, one that nvcc unrolls, or one that
`local-array` reports. The gain depends on the data and on the number of trips, so time the fix with
`cudalint verify`.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import counting_of, is_steady
from cudalint.analysis.local_memory import local_arrays
from cudalint.analysis.narrowing import bisects, branches_in, stays_false
from cudalint.analysis.trace import Site, Trace
from cudalint.analysis.unrolling import can_be_counted, constant_trips, size_of
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings

_MOST_SIZE_OF_A_SUM = 16
"""In a longer trip, there is work to do while a load is under way."""


class _Opportunity(NamedTuple):
    message: str
    label: str
    advice: str
    spec: str


_SEARCH = _Opportunity(
    "this binary search forgets after each trip which half it chose",
    "the arms merge, so every trip selects and works out the range anew",
    "unroll it and keep the paths apart",
    "unroll-unmerge:factor=2",
)
_SETTLED_TEST = _Opportunity(
    "this loop repeats a test that stays false once it has failed",
    "the arms merge, so the next trip does not know the outcome",
    "unroll it and keep the paths apart",
    "unroll-unmerge:factor=2",
)
_WAITING_SUM = _Opportunity(
    "this loop waits for each trip's loads before it issues the next",
    "the step may wrap the counter, so nvcc does not unroll it",
    "unroll it, with one test for several trips",
    "unroll:factor=4,style=source",
)


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return _findings(trace.function, subject)


@lru_cache(maxsize=1)  # It is asked once for each shape of the block, to which it pays no heed.
def _findings(kernel: ir.Function, subject: Subject) -> list[Finding]:
    findings = []
    for loop in _innermost_loops(kernel):
        found = _opportunity(loop, subject)
        if found and not _is_over_a_local_array(loop, kernel, subject):
            head = loop.span._replace(end=loop.span.start + len(loop.keyword))
            fix = f"{found.spec},line={subject.line_of(head)}"
            findings.append(
                Finding("hint", Site(head), found.message, found.label, found.advice, fixes=(fix,))
            )
    return findings


def _innermost_loops(kernel: ir.Function) -> Iterator[ir.Loop]:
    """In the kernel's file, to which a spec's `line` refers."""
    own = (each for each in ir.reachable(kernel) if each.span.path == kernel.span.path)
    for loop in (node for node in ir.nodes_in(own) if isinstance(node, ir.Loop)):
        is_innermost = not any(isinstance(each, ir.Loop) for each in ir.walk(loop.body))
        if is_innermost and not loop.pragma and constant_trips(loop) is None:
            yield loop


def _is_over_a_local_array(loop: ir.Loop, kernel: ir.Function, subject: Subject) -> bool:
    arrays = local_arrays(kernel, subject.sources)
    return any(each.span == loop.span for array in arrays for each in array.loops)


def _opportunity(loop: ir.Loop, subject: Subject) -> _Opportunity | None:
    branches = list(branches_in(loop))
    if any(bisects(branch, loop, subject.effects) for branch in branches):
        return _SEARCH
    if any(stays_false(branch, loop, subject.effects) for branch in branches):
        return _SETTLED_TEST
    return _WAITING_SUM if not branches and _is_waiting_sum(loop, subject) else None


def _is_waiting_sum(loop: ir.Loop, subject: Subject) -> bool:
    counting = counting_of(loop)
    if not counting or can_be_counted(counting) or not counting.approaches:
        return False
    # A loop in which one block covers a row seldom makes enough trips to gain.
    if not counting.step or not _spans_grid(counting.step, subject):
        return False
    # Otherwise no single test can stand for several.
    if counting.operator == "!=" or counting.counter.type.size != counting.bound.type.size:
        return False
    trip = subject.effects.of(loop.body)
    if not trip.loads or trip.changes_memory or trip.is_volatile:
        return False
    is_light = size_of(loop.body) <= _MOST_SIZE_OF_A_SUM
    return is_light and is_steady(loop, counting, subject.functions, subject.effects)


def _spans_grid(step: ir.Expression, subject: Subject) -> bool:
    """Whether it is made from `gridDim`, there or where a variable is declared."""
    named = {node.variable for node in ir.walk(step) if isinstance(node, ir.Name)}
    declared = (node for node in ir.nodes_in(subject.functions) if isinstance(node, ir.Declare))
    sources = [step, *(each for each in declared if each.variable in named)]
    nodes = (node for source in sources for node in ir.walk(source))
    return any(isinstance(node, ir.Builtin) and node.name == "gridDim" for node in nodes)


RULE = Rule("unroll-opportunity", "hint", no_findings, __doc__ or "", examine, needs_fix=True)
