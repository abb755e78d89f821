"""A loop updates one element of global memory on every trip, where a register would do.

The compiler cannot tell that the loop's other pointers lead elsewhere, so it stores the element
each time round. Later loads then have to wait for that store.

## Example

```cuda
__global__ void column_sums(const float* a, float* sums, int rows, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    sums[column] = 0;
    for (int row = 0; row < rows; ++row) sums[column] += a[row * width + column];
}
```

## Instead

Add up in a variable and store it once, as the
[`promote-register`](../rewrites/promote-register.md) fix does.

```cuda
__global__ void column_sums(const float* a, float* sums, int rows, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int row = 0; row < rows; ++row) sum += a[row * width + column];
    sums[column] = sum;
}
```

## When it reports

- The new value depends on the old: `c[i] += x`, `*p = fmaxf(*p, x)`, `c[i].x++`, or
  `if (x > c[i]) c[i] = x`. The address is the same on every trip. The loop may be in a helper.
- The loop also touches global memory that, for all nvcc knows, overlaps the element. Where there is
  none, or `__restrict__` rules it out (on a helper's parameter or a local pointer too), nvcc uses a
  register already and the rule is silent.
- Or the update is made only on some trips, which nvcc never keeps in a register.
- It is silent on fewer than 4 trips, and on an update that is made once: before a `break`, or under
  `if (k == i)`.
- It is silent where the element may be meant to be seen meanwhile: the loop has a barrier, a fence,
  a lock or a volatile access, or uses the same array at an index that may be equal.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from math import prod
from typing import TYPE_CHECKING

from cudalint import ir
from cudalint.analysis.counting import counting_of, variable_of
from cudalint.analysis.effects import Use
from cudalint.analysis.trace import Site, Trace
from cudalint.analysis.unrolling import constant_trips
from cudalint.rewrites.declarators import is_restricted
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings

if TYPE_CHECKING:
    from cudalint.analysis.accumulators import Accumulator
    from cudalint.analysis.aliasing import Origin

_FEWEST_TRIPS = 4


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    if _rewrites_an_element(trace):
        yield from _findings(subject, trace.function)


def _rewrites_an_element(trace: Trace) -> bool:
    """A cheap test: whether some store to global memory is repeated, and some load is of it."""
    accesses = [each for each in trace.accesses if each.region.space is ir.Space.GLOBAL]
    loaded = {each.region for each in accesses if not each.is_write}
    stores = [each for each in accesses if each.is_write and each.region in loaded]
    return any(each.repeats > 1 for each in stores) or len({s.site for s in stores}) < len(stores)


@lru_cache(maxsize=1)
def _findings(subject: Subject, kernel: ir.Function) -> list[Finding]:
    from cudalint.analysis.accumulators import Body

    functions = (each for each in ir.reachable(kernel) if not each.library)
    found = (
        one for each in functions for one in Body(kernel, each, subject.effects).accumulators()
    )
    return list(filter(None, (_finding(subject, each) for each in found)))


def _finding(subject: Subject, accumulator: "Accumulator") -> Finding | None:
    from cudalint.analysis.residence import Stretch

    stretches = (Stretch(accumulator, [loop]) for loop in accumulator.loops)
    clear = list(takewhile(lambda each: not each.obstacle, stretches))
    trips = [
        1 if _is_once(accumulator, loop) else constant_trips(loop)
        for loop in accumulator.loops[: len(clear)]
    ]
    if prod(_FEWEST_TRIPS if each is None else each for each in trips) < _FEWEST_TRIPS:
        return None
    settled = _known_apart(subject, accumulator)
    rivals = sorted(
        other.description
        for own, other in clear[0].rivals
        if own in accumulator.origins and settled.isdisjoint((own, other))
    )
    if not rivals and not _is_occasional(accumulator):
        return None
    array = accumulator.array
    why = f"it could overlap {rivals[0]}" if rivals else "only some trips update it"
    return Finding(
        "warning",
        Site(accumulator.place.span, accumulator.calls),
        f"this loop stores the same element of `{array.name}` to global memory again and again",
        f"not kept in a register, since {why}",
        "accumulate in a local variable, and store it once after the loop",
        subject=array.name,
        fixes=() if accumulator.calls else ("promote-register:line={line}",),
    )


def _known_apart(subject: Subject, accumulator: "Accumulator") -> set["Origin"]:
    """What the loop's function reaches by a `__restrict__` pointer."""
    from cudalint.analysis.aliasing import touches_of
    from cudalint.rewrites.overlap import is_restricted_origin

    body = accumulator.body
    code = subject.code_at(body.function.span)
    values = {each.variable: each.value for each in body.nodes if isinstance(each, ir.Declare)}

    def is_settled(node: ir.Node, depth: int = len(values)) -> bool:
        names = (each for each in ir.walk(node) if isinstance(each, ir.Name))
        base = next((each.variable for each in names if each.type.element), None)
        if not base or is_restricted(code, base):
            return base is not None
        value = values.get(base)
        return value is not None and depth > 0 and is_settled(value, depth - 1)

    return {
        origin
        for touch in touches_of(body.kernel)
        for origin in touch.origins
        if is_restricted_origin(subject, origin)
        or (touch.calls == accumulator.calls and is_settled(touch.node))
    }


def _is_once(accumulator: "Accumulator", loop: ir.Loop) -> bool:
    """Whether only one of its trips can make the update."""
    ancestors = accumulator.body.ancestors(accumulator.place)
    inside = list(takewhile(lambda each: each is not loop, ancestors))
    last = next((each.statements[-1] for each in inside if isinstance(each, ir.Block)), None)
    is_break = isinstance(last, ir.Jump) and last.keyword == "break"
    is_switched = any(isinstance(each, ir.Switch) for each in inside)
    if isinstance(last, ir.Return) or (
        is_break and loop is accumulator.loops[0] and not is_switched
    ):
        return True
    counting, finder = counting_of(loop), accumulator.body.finder
    changed = finder.of(loop).variables(Use.WRITE)
    tests = (
        whole.condition
        for part, whole in pairwise(inside)
        if isinstance(whole, ir.If) and part is whole.then
    )
    return counting is not None and any(
        variable_of(one) is counting.counter and changed.isdisjoint(finder.of(other).uses)
        for test in tests
        if isinstance(test, ir.Binary) and test.operator == "=="
        for one, other in ((test.left, test.right), (test.right, test.left))
    )


def _is_occasional(accumulator: "Accumulator") -> bool:
    """Whether it is under a test of data that the innermost loop goes through."""
    body, loop = accumulator.body, accumulator.loops[0]
    inside = takewhile(lambda each: each is not loop, body.ancestors(accumulator.place))
    tests = [body.finder.of(each.condition) for each in inside if isinstance(each, ir.If)]
    changed = body.finder.of(loop).variables(Use.WRITE)
    return body.finder.of(loop.body).loads and any(changed & each.uses.keys() for each in tests)


RULE = Rule("global-accumulator", "warning", no_findings, __doc__ or "", examine)
