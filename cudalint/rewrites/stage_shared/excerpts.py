"""Whether a node has a text of its own, which can be copied or replaced."""

from itertools import accumulate

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.rewrites.macros import PASTE, Macros
from cudalint.source import Span


def text_of(code: Code, node: ir.Node) -> Span:
    """Clang ends a node at the start of a macro that hands its last operand on to another."""
    span = node.span
    macro = next((each for each in code.invocations if each.start == span.end), None)
    if macro and any(each.span.start == each.span.end == span.end for each in ir.walk(node)):
        return span._replace(end=macro.end)
    return span


def stands_alone(code: Code, node: ir.Expression, root: ir.Node) -> bool:
    """Whether its span holds all of it and nothing else. `root` is the statement round it."""
    span = text_of(code, node)
    if not code.span.contains(span) or not code.within(span) or not code.is_balanced(span):
        return False
    if code.is_in_macro(span) or code.comments(span):
        return False
    at_an_end = (span.start == each.start or span.end == each.end for each in code.invocations)
    return not any(at_an_end) or not _shares_a_macro(code, node, root)


def replaceable_text(code: Code, access: ir.Expression, root: ir.Node) -> Span | None:
    """It may be a macro's argument, or all that a macro such as `A(i, j)` stands for."""
    if _is_replaceable(code, access, root):
        return access.span
    return next((x for x in code.invocations if _is_whole_of(code, x, access, root)), None)


def constant_name(code: Code, span: Span) -> str:
    """Its text, if that is a name such as `RADIUS` or `Filter::radius` and means one operand."""
    written = code.within(span) if code.span.contains(span) else []
    if not written or not all(each.is_word or each.text == "::" for each in written):
        return ""
    is_name = all(each.text == "::" for each in written[1::2])
    is_whole = is_name and all(_is_one_operand(code.macros, each.text) for each in written)
    return "".join(each.text for each in written) * is_whole


def _is_one_operand(macros: Macros, word: str, through: tuple[str, ...] = ()) -> bool:
    """Whether every definition of it is in brackets, or is one operand, perhaps negated."""
    for definition in () if word in through else macros.definitions.get(word, ()):
        match definition.tokens:
            case [only] | ["-", only] if _is_one_operand(macros, only, (*through, word)):
                continue
            case ["(", *inner, ")"] if -1 not in accumulate((x == "(") - (x == ")") for x in inner):
                continue
        return False
    return True


def _is_whole_of(code: Code, invocation: Span, access: ir.Expression, root: ir.Node) -> bool:
    """In `AT(a, i, j)`, an element's span starts at the argument that names the array."""

    def closes_it(node: ir.Node) -> bool:
        is_inside = invocation.contains(node.span) and node.span.end == invocation.end
        return isinstance(node, ir.Subscript) and is_inside

    closing = list(filter(closes_it, ir.walk(root)))
    if len(closing) != 1 or closing[0] is not access or not isinstance(access, ir.Subscript):
        return False
    definitions = code.macros.definitions[code.spelling(invocation)[0]]
    is_one_word = len(code.within(access.pointer.span)) == 1
    starts_argument = code[code.position(access.span.start) - 1].text in ("(", ",")
    return (
        all(_is_element(each.tokens) for each in definitions)
        and is_one_word
        and starts_argument
        and not code.is_in_macro(invocation)
        and not code.comments(invocation)
    )


def _is_replaceable(code: Code, access: ir.Expression, root: ir.Node) -> bool:
    span = access.span
    if not code.span.contains(span) or not (written := code.spelling(span)):
        return False
    if code.is_in_macro(span):
        around = (each for each in code.invocations if each.contains(span))
        is_one_argument = code.is_balanced(span) and len(code.split(code.positions(span), ",")) == 1
        is_subscript = "[" in written and written[0] not in code.macros and not code.comments(span)
        return is_one_argument and is_subscript and all(PASTE not in code.words(x) for x in around)
    starts_with_element = all(
        _is_element(each.tokens) for each in code.macros.definitions.get(written[0], ())
    )
    return (
        starts_with_element and written[-1] not in code.macros and stands_alone(code, access, root)
    )


def _is_element(tokens: list[str]) -> bool:
    """As `a[(i) * n + (j)]` is, in brackets or not."""
    inner = tokens[1:-1] if tokens[:1] == ["("] and tokens[-1] == ")" else tokens
    return inner[1:2] == ["["] and inner[-1] == "]" and inner.count("]") == 1


def _shares_a_macro(code: Code, node: ir.Expression, root: ir.Node) -> bool:
    inside, span = {id(each) for each in ir.walk(node)}, text_of(code, node)
    for other in ir.walk(root):
        if id(other) in inside or not _touches(theirs := text_of(code, other), span):
            continue
        is_above = any(each is node for each in ir.walk(other))
        is_implied = isinstance(other, ir.Cast) or not isinstance(other, ir.Expression)
        if not is_above or (theirs == span and not is_implied):
            return True
    return False


def _touches(first: Span, second: Span) -> bool:
    return first.overlaps(second) or first == second
