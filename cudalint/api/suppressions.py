"""`// cudalint: ignore[rule, rule] reason`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from cudalint import ir
from cudalint.analysis.trace import Site
from cudalint.source import SourceFile, Sources, Span
from cudalint.source.lexing import comments

DIRECTIVE = re.compile(rb"cudalint:\s*ignore\[([^\]\r\n]*)\]")
_NAME = re.compile(rb"[^\s,]+")
_END_OF_STATEMENT = re.compile(rb"[;{}]")
_STATEMENTS = get_args(ir.Statement)


class Comment(NamedTuple):
    span: Span
    names: dict[Span, str]
    """The rules that it names, by where each stands."""


class _Silence(NamedTuple):
    comment: Comment
    covered: Span


def comments_in(source: SourceFile) -> Iterator[Comment]:
    path, data = source.path, source.data
    for comment in comments(data) if b"cudalint:" in data else ():
        for directive in DIRECTIVE.finditer(data, *comment.span()):
            words = _NAME.finditer(data, *directive.span(1))
            names = {Span(path, *each.span()): source.text(*each.span()) for each in words}
            yield Comment(Span(path, *comment.span()), names)


class Suppressions:
    """The comments that bear on some functions and their helpers."""

    def __init__(
        self, roots: Sequence[ir.Function], sources: Sources, used: set[Span], *outer: Span
    ) -> None:
        """Each name that silences something is added to `used`.

        `outer` are definitions that start before their functions do, as a template's does.
        """
        self._used = used
        self._roots = roots
        self._outer = outer
        self._sources = sources
        self._by_path: dict[str, list[_Silence]] = {}

    def cover(self, rule: str, site: Site) -> bool:
        """Whether a comment silences the rule there, or at any call on the way."""
        silencing = {
            place
            for span in (site.span, *site.calls)
            for comment, covered in self._silences(span.path)
            if covered.start <= span.start < covered.end
            for place, name in comment.names.items()
            if name == rule
        }
        self._used |= silencing
        return bool(silencing)

    def _silences(self, path: str) -> list[_Silence]:
        if path not in self._by_path:
            self._by_path[path] = list(self._read(path))
        return self._by_path[path]

    def _read(self, path: str) -> Iterator[_Silence]:
        source = self._sources[path]
        for comment in comments_in(source):
            start, end = source.line_bounds(comment.span.start)
            if source.code[start:end].strip():
                yield _Silence(comment, Span(path, start, end))
            elif following := self._next_statement(path, source.code, comment.span.end):
                yield _Silence(comment, following)

    def _next_statement(self, path: str, code: bytes, after: int) -> Span | None:
        boundary = _END_OF_STATEMENT.search(code, after)
        limit = boundary.start() if boundary else after
        starting = (s for s in self._spans if s.path == path and after <= s.start <= limit)
        return min(starting, key=lambda span: (span.start, -span.end), default=None)

    @cached_property
    def _spans(self) -> set[Span]:
        spans = set(self._outer)
        for root in self._roots:
            for function in ir.reachable(root):
                nodes = ir.nodes_in([function])
                spans |= {function.span, *(n.span for n in nodes if isinstance(n, _STATEMENTS))}
        return spans
