"""Edits to a coarsened kernel's declarations."""

from collections.abc import Iterator, Sequence

from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.launch_text import as_operand
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.uses import Declaration, leading_positions
from cudalint.source import Span
from cudalint.source.edits import Edit

_BOUNDS = "__launch_bounds__"
_LIMITS = frozenset({_BOUNDS, "launch_bounds", "__maxnreg__"})
ALWAYS_FIT = 256
"""This many threads fit in a multiprocessor's registers, however many each has."""


def divided_bounds(declarations: Sequence[Declaration], factor: int) -> Iterator[Edit]:
    """Bounds that a macro supplies are left, and still hold."""
    for code, name, _ in declarations:
        for position in leading_positions(code, name):
            if code[position].text == _BOUNDS and code[position + 1].text == "(":
                items = code.split(range(position + 2, code.partner(position + 1)), ",")
                span = code.span_of(items[0])
                if "<" not in code.spelling(span) and "," not in code.words(span):
                    yield Edit(span, f"{as_operand(code, span)} / {factor}")


def added_bounds(declarations: Sequence[Declaration], most_threads: int) -> Iterator[Edit]:
    if most_threads <= ALWAYS_FIT or any(map(_is_bounded, declarations)):
        return
    for code, name, _ in (each for each in declarations if not each.is_instantiation):
        position = code.position(name.start)
        while code[position - 1].text == "::":
            position -= 1 + (code[position - 2].text != "void")
        while code[position - 1].text == "(":
            position -= 1
        start = code[position].start
        yield Edit(code.span.between(start, start), f"{_BOUNDS}({most_threads}) ")


def _is_bounded(declaration: Declaration) -> bool:
    code, name, _ = declaration
    places = (code.span.between(x.start, x.end) for x in code.within(declaration.span))
    bounds = [place for place in places if _LIMITS & code.words(place)]
    for place in bounds:
        if code.macros.switches_of(place) != code.macros.switches_of(name):
            raise RefusalError(place, "under other macros the kernel has other bounds")
    return bool(bounds)


def must_lead(declarations: Sequence[Declaration]) -> bool:
    """Whether an added parameter has to come first, for a default argument or a pack."""
    lists = ((each.code, _parameters(each)) for each in declarations)
    return any({"=", "..."} & {*code.spelling(span), *code.words(span)} for code, span in lists)


def added_parameter(declarations: Sequence[Declaration], name: str) -> Iterator[Edit]:
    is_first = must_lead(declarations)
    for each in declarations:
        span = _parameters(each)
        legality.require_no_directives(each.code, span)
        text = "unsigned" if each.is_instantiation else f"unsigned {name}"
        if each.code.spelling(span) == ["void"]:
            yield Edit(span, text)
        else:
            yield added_item(each.code, span, text, is_first)


def added_item(code: Code, items: Span, text: str, is_first: bool) -> Edit:
    if not code.within(items):
        return Edit(items, text)
    if is_first:
        return Edit(items._replace(end=items.start), f"{text}, ")
    return Edit(items._replace(start=items.end), f", {text}")


def _parameters(declaration: Declaration) -> Span:
    code, name, is_instantiation = declaration
    opener = code.position(name.end)
    while is_instantiation and code[opener].text not in ("(", ";", ""):
        opener += 1
    if code[opener].text != "(" or code.is_in_macro(name):
        raise RefusalError(name, "a macro makes this declaration, and its body is never edited")
    return code.span_of(range(opener + 1, code.partner(opener)))
