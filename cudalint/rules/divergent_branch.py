"""Lanes of most warps take different, substantial arms of a branch.

A warp runs one arm at a time while the lanes of the others wait, so it pays for all of them.

## Example

```cuda
__global__ void wave(float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x % 2 == 0) x[i] = sinf(x[i]);
    else x[i] = expf(x[i]);
}
```

## Instead

Arrange the work so that whole warps go the same way.

```cuda
__global__ void wave(float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x / 32 % 2 == 0) x[i] = sinf(x[i]);
    else x[i] = expf(x[i]);
}
```

## When it reports

- The outcome must follow from the thread's index alone, and split more than half of the warps that
  get there. It covers `if`, `?:`, `switch`, and the code after an arm that returns or continues.
- At least two arms must each weigh 8 or more. An operation or a memory access weighs 1, a
  floating-point division 8, a function such as `sinf` 10, and a loop its body times at most 8 trips
  unless it is short enough to follow. nvcc predicates lighter arms.
- It never reports a bounds guard, a reduction's tail, a branch on data, or a leader test: one that
  sets apart no more than an eighth of the lanes.
- `distribute-branch` is offered where the arms of an `if` share a loop, a function such as `expf`
  or some 16 operations. What both arms start with does not count, short of a loop or `sinf`, since
  nvcc hoists it.
- `metrics` holds `divergent_warps` and `warps`, for one block.
"""

from collections.abc import Iterator
from functools import lru_cache

from cudalint.analysis.domain import lanes
from cudalint.analysis.trace import Arm, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import wording
from cudalint.rules.finding import Finding, Rule, no_findings
from cudalint.source import Span

_SUBSTANTIAL_WORK = 8
_LEADERS_SHARE = 1 / 8
_SPECS_KEPT = 32


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    reported: set[int] = set()
    # A branch is recorded after those inside it, so this meets an `else if` chain at its head.
    for branch in reversed(trace.branches):
        arms = [arm for arm in branch.arms if arm.work >= _SUBSTANTIAL_WORK and arm.threads]
        if branch.is_bounds_guard or len(arms) < 2:
            continue
        arriving = _union(branch.arms)
        warps = [first for first, _ in lanes.warps(arriving)]
        split = [sizes for first in warps if (sizes := _split(arms, first))]
        if 2 * len(split) <= len(warps) or arriving in reported:
            continue
        reported.update(arm.threads for arm in arms)
        yield Finding(
            "warning",
            branch.site,
            f"{len(split)} of {len(warps)} warps run more than one arm of this branch",
            f"a warp's lanes split {wording.listed([str(size) for size in split[0]])}",
            "make the condition the same for all 32 lanes of a warp",
            cost=len(split) / len(warps),
            metrics={"divergent_warps": len(split), "warps": len(warps)},
            assumptions=branch.assumptions,
            fixes=_specs(branch.site.span, subject),
        )


@lru_cache(maxsize=_SPECS_KEPT)  # A branch is met in each trace, and in each trip of a short loop.
def _specs(condition: Span, subject: Subject) -> tuple[str, ...]:
    from cudalint.rewrites.distribute_branch import gains_at  # Most files have no such branch.

    is_offered = condition.path == subject.kernel.span.path and gains_at(subject, condition)
    return ("distribute-branch:line={line}",) if is_offered else ()


def _union(arms: list[Arm]) -> int:
    threads = 0
    for arm in arms:
        threads |= arm.threads
    return threads


def _split(arms: list[Arm], first: int) -> list[int]:
    """How many lanes of one warp take each arm; nothing unless they really part ways."""
    taken = [arm.threads >> first & lanes.FULL_WARP for arm in arms]
    sizes = [threads.bit_count() for threads in taken if threads]
    total = (_union(arms) >> first & lanes.FULL_WARP).bit_count()
    others = total - max(sizes, default=0)
    return sizes if others > max(1, _LEADERS_SHARE * total) else []


RULE = Rule("divergent-branch", "warning", no_findings, __doc__ or "", examine)
