"""Keep float arithmetic in single precision.

Literals get an `f`, macros a cast, and library functions their float names.

## Before

```cuda
__global__ void gelu(const float* in, float* out) {
    float x = in[threadIdx.x];
    float t = tanh(sqrt(2.0 / M_PI) * (x + 0.044715 * x * x * x));
    out[threadIdx.x] = 0.5 * x * (1.0 + t);
}
```

## After

```cuda
__global__ void gelu(const float* in, float* out) {
    float x = in[threadIdx.x];
    float t = tanhf((float)sqrt(2.0 / M_PI) * (x + 0.044715f * x * x * x));
    out[threadIdx.x] = 0.5f * x * (1.0f + t);
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `line` | a line that `double-promotion` reports | all of them |

A helper in another file is chosen by the line of the call that leads there. Without `line`, it
mends what it can in the kernel and its helpers, and names the lines that it leaves.

A constant that is more than a product or quotient of literals is still worked out in double, by
the compiler, and then cast. Where the floats are declared with a template's parameter, a typedef or
a macro, constants are cast to that name, as in `(T)0.1`, and functions keep their overloaded names.
So the code does exactly what it did wherever that name means `double`.

## When it refuses

- The literal or the call is in a macro's body, and casting the macro's use would leave FP64.
- A macro also uses the literal where double is meant, or looks at its type or spelling.
- An `#if` is inside the expression.
- Another instance of the template would lose precision, as when its floats have two type names,
  or has a type that is not float or double.
- It is in a file outside the kernel's folder, or in a template helper that other code may use too.

## Safety

Unsafe: each operation now rounds to float. A comparison or a conversion to an integer can change
when it is that close. It also assumes that no intermediate result leaves a float's range or cancels
to a few digits, that a float holds the integers involved closely enough, and that a type's name
that it casts to is always float or double. A helper changes for all of its callers, on the host
too, which is listed where it may have others.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

from cudalint import ir
from cudalint.analysis.numeric.folding import (
    WITHOUT_SUFFIX,
    is_double,
    is_float,
    math_function,
    nothing_known,
    value_of,
)
from cudalint.analysis.numeric.promotion import (
    Promotion,
    is_free_as_float,
    operands_in_double,
    promotions_in,
    surviving_promotions,
)
from cudalint.analysis.numeric.trees import (
    FUNCTIONS_KEPT,
    decides_something,
    is_implied,
    tree_of,
    unconverted,
    written_type,
)
from cudalint.rewrites.expressions import CHANGED_ROUNDING, NO_CLOSE_CALL
from cudalint.rewrites.expressions.mending import Mend, line_name, mend_all
from cudalint.rewrites.expressions.sharing import require_all_instances_seen
from cudalint.rewrites.expressions.text import FunctionText, after, instances_of, text_of
from cudalint.rewrites.expressions.type_names import (
    TypeName,
    floats_may_vary,
    type_names,
)
from cudalint.rewrites.legality import require_no_directives
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_IN_RANGE = "no intermediate result needs the range or the digits of a double"


def plan(subject: Subject, arguments: Arguments) -> Plan:
    found = (each for one in subject.instances for each in surviving_promotions(one.function))
    return mend_all(
        subject,
        arguments.line,
        found,
        partial(_mend, subject),
        title="Compute in float",
        sought="accidental double precision",
    )


def _mend(subject: Subject, promotions: list[Promotion], _: list[Edit]) -> Mend:
    first = promotions[0]
    text, span = text_of(subject, first.owner), first.node.span
    require_no_directives(text.code, span)
    names = [name for each in _floats_of(first) for name in type_names(text, each)]
    aliases = [each for each in names if each.is_alias]
    assumptions = [CHANGED_ROUNDING, _IN_RANGE, *text.reliance_on_macros(span)]
    if any(map(decides_something, promotions)):
        assumptions.append(NO_CLOSE_CALL)
    if len(spelled := sorted({each.name for each in aliases})) > 1:
        reason = f"it mixes `{spelled[0]}` and `{spelled[1]}`, and either could be double"
        raise RefusalError(span, reason)
    if not all(each.is_fixed for each in names):
        require_all_instances_seen(text, span)
    if aliases:
        assumptions.append(f"`{spelled[0]}` is float or double in every build and instance")
    if not all(each.is_fixed or each.is_alias for each in names) and floats_may_vary(text):
        assumptions.append(f"the floats at {line_name(subject, span)} are never built as doubles")

    type, edits = spelled[0] if aliases else "float", []
    for instance in instances_of(subject, first.owner):
        if not aliases or _means_float(instance, aliases[0]):
            for each in _sharing_text(instance, promotions):
                writer = _Writer(instance, type)
                edits += [edit for root in each.roots for edit in writer.in_float(root)]
    if not edits:
        raise RefusalError(span, f"it cannot be told what `{type}` means here")
    return Mend(edits, assumptions)


def _floats_of(promotion: Promotion) -> Iterator[ir.Expression]:
    """Those that go in, and the one that takes the result."""
    yield from (each for each in promotion.inputs if is_float(written_type(each)))
    node = promotion.node
    if isinstance(node, ir.Assign):
        yield node.target
    elif is_float(node.type):
        match tree_of(promotion.owner).parent(node):
            case ir.Assign(target=target):
                yield target
            case ir.Declare(variable=variable):
                yield ir.Name(variable.span, node.type, variable)
            case ir.Cast() as cast if is_float(cast.type):
                yield cast
            case ir.Call() as call if math_function(call):
                pass
            case _:
                yield ir.Opaque(node.span, node.type, "a result or an argument")


def _means_float(instance: FunctionText, alias: TypeName) -> bool:
    """Otherwise it means double, to which a cast changes nothing."""
    node = alias.node
    for each in instance.nodes_within(node.span):
        if each.span == node.span and isinstance(each, ir.Declare):
            type = each.variable.type
        elif each.span == node.span and isinstance(each, node.__class__) and not is_implied(each):
            type = each.type
        else:
            continue
        if not is_float(type) and not is_double(type):
            raise RefusalError(node.span, f"`{alias.name}` is also `{type.name}`")
        return is_float(type)
    return False  # `if constexpr` discards it.


def _sharing_text(instance: FunctionText, promotions: list[Promotion]) -> list[Promotion]:
    """This instance's that have a literal or a call in the same place, as a macro may cause."""
    places = {_place(part) for each in promotions for part in each.parts} - {None}
    found = [each for each, own in _places_in(instance.function) if places & own]
    parts = [part for each in found for part in each.parts]
    mended = set(map(id, parts))
    for span, kind in filter(None, map(_place, parts) if found else places):
        if found and span in instance.code.invocations:
            continue  # The macro's use is cast whole, or else refused.
        for node in instance.nodes_within(span):
            is_twin = isinstance(node, kind) and node.span == span and id(node) not in mended
            if is_twin and not (isinstance(node, ir.Constant) and is_float(node.type)):
                raise RefusalError(span, "a macro or another instance also uses this as a double")
    return found


@lru_cache(FUNCTIONS_KEPT)
def _places_in(function: ir.Function) -> list[tuple[Promotion, set[tuple[Span, type] | None]]]:
    return [(each, set(map(_place, each.parts))) for each in promotions_in(function)]


def _place(part: ir.Expression) -> tuple[Span, type] | None:
    is_edited = isinstance(part, ir.Constant | ir.Call) and is_double(written_type(part))
    return (part.span, type(part)) if is_edited else None


class _Writer:
    def __init__(self, text: FunctionText, type: str) -> None:
        self._text = text
        self._type = type

    def in_float(self, node: ir.Expression) -> list[Edit]:
        if not is_double(written_type(node)):
            return []
        if value_of(node) is not None and not self._is_of_literals(node):
            return self._cast(node)
        try:
            edits = [edit for each in operands_in_double(node) for edit in self.in_float(each)]
            if isinstance(node, ir.Constant):
                return [self._suffix(node)]
            return [*self._of_call(node), *edits] if isinstance(node, ir.Call) else edits
        except RefusalError:
            if not is_free_as_float(node, nothing_known):
                raise
            return self._cast(node)

    def _is_of_literals(self, node: ir.Expression) -> bool:
        """Such as `-0.1` or `1.0 / 3`, where a suffix is as good as a cast."""
        match node:
            case ir.Unary() | ir.Binary(operator="*" | "/"):
                return all(map(self._is_of_literals, operands_in_double(node)))
            case ir.Constant() if self._type == "float":
                written = self._text.code.spelling(node.span)
                return len(written) == 1 and written[0][0] in ".0123456789"
        return False

    def _suffix(self, literal: ir.Constant) -> Edit:
        return after(self._text.span_of(literal), "f")

    def _cast(self, node: ir.Expression) -> list[Edit]:
        return self._text.cast(self._text.span_of(unconverted(node)), self._type)

    def _of_call(self, call: ir.Call) -> list[Edit]:
        name, code = math_function(call), self._text.code
        is_plain = code.spelling(call.span)[:2] == [name, "("] and name not in code.macros
        if is_plain and self._type == "float" and name not in WITHOUT_SUFFIX:
            self._text.require_free(f"{name}f", call.span)
            span = self._text.span_of(call)
            return [after(span._replace(end=span.start + len(name)), "f")]
        # An integer among its arguments would choose the overload for doubles.
        integers = [each for each in call.arguments if written_type(each).kind is not ir.Kind.FLOAT]
        if integers and any(each.contains(call.span) for each in code.invocations):
            raise RefusalError(call.span, "an integer that a macro is given would need a cast")
        return [edit for each in integers for edit in self._cast(each)]


REWRITE = Rewrite("use-float", {}, plan, __doc__ or "")
