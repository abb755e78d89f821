"""Hovers, inlay hints and code lenses."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from cudalint.api.editing.values import Bounds, Heading, Note
from cudalint.api.phrases import counted, plural, shape_text
from cudalint.api.report import Diagnostic
from cudalint.server.documents import Document
from cudalint.server.titles import per_warp
from cudalint.source.text import Position

_LANES_A_ROW = 16
_MOST_BLOCKS = 3
_PLACES = {"global": "sector", "shared": "bank", "branch": "arm"}


def hover(document: Document, position: lsp.Position) -> lsp.Hover | None:
    at = document.text.inward(position)
    around = [each for each in _notes(document) if each.start <= at < each.end]
    if not around:
        return None
    note = max(around, key=lambda each: (each.start, -each.end.line, -each.end.column))
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, _described(note))
    return lsp.Hover(content, document.text.range(note.start, note.end))


def inlay_hints(document: Document, within: lsp.Range) -> list[lsp.InlayHint]:
    """An access with no conflict, or one that takes a single sector, goes without."""
    first, last = map(document.text.inward, (within.start, within.end))
    return [
        lsp.InlayHint(
            document.text.outward(each.end),
            plural(each.cost, "sector") if each.kind == "global" else f"{each.cost}-way",
            tooltip=f"{_cost(each)}: {each.pattern}",
            padding_left=True,
        )
        for each in _notes(document)
        if each.kind != "branch" and each.cost > 1 and first <= each.end <= last
    ]


def code_lenses(document: Document) -> Iterator[lsp.CodeLens]:
    for name, reading in document.readings.items():
        own = [each for each in document.shown or () if each.kernel == name]
        bounds = dict(enumerate(document.bounds_of(name) or ()))
        for position, heading in enumerate(reading.headings):
            others = [each.lines for each in reading.headings if each is not heading]
            found = [x for x in own if not any(x.line in lines for lines in others)]
            start = Position(heading.lines.start, 1)
            command = lsp.Command(_summary(heading, found, bounds.get(position)), "")
            yield lsp.CodeLens(document.text.range(start, start), command)


def _notes(document: Document) -> list[Note]:
    """A helper that several kernels call has the worst of theirs."""
    notes = (each for reading in document.readings.values() for each in reading.notes)
    by_cost = sorted(notes, key=lambda each: each.cost / each.ideal)
    return sorted({(x.start, x.end): x for x in by_cost}.values(), key=lambda each: each.end)


def _summary(heading: Heading, found: list[Diagnostic], bounds: Bounds | None) -> str:
    shapes = ", ".join(map(shape_text, heading.blocks[:_MOST_BLOCKS])) or "unknown"
    shapes += ", ..." * (len(heading.blocks) > _MOST_BLOCKS)
    figures = list(per_warp(bounds)) if bounds else []
    premise = _premise(heading, bounds) if bounds and figures else ""
    parts = [f"block {shapes}{premise}", *figures, counted(found)]
    if heading.status.status != "analyzed":
        parts.append("checked in part" if heading.status.status == "partial" else "not checked")
    return " \N{MIDDLE DOT} ".join(parts)


def _premise(heading: Heading, bounds: Bounds) -> str:
    """Which block and instantiation the figures are for, where there was a choice."""
    block = f" at {shape_text(bounds.block)}" * (heading.blocks != (bounds.block,))
    instance = f" as {bounds.instance}" * bool(bounds.instance)
    return f" (costed{block}{instance})" if block or instance else ""


def _cost(note: Note) -> str:
    if note.kind == "global":
        ideal = "the ideal" if note.cost <= note.ideal else f"where {note.ideal} would do"
        return f"{plural(note.cost, 'sector')} a request, {ideal}"
    if note.kind == "shared":
        return f"{note.cost}-way bank conflict" if note.cost > 1 else "No bank conflict"
    return f"A warp runs {note.cost} arms in turn" if note.cost > 1 else "No divergence"


def _described(note: Note) -> str:
    block = f"a block of {shape_text(note.block)}{', which is a guess' * (not note.is_block_known)}"
    heading = f"**{_cost(note)}**\n\n{note.subject[0].upper()}{note.subject[1:]}: {note.pattern}."
    return f"{heading}\n\n```text\n{_picture(note)}\n```\n\nFor one warp of {block}."


def _picture(note: Note) -> str:
    rows = []
    for first in range(0, len(note.lanes), _LANES_A_ROW):
        lanes = range(first, first + _LANES_A_ROW)
        places = ["." if note.lanes[lane] is None else note.lanes[lane] for lane in lanes]
        for label, cells in (("lane", lanes), (_PLACES[note.kind], places)):
            rows.append(f"{label:<6}" + "".join(f"{each:>3}" for each in cells))
        rows.append("")
    return "\n".join(rows).rstrip()
