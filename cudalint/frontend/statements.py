"""Lowering statements."""

import re
from collections.abc import Iterator

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import Context, operands
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.loops import lower_for, lower_range_for
from cudalint.ir import Kind, Space
from cudalint.source import Span
from cudalint.source.lexing import DIRECTIVE

_CONDITIONAL_DIRECTIVE = re.compile(rb"^\s*#\s*(?:if|el|endif)", re.MULTILINE)
_IF_CONSTEXPR = re.compile(rb"if\s+constexpr")
_ASSEMBLY_COMMENT = re.compile(rb'asm\s+volatile\s*\(\s*"//[^"\\]*"\s*\)')
_TEXT_OF_A_STATEMENT = re.compile(rb"\w[^;]*;")


def lower_statement(context: Context, cursor: Cursor) -> ir.Statement:
    if cursor.kind in kinds.EXPRESSIONS:
        expression = context.expression(cursor)
        return ir.Evaluate(expression.span, expression)
    span = context.span(cursor)
    parts = clang.children(cursor)
    match cursor.kind:
        case kinds.BLOCK:
            return ir.Block(span, tuple(_block(context, span, parts)))
        case kinds.DECLARATION:
            declared = [each for part in parts for each in _declarations(context, part)]
            return declared[0] if len(declared) == 1 else ir.Block(span, tuple(declared))
        case kinds.IF:
            return _if(context, span, parts)
        case kinds.FOR:
            return lower_for(context, span, parts)
        case kinds.RANGE_FOR:
            return lower_range_for(context, span, parts)
        case kinds.WHILE:
            *declaration, test, body = parts
            condition = _condition(context, declaration, test)
            return ir.Loop(span, "while", None, condition, None, context.statement(body))
        case kinds.DO:
            repeated = context.statement(parts[0])
            return ir.Loop(span, "do", None, context.expression(parts[1]), None, repeated)
        case kinds.SWITCH:
            return _switch(context, span, parts)
        case kinds.RETURN:
            return ir.Return(span, context.expression(parts[0]) if parts else None)
        case kinds.BREAK | kinds.CONTINUE:
            return ir.Jump(span, "break" if cursor.kind == kinds.BREAK else "continue")
        case kinds.GOTO | kinds.LABEL if not parts:
            return ir.Evaluate(span, context.lose(span, "its label or statement did not parse"))
        case kinds.GOTO:
            label = clang.spelling(parts[0])
            if label in context.scope.labels:
                context.lose(span, "a backward `goto` is not followed")
            return ir.Jump(span, "goto", label)
        case kinds.LABEL:
            label = clang.spelling(cursor)
            context.scope.labels.add(label)
            return ir.Block(span, (ir.Label(span, label), context.statement(parts[0])))
        case kinds.ASM:
            return _assembly(context, span, parts)
        case kinds.EMPTY:
            return ir.Block(span, ())
        case kinds.TRY:
            return context.statement(parts[0])
        case kinds.UNEXPOSED_STMT if parts:
            return _attributed(context.statement(parts[-1]), span)
        case kinds.VARIABLE:
            return next(_declarations(context, cursor))
    return ir.Evaluate(span, context.lose(span, "this kind of statement is not modelled"))


def _block(context: Context, span: Span, parts: list[Cursor]) -> Iterator[ir.Statement]:
    if not context.parse.errors:
        yield from map(context.statement, parts)
        return
    # Clang drops some broken statements without a trace, so look at the text between the others.
    done = span.start + 1
    for part in parts:
        extent = context.span(part)
        if span.contains(extent):
            yield from _dropped(context, Span(span.path, done, extent.start))
            done = max(done, _end_of_invocation(context, part, extent))
        yield context.statement(part)
    yield from _dropped(context, Span(span.path, done, span.end - 1))


def _end_of_invocation(context: Context, statement: Cursor, span: Span) -> int:
    """A statement that ends inside a macro's argument owns the text up to the next semicolon."""
    if not clang.ends_in_macro(statement):
        return span.end
    return max(context.sources[span.path].data.find(b";", span.end), span.end)


def _dropped(context: Context, gap: Span) -> Iterator[ir.Statement]:
    if gap.end <= gap.start or not context.sources[gap.path].data[gap.start : gap.end].strip(
        b"; \t\r\n"
    ):
        return
    code = context.code(gap)
    first_word = re.search(rb"[^\s;]", code)
    if not first_word:
        return
    gap = gap._replace(start=gap.start + first_word.start())
    if any(gap.contains(error.span) for error in context.parse.errors) or (
        not _CONDITIONAL_DIRECTIVE.search(code)
        and _TEXT_OF_A_STATEMENT.search(DIRECTIVE.sub(b"", code))
    ):
        yield ir.Evaluate(gap, context.lose_to_error(gap))


def _declarations(context: Context, cursor: Cursor) -> Iterator[ir.Declare]:
    if cursor.kind == kinds.UNEXPOSED_DECL and operands(cursor):
        yield from _structured_binding(context, cursor)
    if cursor.kind != kinds.VARIABLE:
        return
    variable = context.variable(cursor)
    written = clang.initializer(cursor)
    value: ir.Expression | None = None
    if clang.is_invalid(cursor):
        value = context.lose_to_error(variable.span, variable.type)
    elif written.kind not in kinds.NOTHING and variable.space is Space.LOCAL:
        value = context.expression(written)
    yield ir.Declare(variable.span, variable, value)


def _structured_binding(context: Context, cursor: Cursor) -> Iterator[ir.Declare]:
    whole = context.variable(cursor)
    source = operands(cursor)[-1]
    value = context.expression(source)
    yield ir.Declare(whole.span, whole, value)
    names = [child for child in clang.children(cursor) if child.kind == kinds.UNEXPOSED_DECL]
    slots = context.types.slots(clang.type_of(source), at_most=len(names))
    for position, name in enumerate(names):
        variable = context.variable(name)
        part: ir.Expression = ir.Opaque(variable.span, variable.type, "a tuple", lost=False)
        if len(slots) == len(names):
            slot, owner = slots[position], ir.Name(whole.span, value.type, whole)
            part = ir.Member(variable.span, variable.type, owner, slot.name, slot.offset)
        variable.type = ir.reference_to(variable.type)
        yield ir.Declare(variable.span, variable, part)


def _if(context: Context, span: Span, parts: list[Cursor]) -> ir.Statement:
    setup = []
    while _is_setup(context, parts):
        setup.append(context.statement(parts.pop(0)))
    condition = context.expression(parts[0])
    arms = [
        ir.Block(span, ()) if _is_discarded(context, span, part) else context.statement(part)
        for part in parts[1:]
    ]
    then = arms[0] if arms else ir.Block(span, ())
    branch = ir.If(span, condition, then, arms[1] if len(arms) > 1 else None)
    return ir.Block(span, (*setup, branch)) if setup else branch


def _is_discarded(context: Context, branch: Span, arm: Cursor) -> bool:
    """What `if constexpr` leaves of the arm not taken looks like a block whose statements broke."""
    if arm.kind != kinds.BLOCK or not context.parse.errors or clang.children(arm):
        return False
    return bool(_IF_CONSTEXPR.match(context.sources[branch.path].data, branch.start))


def _is_setup(context: Context, parts: list[Cursor]) -> bool:
    """Whether the first part comes before the condition, as in `if (x = f(); x)`."""
    if parts[0].kind not in kinds.EXPRESSIONS or len(parts) > 3:
        return True
    if len(parts) < 3 or parts[1].kind not in kinds.EXPRESSIONS:
        return False
    first, second = context.span(parts[0]), context.span(parts[1])
    return context.code(Span(first.path, first.end, second.start)).strip() == b";"


def _condition(context: Context, declarations: list[Cursor], test: Cursor) -> ir.Expression:
    setup = tuple(map(context.statement, declarations))
    condition = context.expression(test)
    return ir.BlockValue(condition.span, condition.type, setup, condition) if setup else condition


def _switch(context: Context, span: Span, parts: list[Cursor]) -> ir.Statement:
    *declarations, selector, body = parts
    # libclang has no node for the first half of `switch (int t = f(); t)`.
    opening = span.between(span.start, max(span.start, context.span(parts[0]).start))
    if b";" in context.code(opening):
        reason = "a statement in the brackets of a `switch` is not modelled"
        return ir.Evaluate(span, context.lose(span, reason))
    value = _condition(context, declarations, selector)
    groups: list[tuple[Span, list[int | None], list[ir.Statement]]] = []
    for part in clang.children(body) if body.kind == kinds.BLOCK else [body]:
        labels, statement = _labels(part)
        if labels or not groups:
            groups.append((context.span(part), labels, []))
        groups[-1][2].append(context.statement(statement))
    cases = (ir.Case(at, tuple(labels), ir.Block(at, tuple(run))) for at, labels, run in groups)
    return ir.Switch(span, value, tuple(cases))


def _labels(statement: Cursor) -> tuple[list[int | None], Cursor]:
    labels: list[int | None] = []
    while statement.kind in (kinds.CASE, kinds.DEFAULT):
        *values, statement = clang.children(statement)
        if not values:
            labels.append(None)
        labels += [value for value in map(clang.evaluate, values) if isinstance(value, int)]
    return labels, statement


def _assembly(context: Context, span: Span, parts: list[Cursor]) -> ir.Statement:
    """Outputs are the operands that clang did not have to convert to a value."""
    if _ASSEMBLY_COMMENT.fullmatch(context.sources[span.path].data, span.start, span.end):
        return ir.Block(span, ())
    reads, writes = [], []
    for part in parts:
        operand = context.expression(part)
        is_object = isinstance(operand, ir.Name | ir.Member | ir.Subscript | ir.Deref)
        if is_object and part.kind != kinds.UNEXPOSED_EXPR and operand.type.kind is not Kind.ARRAY:
            writes.append(operand)
        else:
            reads.append(operand)
    opaque = ir.Opaque(span, ir.VOID, "inline assembly", tuple(reads), tuple(writes), lost=False)
    return ir.Evaluate(span, opaque)


def _attributed(statement: ir.Statement, span: Span) -> ir.Statement:
    if isinstance(statement, ir.Loop):
        return statement._replace(pragma=span._replace(end=max(span.start, statement.span.start)))
    return statement
