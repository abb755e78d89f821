"""Mending all the expressions of one kind, on a line or in a kernel."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from cudalint.analysis.numeric.trees import Place, routes_from
from cudalint.analysis.trace import Site
from cudalint.rewrites.expressions.sharing import may_have_other_callers, require_beside_kernel
from cudalint.rewrites.expressions.text import text_of
from cudalint.rewrites.legality import require_parsed
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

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
        by_span[place.node.span].append(place)
    spans = _at_line(subject, by_span.values(), line) if line else set(by_span)
    if not spans:
        where = f" at line {line}" if line else ""
        raise RefusalError(subject.kernel.name_span, f"the kernel has no {sought}{where}")
    edits: list[Edit] = []
    assumptions: list[str] = []
    notes: list[str] = []
    refusals = []
    for span in sorted(spans, key=lambda span: (span.path, span.end, -span.start)):
        try:
            require_beside_kernel(subject, span)
            done = mend(by_span[span], edits)
        except RefusalError as refusal:
            refusals.append(refusal)
            notes.append(f"{line_name(subject, span)} is left as it is: {refusal.reason}")
            continue
        edits = [old for old in edits if not _is_superseded(old, done.edits)] + list(done.edits)
        assumptions += done.assumptions
        text = text_of(subject, by_span[span][0].owner)
        if done.assumptions and may_have_other_callers(text):
            assumptions.append(f"any other caller of `{text.home.name}` can take the same change")
        notes += done.notes
    if refusals and (line or not edits):
        raise refusals[0]
    return Plan(
        title,
        tuple(dict.fromkeys(edits)),
        tuple(dict.fromkeys(assumptions)),
        notes=tuple(dict.fromkeys(notes)),
    )


def line_name(subject: Subject, span: Span) -> str:
    is_near = span.path == subject.kernel.span.path
    return f"line {subject.line_of(span)}{'' if is_near else f' of {os.path.basename(span.path)}'}"


def _at_line(subject: Subject, groups: Iterable[Sequence[Place]], line: int) -> set[Span]:
    """Those that start there, or else those that run through it.

    One in another file is at the call that leads there, which is where it is reported.
    """
    path, places = subject.kernel.span.path, [place for group in groups for place in group]
    shown = {(each.node.span, each.node.span) for each in places if each.node.span.path == path}
    for routes in (routes_from(instance.function) for instance in subject.instances):
        sites = (
            Site(each.node.span, routes[each.owner]) for each in places if each.owner in routes
        )
        shown.update((site.span, site.within(path)) for site in sites)
    begun = [(span, at) for span, at in shown if at.path == path and subject.line_of(at) <= line]
    starting = {span for span, at in begun if subject.line_of(at) == line}
    return starting or {s for s, at in begun if line <= subject.line_of(at._replace(start=at.end))}


def _is_superseded(old: Edit, edits: Sequence[Edit]) -> bool:
    """An insertion at either end of the new text stays."""
    return any(
        new.span.start < old.span.end
        and old.span.start < new.span.end
        and new.span.contains(old.span)
        for new in edits
    )
