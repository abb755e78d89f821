"""The text of an element, of its type, and of a value that is to become an operand."""

from collections.abc import Sequence

from cudalint import ir
from cudalint.analysis.accumulators import Body
from cudalint.analysis.counting import as_written, variable_of
from cudalint.rewrites.code import Code
from cudalint.rewrites.declarators import declarators
from cudalint.rewrites.macros import PASTE
from cudalint.source import Span

_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_NOT_A_TYPE = frozenset({"auto", "decltype", "static", "extern", "__shared__", "register"})
_TYPE_WORDS = frozenset({"typedef", "using", "enum", "struct", "class", "union", "namespace"})
_BUILT_IN = frozenset({"const", "unsigned", "char", "short", "int", "long", "float", "double"})


def is_written_out(code: Code, body: Body, nodes: Sequence[ir.Expression]) -> bool:
    """Whether the text of each stands for it alone, or for others of them if a macro repeats it."""
    own = {id(part) for each in nodes for part in ir.walk(each)}
    for span in {each.span for each in nodes}:
        positions = code.positions(span)
        if not positions or not code.span.contains(span) or not code.is_balanced(span):
            return False
        invocations = [each for each in code.invocations if each.overlaps(span)]
        if not invocations:
            continue
        inside = (each for each in body.nodes if span.contains(each.span) and id(each) not in own)
        if any(not isinstance(each, ir.Cast) for each in inside) or code.split(positions, ",")[1:]:
            return False
        if not all(_leaves_whole(code, each, span) for each in invocations):
            return False
    return True


def _leaves_whole(code: Code, invocation: Span, span: Span) -> bool:
    name = code.spelling(invocation)[0]
    if not span.contains(invocation):
        is_argument = invocation.start < span.start and span.end < invocation.end
        return is_argument and PASTE not in code.words(invocation)
    is_at_edge = span.start == invocation.start or span.end == invocation.end
    return not is_at_edge or _is_one_operand(code, name, set())


def _is_one_operand(code: Code, macro: str, seen: set[str]) -> bool:
    """Whether it has no operator outside brackets, which could take in the code beside it."""
    for definition in code.macros.definitions.get(macro, ()) if macro not in seen else ():
        depth = 0
        for token in definition.tokens:
            is_plain = token[0].isalnum() or token[0] in "_.([" or token == "->"
            if not depth and not (is_plain and _is_one_operand(code, token, seen | {macro})):
                return False
            depth += _DEPTHS.get(token, 0)
        if depth:
            return False
    return True


def operand_text(code: Code, value: ir.Expression) -> str:
    text = code.text(value.span)
    return text if is_operand(code, value.span, value) else f"({text})"


def is_operand(code: Code, span: Span, value: ir.Expression) -> bool:
    """Whether `span`, its text, needs no brackets beside an operator."""
    is_simple = isinstance(
        as_written(value), ir.Constant | ir.Name | ir.Builtin | ir.Member | ir.Subscript | ir.Call
    )
    tokens = [code[at].text for at in code.outermost(code.positions(span))]
    return is_simple and all(
        (each[0].isalnum() or each[0] in "_.([" or each == "->")
        and _is_one_operand(code, each, set())
        for each in tokens
    )


def element_type(code: Code, body: Body, place: ir.Expression, *, is_template: bool) -> str | None:
    """In words that mean the same in every instance and build, if there are such."""
    root, depth = place, 0
    while isinstance(root, ir.Subscript | ir.Deref):
        root, depth = as_written(root.pointer), depth + 1
    named = variable_of(root)
    is_reference = named is not None and named.type.kind is ir.Kind.REFERENCE
    if named and (depth or is_reference):
        written = declared_type(code, body, named, pointers=depth + is_reference)
        if written or not depth:
            return written
    if is_built_in(place.type) and not is_template and not code.macros.has_conditionals:
        return place.type.name
    is_declared = isinstance(place, ir.Member | ir.Name)
    return f"decltype({code.text(place.span)})" if is_declared else None


def is_built_in(type: ir.Type) -> bool:
    return type.kind is ir.Kind.BOOL or set(type.name.split()) <= _BUILT_IN | {"signed"}


def types_declared(code: Code, span: Span) -> set[str]:
    """The types and enumerators that it may declare, which the tree has no nodes for."""
    found: set[str] = set()
    positions = code.positions(span)
    for start in (at for at in positions if code[at].text in _TYPE_WORDS):
        rest = code.outermost(range(start, positions.stop))
        end = next((at for at in rest if code[at].text in (";", "=", ")")), positions.stop)
        found |= code.words(code.span_of(range(start, end)))
    return found - _TYPE_WORDS - _BUILT_IN


def declared_type(code: Code, body: Body, variable: ir.Variable, *, pointers: int) -> str | None:
    """What its declaration has before so many `*`, `&` or `[]`."""
    if not code.span.contains(variable.span):
        return None
    together = [
        each.variable
        for each in body.nodes
        if isinstance(each, ir.Declare) and each.variable.span.start == variable.span.start
    ] or [variable]
    found = declarators(code, together[-1].span, together)
    if not found:
        return None
    declarator = found[together.index(variable)]
    signs = code.spelling(declarator.pointers) + code.spelling(declarator.bounds)
    words = code.words(declarator.specifiers)
    if sum(map(signs.count, ("*", "&", "["))) != pointers or words & _NOT_A_TYPE:
        return None
    declared = {each.variable.name for each in body.nodes if isinstance(each, ir.Declare)}
    declared |= types_declared(code, code.span._replace(start=variable.span.end))
    return None if words & declared else " ".join(code.text(declarator.specifiers).split())
