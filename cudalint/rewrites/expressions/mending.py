"""Mending all the expressions of one kind, on a line or in a kernel."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from cudalint import ir
from cudalint.rewrites.legality import require_parsed
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit


class Place(Protocol):
    @property
    def node(self) -> ir.Expression: ...


AnyPlace = TypeVar("AnyPlace", bound=Place)


class Mend(NamedTuple):
    edits: Sequence[Edit]
    assumptions: Sequence[str] = ()
    notes: Sequence[str] = ()


def mend_all(
    subject: Subject,
    line: int | None,
    places: Iterable[AnyPlace],
    mend: Callable[[list[AnyPlace], list[Edit]], Mend],
    *,
    title: str,
    sought: str,
) -> Plan:
    """All those at `line` or none; without one, as many as can be.

    `mend` is given those that share one text, and the edits so far. Inner ones come first, and an
    edit takes the place of earlier ones in the text that it replaces.
    """
    require_parsed(subject)
    by_span = defaultdict(list)
    for place in places:
        if place.node.span.path == subject.kernel.span.path:
            by_span[place.node.span].append(place)
    spans = _at_line(subject, list(by_span), line) if line else list(by_span)
    if not spans:
        where = f"at line {line}" if line else "in this file"
        raise RefusalError(subject.kernel.name_span, f"the kernel has no {sought} {where}")
    edits: list[Edit] = []
    assumptions: list[str] = []
    notes: list[str] = []
    refusals = []
    for span in sorted(spans, key=lambda span: (span.end, -span.start)):
        try:
            done = mend(by_span[span], edits)
        except RefusalError as refusal:
            refusals.append(refusal)
            notes.append(f"line {subject.line_of(span)} is left as it is: {refusal.reason}")
            continue
        edits = [old for old in edits if not _is_superseded(old, done.edits)] + list(done.edits)
        assumptions += done.assumptions
        notes += done.notes
    if refusals and (line or not edits):
        raise refusals[0]
    return Plan(
        title,
        tuple(dict.fromkeys(edits)),
        tuple(dict.fromkeys(assumptions)),
        notes=tuple(dict.fromkeys(notes)),
    )


def _at_line(subject: Subject, spans: list[Span], line: int) -> list[Span]:
    """Those that start there, or else those that run through it."""
    begun = [span for span in spans if subject.line_of(span) <= line]
    starting = [span for span in begun if subject.line_of(span) == line]
    return starting or [s for s in begun if line <= subject.line_of(s._replace(start=s.end))]


def _is_superseded(old: Edit, edits: Sequence[Edit]) -> bool:
    return old.span.start < old.span.end and any(new.span.contains(old.span) for new in edits)
