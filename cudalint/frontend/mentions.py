"""Saying what each token that spells some name stands for."""

import os
import re
from collections.abc import Iterator

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import Parse
from cudalint.source import Sources, Span

_FUNCTIONS = kinds.FUNCTIONS | {kinds.FUNCTION_TEMPLATE}
_INCLUDE_LINE = re.compile(rb"[ \t]*#[ \t]*include")


def mentions(parse: Parse, sources: Sources, name: str) -> Iterator[ir.Mention]:
    """One in a macro's body, in an inactive `#if` arm or in broken code is `unknown`."""
    word = os.fsencode(name)
    pattern = re.compile(rb"(?<![\w$])" + re.escape(word) + rb"(?![\w$])")
    for path in sorted(parse.user_files):
        source = sources[path]
        if word not in source.data:
            continue
        for token in pattern.finditer(source.code):
            if not _INCLUDE_LINE.match(source.data, source.line_bounds(token.start())[0]):
                yield _mention(parse, Span(path, *token.span()), name)


def _mention(parse: Parse, span: Span, name: str) -> ir.Mention:
    cursor = parse.cursor_at(span)
    named = cursor if cursor.kind in _FUNCTIONS else clang.referenced(cursor)
    if named.kind in (*kinds.NOTHING, kinds.OVERLOAD_SET) or clang.spelling(named) != name:
        return ir.Mention(span, "unknown")
    if named.kind not in _FUNCTIONS:
        return ir.Mention(span, "other")
    is_declaration = cursor.kind in _FUNCTIONS
    if is_declaration and _name_of(parse, cursor) != span:
        return ir.Mention(span, "unknown")  # Clang gives the function round what it skipped.
    template = clang.template_of(named)
    named = named if template.kind in kinds.NOTHING else template
    definition = clang.definition(named)
    return ir.Mention(
        span,
        "declaration" if is_declaration else "use",
        clang.symbol(named),
        None if definition.kind in kinds.NOTHING else _name_of(parse, definition),
    )


def _name_of(parse: Parse, function: Cursor) -> Span:
    start = parse.point(clang.location(function))
    return start._replace(end=start.start + len(os.fsencode(clang.spelling(function))))
