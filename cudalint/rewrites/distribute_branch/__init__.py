"""Take what both arms of a branch do out of the branch, so that a divergent warp does it once.

`if (c) {A; B; C} else {D; B; F}` becomes `if (c) A else D; B; if (c) C else F`. This is the branch
distribution of Lou and Muller (2024). Evaluating the condition once, and merging statements that
differ in an operand or a name, are our additions.

## Before

```cuda
__global__ void wave(float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i % 2 == 0) {
        float angle = expf(x[i]);
        float height = sinf(angle) * 2;
        x[i] = height + angle;
    } else {
        float angle = logf(y[i]);
        float depth = sinf(angle) * 3;
        y[i] -= depth;
    }
}
```

## After

```cuda
__global__ void wave(float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const bool taken = i % 2 == 0;
    float angle;
    if (taken) {
        angle = expf(x[i]);
    } else {
        angle = logf(y[i]);
    }
    float height = sinf(angle) * (taken ? 2 : 3);
    if (taken) {
        x[i] = height + angle;
    } else {
        y[i] -= height;
    }
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `line` | a line of the `if`, which may be in a helper | the branch that gains most |

It takes out the common run of statements with the most work, then looks before and after it for
more. Two statements are common if they are written alike and each name means the same in both, once
variables that the arms declare with one type are paired. They may differ in operands of one scalar
type, which are then chosen with `?:`. A constant that is a divisor, an argument, an index into a
thread's own array or part of a loop's head is never chosen so, as nvcc makes good use of it. Nor is
an operand that another could change, as in `v + bump(v)`. Two assignments to different places may
share their value. After an arm that ends in a jump, the rest of the block counts as the other.

A variable that outlives its part of an arm is declared before it, and renamed if its name would
hide another. Braces keep such names from the code that follows.

## When it refuses

- The `if` has only one arm, declares a variable, is `constexpr` or comes from a macro.
- The arms have nothing in common.
- They hold a barrier, a warp operation, a `volatile` access, a loop that may wait for another
  thread, a `goto`, an `#if`, `if constexpr`, `decltype`, `offsetof`, or the declaration of a type.
- A variable that would have to be declared earlier is a reference, an array with an initialiser,
  `static` or `__shared__`, has a constructor or an `operator=`, or is named in a macro's body.
- It is `const`, and would not mean the same without: a constant made from another, or a variable
  whose address is taken or that a lambda captures.

## Safety

Safe: each thread does the same operations in the same order. It lists an assumption where the order
of the arms' atomics could show, and where `-D` or a template's arguments could change what was
compared or declared.
"""

from cudalint.analysis.atomics import order_dependences
from cudalint.rewrites.distribute_branch.aligning import Alignment, align
from cudalint.rewrites.distribute_branch.choosing import Chosen, candidates, choose
from cudalint.rewrites.distribute_branch.variables import Variables
from cudalint.rewrites.distribute_branch.writing import edits_for
from cudalint.rewrites.legality import macro_assumptions, require_parsed
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


def plan(subject: Subject, arguments: Arguments) -> Plan:
    return _best(subject, arguments.line)[1]


def gains_at(subject: Subject, condition: Span) -> bool:
    """Whether the plan for that line is for this branch, and does what nvcc would not."""
    try:
        alignment, _ = _best(subject, subject.line_of(condition))
    except (RefusalError, RecursionError):
        return False
    return alignment.gain > 0 and alignment.chosen.branch.head.contains(condition)


def _best(subject: Subject, line: int | None) -> tuple[Alignment, Plan]:
    require_parsed(subject)
    found, refusals = [], []
    for occurrences in candidates(subject, line):
        try:
            chosen = choose(subject, occurrences)
        except RefusalError as refusal:
            refusals.append(refusal)
            continue
        for by_name in (True, False):
            try:
                found.append(_planned(chosen, Variables(chosen, by_name=by_name)))
            except RefusalError as refusal:
                refusals.append(refusal)
    if found:
        return max(found, key=lambda each: (each[0].gain, each[0].score))
    where = f"at line {line}" if line else "in this file"
    nothing = RefusalError(
        subject.kernel.name_span, f"the kernel has no `if` with two arms {where}"
    )
    raise next(iter(refusals), nothing)


def _planned(chosen: Chosen, variables: Variables) -> tuple[Alignment, Plan]:
    alignment = align(chosen, variables)
    title = "Take what the arms have in common out of the branch"
    edits = edits_for(alignment, variables)
    return alignment, Plan(title, edits, _assumptions(alignment, variables))


def _assumptions(alignment: Alignment, variables: Variables) -> tuple[str, ...]:
    chosen = alignment.chosen
    subject, kernel = chosen.subject, chosen.subject.kernel.span
    span = chosen.branch.span if kernel.contains(chosen.branch.span) else kernel._replace(end=0)
    found = macro_assumptions(subject, span)
    if any(order_dependences(*chosen.nodes)):
        found.append("no result depends on the order in which threads reach their atomics")
    if variables.may_be_objects and chosen.may_have_other_types:
        found.append("no build gives a variable of the arms a constructor or a destructor")
    if alignment.selects and chosen.may_have_other_types:
        found.append("the operands that are chosen between have one type in every build")
    return tuple(found)


REWRITE = Rewrite("distribute-branch", {}, plan, __doc__ or "")
