"""Diagnostics as text: one line, or a frame round the code."""

from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from cudalint.api import Diagnostic
from cudalint.api.phrases import shape_text
from cudalint.api.report import NO_BLOCK
from cudalint.cli.terminal import Painter, printable
from cudalint.source import SourceFile

_TAB = "    "
_CONTEXT = 80
"""The most characters shown before the marked code, of it, and after it."""


def concise(diagnostic: Diagnostic, paint: Painter) -> str:
    return f"{_place(diagnostic)}: {_title(diagnostic, paint)}"


def framed(diagnostic: Diagnostic, source: SourceFile, paint: Painter) -> str:
    before, marked, after = _excerpt(diagnostic, source)
    number = str(diagnostic.line)
    margin = " " * len(number)
    marks = paint(
        diagnostic.severity, f"{'^' * max(_width(marked), 1)} {printable(diagnostic.label)}"
    )
    lines = [
        _title(diagnostic, paint),
        f"{margin}{paint('frame', '-->')} {_place(diagnostic)}",
        f"{paint('frame', f'{number} |')} {before}{marked}{after}",
        f"{margin} {paint('frame', '|')} {' ' * _width(before)}{marks}",
        *(f"{margin} {paint('frame', '=')} {printable(note)}" for note in _notes(diagnostic)),
    ]
    return "\n".join([*lines, ""])


def _place(diagnostic: Diagnostic) -> str:
    return f"{printable(diagnostic.path)}:{diagnostic.line}:{diagnostic.column}"


def _title(diagnostic: Diagnostic, paint: Painter) -> str:
    heading = paint(diagnostic.severity, f"{diagnostic.severity}[{diagnostic.rule}]")
    return f"{heading}: {paint('bold', printable(diagnostic.message))}"


def _excerpt(diagnostic: Diagnostic, source: SourceFile) -> list[str]:
    line = source.line(diagnostic.line).rstrip()
    start = diagnostic.column - 1
    end = diagnostic.end_column - 1 if diagnostic.end_line == diagnostic.line else len(line)
    end = min(end, start + _CONTEXT)
    before, after = line[:start], line[end:]
    if len(before) > _CONTEXT:
        before = "..." + before[-_CONTEXT:]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT] + "..."
    return [printable(part.replace("\t", _TAB)) for part in (before, line[start:end], after)]


def _width(text: str) -> int:
    return sum(2 if east_asian_width(each) in "WF" else not combining(each) for each in text)


def _notes(diagnostic: Diagnostic) -> Iterator[str]:
    shape, source, launch = diagnostic.block
    note = f"block {shape_text(shape)}"
    if source:
        note += f", from {source}" + (f" at {launch.path}:{launch.line}" if launch else "")
    if diagnostic.instance != diagnostic.kernel:
        note += f", for `{diagnostic.instance}`"
    if launch and launch[1:] == (diagnostic.path, diagnostic.line, diagnostic.column):
        note = f"block {shape_text(shape)}" if source else ""
    if note and diagnostic.block != NO_BLOCK:
        yield note
    for related in diagnostic.related:
        yield f"{related.message} at {related.path}:{related.line}"
    for assumption in diagnostic.assumptions:
        yield f"assumes {assumption}"
    for fix in diagnostic.fixes:
        yield f"fix ({fix.safety}): {fix.title[0].lower()}{fix.title[1:]}, with --apply {fix.spec}"
    if not diagnostic.fixes:
        yield f"help: {diagnostic.advice}"
