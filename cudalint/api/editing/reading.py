"""The findings and notes of a file's kernels."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator

from cudalint import ir
from cudalint.api.diagnostics import FileCheck
from cudalint.api.editing.notes import notes_of
from cudalint.api.editing.snapshots import Snapshot, target_in
from cudalint.api.editing.values import Heading, KernelReading, Reading
from cudalint.api.report import Diagnostic, KernelStatus
from cudalint.api.survey import Sighting, Survey
from cudalint.api.targets import Target, is_excluded
from cudalint.frontend.load import reusing_parses
from cudalint.frontend.parse import prepare_for_many
from cudalint.project import SettingsFinder
from cudalint.project.database import USUAL_PLACES
from cudalint.project.paths import upwards
from cudalint.project.settings import SETTINGS_FILES
from cudalint.rewrites.subject import Subject
from cudalint.rules import rule_named


class EveryFile:
    """The kernels of a header are reported when it is open, and not through its includers."""

    def __contains__(self, _: object) -> bool:
        return True


@reusing_parses()
def read(snapshot: Snapshot, names: Collection[str] | None, *, is_quick: bool) -> Reading:
    """Of the kernels that have these names, or of all. Diagnostics come without their fixes."""
    files = set(_settings_files(snapshot.path))
    if is_excluded(snapshot.path, SettingsFinder()):
        return Reading({}, frozenset(files))
    target = target_in(snapshot)
    prepare_for_many(target.parse_options(target.path))
    slow = {name for name in target.options.rules if rule_named(name).needs_fix}
    rules = tuple(name for name in target.options.rules if not is_quick or name not in slow)
    check = FileCheck(target._replace(options=target.options._replace(rules=rules)), {})
    found = check.survey(EveryFile(), names)
    kernels: dict[str, KernelReading] = defaultdict(KernelReading)
    diagnostics = [x for x in check.of_launches(found) if names is None or x.kernel in names]
    for sightings in found.kernels:
        subject = check.subject(sightings)
        own, status = check.of_kernel(sightings, subject, tries_every_fix=False)
        own = check.confirmed(own)
        diagnostics += (each for each in own if each.rule not in slow)
        hints = (each._replace(fixes=()) for each in own if each.rule in slow)
        before = kernels[status.name]
        kernels[status.name] = before._replace(
            headings=(*before.headings, _heading(subject, status)),
            opportunities=None if is_quick and slow else (*(before.opportunities or ()), *hints),
            notes=(*before.notes, *notes_of(subject, target.project.sources[target.path])),
            functions=before.functions | _functions(sightings),
        )
    for each in (*diagnostics, *check.of_comments(is_whole_file=False)):
        before = kernels[each.kernel]
        kernels[each.kernel] = before._replace(diagnostics=(*before.diagnostics, each))
    files |= {*target.project.reached_from(target.path), *_files(found), *_build_files(target)}
    return Reading(dict(kernels), frozenset(files))


def is_opportunity(diagnostic: Diagnostic) -> bool:
    return rule_named(diagnostic.rule).needs_fix


def _heading(subject: Subject, status: KernelStatus) -> Heading:
    span = subject.kernel.span
    lines = range(subject.line_of(span), subject.line_of(span._replace(start=span.end)) + 1)
    ways = (way for each in subject.instances for way in subject.scenarios_of(each))
    return Heading(status, lines, tuple(dict.fromkeys(x.runs[0].shape for x in ways if x.evidence)))


def _functions(sightings: list[Sighting]) -> frozenset[str]:
    roots = [instance.function for each in sightings for instance in each.kernel.instances]
    callers = [x.function for each in sightings for site in each.sites for x in site.callers]
    called = [each for root in roots for each in ir.reachable(root)]
    return frozenset(each.name for each in (*called, *callers) if not each.library)


def _files(found: Survey) -> Iterator[str]:
    for sighting in (each for sightings in found.kernels for each in sightings):
        yield from sighting.unit.files
        yield from (x.function.span.path for site in sighting.sites for x in site.callers)


def _build_files(target: Target) -> Iterator[str]:
    yield from filter(None, [target.project.database.path])
    yield from target.project.flags_of(target.path).response_files


def _settings_files(path: str) -> Iterator[str]:
    for folder in upwards(os.path.dirname(path)):
        yield from (os.path.join(folder, name) for name in (*SETTINGS_FILES, *USUAL_PLACES))
