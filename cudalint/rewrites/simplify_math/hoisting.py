"""Giving an operand a name, in a declaration above its statement."""

from cudalint import ir
from cudalint.rewrites.expressions.text import FunctionText, before
from cudalint.source import Span
from cudalint.source.edits import Edit

_UNORDERED = frozenset({"+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="})


def statement_above(text: FunctionText, node: ir.Expression) -> Span | None:
    """The statement before which `node` may be evaluated, and a variable declared."""
    if any(isinstance(each, ir.Label) for each in text.tree.nodes):
        return None  # A jump may not pass a declaration.
    for child, parent in text.tree.steps_up(node):
        if isinstance(parent, ir.Declare | ir.Evaluate | ir.Return):
            return parent.span if _stands_alone(text, parent) else None
        if not _may_come_first(child, parent):
            return None
    return None


def declaration(text: FunctionText, statement: Span, words: str) -> Edit:
    layout = text.subject.layout_at(text.code.span)
    is_on_own_line = layout.starts_line(statement.start)
    gap = layout.line_end + layout.margin_at(statement.start) if is_on_own_line else " "
    return before(statement, f"{words};{gap}")


def _may_come_first(child: ir.Node, parent: ir.Node) -> bool:
    """Whether `child` is always evaluated, and C++ lets that happen before the rest of `parent`."""
    match parent:
        case ir.Binary(operator=operator):
            return operator in _UNORDERED
        case ir.Assign(value=value):
            return child is value
        case ir.Call(callee=ir.FunctionName(function=callee), receiver=None):
            return not callee.name.startswith("operator")
    return isinstance(parent, ir.Cast | ir.Unary)


def _stands_alone(text: FunctionText, statement: ir.Statement) -> bool:
    code, block = text.code, text.tree.parent(statement)
    if not isinstance(block, ir.Block) or isinstance(text.tree.parent(block), ir.Case):
        return False
    if any(call.start <= statement.span.start < call.end for call in code.invocations):
        first = code.within(statement.span)[0].text
        if not isinstance(statement, ir.Declare) or code.macros.takes_arguments(first):
            return False
    position = code.position(statement.span.start)
    if code[position - 1].text not in (";", "{", "}"):
        return False
    round_it = (at for at in range(position - 1, -1, -1) if code[at].text in ("(", "{"))
    innermost = next((at for at in round_it if code.partner(at) > position), -1)
    return code[innermost].text == "{"
