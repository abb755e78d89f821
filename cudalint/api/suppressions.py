"""`// cudalint: ignore[rule, rule] reason`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from cudalint import ir
from cudalint.analysis.trace import Site
from cudalint.source import Sources, Span
from cudalint.source.lexing import code_only, comments

DIRECTIVE = re.compile(rb"cudalint:\s*ignore\[([^\]\r\n]*)\]")
_END_OF_STATEMENT = re.compile(rb"[;{}]")
_STATEMENTS = get_args(ir.Statement)


class _Silence(NamedTuple):
    rules: frozenset[str]
    span: Span


class Suppressions:
    """The comments that bear on some functions and their helpers."""

    def __init__(self, roots: Sequence[ir.Function], sources: Sources, *outer: Span) -> None:
        """`outer` are definitions that start before their functions do, as a template's does."""
        self._roots = roots
        self._outer = outer
        self._sources = sources
        self._by_path: dict[str, list[_Silence]] = {}

    def cover(self, rule: str, site: Site) -> bool:
        """Whether a comment silences the rule there, or at any call on the way."""
        return any(
            rule in rules and covered.start <= span.start < covered.end
            for span in (site.span, *site.calls)
            for rules, covered in self._silences(span.path)
        )

    def _silences(self, path: str) -> list[_Silence]:
        if path not in self._by_path:
            has_any = b"cudalint:" in self._sources[path].data
            self._by_path[path] = list(self._read(path)) if has_any else []
        return self._by_path[path]

    def _read(self, path: str) -> Iterator[_Silence]:
        source = self._sources[path]
        code = code_only(source.data)
        for comment in comments(source.data):
            for directive in DIRECTIVE.finditer(comment[0]):
                rules = frozenset(directive[1].decode("latin-1").replace(",", " ").split())
                start, end = source.line_bounds(comment.start())
                if code[start:end].strip():
                    yield _Silence(rules, Span(path, start, end))
                elif following := self._next_statement(path, code, comment.end()):
                    yield _Silence(rules, following)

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
