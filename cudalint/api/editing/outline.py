"""A file cut into functions and the rest, to tell which kernels an edit could bear on.

It goes by the text, so it errs towards more. It decides what is analysed again, never a finding.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from cudalint.api.survey import launched_in
from cudalint.source import SourceFile
from cudalint.source.lexing import DIRECTIVE, blank, code_only
from cudalint.source.text import Position

_BOUNDARY = re.compile(rb"[{};]")
_WORD = re.compile(r"[^\W\d]\w*")
_VISIBLE = re.compile(rb"\S")
_SCOPE = re.compile(rb"(?:\bnamespace[\w\s:]*|\bextern\s*)\Z")
_BRACKETS = rb"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*+\)"
_HEAD = re.compile(
    rb"(?:template\s*<[^{};()]*>)?(?:__launch_bounds__\s*%s|[^()=])*?[\s*&](\w+)\s*%s\s*"
    % (_BRACKETS, _BRACKETS)
)
_CALLED_UNNAMED = re.compile(rb"operator|begin|end|get|[A-Z\d_]+")
"""Or a macro, which may define anything."""
_TAKES_ONLY_DATA = re.compile(
    rb"[\w\s]*\bvoid\s+\w+\s*\((?:\s*(?:const[\w\s*]*|\w+\s+\w+|"
    rb"(?:float|double|char|half|int|unsigned)[\w\s]*\*[\w\s]*)(?:,|(?=\))))*+\)\s*"
)
_KERNEL_START = re.compile(rb"^(?:[ \t]*template[^\n{};]*\n)?[^\n]*?__global__", re.MULTILINE)
_LAYOUT_DIRECTIVE = re.compile(rb"^[ \t]*#(?![ \t]*pragma)", re.MULTILINE)
_MOST_HEAD_BYTES = 4000


class Part(NamedTuple):
    text: bytes
    at: Position
    last_line: int
    name: str = ""
    """A function's. Any other part may bear on every kernel."""
    head: bytes = b""
    is_broken: bool = False
    """It is half typed: its braces do not match."""

    @property
    def is_kernel(self) -> bool:
        return b"__global__" in self.head

    @property
    def is_host(self) -> bool:
        return bool(self.name) and not self.is_kernel and b"__device__" not in self.head

    @property
    def kernels(self) -> set[str]:
        """The names of those that it defines, or seems to launch."""
        return {self.name} if self.is_kernel else launched_in(SourceFile("", self.text))

    @property
    def words(self) -> frozenset[str]:
        return _words(self.text)


class _Cut(NamedTuple):
    start: int
    end: int
    is_broken: bool = False


class Outline:
    def __init__(self, data: bytes) -> None:
        self._source = SourceFile("", data)
        code = code_only(data)
        self._directives = [each.span() for each in DIRECTIVE.finditer(code)]
        self._code = DIRECTIVE.sub(lambda each: blank(each[0]), code)
        is_balanced = self._code.count(b"{") == self._code.count(b"}")
        self._cuts = list(_cuts(self._code, is_balanced))
        broken = [code[start:end] for start, end, is_broken in self._cuts if is_broken]
        macros = [code[start:end] for start, end in self._directives]
        if broken and (
            any(map(_LAYOUT_DIRECTIVE.search, broken))
            or any(each.count(b"{") != each.count(b"}") for each in macros)
        ):
            self._cuts = [_Cut(0, len(data))]  # The braces may well match once it is preprocessed.
            self._code = b""
        self.parts = list(self._parts())
        self._bearing: dict[tuple[str, frozenset[str]], list[Part]] = {}

    @cached_property
    def repaired(self) -> bytes:
        """The text, with whatever is half typed emptied so that it cannot swallow the rest."""
        data = bytearray(self._source.data)
        for start, end, _ in (each for each in self._cuts if each.is_broken):
            part = self._part(start, end)
            body = start + len(part.head)
            data[body:end] = blank(part.text[len(part.head) :])
            if part.name and end - body > 1 and data[end - 1] == ord(" "):
                opening, closing = b"{}" if part.is_kernel else b"; "
                data[body], data[end - 1] = opening, closing
            else:
                data[start:end] = blank(part.text)
        return bytes(data)

    @cached_property
    def context(self) -> list[bytes]:
        return [each.text for each in self.parts if not each.name and not each.is_broken]

    @cached_property
    def function_names(self) -> set[str]:
        return {each.name for each in self.parts if each.name}

    def bearing_on(self, kernel: str, functions: frozenset[str]) -> list[Part]:
        """In order. Of the other kernels there are only the heads, which launches must match."""
        if (kernel, functions) not in self._bearing:
            self._bearing[kernel, functions] = self._parts_for(kernel, functions)
        return self._bearing[kernel, functions]

    def _parts_for(self, kernel: str, functions: Iterable[str]) -> list[Part]:
        wanted = {*functions, *self._callers_of(kernel), *self._context_words} & self.function_names
        waiting = list(wanted)
        for name in waiting:
            for part in self._by_name[name]:
                if name == kernel or not part.is_kernel:
                    named = part.words & self.function_names - wanted
                    fresh = {each for each in named if self._may_answer(each, part)}
                    wanted |= fresh
                    waiting += fresh
        return [
            each._replace(text=each.head) if each.is_kernel and each.name != kernel else each
            for each in self.parts
            if each.name in wanted or not (each.name or each.is_broken)
        ]

    def _may_answer(self, name: str, caller: Part) -> bool:
        """A host function that takes only numbers and buffers, and returns nothing, cannot."""
        callees = self._by_name[name]
        if not all(each.is_host and _TAKES_ONLY_DATA.fullmatch(each.head) for each in callees):
            return True
        return bool(re.search(rb"%s\s*\([^;]*&" % re.escape(name.encode()), caller.text))

    def _callers_of(self, kernel: str) -> set[str]:
        """With the kernel itself."""
        names, hosts = {kernel}, [each for each in self.parts if each.is_host]
        while fresh := {x.name for x in hosts if x.name not in names and names & x.words}:
            names |= fresh
        is_hidden = not names.isdisjoint(self._context_words - {"main"})
        return names | {each.name for each in hosts} if is_hidden else names

    @cached_property
    def _by_name(self) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for part in self.parts:
            found[part.name].append(part)
        return found

    @cached_property
    def _context_words(self) -> frozenset[str]:
        return frozenset().union(*map(_words, self.context))

    def _parts(self) -> Iterator[Part]:
        done = 0
        for start, end, is_broken in self._cuts:
            yield from self._between(done, start)
            yield self._part(start, end)._replace(is_broken=is_broken)
            done = end
        yield from self._between(done, len(self._source.data))

    def _between(self, start: int, end: int) -> Iterator[Part]:
        """Directives, and comments that may silence something."""
        if b"cudalint" in self._source.data[start:end]:
            yield self._placed(start, end)
        elif b"#" in self._source.data[start:end]:
            yield from (self._placed(*x) for x in self._directives if start <= x[0] < end)

    def _part(self, start: int, end: int) -> Part:
        part, body = self._placed(start, end), self._code.find(b"{", start, end)
        is_short = 0 <= body - start <= _MOST_HEAD_BYTES
        name = _function_name(self._code[start:body]) if is_short else ""
        if not name or _LAYOUT_DIRECTIVE.search(part.text):
            return part
        return part._replace(name=name, head=part.text[: body - start])

    def _placed(self, start: int, end: int) -> Part:
        source = self._source
        return Part(source.data[start:end], source.position(start), source.position(end).line)


@lru_cache(512)
def _words(text: bytes) -> frozenset[str]:
    return frozenset(_WORD.findall(code_only(text).decode(errors="replace")))


@lru_cache(512)
def _function_name(head: bytes) -> str:
    found = _HEAD.fullmatch(head)
    is_plain = found and b"operator" not in head and not _CALLED_UNNAMED.fullmatch(found[1])
    return found[1].decode() if found and is_plain else ""


def _cuts(code: bytes, is_balanced: bool) -> Iterator[_Cut]:
    position = 0
    while first := _VISIBLE.search(code, position):
        start, boundary = first.start(), _BOUNDARY.search(code, first.start())
        body = boundary.start() if boundary else len(code)
        if restart := _next_kernel(code, start, body):
            cut = _Cut(start, restart, is_broken=True)
        elif not boundary or boundary[0] != b"{" or _SCOPE.search(code, start, body):
            cut = _Cut(start, min(body + 1, len(code)))
        else:
            end = _closing(code, body) if is_balanced else _end_by_indentation(code, start, body)
            cut = _Cut(start, end, code.count(b"{", body, end) != code.count(b"}", body, end))
        yield cut
        position = cut.end


def _next_kernel(code: bytes, start: int, body: int) -> int | None:
    """Where one starts, if a head before it is unfinished."""
    if b"__global__" not in code[start:body]:
        return None
    *earlier, last = _KERNEL_START.finditer(code, code.rfind(b"\n", 0, start) + 1, body)
    before = code[start : last.start()]
    is_open = before.count(b"(") > before.count(b")") and last.start() > start
    return last.start() if earlier or is_open else None


def _closing(code: bytes, opening: int) -> int:
    depth = 0
    for brace in _BOUNDARY.finditer(code, opening):
        depth += (brace[0] == b"{") - (brace[0] == b"}")
        if not depth:
            return brace.end()
    return len(code)


def _end_by_indentation(code: bytes, start: int, body: int) -> int:
    """After the first `}` that is indented no further than the head, or before the next head."""
    line_end = code.find(b"\n", body) % (len(code) + 1)
    if (end := _closing(code, body)) <= line_end:
        return end
    margin = start - code.rfind(b"\n", 0, start) - 1
    outdented = rb"\n[ \t]{0,%d}(?:(\})|(?=template\b|__\w+__\s|\w[\w \t*&:<>,]*\s\w+\s*\())"
    found = re.compile(outdented % margin).search(code, body)
    if found and found[1]:
        return found.end()
    return body + len(code[body : found.start() if found else None].rstrip())
