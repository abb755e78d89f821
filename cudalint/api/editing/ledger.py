"""What is known of one open file's kernels, and which of them an edit has outdated."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cudalint.api.editing.outline import Outline, Part
from cudalint.api.editing.values import Heading, KernelReading, Note, Reading
from cudalint.api.report import Diagnostic, Location
from cudalint.source.text import Position


class _Entry(NamedTuple):
    reading: KernelReading
    parts: list[Part]
    """Those that bore on it, when it was read."""


class Ledger:
    def __init__(self, path: str) -> None:
        self.files: frozenset[str] = frozenset()
        self.whole_readings = 0
        self._path = path
        self._entries: dict[str, _Entry] = {}
        self._whole: Outline | None = None
        """Of the last time that all of the file was read."""

    def forget(self) -> None:
        """Something outside the file has changed."""
        self._whole = None

    def outdated(self, outline: Outline) -> set[str] | None:
        """The names of the kernels to read again, or None for the whole file."""
        if not self._whole or self._whole.context != outline.context:
            return None
        known = {each.text for each in self._whole.parts}
        changed = [each for each in outline.parts if each.text not in known and not each.is_broken]
        if any(b"cudaLaunch" in each.text for each in changed):
            return None  # Its kernel cannot be told from the text.
        fresh = {name for each in changed for name in each.kernels} - self._entries.keys()
        return fresh | {name for name in self._entries if self._parts_now(name, outline) is None}

    def record(self, reading: Reading, outline: Outline, names: Collection[str] | None) -> None:
        if names is None:
            self._entries, self._whole, self.files = {}, outline, frozenset()
            self.whole_readings += 1
        self.files |= reading.files
        for name in {*reading.kernels, *(names or ())}:
            own = reading.kernels.get(name, KernelReading())
            self._entries[name] = _Entry(own, outline.bearing_on(name, own.functions))

    def readings(self, outline: Outline) -> Iterator[tuple[str, KernelReading]]:
        """Those that still hold, moved to where their code now is."""
        for name, (reading, parts) in self._entries.items():
            if (now := self._parts_now(name, outline)) is not None:
                yield name, _Move(self._path, parts, now).reading(reading)

    def _parts_now(self, name: str, outline: Outline) -> list[Part] | None:
        """None if any has changed. One that is half typed is taken to be as it was."""
        reading, before = self._entries[name]
        now = outline.bearing_on(name, reading.functions)
        is_same = len(before) == len(now) and all(
            (new.is_broken and new.name == old.name)
            or (new.text, new.at.column, False) == (old.text, old.at.column, old.is_broken)
            for old, new in zip(before, now, strict=False)
        )
        return now if is_same else None


class _Move:
    """Whatever lies in a half-typed part is dropped, since its place is not known."""

    def __init__(self, path: str, before: Sequence[Part], now: Sequence[Part]) -> None:
        self._path = path
        self._starts = [each.at for each in before]
        self._shifts = [
            None if new.is_broken else new.at.line - old.at.line
            for old, new in zip(before, now, strict=True)
        ]

    def reading(self, old: KernelReading) -> KernelReading:
        if all(each == 0 for each in self._shifts):
            return old
        return old._replace(
            headings=tuple(filter(None, map(self._heading, old.headings))),
            diagnostics=self._diagnostics(old.diagnostics),
            opportunities=old.opportunities and self._diagnostics(old.opportunities),
            notes=tuple(filter(None, map(self._note, old.notes))),
        )

    def _shift(self, line: int, column: int) -> int | None:
        return self._shifts[max(bisect_right(self._starts, (line, column)) - 1, 0)]

    def _heading(self, old: Heading) -> Heading | None:
        status, lines, _ = old
        if (shift := self._shift(status.line, status.column)) is None:
            return None
        moved = range(lines.start + shift, lines.stop + shift)
        return old._replace(status=status._replace(line=status.line + shift), lines=moved)

    def _note(self, old: Note) -> Note | None:
        if (shift := self._shift(*old.start)) is None:
            return None
        start, end = (Position(line + shift, column) for line, column in (old.start, old.end))
        return old._replace(start=start, end=end)

    def _diagnostics(self, old: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
        return tuple(filter(None, map(self._diagnostic, old)))

    def _diagnostic(self, old: Diagnostic) -> Diagnostic | None:
        if (shift := self._shift(old.line, old.column)) is None:
            return None
        return old._replace(
            line=old.line + shift,
            end_line=old.end_line + shift,
            related=tuple(filter(None, map(self._location, old.related))),
            block=old.block._replace(launch=old.block.launch and self._location(old.block.launch)),
        )

    def _location(self, old: Location) -> Location | None:
        shift = self._shift(old.line, old.column) if old.path == self._path else 0
        return None if shift is None else old._replace(line=old.line + shift)
