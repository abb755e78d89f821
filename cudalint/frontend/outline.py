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
from cudalint.source.lexing import LAUNCH_TEXT

_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:[^\n\\]+|\\\r?\n|\\)*+)")
_CALLER_DEPTH = 5


class Definition(NamedTuple):
    cursor: Cursor
    name_at: Span


def definitions(parse: Parse) -> list[Definition]:
    """Functions and function templates outside the prelude, instantiations among them."""
    cursors = {cursor.declaration: cursor for cursor in _functions(parse.root)}
    return [Definition(cursor, parse.point(clang.location(cursor))) for cursor in cursors.values()]


def launchers(
    parse: Parse, sources: Sources, candidates: list[Definition], launched: Iterable[str]
) -> list[Cursor]:
    """The functions whose text names one of `launched`, then their callers, and so on.

    The text only narrows the search: what is a launch is decided once they are lowered.
    """
    found: dict[int, Cursor] = {}
    macros = [macro for path in parse.user_files for macro in _MACRO.findall(sources[path].data)]
    seen = {b"main"}
    # A macro may paste a kernel's name together.
    pasting = {name for name, body in macros if b"##" in body and LAUNCH_TEXT.search(body)}
    names = set(map(os.fsencode, launched)) | pasting
    for _ in range(_CALLER_DEPTH):
        if not (names := _with_macros(names - seen, macros)):
            break
        seen |= names
        pattern, names = _any_of(names), set()
        files = {path for path in parse.user_files if pattern.search(sources[path].data)}
        for cursor, name_at in candidates:
            if name_at.path not in files or cursor.declaration in found:
                continue
            if cursor.kind not in kinds.FUNCTIONS or not clang.is_definition(cursor):
                continue
            span, name = parse.span(cursor), os.fsencode(clang.spelling(cursor))
            # Past its own name, unless that comes from a macro.
            start = name_at.start + sources[span.path].data.startswith(name, name_at.start)
            if pattern.search(sources[span.path].code, start, span.end):
                found[cursor.declaration] = cursor
                has_inputs = clang.arguments(cursor) or cursor.kind != kinds.FUNCTION
                if has_inputs or clang.result_type(cursor).kind != kinds.VOID_TYPE:
                    names.add(name)
    return list(found.values())


def _with_macros(names: set[bytes], macros: list[tuple[bytes, bytes]]) -> set[bytes]:
    """`names`, and the macros that expand to any of them."""
    fresh = names
    while fresh:
        pattern = _any_of(fresh)
        fresh = {name for name, body in macros if pattern.search(body)} - names
        names = names | fresh
    return names


def _any_of(names: set[bytes]) -> re.Pattern[bytes]:
    return re.compile(b"(?:" + b"|".join(map(re.escape, sorted(names))) + rb")\b")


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
