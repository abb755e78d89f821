"""Applying rewrites to a kernel in memory, and checking that the result still parses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple

from cudalint import ir
from cudalint.api.report import Fix, TextEdit, safety_of
from cudalint.api.survey import Sighting, scenarios_among, survey
from cudalint.api.targets import Target
from cudalint.api.usage import Neighbourhood
from cudalint.errors import CudalintError
from cudalint.frontend.load import Request, load_unit
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.specs import Spec, parse_specs
from cudalint.rewrites.subject import Subject
from cudalint.source.changes import Change, changes_between
from cudalint.source.edits import Edit, edited


class Draft(NamedTuple):
    """One kernel, in a project that may have unsaved changes."""

    target: Target
    sightings: list[Sighting]

    @property
    def kernel(self) -> ir.Kernel:
        return self.sightings[0].kernel

    def changes_from(self, earlier: Target) -> list[Change]:
        return changes_between(earlier.project.sources, self.target.project.sources)

    def subject(self) -> Subject:
        options = self.target.options
        around = Neighbourhood(self.target, self.sightings)
        views = around.views()
        return Subject(
            [(each.unit, each.kernel) for each in views],
            self.target.project.sources,
            self.target.parse_options(views[0].unit.path).defines,
            cache(partial(scenarios_among, views, self.target)),
            lambda: around.usage(views),
            options.forced_block or options.for_kernel(self.kernel).block,
        )


def applied(draft: Draft, spec: Spec) -> tuple[Draft, Plan]:
    """It raises `RefusalError`, with a span in `draft`'s text."""
    subject = draft.subject()
    plan, target = _edited(draft, subject, spec)
    surveyed = survey(target, (), with_layouts=True, only=draft.kernel.name)
    _require_no_new_errors(subject, target, [each.unit for views in surveyed for each in views])
    return Draft(target, _found_again(draft, surveyed)), plan


class Offers:
    """Which specs apply to one kernel. Many of its findings may ask for the same edits."""

    def __init__(self, draft: Draft, *, parses: bool = True) -> None:
        """Without `parses`, a result is not checked until it is `applied`."""
        self._draft = draft
        self._parses = parses
        self._fixes: dict[str, Fix | None] = {}
        self._sound: set[tuple[Edit, ...]] = set()

    def among(self, specs: Sequence[str]) -> tuple[Fix, ...]:
        for spec in specs:
            if spec not in self._fixes:
                self._fixes[spec] = None
                # A unit that cannot be parsed may hold a launch, so that too is a reason not to.
                with suppress(RefusalError, CudalintError):
                    self._fixes[spec] = self.tried(spec)
        return tuple(filter(None, map(self._fixes.get, specs)))

    def tried(self, text: str) -> Fix:
        """It raises `RefusalError`."""
        [spec] = parse_specs([text])
        plan, target = _edited(self._draft, self._subject, spec)
        if self._parses and plan.edits not in self._sound:
            _require_no_new_errors(self._subject, target, [])
            self._sound.add(plan.edits)
        edits = _text_edits(plan.edits, self._draft.target)
        return Fix(spec.text, plan.title, safety_of(plan.assumptions), plan.assumptions, edits)

    @cached_property
    def _subject(self) -> Subject:
        return self._draft.subject()


def _edited(draft: Draft, subject: Subject, spec: Spec) -> tuple[Plan, Target]:
    try:
        plan = spec.rewrite.plan(subject, spec.arguments)
    except RecursionError:
        raise RefusalError(subject.kernel.name_span, "the kernel is nested too deeply") from None
    by_path = defaultdict(list)
    for edit in plan.edits:
        by_path[edit.span.path].append(edit)
    files = ((subject.sources[path], edits) for path, edits in by_path.items())
    drafts = (file.with_data(edited(file.latin1, edits).encode("latin-1")) for file, edits in files)
    return plan, draft.target._replace(project=draft.target.project.with_drafts(drafts))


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


def _require_no_new_errors(subject: Subject, target: Target, parsed: list[ir.Unit]) -> None:
    """`parsed` has the units of the changed project that need not be parsed again."""
    sources, known = target.project.sources, {unit.path: unit for unit in parsed}
    for before in subject.units:
        if all(sources[path] is subject.sources[path] for path in before.files):
            continue
        options = target.parse_options(before.path)
        after = known.get(before.path) or load_unit(before.path, options, sources, Request())
        for message in Counter(after.errors) - Counter(before.errors):
            raise _broken(subject.kernel, message)


def _found_again(before: Draft, surveyed: list[list[Sighting]]) -> list[Sighting]:
    """The kernel's place may have moved, but not its order among those of its name."""
    kernel = before.kernel

    def is_namesake(other: ir.Kernel) -> bool:
        return (other.qualified_name, other.span.path) == (kernel.qualified_name, kernel.span.path)

    position = list(filter(is_namesake, before.sightings[0].unit.kernels)).index(kernel)
    for sightings in surveyed:
        namesakes = list(filter(is_namesake, sightings[0].unit.kernels))
        if namesakes[position : position + 1] != [sightings[0].kernel]:
            continue
        for each in sightings:
            if cause := each.kernel.problem or next((loss.reason for loss in each.losses), None):
                raise _broken(kernel, cause)
        return sightings
    raise _broken(kernel, "the kernel is no longer found")


def _broken(kernel: ir.Kernel, cause: str) -> RefusalError:
    return RefusalError(kernel.name_span, f"the rewritten code would not compile: {cause}")
