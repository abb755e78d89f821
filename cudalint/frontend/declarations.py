"""The user's declarations at namespace scope, and whether device code can use each."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, TypeAlias

from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import attributes, is_const_object
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import Parse, is_library_path
from cudalint.source import Sources, Span
from cudalint.source.lexing import DIRECTIVE, blank

Range: TypeAlias = tuple[int, int]

_ON_DEVICE = {kinds.DEVICE_ATTRIBUTE, kinds.CONSTANT_ATTRIBUTE, kinds.SHARED_ATTRIBUTE}
_CALLABLES = {*kinds.FUNCTIONS, kinds.FUNCTION_TEMPLATE, kinds.DESTRUCTOR}
_CONSTEXPR = re.compile(rb"[^({]*\bconst(?:expr|eval)\b")


class Declaration(NamedTuple):
    span: Span
    names: frozenset[bytes]
    """Empty for what is used without being named, such as an operator."""
    is_optional: bool
    """It may be kept for the sake of its name alone."""
    holes: tuple[Range, ...] = ()
    """Host methods."""


class Outline(NamedTuple):
    files: frozenset[str]
    declarations: list[Declaration]
    scope_marks: list[Span]
    """What opens and closes each namespace."""
    inclusions: list[tuple[Span, str]]

    def included_at(self, path: str, start: int, end: int) -> str | None:
        directive = Span(path, start, end)
        return next((file for at, file in self.inclusions if directive.contains(at)), None)


def outline_of(parse: Parse, sources: Sources, kernel: Span) -> Outline:
    """Of all kernels, only the one whose name is at `kernel` is optional, with its prototypes."""
    reader = _Reader(parse, sources)
    cursors = list(reader.members(parse.root))
    places = ((cursor, parse.point(clang.location(cursor))) for cursor in cursors)
    own = [cursor for cursor, at in places if at[:2] == kernel[:2]]
    family = {clang.canonical(each).declaration for each in own}
    if not any(each.kind == kinds.FUNCTION_TEMPLATE for each in own):
        family |= {clang.canonical(clang.template_of(each)).declaration for each in own}
    found = sorted((reader.declaration(cursor, family) for cursor in cursors), key=lambda d: d.span)
    declarations = [
        each for _, group in groupby(found, lambda d: d.span.path) for each in reader.joined(group)
    ]
    return Outline(parse.user_files, declarations, reader.scope_marks, parse.inclusions)


class _Reader:
    def __init__(self, parse: Parse, sources: Sources) -> None:
        self.scope_marks: list[Span] = []
        self._parse = parse
        self._code = {
            path: DIRECTIVE.sub(lambda each: blank(each[0]), sources[path].code)
            for path in parse.user_files
        }

    def members(self, scope: Cursor) -> Iterator[Cursor]:
        for child in clang.children(scope):
            is_declaration = not kinds.FIRST_REFERENCE <= child.kind < kinds.FIRST_EXTRA_DECL
            if not is_declaration or (span := self._parse.span(child)).path not in self._code:
                continue
            if child.kind in (kinds.NAMESPACE, kinds.LINKAGE_SPEC):
                self._mark_scope(child, span)
                yield from self.members(child)
            else:
                yield child

    def declaration(self, cursor: Cursor, family: set[int]) -> Declaration:
        span, name = self._parse.span(cursor), clang.spelling(cursor)
        owner = clang.parent(cursor)
        names = {clang.spelling(owner) if owner.kind in kinds.RECORDS else name}
        holes: tuple[Range, ...] = ()
        is_usable = not clang.is_invalid(cursor)
        if kinds.GLOBAL_ATTRIBUTE in attributes(cursor):
            is_usable = clang.canonical(cursor).declaration in family
        elif cursor.kind in _CALLABLES:
            is_usable &= self._runs_on_device(cursor)
            if is_usable and re.match(r"operator\W", name) and owner.kind not in kinds.RECORDS:
                names = set()
        elif cursor.kind == kinds.VARIABLE:
            is_usable &= bool(attributes(cursor) & _ON_DEVICE) or is_const_object(cursor)
        elif cursor.kind == kinds.ENUM:
            names |= set(map(clang.spelling, clang.children(cursor)))
        elif cursor.kind == kinds.USING_DIRECTIVE:
            names = self._words_that_need(cursor)
        elif cursor.kind in kinds.RECORDS:
            holes = tuple(self._host_methods(cursor, span))
        return Declaration(
            span, frozenset(each.encode(errors="replace") for each in names), is_usable, holes
        )

    def joined(self, declarations: Iterator[Declaration]) -> Iterator[Declaration]:
        """One for each statement of a file, such as `typedef struct { ... } A, *B;`."""
        merged: list[Declaration] = []
        for each in declarations:
            if not merged or each.span.start >= merged[-1].span.end:
                merged.append(each._replace(span=self._widened(each.span, merged)))
                continue
            last = merged[-1]
            merged[-1] = Declaration(
                last.span._replace(end=max(last.span.end, self._widened(each.span, []).end)),
                last.names | each.names if last.names and each.names else frozenset(),
                last.is_optional or each.is_optional,
                last.holes or each.holes,
            )
        return iter(merged)

    def _widened(self, span: Span, earlier: list[Declaration]) -> Span:
        """With what stands before and after it in its statement, such as `extern "C"` and `;`."""
        code = self._code[span.path]
        floor = earlier[-1].span.end if earlier else 0
        start = max(floor, *(code.rfind(mark, floor, span.start) + 1 for mark in b";{}"))
        start = span.start - len(code[start : span.start].lstrip())
        tail = re.compile(rb"\s*;" if code[span.end - 1 : span.end] in b"})" else rb"[^;{}]*;")
        rest = tail.match(code, span.end)
        return Span(span.path, start, rest.end() if rest else span.end)

    def _mark_scope(self, scope: Cursor, span: Span) -> None:
        code = self._code[span.path]
        opening = re.compile(rb"[\w\s:]*\{").match(code, span.start)
        if opening:
            self.scope_marks.append(span._replace(end=opening.end()))
            self.scope_marks.append(span._replace(start=span.end - 1))
        elif scope.kind == kinds.NAMESPACE:  # Macros open and close it, on lines of their own.
            self.scope_marks.append(span._replace(end=code.find(b"\n", span.start)))
            self.scope_marks.append(span._replace(start=code.rfind(b"\n", 0, span.end)))

    def _runs_on_device(self, function: Cursor) -> bool:
        path, start, end = self._parse.span(function)
        is_constexpr = _CONSTEXPR.match(self._code.get(path, b""), start, end)
        return kinds.DEVICE_ATTRIBUTE in attributes(function) or bool(is_constexpr)

    def _host_methods(self, record: Cursor, span: Span) -> Iterator[Range]:
        for method in clang.children(record):
            if method.kind not in _CALLABLES or self._runs_on_device(method):
                continue
            own = self._parse.span(method)
            is_plain = not clang.is_virtual(method) and not clang.is_defaulted(method)
            if is_plain and span.contains(own) and own != span:
                yield own.start, own.end

    def _words_that_need(self, directive: Cursor) -> set[str]:
        """A library's namespace is there only if its header is."""
        parts = clang.children(directive)
        names = list(map(clang.spelling, parts))
        target = self._parse.point(clang.location(clang.referenced(parts[-1])))
        if not is_library_path(target.path) or names == ["std"] or "cooperative_groups" in names:
            return set()
        return {*names, "wmma"} - {"std"} if "nvcuda" in names else set(names) - {"std"}
