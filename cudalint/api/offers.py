"""Which rewrites apply to a kernel, and whether their results would parse."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.api.drafting import Draft, new_errors, planned, with_edits
from cudalint.api.report import Fix, TextEdit, safety_of
from cudalint.api.targets import Target
from cudalint.api.usage import Neighbourhood
from cudalint.errors import CudalintError
from cudalint.rewrites.legality import size_of
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.specs import parse_specs
from cudalint.rewrites.subject import Subject
from cudalint.source.edits import Edit

_MOST_WORK = 100_000
"""For one kernel: its nodes, times the specs that are tried on it."""
_MOST_UNSEEN_UNITS = 12
"""A rewrite must parse them all, which is too slow for what may never be asked for."""


class Attempt(NamedTuple):
    """A fix whose result has yet to be parsed."""

    fix: Fix
    edits: tuple[Edit, ...]
    units: Sequence[ir.Unit]


class Offers:
    """For one kernel. Many of its findings may ask for the same spec."""

    def __init__(self, draft: Draft) -> None:
        self.attempts: list[Attempt] = []
        self._draft = draft
        self._fixes: dict[str, Fix | None] = {}

    def among(self, specs: Sequence[str]) -> tuple[Fix, ...]:
        for spec in specs:
            if spec not in self._fixes and len(self._fixes) < self._most_tries:
                self._fixes[spec] = None
                # A unit that cannot be parsed may hold a launch, so that too is a reason not to.
                with suppress(RefusalError, CudalintError):
                    self._fixes[spec] = self.tried(spec)
        return tuple(filter(None, map(self._fixes.get, specs)))

    def tried(self, text: str) -> Fix:
        """It raises `RefusalError`."""
        [spec] = parse_specs([text])
        plan = planned(self._draft.target, self._subject, spec)
        edits = _text_edits(plan.edits, self._draft.target)
        fix = Fix(spec.text, plan.title, safety_of(plan.assumptions), plan.assumptions, edits)
        self.attempts.append(Attempt(fix, plan.edits, self._subject.units))
        return fix

    @cached_property
    def _subject(self) -> Subject:
        return self._draft.subject()

    @cached_property
    def _most_tries(self) -> int:
        if len(Neighbourhood(*self._draft).unseen_units()) > _MOST_UNSEEN_UNITS:
            return 0
        return _MOST_WORK // max(size_of(self._draft.kernel), 1)


def unparsable(target: Target, by_kernel: Iterable[Sequence[Attempt]]) -> list[Fix]:
    """Fixes of different kernels share a parse, or a file's time would grow with its square."""
    batches: list[list[Attempt]] = []
    attempts: list[Attempt] = []
    for own in by_kernel:
        attempts += own
        vacant = batches.copy()
        for attempt in {each.edits: each for each in own}.values():
            if batch := next((x for x in vacant if _are_apart([*x, attempt])), None):
                vacant = [each for each in vacant if each is not batch]
                batch.append(attempt)
            else:
                batches.append([attempt])
    failed = {each.edits for batch in batches for each in _failures(target, batch)}
    return [each.fix for each in attempts if each.edits in failed]


def _are_apart(batch: Sequence[Attempt]) -> bool:
    spans = sorted((edit.span, at) for at, each in enumerate(batch) for edit in each.edits)
    return all(
        first.path != second.path or first.end < second.start or owner == other
        for (first, owner), (second, other) in pairwise(spans)
    )


def _failures(target: Target, batch: Sequence[Attempt]) -> Iterator[Attempt]:
    changed = with_edits(target, [edit for each in batch for edit in each.edits])
    units = {unit.path: unit for each in batch for unit in each.units}
    errors = Counter[str]()
    try:
        errors = new_errors(units.values(), target, changed)
    except CudalintError as error:
        errors[str(error)] += 1
    if errors and len(batch) == 1:
        yield from batch
    elif errors:
        yield from _failures(target, batch[::2])
        yield from _failures(target, batch[1::2])


def _text_edits(edits: Sequence[Edit], target: Target) -> tuple[TextEdit, ...]:
    """None at all if a file's encoding is unknown, since its text would not survive as Unicode."""
    sources = target.project.sources
    if not all(sources[each.span.path].is_unicode for each in edits):
        return ()
    return tuple(
        TextEdit(
            target.shown_path(path),
            *sources[path].position(start),
            *sources[path].position(end),
            text.encode("latin-1").decode(errors="replace"),
        )
        for (path, start, end), text in sorted(dict.fromkeys(edits), key=lambda each: each.span)
    )
