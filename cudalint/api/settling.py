"""Applying the fixes of one file's warnings in memory, until none is left."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cudalint.api.baseline import Baseline
from cudalint.api.diagnostics import check_file, diagnostics_of
from cudalint.api.drafting import Draft, applied
from cudalint.api.report import Diagnostic, FileError, Fix, Report
from cudalint.api.survey import survey
from cudalint.api.targets import Elsewhere, Target
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.specs import parse_specs
from cudalint.rules import HINT_RULES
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


class _Policy(NamedTuple):
    unsafe: bool
    baseline: Baseline | None

    def choices(self, found: Sequence[Diagnostic], target: Target) -> list[tuple[Diagnostic, Fix]]:
        if self.baseline:
            found = self.baseline.new_among(found, target.project.sources)
        pairs = ((each, fix) for each in found for fix in each.automatic_fixes)
        return [(each, fix) for each, fix in pairs if self.unsafe or fix.safety == "safe"]


def settled(
    target: Target, shown: Mapping[str, str], *, unsafe: bool, baseline: Baseline | None = None
) -> Settled:
    """`shown` is as for `check_file`. What the baseline has is left as it is."""
    report, policy = check_file(target, shown), _Policy(unsafe, baseline)
    names = dict.fromkeys(each.kernel for each, _ in policy.choices(report.diagnostics, target))
    rules = tuple(name for name in target.options.rules if name not in HINT_RULES)
    elsewhere = Elsewhere(target, shown)
    current = target._replace(options=target.options._replace(rules=rules))
    fixed: list[Fixed] = []
    for name in names:
        namesakes = survey(current, elsewhere, with_layouts=True, only=name)
        for position in range(len(namesakes)):
            if position:
                namesakes = survey(current, elsewhere, with_layouts=True, only=name)
            draft, own = _settled_kernel(Draft(current, namesakes[position]), policy)
            if len(own) < _MOST_FIXES_A_KERNEL:
                current, fixed = draft.target, [*fixed, *own]
            else:
                error = FileError(target.shown, f"the fixes of `{name}` never end; none was made")
                report = report._replace(errors=(*report.errors, error))
    changes = changes_between(target.project.sources, current.project.sources)
    return Settled(report, tuple(fixed), tuple(changes))


def _settled_kernel(draft: Draft, policy: _Policy) -> tuple[Draft, list[Fixed]]:
    fixed: list[Fixed] = []
    while len(fixed) < _MOST_FIXES_A_KERNEL and (step := _next_fix(draft, policy)):
        draft, done = step
        fixed.append(done)
    return draft, fixed


def _next_fix(draft: Draft, policy: _Policy) -> tuple[Draft, Fixed] | None:
    candidates = policy.choices(diagnostics_of(draft.target, draft.sightings), draft.target)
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


def _is_ours(target: Target, path: str) -> bool:
    """A library that `-I` leads to, or a file that is excluded or ignored, is left alone."""
    is_in_project = path.startswith(os.path.join(target.project.root, ""))
    return path == target.path or (is_in_project and not target.leaves_out(path))
