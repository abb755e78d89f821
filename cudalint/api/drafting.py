"""Applying rewrites to a kernel in memory, and checking that the result still parses."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from cudalint import ir
from cudalint.api.survey import Sighting, scenarios_among, survey
from cudalint.api.targets import Target
from cudalint.api.usage import Neighbourhood
from cudalint.frontend.load import Request, load_unit
from cudalint.rewrites.legality import require_manageable
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.specs import Spec
from cudalint.rewrites.subject import Subject
from cudalint.source.changes import Change, changes_between
from cudalint.source.edits import Edit, edited
from cudalint.source.generated import is_enclosed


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
            around.defines(views),
            cache(partial(scenarios_among, views, self.target)),
            lambda: around.usage(views),
            options.forced_block or options.for_kernel(self.kernel).block,
        )


def applied(draft: Draft, spec: Spec) -> tuple[Draft, Plan]:
    """It raises `RefusalError`, with a span in `draft`'s text."""
    subject = draft.subject()
    plan = planned(draft.target, subject, spec)
    target = with_edits(draft.target, plan.edits)
    surveyed = survey(target, (), with_layouts=True, only=draft.kernel.name)
    parsed = [each.unit for views in surveyed for each in views]
    for message in new_errors(subject.units, draft.target, target, parsed):
        raise _broken(subject.kernel, message)
    return Draft(target, _found_again(draft, surveyed)), plan


def planned(target: Target, subject: Subject, spec: Spec) -> Plan:
    require_manageable(subject.kernel)
    if is_enclosed(subject.sources[subject.kernel.span.path], subject.kernel.span):
        raise RefusalError(subject.kernel.name_span, "`dispatch` wrote it; rewrite its original")
    try:
        plan = spec.rewrite.plan(subject, spec.arguments)
    except RecursionError:
        raise RefusalError(subject.kernel.name_span, "the kernel is nested too deeply") from None
    for unit in subject.units:
        if difference := target.difference_between_builds(unit.path):
            name = os.path.basename(unit.path)
            reason = f"{name} is built with more than one {difference}, and only one was read"
            raise RefusalError(subject.kernel.name_span, reason)
    return plan


def with_edits(target: Target, edits: Iterable[Edit]) -> Target:
    by_path = defaultdict(list)
    for edit in edits:
        by_path[edit.span.path].append(edit)
    files = ((target.project.sources[path], own) for path, own in by_path.items())
    drafts = (file.with_data(edited(file.latin1, own).encode("latin-1")) for file, own in files)
    return target._replace(project=target.project.with_drafts(drafts))


def new_errors(
    units: Iterable[ir.Unit], old: Target, new: Target, parsed: Iterable[ir.Unit] = ()
) -> Counter[str]:
    """`parsed` has the units of the new project that need not be parsed again."""
    sources, known = new.project.sources, {unit.path: unit for unit in parsed}
    found = Counter[str]()
    for before in units:
        if any(sources[path] is not old.project.sources[path] for path in before.files):
            options = new.parse_options(before.path)
            after = known.get(before.path) or load_unit(before.path, options, sources, Request())
            found += Counter(after.errors) - Counter(before.errors)
    return found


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
