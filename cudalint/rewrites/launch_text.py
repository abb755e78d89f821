"""The parts of a launch as they are written, and putting statements ahead of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cudalint import ir
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.uses import Launch
from cudalint.source import Span
from cudalint.source.edits import Edit

_STDIO = re.compile(r'#\s*include\s*[<"](?:stdio\.h|cstdio)[>"]')


class LaunchText(NamedTuple):
    span: Span
    grid: Span
    block: Span
    arguments: Span | None
    """Between their brackets; None where they go in an array of pointers."""


def launch_text(launch: Launch) -> LaunchText:
    code, (_, node) = launch.code, launch.nodes[0]
    name, last = code.position(launch.name.start), code.position(node.span.end) - 1
    opener = code.partner(last)
    if node.arguments is None and "<<<" in "".join(code.spelling(node.span)):
        raise RefusalError(launch.name, "this launch did not parse, so it cannot be updated")
    has_chevrons = opener > name
    if code[last].text != ")" or (not has_chevrons and code[opener - 1].text in code.macros):
        raise _by_macro(launch)
    legality.require_no_directives(code, node.span)
    items = (
        _between_chevrons(code, range(name, opener)) if has_chevrons else range(opener + 1, last)
    )
    grid, block = (_item_holding(code, items, each.span) for each in (node.grid, node.block))
    if not grid or not block or grid.overlaps(block):
        if not has_chevrons:
            raise RefusalError(launch.name, "this launch's sizes are not written in it")
        raise _by_macro(launch)
    arguments = code.span_of(range(opener + 1, last)) if has_chevrons else None
    return LaunchText(node.span, grid, block, arguments)


def is_statement(launch: Launch) -> bool:
    """Whether it is one of its own, so that another can be put before it."""
    code, (function, node) = launch.code, launch.nodes[0]
    positions = code.positions(node.span)
    body = ir.nodes_in([function])
    return (
        any(isinstance(each, ir.Evaluate) and each.expression is node for each in body)
        and code[positions.stop].text == ";"
        and code[positions.start - 1].text != "("
        and not code.is_in_macro(node.span)
    )


def preceded(
    launch: Launch, layout: Layout, lines: Sequence[str], edits: Sequence[Edit]
) -> list[Edit]:
    """`edits` to the launch, and `lines` run just before it."""
    code, (function, node) = launch.code, launch.nodes[0]
    if not lines:
        return list(edits)
    positions, body = code.positions(node.span), list(ir.nodes_in([function]))
    before = code[positions.start - 1]
    if not is_statement(launch):
        reason = "this launch needs a statement before it, but is not a statement of its own"
        raise RefusalError(launch.name, reason)
    margin = layout.margin_at(node.span.start)
    # A jump may not cross a declaration.
    has_jumps = any(isinstance(each, ir.Switch | ir.Label) for each in body)
    if before.text in ("{", "}", ";") and layout.starts_line(node.span.start) and not has_jumps:
        start = node.span._replace(end=node.span.start)
        return [Edit(start, layout.joined([*lines, "@"], margin)[:-1]), *edits]
    whole = node.span._replace(end=code[positions.stop].end)
    inside = [*lines, *layout.lines(code.text(whole, edits), whole.start)]
    return [Edit(whole, layout.joined(layout.braced([], inside), margin))]


def including_stdio(launch: Launch, layout: Layout) -> list[Edit]:
    """After the file's first run of `#include` lines, if that comes before any code."""
    code = launch.code
    earlier = code.tokens[: code.position(launch.name.start)]
    if any(
        _STDIO.match(token.text) and not code.macros.switches_of(code.span.between(*token[1:]))
        for token in earlier
    ):
        return []
    offset = code.source.line_bounds(0)[0] if code[0].start < 0 else code[0].start
    for token in earlier:
        if not token.directive:
            break
        place = code.span.between(token.start, token.end)
        if token.directive in ("include", "pragma") and not code.macros.switches_of(place):
            offset = code.source.line_bounds(token.end - 1)[1]
    offset = max(offset, code.source.line_bounds(0)[0])
    return [Edit(code.span.between(offset, offset), f"#include <stdio.h>{layout.line_end}")]


def as_operand(code: Code, span: Span, *, of_a_sum: bool = False) -> str:
    """Fit to stand to the left of `/` or, `of_a_sum`, of `+`, whatever its macros are."""
    allowed = {".", "->", "::", "(", "[", "*", "/", "%", *("+-" if of_a_sum else "")}
    outer = [code[at].text for at in code.outermost(code.positions(span))]
    is_tight = all(each[0].isalnum() or each[0] == "_" or each in allowed for each in outer)
    definitions = [each for text in outer for each in code.macros.definitions.get(text, ())]
    is_closed = all(each.body.isdecimal() and not each.is_conditional for each in definitions)
    return code.text(span) if is_tight and is_closed else f"({code.text(span)})"


def _between_chevrons(code: Code, positions: range) -> range:
    """nvcc also takes them with spaces inside."""
    for first in positions:
        for length in (1, 2, 3):
            if "".join(code[first + step].text for step in range(length)) == "<<<":
                end, closers = positions.stop, ""
                while len(closers) < len(">>>") and set(code[end - 1].text) == {">"}:
                    end -= 1
                    closers += code[end].text
                return range(first + length, end) if closers == ">>>" else range(0)
    return range(0)


def _item_holding(code: Code, items: range, span: Span) -> Span | None:
    """The stretch between commas. Those of template arguments lie within `span`."""
    positions = code.positions(span)
    if not positions or positions.start < items.start or positions.stop > items.stop:
        return None
    commas = [at for at in code.outermost(items) if code[at].text == ","]
    first = max((at + 1 for at in commas if at < positions.start), default=items.start)
    end = min((at for at in commas if at >= positions.stop), default=items.stop)
    item = code.span_of(range(first, end))
    has_hidden_comma = any(
        _has_bare_comma(each.tokens)
        for word in code.words(item)
        for each in code.macros.definitions.get(word, ())
    )
    return None if has_hidden_comma else item


def _has_bare_comma(tokens: Sequence[str]) -> bool:
    depth = 0
    for text in tokens:
        depth += (text in "([{") - (text in ")]}")
        if text == "," and not depth:
            return True
    return False


def _by_macro(launch: Launch) -> RefusalError:
    return RefusalError(launch.name, "a macro makes this launch, and its body is never edited")
