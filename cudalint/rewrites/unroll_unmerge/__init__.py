"""Unroll a loop, and give each path through its branches its own copy of the trips that follow.

What is known inside a branch is lost where its arms merge. Kept apart, each path carries that into
the next trip, where the compiler can drop selects, repeated tests and arithmetic. The method is
from Murtovi et al. (2024), who apply it inside the compiler. The fences are our addition: without a
distinct `asm` comment at the end of each path, nvcc merges the paths again.

It pays only where a path's facts remove work. Elsewhere it adds code and divergence, so time it.

## Before

```cuda
__global__ void search(const float* sorted, int n, const float* keys, int* places) {
    float key = keys[threadIdx.x];
    int low = 0, high = n, length = n;
    while (length > 1) {
        int middle = low + length / 2;
        if (sorted[middle] > key) high = middle;
        else low = middle;
        length = high - low;
    }
    places[threadIdx.x] = low;
}
```

## After

With `factor=2`:

```cuda
__global__ void search(const float* sorted, int n, const float* keys, int* places) {
    float key = keys[threadIdx.x];
    int low = 0, high = n, length = n;
    while (length > 1) {
        int middle = low + length / 2;
        if (sorted[middle] > key) {
            high = middle;
            length = high - low;
            asm volatile("// path 1");
            if (!(length > 1)) break;
            int middle = low + length / 2;
            if (sorted[middle] > key) {
                high = middle;
                length = high - low;
                asm volatile("// path 1.1");
            } else {
                low = middle;
                length = high - low;
                asm volatile("// path 1.2");
            }
        } else {
            low = middle;
            length = high - low;
            asm volatile("// path 2");
            if (!(length > 1)) break;
            int middle = low + length / 2;
            if (sorted[middle] > key) {
                high = middle;
                length = high - low;
                asm volatile("// path 2.1");
            } else {
                low = middle;
                length = high - low;
                asm volatile("// path 2.2");
            }
        }
    }
    places[threadIdx.x] = low;
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `factor` | 2 to 8 | the largest that keeps the loop under 1,024 operations |
| `line` | a line of the loop, which may be in a helper | the most costly loop where it applies |

A body of size s with p paths grows to s(1 + p + ... + p^(factor-1)). A factor that is given may
take it to 4,096. Every copy keeps its exit test, so it takes any `for`, `while` or `do` loop. Paths
part at each `if`, and at a `?:` that is a whole statement; any other `?:`, an inner loop or a macro
is copied whole. A variable whose name would come to hide another is renamed. In a `__host__`
function, each fence stands under `#ifdef __CUDA_ARCH__`.

## When it refuses

- No paths merge in the body, there are more than 16, or the body has over 512 operations.
- The loop holds a barrier, a warp operation, a `volatile` access or inline assembly, or may wait
  for another thread: threads on different paths would no longer meet there.
- It has `#pragma unroll` with no count.
- The body holds a `static` or `__shared__` declaration, a type's definition, an object with a
  destructor, a `goto`, a label or an `#if`; or a macro writes the loop.
- It is in a `constexpr` function, where a fence is not allowed.

## Safety

Safe: each thread does the same operations in the same order. Where `-D` could turn a macro in the
loop into other code, that is listed as an assumption. So is code that no instance shows: a call
that `if constexpr` always discards, and what a template helper may call for other kernels.
"""

from functools import partial

from cudalint.analysis.unrolling import size_of
from cudalint.rewrites import legality
from cudalint.rewrites.loops import writing
from cudalint.rewrites.loops.choosing import Chosen, first_plan
from cudalint.rewrites.loops.copying import require_copyable
from cudalint.rewrites.loops.pragmas import unroll_pragma_of
from cudalint.rewrites.loops.unseen import reliance_on_independence
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.unroll_unmerge.paths import flow_of, paths_through
from cudalint.rewrites.unroll_unmerge.renaming import renamings
from cudalint.rewrites.unroll_unmerge.tree import Tree

_FACTORS = range(2, 9)
_MOST_PATHS = 16
_MOST_BODY_SIZE = 512
_USUAL_BUDGET = 1024
_BUDGET_ON_REQUEST = 4096
_APART = "and threads on different paths would no longer meet there"


def plan(subject: Subject, arguments: Arguments) -> Plan:
    return first_plan(subject, arguments.line, partial(_unmerged, arguments.factor))


def _unmerged(asked: int | None, chosen: Chosen) -> Plan:
    _require_independent_threads(chosen)
    qualifiers = _qualifiers(chosen)
    if "constexpr" in qualifiers:
        raise chosen.refusal("a fence cannot be put in a `constexpr` function")
    require_copyable(chosen)
    if (pragma := unroll_pragma_of(chosen)) and not pragma.factor:
        raise RefusalError(pragma.span, "this loop is to be unrolled in full")
    flow = flow_of(chosen, writing.body_of(chosen))
    factor = _factor(chosen, paths_through(flow).total, asked)
    body = Tree(chosen, flow, renamings(chosen, flow), factor, "__host__" in qualifiers).lines()
    return Plan(
        f"Unroll the loop by {factor} and keep its paths apart",
        writing.replacement(chosen, writing.with_body(chosen, body)),
        reliance_on_independence(chosen),
    )


def _require_independent_threads(chosen: Chosen) -> None:
    subject, parts = chosen.subject, chosen.repeated
    legality.require_no_cooperation(parts, because=_APART)
    legality.require_modelled(*parts)
    legality.require_harmless_arms(subject)
    legality.require_no_waiting(subject, *chosen.nodes, because="which another path could hold up")
    if subject.effects.of(*parts).is_volatile:
        raise chosen.refusal(f"this loop has a `volatile` access, {_APART}")


def _qualifiers(chosen: Chosen) -> set[str]:
    """The words before the body of each function round the loop, as a lambda lies in another."""
    subject, words = chosen.subject, set()
    for function in subject.functions:
        if function.body and function.span.contains(chosen.span):
            signature = function.span._replace(end=function.body.span.start)
            words |= subject.code_at(signature).words(signature)
    return words


def _factor(chosen: Chosen, paths: int, asked: int | None) -> int:
    size = max(size_of(*filter(None, (n.condition, n.body, n.step))) for n in chosen.nodes)
    if paths < 2:
        raise chosen.refusal("this loop's body has no `if` whose arms merge again")
    if paths > _MOST_PATHS:
        raise chosen.refusal(
            f"there are {paths} paths through this loop, and {_MOST_PATHS} at most"
        )
    if size > _MOST_BODY_SIZE:
        raise chosen.refusal(f"this body has {size} operations, and may have {_MOST_BODY_SIZE}")

    def grown(factor: int) -> int:
        return size * sum(int(paths**trip) for trip in range(factor))

    budget = _BUDGET_ON_REQUEST if asked else _USUAL_BUDGET
    factor = asked or max((each for each in _FACTORS if grown(each) < budget), default=_FACTORS[0])
    if grown(factor) >= budget:
        raise chosen.refusal(
            f"by {factor} this loop would grow to {grown(factor)} operations, past {budget}"
        )
    return factor


REWRITE = Rewrite("unroll-unmerge", {"factor": _FACTORS}, plan, __doc__ or "")
