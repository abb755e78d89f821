"""Keep an element of global memory in a register while a loop updates it, and store it once.

The compiler must store it on every trip if another pointer in the loop could lead to it.

## Before

```cuda
__global__ void row_sums(const float* a, float* sums, int rows, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        for (int k = 0; k < width; ++k) sums[row] += a[k * rows + row];
    }
}
```

## After

```cuda
__global__ void row_sums(const float* a, float* sums, int rows, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        if (0 < width) {
            float sum = sums[row];
            for (int k = 0; k < width; ++k) sum += a[k * rows + row];
            sums[row] = sum;
        }
    }
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `array` | the pointer or `__device__` variable | all that the loop accumulates into |
| `line` | the line of the update, or of a loop round it | the most deeply nested update |

The register is kept round the outermost loop in which the address stays the same. A thread loads
or stores the element only if it did before, and the code is as plain as that allows:

| the original | the result |
|---|---|
| assigns or updates the element just before the loop | that statement starts the register |
| updates it on the first trip | the loop's own test guards the load and the store |
| reads it on the first trip, as a search for a maximum does | a flag says whether to store it |
| may not touch it at all | the first update loads it, and sets the flag |

A `return` in the loop stores it first. Fields such as `p[i].x` and `p[i].y`, and neighbours such as
`p[2 * i]` and `p[2 * i + 1]`, each get a register.

## When it refuses

- The loop may reach the same element in another way: by another index, a helper or a local pointer.
- It has a barrier, a fence, a volatile access, or an atomic that could be a lock or a flag.
- It takes the element's address, or a macro's body names the element.
- A launch visibly passes one buffer for this pointer and for another that the loop uses.
- The loop is in a helper, whose other callers may pass it anything.
- The kernel has a `goto`, or the loop an `#if` or an `if constexpr`.

## Safety

The same operations are made in the same order and type, so results are the same bit for bit. It
assumes that the array does not overlap the others that the loop uses, unless `__restrict__` on
either says so. It also lists what only this build's macros or template arguments settle, such as
that `p[i]` and `p[i + N]` are different elements.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from cudalint import ir
from cudalint.analysis.accumulators import Accumulator, Body
from cudalint.analysis.aliasing import Origin
from cudalint.analysis.elements import form_of
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.overlap import assume_apart
from cudalint.rewrites.promote_register.planning import Promotion, promotion_in
from cudalint.rewrites.promote_register.writing import edits_for
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


def plan(subject: Subject, arguments: Arguments) -> Plan:
    legality.require_parsed(subject)
    bodies = [Body(i.function, i.function, subject.effects) for i in subject.instances]
    found = [
        [each for each in body.accumulators() if arguments.array in (None, *_names_of(each))]
        for body in bodies
    ]
    refusals = []
    for place in _places(subject, [each for own in found for each in own], arguments.line):
        try:
            return _plan_at(subject, found, place)
        except RefusalError as refusal:
            refusals.append(refusal)
    array = f"`{arguments.array}`" if arguments.array else "global memory"
    where = f" at line {arguments.line}" if arguments.line else ""
    reason = f"no loop in the kernel itself updates an element of {array}{where}"
    raise refusals[0] if refusals else RefusalError(subject.kernel.name_span, reason)


def _names_of(accumulator: Accumulator) -> set[str]:
    return {name for each in accumulator.origins for name in (each.name, each.root)}


def _places(subject: Subject, found: list[Accumulator], line: int | None) -> list[Span]:
    """The most deeply nested first."""

    def holds_line(span: Span) -> bool:
        last = subject.line_of(span._replace(start=span.end))
        return line is None or subject.line_of(span) <= line <= last

    chosen = [each for each in found if holds_line(each.place.span)] or [
        each for each in found if holds_line(each.loops[-1].span)
    ]
    chosen.sort(key=lambda each: -sum(holds_line(loop.span) for loop in each.loops))
    return list(dict.fromkeys(each.place.span for each in chosen))


def _plan_at(subject: Subject, found: list[list[Accumulator]], place: Span) -> Plan:
    legality.require_no_goto(*subject.bodies)
    groups = [list(_group(subject, own, place)) for own in found]
    # An instance without this update may still run the loop, with a local array in its place.
    if not all(groups) or len({tuple(edits_for(subject, group)) for group in groups}) > 1:
        raise RefusalError(place, "the instances of the template would need different code here")
    legality.require_harmless_arms(subject)
    rivals: dict[Origin, set[Origin]] = defaultdict(set)
    for promotion in (each for group in groups for each in group):
        for own, other in sorted(promotion.stretch.rivals, key=lambda pair: pair[0].name):
            if own not in rivals.get(other, ()):
                rivals[own].add(other)
    assumptions = [line for own in rivals for line in assume_apart(subject, own, rivals[own])]
    for promotion in groups[0]:
        assumptions += legality.macro_assumptions(subject, promotion.span)
        assumptions += _about_other_builds(subject.code, promotion)
    elements = " and ".join(_quoted(subject.code, each.accumulator.place) for each in groups[0])
    return Plan(
        f"Keep {elements} in {'registers' if groups[0][1:] else 'a register'}",
        tuple(edits_for(subject, groups[0])),
        tuple(dict.fromkeys(assumptions)),
    )


def _about_other_builds(code: Code, promotion: Promotion) -> Iterator[str]:
    place = promotion.accumulator.place
    if promotion.is_type_assumed:
        yield f"{_quoted(code, place)} has type `{promotion.type}` under every -D"
    for neighbour in promotion.stretch.neighbours:
        if _named_constants(code, neighbour) != _named_constants(code, place):
            pair = " and ".join(sorted(_quoted(code, each) for each in (place, neighbour)))
            yield f"{pair} stay different elements if their constants are changed"


def _named_constants(code: Code, place: ir.Expression) -> list[list[str]]:
    """Each with the operator before it. A macro or a template's argument may take other values."""
    spans = (each.span for each in ir.walk(place) if isinstance(each, ir.Constant))
    return [
        [code[code.position(span.start) - 1].text, *code.spelling(span)]
        for span in spans
        if any(token.is_word for token in code.within(span))
    ]


def _quoted(code: Code, node: ir.Node) -> str:
    return f"`{' '.join(code.text(node.span).split())}`"


def _group(subject: Subject, found: list[Accumulator], place: Span) -> Iterator[Promotion]:
    """The one at `place`, and the others that can be kept round the same loop."""
    chosen = next((each for each in found if each.place.span == place), None)
    if not chosen:
        return
    first = _outermost(subject, chosen)
    seen: set[object] = set()
    for each in found:
        if form_of(each.place) in seen or not any(loop is first.loop for loop in each.loops):
            continue
        seen.add(form_of(each.place))
        try:
            other = _outermost(subject, each)
        except RefusalError:
            continue
        if form_of(each.place) == form_of(chosen.place):
            yield first
        elif other.loop is first.loop and first.is_sociable and other.is_sociable:
            yield other


def _outermost(subject: Subject, accumulator: Accumulator) -> Promotion:
    for loop in reversed(accumulator.loops[1:]):
        with suppress(RefusalError):
            return _round(subject, accumulator, loop)
    return _round(subject, accumulator, accumulator.loops[0])


def _round(subject: Subject, accumulator: Accumulator, loop: ir.Loop) -> Promotion:
    """It refuses what is legal but cannot be written, too."""
    promotion = promotion_in(subject, accumulator, loop)
    edits_for(subject, [promotion])
    return promotion


REWRITE = Rewrite("promote-register", {"array": str}, plan, __doc__ or "")
