"""Applying the fixes of one file's warnings in memory, until none is left."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from cudalint.api.diagnostics import check_file, diagnostics_of
from cudalint.api.drafting import Draft, applied
from cudalint.api.report import Diagnostic, FileError, Fix, Report
from cudalint.api.survey import survey
from cudalint.api.targets import Target, is_excluded
from cudalint.project import SettingsFinder
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.specs import parse_specs
from cudalint.rules import rule_named
from cudalint.source.changes import Change, changes_between

_MOST_FIXES_A_KERNEL = 200
_LAST_RESORT = "stage-shared"
"""Other fixes may make it needless, and are harder to apply to what it leaves."""


class Fixed(NamedTuple):
    """A fix that was applied. Its spec is for the text that the fixes before it left."""

    rule: str
    path: str
    kernel: str
    fix: Fix


class Settled(NamedTuple):
    before: Report
    fixed: tuple[Fixed, ...] = ()
    changes: tuple[Change, ...] = ()


def settled(target: Target, shown: Mapping[str, str], *, unsafe: bool) -> Settled:
    """`shown` is as for `check_file`."""
    report = check_file(target, shown)
    names = dict.fromkeys(each.kernel for each in report.diagnostics if _allowed(each, unsafe))
    rules = tuple(name for name in target.options.rules if rule_named(name).severity != "hint")
    current = target._replace(options=target.options._replace(rules=rules))
    fixed: list[Fixed] = []
    for name in names:
        namesakes = survey(current, shown, with_layouts=True, only=name)
        for position in range(len(namesakes)):
            if position:
                namesakes = survey(current, shown, with_layouts=True, only=name)
            draft, own = _settled_kernel(Draft(current, namesakes[position]), unsafe)
            if len(own) < _MOST_FIXES_A_KERNEL:
                current, fixed = draft.target, [*fixed, *own]
            else:
                error = FileError(target.shown, f"the fixes of `{name}` never end; none was made")
                report = report._replace(errors=(*report.errors, error))
    changes = changes_between(target.project.sources, current.project.sources)
    return Settled(report, tuple(fixed), tuple(changes))


def _settled_kernel(draft: Draft, unsafe: bool) -> tuple[Draft, list[Fixed]]:
    fixed: list[Fixed] = []
    while len(fixed) < _MOST_FIXES_A_KERNEL and (step := _next_fix(draft, unsafe)):
        draft, done = step
        fixed.append(done)
    return draft, fixed


def _next_fix(draft: Draft, unsafe: bool) -> tuple[Draft, Fixed] | None:
    found = diagnostics_of(draft.target, draft.sightings)
    candidates = [(each, fix) for each in found for fix in _allowed(each, unsafe)]
    for diagnostic, fix in sorted(candidates, key=lambda x: x[1].spec.startswith(_LAST_RESORT)):
        try:
            after, plan = applied(draft, *parse_specs([fix.spec]))
        except RefusalError:
            continue
        if plan.relaunch and not any(each.launches for each in draft.subject().usage.callers):
            continue  # Its launches are out of sight, and would be left wrong.
        changes = after.changes_from(draft.target)
        if changes and all(_is_ours(draft.target, each.path) for each in changes):
            return after, Fixed(diagnostic.rule, diagnostic.path, diagnostic.kernel, fix)
    return None


def _allowed(diagnostic: Diagnostic, unsafe: bool) -> list[Fix]:
    if diagnostic.severity == "hint":
        return []
    return [each for each in diagnostic.fixes if unsafe or each.safety == "safe"]


def _is_ours(target: Target, path: str) -> bool:
    """A library that `-I` leads to, or a folder that the settings exclude, is left alone."""
    is_in_project = path.startswith(os.path.join(target.project.root, ""))
    return path == target.path or (is_in_project and not is_excluded(path, SettingsFinder()))
