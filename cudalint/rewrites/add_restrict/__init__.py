"""Declare a kernel's pointer parameters `__restrict__`.

The compiler may then load inputs through the read-only cache, move loads ahead of stores, and keep
elements in registers.

## Before

```cuda
__global__ void blur(const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[2 * i] = in[i];
    out[2 * i + 1] = (in[i] + in[i + 1]) / 2;
}
```

## After

```cuda
__global__ void blur(const float* __restrict__ in, float* __restrict__ out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[2 * i] = in[i];
    out[2 * i + 1] = (in[i] + in[i + 1]) / 2;
}
```

## Parameters

It has none of its own. Prototypes are changed too: nvcc ignores the qualifier on a template that
was first declared without it.

nvcc takes `__restrict__` to mean that no other thread uses the memory either, and moves or drops
accesses across `__syncthreads()`, `__syncwarp()` and fences. So an array that is written with a
barrier between two of its accesses never gets it. Nor does a parameter that is written as `a[]`, or
by a macro. A note says which were left.

## When it refuses

- A launch, directly or through wrappers, visibly passes one buffer for two pointers of which either
  is written.
- The kernel assigns one pointer to another, or compares two, as if they could be the same.
- Threads pass values to each other through an array: across a barrier, with a fence or an atomic
  flag, or by volatile accesses. Or the kernel waits for another grid, or lets one start early.
- It cannot be told which memory some access is to.

## Safety

It assumes that no array that the kernel writes overlaps any other that it uses, and lists them.
Arrays that are only read may overlap. If that holds, results are the same bit for bit.
"""

from collections.abc import Iterator, Sequence

from cudalint import ir
from cudalint.analysis.aliasing import Origin, Source, Touch, touches_of
from cudalint.rewrites import legality
from cudalint.rewrites.add_restrict.hazards import ordered_by_barriers, require_no_sharing
from cudalint.rewrites.add_restrict.signatures import edits_in_prototypes, qualifying
from cudalint.rewrites.declarators import is_restricted
from cudalint.rewrites.overlap import assume_apart
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject


def plan(subject: Subject, _: Arguments) -> Plan:
    legality.require_parsed(subject)
    legality.require_modelled(*subject.bodies)
    legality.require_harmless_arms(subject)
    kernels = [each.function for each in subject.instances]
    ordered: set[str] = set()
    for kernel in kernels:
        require_no_sharing(subject, kernel)
        ordered |= ordered_by_barriers(kernel)
    edits, notes = {}, []
    for parameter in _unrestricted(subject):
        if parameter.name in ordered:
            notes.append(f"`{parameter.name}` is left as it is, since a barrier orders its stores")
        elif edit := qualifying(subject, parameter):
            edits[parameter] = edit
        else:
            notes.append(f"`{parameter.name}` is left as it is, for the way that it is declared")
    if not edits:
        reason = notes[0] if notes else "no pointer parameter lacks `__restrict__`"
        raise RefusalError(subject.kernel.name_span, reason)
    touches = [each for kernel in kernels for each in touches_of(kernel)]
    assumptions = [
        *_apart(subject, touches, {each.name for each in edits}),
        *legality.macro_assumptions(subject, subject.kernel.span),
        *_unseen_arms(subject),
    ]
    return Plan(
        f"Add `__restrict__` to {', '.join(f'`{each.name}`' for each in edits)}",
        (*edits.values(), *edits_in_prototypes(subject, list(edits))),
        tuple(assumptions),
        notes=tuple(notes),
    )


def _unrestricted(subject: Subject) -> Iterator[ir.Variable]:
    """As the first instance has them. Those of a pack have no text of their own."""
    lists = [each.function.parameters for each in subject.instances]
    for versions in zip(*lists, strict=False):
        first = versions[0]
        is_pointer = all(
            each.type.kind is ir.Kind.POINTER and each.span == first.span for each in versions
        )
        if is_pointer and first.name and not is_restricted(subject.code, first):
            yield first


def _apart(subject: Subject, touches: Sequence[Touch], changed: set[str]) -> Iterator[str]:
    def is_changed(origin: Origin) -> bool:
        return origin.source is Source.ARGUMENT and origin.root in changed

    left = {origin for each in touches for origin in each.origins}
    written = {origin for each in touches if each.writes for origin in each.origins}
    for array in sorted(written, key=lambda each: each.name):
        left.remove(array)
        others = [each for each in left if is_changed(array) or is_changed(each)]
        yield from assume_apart(subject, array, (o for o in others if not array.is_apart_from(o)))


def _unseen_arms(subject: Subject) -> Iterator[str]:
    code = subject.code
    for position, token in enumerate(code.tokens):
        is_constexpr = token.text == "if" and code[position + 1].text == "constexpr"
        if is_constexpr or token.directive.startswith("if"):
            what = "`if constexpr`" if is_constexpr else "`#if`"
            line = subject.line_of(code.span.between(token.start, token.end))
            yield f"what the {what} at line {line} leaves out makes no other use of these arrays"


REWRITE = Rewrite("add-restrict", {}, plan, __doc__ or "")
