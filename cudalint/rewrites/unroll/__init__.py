"""Unroll a loop, with a pragma where that changes the machine code and else in the source.

Fewer tests and jumps run, and the loads of several trips can be in flight together.

## Before

```cuda
__global__ void column_sums(const float* in, float* out, int rows, int width) {
    float sum = 0;
    for (int i = 0; i < rows; ++i) sum += in[i * width + threadIdx.x];
    out[threadIdx.x] = sum;
}
```

## After

```cuda
__global__ void column_sums(const float* in, float* out, int rows, int width) {
    float sum = 0;
    {
        int i = 0;
        for (; i < rows && rows - i > 3; ++i) {
            sum += in[i * width + threadIdx.x];
            ++i;
            sum += in[i * width + threadIdx.x];
            ++i;
            sum += in[i * width + threadIdx.x];
            ++i;
            sum += in[i * width + threadIdx.x];
        }
        #pragma unroll 1
        for (; i < rows; ++i) sum += in[i * width + threadIdx.x];
    }
    out[threadIdx.x] = sum;
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `factor` | 2 to 64 | in full, for up to 64 constant trips that nvcc leaves as a loop; else 4 |
| `style` | `pragma`, `source` | `pragma`, unless nvcc would do the same unasked |
| `line` | a line of the loop, which may be in a helper | the most costly loop where it applies |

nvcc obeys `#pragma unroll N` on any loop. Unasked, it unrolls in full a constant number of trips
that come to under about 1,000 operations. It unrolls by 4 a small innermost loop whose trips it can
count, and the very lightest of those by more. A pragma that asks for no more than that adds
nothing, so such a loop is unrolled in the source, though the former kind then compiles to the same
code.

In the source, a `for` loop that moves an integer or a pointer by a fixed step to a fixed bound gets
one test for all copies, and a second loop for the remainder. That test cannot overflow. Every other
loop keeps the exit test between its copies: `while` and `do` loops, other steps, a counter or bound
that the body may change, a `break`, and a barrier or warp operation, which all threads must reach
in the same copy. A pragma that is there already is replaced in the one style, and kept in the
other.

## When it refuses

- A macro writes the loop, or hides where its body ends; or it is a range-based `for`.
- An `#if` comes between the loop and its pragma.
- With a pragma: the loop has that one already, or one that comes from a macro.
- In the source: the body holds a `static` or `__shared__` declaration, a `goto`, a label, an `#if`,
  or assembly that declares a name; or it has a barrier or warp operation together with both `break`
  and `continue`.

## Safety

Safe: each thread does the same operations in the same order. No value of a macro or a constant is
built into the result. Where one test serves all copies and `-D` could turn a macro in the loop into
other code, or change the type of a variable in its head, that is listed as an assumption.
"""

from functools import partial

from cudalint.analysis.unrolling import (
    MOST_COPIES,
    USUAL_FACTOR,
    constant_trips,
    is_unrolled_in_full,
    is_unrolled_in_part,
)
from cudalint.rewrites.loops.choosing import Chosen, first_plan
from cudalint.rewrites.rewrite import Arguments, Plan, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.unroll.pragma import with_pragma
from cudalint.rewrites.unroll.source import in_source


def plan(subject: Subject, arguments: Arguments) -> Plan:
    return first_plan(subject, arguments.line, partial(_unrolled, arguments))


def _unrolled(arguments: Arguments, chosen: Chosen) -> Plan:
    trips = [constant_trips(node) for node in chosen.nodes]
    is_short = all(each is not None and each <= MOST_COPIES for each in trips)
    in_full = is_short or all(map(is_unrolled_in_full, chosen.nodes))
    factor = arguments.factor or (None if in_full else USUAL_FACTOR)
    style = arguments.style or ("source" if _is_done_unasked(chosen, factor) else "pragma")
    if style == "pragma":
        return with_pragma(chosen, factor)
    return in_source(chosen, factor or USUAL_FACTOR)


def _is_done_unasked(chosen: Chosen, factor: int | None) -> bool:
    """In every instance. No factor means in full."""
    finder = chosen.subject.effects
    return not chosen.prefix and all(
        factor is None or factor >= (constant_trips(node) or 0)
        if is_unrolled_in_full(node)
        else factor == USUAL_FACTOR and is_unrolled_in_part(node, finder)
        for node in chosen.nodes
    )


REWRITE = Rewrite(
    "unroll",
    {"factor": range(2, MOST_COPIES + 1), "style": ("pragma", "source")},
    plan,
    __doc__ or "",
)
