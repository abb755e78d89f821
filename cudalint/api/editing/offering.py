"""The rewrites to offer at a place: fixes of findings, and refactorings that need none."""

from collections.abc import Iterator

from cudalint.api.diagnostics import diagnostics_of
from cudalint.api.drafting import Draft
from cudalint.api.editing.reading import EveryFile
from cudalint.api.editing.snapshots import Snapshot, target_in
from cudalint.api.editing.values import Choice, Offer
from cudalint.api.offers import Offers
from cudalint.api.report import Diagnostic, Fix
from cudalint.api.survey import survey
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import RefusalError

_REFACTORINGS = {
    "coarsen:factor=2": "Coarsen threads by 2",
    "coarsen:factor=4": "Coarsen threads by 4",
    "coarsen:factor=8": "Coarsen threads by 8",
    "unroll{line}": "Unroll the loop",
    "unroll-unmerge{line}": "Unroll the loop and keep its paths apart",
    "stage-shared{line}": "Stage in shared memory",
}
_EFFECTS = {
    "uncoalesced-access": "{sectors} sectors a request could be {ideal_sectors}",
    "divergent-branch": "a split warp runs it once",
    "global-accumulator": "one store, in place of one on every trip",
    "double-promotion": "no double-precision instructions here",
    "slow-math": "a few instructions in place of a call",
    "local-array": "the array can stay in registers",
    "index-overflow": "the product no longer wraps",
    "shared-reuse": "up to {reuse} loads of an element become 1",
    "redundant-thread-work": "{repeated_percent}% of the work is done once for {factor} threads",
    "unroll-opportunity": "fewer instructions a trip",
    "missing-restrict": "nvcc may keep or reorder loads",
}
"""By rule, where the rewrite's own title does not say."""


def fixes_of(snapshot: Snapshot, kernel: str) -> list[Offer]:
    """One for each finding and fix."""
    return [
        Offer(_choice(draft, fix.spec), _title(fix, each), fix.assumptions, fixes=(each,))
        for draft in drafts_of(target_in(snapshot), kernel)
        for each in diagnostics_of(*draft)
        for fix in each.fixes
    ]


def refactorings_at(snapshot: Snapshot, kernel: str, name_line: int, line: int) -> list[Offer]:
    """On the kernel's own head, each takes the most costly place."""
    draft = draft_for(target_in(snapshot), Choice(kernel, name_line, ""))
    offers, found = Offers(draft), []
    for pattern, title in _REFACTORINGS.items():
        choice = _choice(draft, pattern.format(line=f":line={line}" * (line > name_line)))
        try:
            fix = offers.tried(choice.spec)
        except RefusalError as error:
            found.append(Offer(choice, title, refusal=described(error, draft.target)))
        else:
            found.append(Offer(choice, fix.title, fix.assumptions))
    return found


def drafts_of(target: Target, kernel: str) -> Iterator[Draft]:
    surveyed = survey(target, EveryFile(), with_layouts=True, only=kernel)
    return (Draft(target, sightings) for sightings in surveyed)


def draft_for(target: Target, choice: Choice) -> Draft:
    for draft in drafts_of(target, choice.kernel):
        if _choice(draft, choice.spec) == choice:
            return draft
    raise CudalintError(f"`{choice.kernel}` is no longer at line {choice.line}")


def described(error: RefusalError, target: Target) -> str:
    path = error.span.path
    line = target.project.sources[path].position(error.span.start).line
    return f"{error.reason} ({'line ' if path == target.path else f'{path}:'}{line})"


def _choice(draft: Draft, spec: str) -> Choice:
    path, start, _ = draft.kernel.name_span
    return Choice(draft.kernel.name, draft.target.project.sources[path].position(start).line, spec)


def _title(fix: Fix, diagnostic: Diagnostic) -> str:
    effect = _EFFECTS.get(diagnostic.rule, "").format_map(diagnostic.metrics)
    return f"{fix.title}; {effect}" if effect else fix.title
