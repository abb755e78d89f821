"""The user's function definitions, and which of them are worth lowering in search of launches."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import Parse
from cudalint.source import Sources, Span

_LAUNCH = rb"<\s*<\s*<|cudaLaunch"
_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:[^\n\\]+|\\\r?\n|\\)*+)")
_CALLER_DEPTH = 4


class Definition(NamedTuple):
    cursor: Cursor
    name_at: Span


def definitions(parse: Parse) -> list[Definition]:
    """Functions and function templates outside the prelude, instantiations among them."""
    cursors = {cursor.declaration: cursor for cursor in _functions(parse.root)}
    return [Definition(cursor, parse.point(clang.location(cursor))) for cursor in cursors.values()]


def launchers(
    parse: Parse, sources: Sources, candidates: list[Definition], entry_points: Iterable[str]
) -> list[Cursor]:
    """The functions whose text shows a launch or an entry point, then their callers, and so on.

    The text only narrows the search: what is a launch is decided once they are lowered.
    """
    found: dict[int, Cursor] = {}
    seen: set[bytes] = {b"main"}
    pattern = re.compile(
        b"|".join([_LAUNCH, *(re.escape(os.fsencode(name)) for name in entry_points)])
    )
    for _ in range(_CALLER_DEPTH):
        files = {path for path in parse.user_files if pattern.search(sources[path].data)}
        names = {
            name
            for path in files
            for name, body in _MACRO.findall(sources[path].data)
            if pattern.search(body)
        }
        for cursor, name_at in candidates:
            if name_at.path not in files or cursor.declaration in found:
                continue
            span = parse.span(cursor)
            if (
                cursor.kind in kinds.FUNCTIONS
                and clang.is_definition(cursor)
                and pattern.search(sources[span.path].data, span.start, span.end)
            ):
                found[cursor.declaration] = cursor
                if clang.arguments(cursor) or cursor.kind != kinds.FUNCTION:
                    names.add(clang.spelling(cursor).encode(errors="replace"))
        names -= seen
        if not names:
            break
        seen |= names
        pattern = re.compile(b"(?:" + b"|".join(map(re.escape, sorted(names))) + rb")\b")
    return list(found.values())


def qualified_name(cursor: Cursor) -> str:
    names = [clang.spelling(cursor)]
    while (cursor := clang.parent(cursor)).kind in kinds.SCOPES:
        if cursor.kind == kinds.NAMESPACE and (name := clang.spelling(cursor)):
            names.append(name)
    return "::".join(reversed(names))


def _functions(scope: Cursor) -> Iterator[Cursor]:
    for child in clang.children(scope):
        is_function = child.kind in kinds.FUNCTIONS or child.kind == kinds.FUNCTION_TEMPLATE
        if not is_function and child.kind not in kinds.SCOPES:
            continue
        if clang.in_system_header(clang.location(child)):
            continue
        if is_function:
            yield child
        else:
            yield from _functions(child)
