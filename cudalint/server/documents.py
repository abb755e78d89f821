"""An open file: its text, and what is known of it."""

import asyncio
import os
import re
from collections.abc import Sequence
from functools import cached_property

from lsprotocol import types as lsp
from pygls import uris

from cudalint.api.editing.ledger import Ledger
from cudalint.api.editing.outline import Outline
from cudalint.api.editing.reading import is_opportunity
from cudalint.api.editing.values import Bounds, KernelReading
from cudalint.api.report import Diagnostic
from cudalint.server.positions import Units
from cudalint.source.text import Position

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]*")
"""`str.splitlines` also splits at form feeds and the like, which the protocol does not."""
_FURTHEST_MOVE = 50
_MARK = "\N{BYTE ORDER MARK}"


class Text:
    """One version."""

    def __init__(self, content: str, version: int, units: Units) -> None:
        self.content = content
        self.version = version
        self.units = units

    @cached_property
    def data(self) -> bytes:
        """A byte order mark becomes one blank character, since the client counts it as one."""
        return self.content.replace(_MARK, " ", self.content.startswith(_MARK)).encode(
            errors="replace"
        )

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.data)

    def changed(
        self, changes: Sequence[lsp.TextDocumentContentChangeEvent], version: int
    ) -> "Text":
        text = self
        for change in changes:
            content = change.text
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                start, end = map(text._offset, (change.range.start, change.range.end))
                content = text.content[:start] + content + text.content[end:]
            text = Text(content, version, self.units)
        return text if changes else Text(self.content, version, self.units)

    def line(self, number: int) -> str:
        return self._lines[number - 1].rstrip("\r\n") if number <= len(self._lines) else ""

    def inward(self, position: lsp.Position) -> Position:
        line = position.line + 1
        return Position(line, self.units.characters_before(self.line(line), position) + 1)

    def outward(self, position: Position) -> lsp.Position:
        return self.units.outward(self.line(position.line), position)

    def range(self, start: Position, end: Position) -> lsp.Range:
        return lsp.Range(self.outward(start), self.outward(end))

    def _offset(self, position: lsp.Position) -> int:
        return sum(map(len, self._lines[: position.line])) + self.inward(position).column - 1

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE.findall(self.content)


class Document:
    def __init__(self, uri: str, text: Text, folders: Sequence[str]) -> None:
        """`folders` are the real paths of the workspace's."""
        self.uri = uri
        self.text = text
        self.path = path_of(uri) or _made_up_path(uri, folders)
        holding = (each for each in folders if self.path.startswith(os.path.join(each, "")))
        self.folder = max(holding, key=len, default=os.path.dirname(self.path))
        self.ledger = Ledger(self.path)
        self.readings: dict[str, KernelReading] = {}
        self.shown: list[Diagnostic] | None = None
        self.shown_in: Text | None = None
        self.is_read = asyncio.Event()
        """`readings` and `shown` are of the present text."""
        self.refreshing: asyncio.Task[None] | None = None
        self.bounds: dict[str, tuple[object, list[Bounds | None]]] = {}
        """By kernel: the stamp that they are for, and one for each of its headings."""

    def stamp_of(self, kernel: str) -> object:
        """It changes with anything that bears on the kernels of that name, but not as they move."""
        parts = self.text.outline.bearing_on(kernel, self.readings[kernel].functions)
        return self.ledger.whole_readings, [each.text for each in parts]

    def bounds_of(self, kernel: str) -> list[Bounds | None] | None:
        """None if they have yet to be looked for in the present text."""
        stamp, found = self.bounds.get(kernel, (None, None))
        return found if stamp == self.stamp_of(kernel) else None

    def next_to_bound(self) -> str | None:
        kernels = (name for name, each in self.readings.items() if each.headings)
        return next((name for name in kernels if self.bounds_of(name) is None), None)

    def findings(self) -> list[Diagnostic]:
        """A hint that is yet to be looked for again stays on its line, rather than flicker."""
        found: list[Diagnostic] = []
        for name, (_, diagnostics, opportunities, *_) in self.readings.items():
            if opportunities is None:
                former = (x for x in self.shown or () if x.kernel == name and is_opportunity(x))
                opportunities = tuple(filter(None, map(self._followed, former)))
            found += (*diagnostics, *opportunities)
        return sorted(found, key=lambda each: (each.line, each.column, each.rule, each.kernel))

    def _followed(self, hint: Diagnostic) -> Diagnostic | None:
        wanted = self.shown_in and self.shown_in.line(hint.line)
        for shift in sorted(range(max(-_FURTHEST_MOVE, 1 - hint.line), _FURTHEST_MOVE), key=abs):
            if self.text.line(hint.line + shift) == wanted:
                return hint._replace(line=hint.line + shift, end_line=hint.end_line + shift)
        return None

    def may_depend_on(self, path: str, *versions: Text) -> bool:
        """Whether that file is one of its headers, or may include it or launch its kernels."""
        if path in self.ledger.files:
            return True
        hosts = {each.name for each in self.text.outline.parts if each.is_host} - {"main"}
        names = [*self.readings, *hosts, os.path.basename(self.path)] if self.readings else []
        return any(name in each.content for name in names for each in versions)


def path_of(uri: str) -> str | None:
    path = uris.to_fs_path(uri) if uris.uri_scheme(uri) == "file" else None
    return path and os.path.realpath(path)


def _made_up_path(uri: str, folders: Sequence[str]) -> str:
    """For a buffer that has never been saved."""
    name = re.sub(r"\W", "_", uri)[-100:]
    return os.path.join(folders[0] if folders else os.getcwd(), f"{name}.cu")
