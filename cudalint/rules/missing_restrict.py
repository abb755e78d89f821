"""A kernel's pointers lack `__restrict__`, where it would change the machine code.

Without it the compiler must allow for a store through one pointer changing what another leads to.
It then loads values again, keeps loads behind stores, and does not use the read-only cache.

## Example

```cuda
__global__ void scale(const float* in, float* out, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = factor * in[i];
}
```

## Instead

Promise that the arrays do not overlap, as the [`add-restrict`](../rewrites/add-restrict.md) fix
does.

```cuda
__global__ void scale(const float* __restrict__ in, float* __restrict__ out, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = factor * in[i];
}
```

## When it reports

- Only when it is selected, since most kernels have no `__restrict__` and many gain little from it.
- A pointer parameter is only read, other than by `__ldg` and its like; or one is updated after
  another is written, and neither has the qualifier.
- It is silent on a kernel that works on one array in place, or only writes, and wherever
  `add-restrict` would refuse.
"""

from collections.abc import Iterator
from functools import lru_cache

from cudalint import ir
from cudalint.analysis.aliasing import touches_of
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.trace import Site, Trace
from cudalint.rewrites.declarators import is_restricted
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    yield from _findings(subject, trace.function)[:1]


@lru_cache(maxsize=1)
def _findings(subject: Subject, kernel: ir.Function) -> list[Finding]:
    touches = touches_of(kernel)
    plain = [
        each
        for each in kernel.parameters
        if each.type.element and not is_restricted(subject.code, each)
    ]
    names = {each.name for each in plain}
    reasons = ((each, _gain(kernel, each.name, names - {each.name})) for each in plain)
    return [
        Finding(
            "hint",
            Site(parameter.span),
            f"`{parameter.name}` is not `__restrict__`",
            reason,
            "declare the pointers `__restrict__`, if the arrays never overlap",
            fixes=("add-restrict",),
        )
        for parameter, reason in reasons
        if reason and any(each.writes for each in touches)
    ]


def _gain(kernel: ir.Function, name: str, others: set[str]) -> str:
    touches = touches_of(kernel)
    special = {
        node.span
        for node in ir.nodes_in(ir.reachable(kernel))
        if (callee := callee_of(node)) and callee.library and callee.name.startswith("__ld")
    }
    own = [each for each in touches if name in each.parameters]
    loads = [
        each
        for each in own
        if each.reads and not callee_of(each.node) and special.isdisjoint(each.calls)
    ]
    if loads and not any(each.writes for each in own):
        return "it is only read, so its loads could use the read-only cache"
    for store in (each for each in touches if each.writes and not callee_of(each.node)):
        rivals = sorted(store.parameters & others)
        if rivals and any(each.writes and each.at.start > store.at.end for each in loads):
            return f"its loads must wait for the store to `{rivals[0]}`"
    return ""


RULE = Rule("missing-restrict", "hint", no_findings, __doc__ or "", examine, needs_fix=True)
