"""Lowering `for` loops, whose absent parts leave no placeholder."""

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend.context import Context
from cudalint.frontend.libclang import Cursor
from cudalint.ir import Kind, Space
from cudalint.source import Span


def lower_for(context: Context, span: Span, parts: list[Cursor]) -> ir.Loop:
    *header, body = parts
    start: ir.Statement | None = None
    condition: ir.Expression | None = None
    step: ir.Expression | None = None
    declared: tuple[ir.Statement, ...] = ()
    for place, part in zip(_places(context, span, header), header, strict=True):
        if place == 0:
            start = context.statement(part)
        elif part.kind not in kinds.EXPRESSIONS:
            declared = (context.statement(part),)
        elif place == 1:
            condition = context.expression(part)
        else:
            step = context.expression(part)
    if declared and condition:
        condition = ir.BlockValue(condition.span, condition.type, declared, condition)
    return ir.Loop(span, "for", start, condition, step, context.statement(body))


def lower_range_for(context: Context, span: Span, parts: list[Cursor]) -> ir.Statement:
    """Over an array it becomes a counted loop; any other range gives unknown elements."""
    *_, declaration, written, body = parts
    element = context.variable(declaration)
    items = context.expression(written)
    if items.type.kind is not Kind.ARRAY:
        more = ir.Opaque(items.span, ir.BOOL, "an iterator", lost=False)
        take = ir.Declare(element.span, element, more._replace(type=element.type))
        repeated = ir.Block(span, (take, context.statement(body)))
        return ir.Loop(span, "for", ir.Evaluate(items.span, items), more, None, repeated)
    at, item_type = items.span, items.type.target
    counter = ir.Name(at, ir.INT, ir.Variable("position", ir.INT, Space.LOCAL, at))
    first = ir.Cast(at, ir.pointer_to(item_type), items)
    take = ir.Declare(element.span, element, ir.Subscript(at, item_type, first, counter))
    return ir.Loop(
        span,
        "for",
        ir.Declare(at, counter.variable, ir.Constant(at, ir.INT, 0)),
        ir.Binary(at, ir.BOOL, "<", counter, ir.Constant(at, ir.INT, items.type.length)),
        ir.Increment(at, ir.INT, counter, 1, postfix=False),
        ir.Block(span, (take, context.statement(body))),
    )


def _places(context: Context, span: Span, header: list[Cursor]) -> list[int]:
    """For each part, 0 if it starts the loop, 1 if it is the condition and 2 if it is the step."""
    if len(header) == 3 and header[1].kind in kinds.EXPRESSIONS:
        return [0, 1, 2]
    if context.code(span._replace(end=span.start + 3)) == b"for":
        starts = [context.span(part).start for part in header]
        return [context.code(span._replace(end=start)).count(b";") for start in starts]
    # Inside a macro there is no text to go by, but only a condition is a `bool`.
    places: list[int] = []
    for part in header:
        is_condition = part.kind == kinds.VARIABLE or context.types.of(part).kind is Kind.BOOL
        places.append(1 if is_condition else 2 if places else 0)
    return places
