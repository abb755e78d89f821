"""Reading source files, and turning byte offsets into lines and columns."""

import codecs
import os
import re
import stat
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from cudalint.errors import CudalintError
from cudalint.source.lexing import DIRECTIVE, LAUNCH_TEXT, code_only, without_comments
from cudalint.source.span import Span

CHINESE = "GB18030"
"""It includes GBK."""
MOST_SOURCE_BYTES = 16 << 20
_MOST_TEXT_BYTES = 1024 << 20

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_WIDE_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
)
_TWO_BYTES = re.compile(rb"[\x81-\xfe](.)", re.DOTALL)
_LINE_END = re.compile(rb"\r\n?|\n")


class Position(NamedTuple):
    """Both start at 1, and the column counts characters."""

    line: int
    column: int


class SourceFile:
    """A file as the parser sees it: its bytes on disk, or UTF-8 if it was `transcoded`."""

    def __init__(
        self, path: str, data: bytes, *, transcoded: bool = False, encoding: str = "UTF-16-LE"
    ) -> None:
        self.path = path
        self.data = data
        self.transcoded = transcoded
        self.encoding = encoding
        """What it was transcoded from, if it was."""
        self.is_draft = False
        """It has changes that are not on disk."""

    @property
    def encoded(self) -> bytes:
        """As it is, or would be, on disk."""
        if not self.transcoded:
            return self.data
        mark = "" if self.encoding == CHINESE else "\N{BYTE ORDER MARK}"
        return f"{mark}{self.data.decode()}".encode(self.encoding)

    @cached_property
    def latin1(self) -> str:
        """One character for each byte of `data`."""
        return self.data.decode("latin-1")

    @cached_property
    def code(self) -> bytes:
        """`data` with comments and literals blanked."""
        return code_only(self.data)

    @cached_property
    def may_launch(self) -> bool:
        return bool(LAUNCH_TEXT.search(self.data))

    @cached_property
    def directives(self) -> list[tuple[Span, str]]:
        """The preprocessor's, as Latin-1 and without comments."""
        found = DIRECTIVE.finditer(without_comments(self.data))
        return [(Span(self.path, *each.span()), each[0].decode("latin-1")) for each in found]

    @cached_property
    def is_unicode(self) -> bool:
        return self.encoding != CHINESE and _is_text_in(self.data, "utf-8")

    def with_data(self, data: bytes) -> "SourceFile":
        draft = SourceFile(self.path, data, transcoded=self.transcoded, encoding=self.encoding)
        draft.is_draft = True
        return draft

    def position(self, offset: int) -> Position:
        line = max(bisect_right(self._line_starts, offset), 1)
        before = self.data[self._line_starts[line - 1] : offset]
        return Position(line, len(_decode(before)) + 1)

    def line(self, number: int) -> str:
        """The text of a line, without its line end."""
        if number > len(self._line_starts):
            return ""
        return self.text(*self.line_bounds(self._line_starts[number - 1])).rstrip("\r\n")

    def line_bounds(self, offset: int) -> tuple[int, int]:
        """Where the line at `offset` starts, and where the next one does."""
        starts = self._line_starts
        line = max(bisect_right(starts, offset), 1)
        return starts[line - 1], starts[line] if line < len(starts) else len(self.data)

    def text(self, start: int, end: int) -> str:
        return _decode(self.data[start:end])

    @cached_property
    def _line_starts(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        return [first, *(match.end() for match in _LINE_END.finditer(self.data))]


class Sources(dict[str, SourceFile]):
    """Files by real path, each read once. One that cannot be read is empty."""

    def __init__(
        self,
        behind: "Sources | None" = None,
        known: Mapping[str, SourceFile] = {},
        *,
        asked: set[str] | None = None,
    ) -> None:
        """What is not `known` comes from `behind`, or else from disk, and is added to `asked`."""
        super().__init__(known)
        self.behind = behind
        self._asked = asked

    def __missing__(self, path: str) -> SourceFile:
        if self._asked is not None:
            self._asked.add(path)
        try:
            source = read_source(path) if self.behind is None else self.behind[path]
        except CudalintError:
            source = SourceFile(path, b"")
        self[path] = source
        return source


def read_source(path: str, most_bytes: int = MOST_SOURCE_BYTES) -> SourceFile:
    """Raises `CudalintError` with the bare cause, such as "permission denied"."""
    try:
        status = os.stat(path)
        # Opening a pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise CudalintError("not a regular file")
        if status.st_size > most_bytes:
            raise CudalintError(f"larger than the limit of {most_bytes >> 20} MB")
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise CudalintError((error.strerror or "cannot be read").lower()) from None
    encoding = next((name for mark, name in _WIDE_ENCODINGS if data.startswith(mark)), "")
    if encoding:
        data = data.decode(encoding, "replace")[1:].encode()
    elif _is_chinese(data):
        encoding, data = CHINESE, data.decode(CHINESE).encode()
    if b"\0" in data:
        raise CudalintError("binary file, not source code")
    return SourceFile(path, data, transcoded=bool(encoding), encoding=encoding)


def read_text(path: str) -> str:
    """A file of settings or flags. Bytes that are not UTF-8 are kept, as they are in paths."""
    source = read_source(path, _MOST_TEXT_BYTES)
    data = source.encoded if source.encoding == CHINESE else source.data
    return data.decode("utf-8-sig", "surrogateescape")


def _is_chinese(data: bytes) -> bool:
    """GBK must be decoded, since the second byte of a character may be a backslash.

    Latin-1 may pass for it, but seldom has two accented letters in a row.
    """
    if data.isascii() or _is_text_in(data, "utf-8") or not _is_text_in(data, CHINESE):
        return False
    seconds = _TWO_BYTES.findall(data)
    return 2 * sum(not each.isascii() for each in seconds) >= len(seconds)


def _is_text_in(data: bytes, encoding: str) -> bool:
    return data.decode(encoding, "replace").encode(encoding) == data


def _decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
