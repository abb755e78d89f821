"""Applying the fixes of one file's warnings in memory, until none is left."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cudalint.api.baseline import Baseline
from cudalint.api.diagnostics import FileCheck, check_file
from cudalint.api.drafting import Draft, applied
from cudalint.api.offers import Offers
from cudalint.api.report import Diagnostic, FileError, Fix, Report
from cudalint.api.survey import survey
from cudalint.api.targets import Elsewhere, Target
from cudalint.frontend.load import reusing_parses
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

    def to_fix(self, found: Sequence[Diagnostic], target: Target) -> list[Diagnostic]:
        if self.baseline:
            found = self.baseline.new_among(found, target.project.sources)
        return [each for each in found if each.is_fixed_unasked]

    def allows(self, fix: Fix) -> bool:
        return self.unsafe or fix.safety == "safe"


@reusing_parses()
def settled(
    target: Target, shown: Mapping[str, str], *, unsafe: bool, baseline: Baseline | None = None
) -> Settled:
    """`shown` is as for `check_file`. What the baseline has is left as it is."""
    report, policy = check_file(target, shown), _Policy(unsafe, baseline)
    wanted = policy.to_fix(report.diagnostics, target)
    names = dict.fromkeys(each.kernel for each in wanted if any(map(policy.allows, each.fixes)))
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
                cause = f"`{name}` needs over {_MOST_FIXES_A_KERNEL} fixes, so none was made"
                error = FileError(target.shown, cause)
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
    for diagnostic, fix in _candidates(draft, policy):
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


def _candidates(draft: Draft, policy: _Policy) -> Iterator[tuple[Diagnostic, Fix]]:
    """Each is worked out only once those before it have failed."""
    check, offers = FileCheck(draft.target, {}), Offers(draft)
    proposals, _ = check.proposals(draft.sightings, check.subject(draft.sightings))
    wanted = set(map(id, policy.to_fix([each for each, _ in proposals], draft.target)))
    pairs = [(each, spec) for each, specs in proposals if id(each) in wanted for spec in specs]
    for diagnostic, spec in sorted(pairs, key=lambda each: each[1].startswith(_LAST_RESORT)):
        yield from ((diagnostic, fix) for fix in offers.among([spec]) if policy.allows(fix))


def _is_ours(target: Target, path: str) -> bool:
    """A library that `-I` leads to, or a file that is excluded or ignored, is left alone."""
    is_in_project = path.startswith(os.path.join(target.project.root, ""))
    return path == target.path or (is_in_project and not target.leaves_out(path))
