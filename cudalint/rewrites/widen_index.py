"""Compute a product in 64 bits, where its result is widened anyway.

One factor is cast to the type that the result was converted to.

## Before

```cuda
__global__ void gather(const float* in, float* out, int rows, int width) {
    int batch = blockIdx.y, row = blockIdx.x;
    size_t start = (batch * rows + row) * width;
    out[start + threadIdx.x] = in[(size_t)(row * width) + threadIdx.x];
}
```

## After

```cuda
__global__ void gather(const float* in, float* out, int rows, int width) {
    int batch = blockIdx.y, row = blockIdx.x;
    size_t start = ((size_t)batch * rows + row) * width;
    out[start + threadIdx.x] = in[((size_t)row * width) + threadIdx.x];
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `line` | a line with such a product | all of them |

It takes any product that its types let overflow, even if today's launches are too small for
`index-overflow` to report it. A helper in another file is chosen by the line of the call that leads
there. Without `line`, it mends what it can in the kernel and its helpers, and names the lines that
it leaves.

Inner products are widened too. So is unsigned arithmetic that may pass below zero on the way, such
as `threadIdx.x - 1`, which came right again only because all of it wrapped.

## When it refuses

- The factor is in a macro's body, or is an argument that the macro also uses for something else.
- An `#if` is inside the expression.
- Another instance of the template does not widen the product in the same way.
- It is in a file outside the kernel's folder.
- Its types depend on a template helper that other code may use too.

It leaves alone what looks like a hash.

## Safety

Safe where the arithmetic is signed: it only defines what was undefined. Negative values survive,
since a sum or a product modulo 2^64 has the bits of the sign-extended result, and a quotient is
computed in a signed type.

Unsafe where it is unsigned, as anything with `blockIdx` is, since the wrap at 2^32 is defined and
could be meant. Also where a macro or a template's argument could make the operands another type.
"""

from collections.abc import Iterator
from functools import partial

from cudalint import ir
from cudalint.analysis.numeric.folding import value_of
from cudalint.analysis.numeric.magnitudes import Magnitudes, Sizes
from cudalint.analysis.numeric.origins import Origins
from cudalint.analysis.numeric.trees import is_implied, unconverted
from cudalint.analysis.numeric.widening import (
    Widening,
    operands_in_32_bits,
    terms_of,
    widenings_in,
)
from cudalint.rewrites.expressions.mending import Mend, mend_all
from cudalint.rewrites.expressions.sharing import (
    is_helper,
    is_in_header,
    require_all_instances_seen,
)
from cudalint.rewrites.expressions.text import FunctionText, before, instances_of, text_of
from cudalint.rewrites.expressions.type_names import (
    cast_type,
    is_template,
    type_names,
)
from cudalint.rewrites.legality import require_no_directives
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.source.edits import Edit

_USUAL_NAMES = {
    "unsigned long": ("size_t", "uint64_t"),
    "long": ("int64_t", "ptrdiff_t"),
}
_NO_WRAP = "the unsigned arithmetic is not meant to wrap at 2^32, or to end below zero"


def plan(subject: Subject, arguments: Arguments) -> Plan:
    functions = [each for each in subject.functions if not each.library]
    sizes = Magnitudes(Origins(functions), Sizes())
    widenings = (each for function in functions for each in widenings_in(function))
    return mend_all(
        subject,
        arguments.line,
        (each for each in widenings if any(map(sizes.overflows, each.products))),
        partial(_mend, subject, sizes),
        title="Multiply in 64 bits",
        sought="product that is widened too late",
    )


def _mend(subject: Subject, sizes: Magnitudes, widenings: list[Widening], _: list[Edit]) -> Mend:
    first = widenings[0]
    versions = set()
    for text in instances_of(subject, first.owner):
        own = [each for each in widenings if each.owner is text.function]
        versions |= {tuple(_edits(text, each, own, sizes)) for each in own}
        small = (each for each in widenings_in(text.function) if _is_alike(each, first))
        if not own and text.nodes_within(first.node.span) and not any(small):
            versions.add(())
    if len(versions) > 1:
        raise RefusalError(first.node.span, "not every instance or use of this is widened alike")
    terms = [term for each in widenings for term in terms_of(each.node.operand)]
    wraps = [_NO_WRAP] if any(not term.type.signed for term in terms) else []
    return Mend(versions.pop(), [*wraps, *_reliance_on_types(text_of(subject, first.owner), first)])


def _is_alike(one: Widening, other: Widening) -> bool:
    first, second = (
        [(term.span, term.type) for term in (each.node, each.node.operand, *each.products)]
        for each in (one, other)
    )
    return first == second


def _edits(
    text: FunctionText, widening: Widening, copies: list[Widening], sizes: Magnitudes
) -> Iterator[Edit]:
    root = widening.node.operand
    require_no_directives(text.code, root.span)
    has_quotient = any(isinstance(t, ir.Binary) and t.operator == "/" for t in terms_of(root))
    type = _type_name(text, widening.node.type)
    if has_quotient and not widening.node.type.signed:
        type = "long long"
    elif (removal := _without_outer_cast(text, widening)) is not None:
        type, edits = removal
        yield from edits
    factors = [factor for each in copies for factor in _to_cast(each.node.operand, sizes)]
    inside = {id(node) for factor in factors for node in ir.walk(factor)}
    for factor in _to_cast(root, sizes):
        span = text.span_of(unconverted(factor))
        if any(id(n) not in inside and not is_implied(n) for n in text.nodes_within(span)):
            raise RefusalError(span, "a macro also uses this argument for something else")
        if (
            not text.is_primary(span)
            and text.is_bracketed(span)
            and not text.code.is_in_macro(span)
        ):
            opening = text.code.position(span.start) - 1
            yield before(text.code.span_of(range(opening, opening + 1)), f"({type})")
        else:
            yield from text.cast(span, type)


def _to_cast(node: ir.Expression, sizes: Magnitudes) -> list[ir.Expression]:
    """The operands to cast, so that all below `node` which can go wrong is done in 64 bits."""
    operands = operands_in_32_bits(node)
    if value_of(node) is not None:
        return []
    if inner := [each for operand in operands for each in _to_cast(operand, sizes)]:
        return inner
    is_large = isinstance(node, ir.Binary) and node.operator == "*" and sizes.overflows(node)
    if operands and not is_implied(node) and (is_large or _may_pass_zero(node)):
        return [next(each for each in operands if value_of(each) is None)]
    return []


def _may_pass_zero(node: ir.Expression) -> bool:
    """Whether it is unsigned, and may stand for a negative number."""
    if node.type.signed:
        return False
    if isinstance(node, ir.Unary | ir.Binary) and node.operator == "-":
        return True
    operands = [unconverted(each) for each in operands_in_32_bits(node)]
    return any(each.type.signed and (value_of(each) or -1) < 0 for each in operands)


def _type_name(text: FunctionText, type: ir.Type) -> str:
    usual = _USUAL_NAMES.get(type.name, ())
    words = text.code.words(text.code.span)
    fallback = "size_t" if "size_t" in usual else type.name
    return next((name for name in usual if name in words), fallback)


def _without_outer_cast(text: FunctionText, widening: Widening) -> tuple[str, list[Edit]] | None:
    """The type of a cast such as `(size_t)(a * b)`, and edits that remove it."""
    cast, code = text.tree.parent(widening.node), text.code
    if not isinstance(cast, ir.Cast) or is_implied(cast) or code.is_in_macro(cast.span):
        return None
    positions = code.positions(cast.span)
    opening, type = code.partner(positions[-1]), cast_type(code, cast.span)
    head = cast.span._replace(end=code[opening].start)
    if not type or opening != code.position(widening.node.span.start) - 1 or code.comments(head):
        return None
    if not isinstance(text.tree.user_of(cast), ir.Declare | ir.Assign):
        return type, [Edit(head, "")]
    closing = code.span_of(positions[-1:])
    return type, [Edit(head._replace(end=code[opening].end), ""), Edit(closing, "")]


def _reliance_on_types(text: FunctionText, widening: Widening) -> list[str]:
    span, macros = widening.node.span, text.code.macros
    operands = [widening.node.operand]
    match text.tree.user_of(widening.node):
        case ir.Declare(variable=variable):
            operands.append(ir.Name(variable.span, variable.type, variable))
        case ir.Binary(left=left, right=right) | ir.Assign(target=left, value=right):
            operands += [left, right]
        case ir.Cast() as cast:
            operands.append(cast)
        case _:
            operands.append(ir.Opaque(span, widening.node.type, "a result or an argument"))
    names = [name for each in operands for name in type_names(text, each) if not name.is_fixed]
    if names:
        require_all_instances_seen(text, span)
    is_public = is_helper(text) and is_in_header(text)
    has_unseen_instances = is_template(text) and (is_public or text.subject.instances[0].guessed)
    varying = {
        f"`{each.name}`" if each.is_alias else "the type of an operand"
        for each in names
        if has_unseen_instances or (each.is_alias and macros.is_under_a_conditional(each.name))
    }
    unchanged = [f"{name} is the same in every build and instance" for name in sorted(varying)]
    return [*unchanged, *text.reliance_on_macros(span)]


REWRITE = Rewrite("widen-index", {}, plan, __doc__ or "")
