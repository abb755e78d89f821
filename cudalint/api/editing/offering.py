"""The rewrites to offer at a place: fixes of findings, and refactorings that need none."""

from collections.abc import Container, Iterator
from contextlib import suppress

from cudalint.api.diagnostics import FileCheck
from cudalint.api.drafting import Draft
from cudalint.api.editing.snapshots import Snapshot, target_in
from cudalint.api.editing.trials import begin_trials, choice_of, draft_for, drafts_of
from cudalint.api.editing.values import Choice, Offer
from cudalint.api.offers import Offers
from cudalint.api.report import Fix
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.frontend.load import reusing_parses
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
    "uncoalesced-access": "the access is coalesced",
    "divergent-branch": "a split warp runs it once",
    "global-accumulator": "no store on every trip",
    "double-promotion": "no double-precision instructions here",
    "slow-math": "a few instructions in place of a call",
    "local-array": "the array can stay in registers",
    "index-overflow": "the product no longer wraps",
    "shared-reuse": "a block loads each element once",
    "redundant-thread-work": "work that threads repeat is shared",
    "unroll-opportunity": "fewer instructions a trip",
    "missing-restrict": "nvcc may keep or reorder loads",
}
"""By rule, for when the cost model sees no change or has no answer."""


@reusing_parses()
def fixes_of(snapshot: Snapshot, kernel: str, lines: Container[int] | None = None) -> list[Offer]:
    """One for each finding and fix, or only for the findings that start on those `lines`."""
    return [each for x in drafts_of(target_in(snapshot), kernel) for each in _fixes(x, lines)]


@reusing_parses()
def refactorings_at(snapshot: Snapshot, kernel: str, name_line: int, line: int) -> list[Offer]:
    """On the kernel's own head, each takes the most costly place."""
    draft = draft_for(target_in(snapshot), Choice(kernel, name_line, ""))
    offers, found = Offers(draft), []
    for pattern, title in _REFACTORINGS.items():
        spec = pattern.format(line=f":line={line}" * (line > name_line))
        try:
            found.append(_offer(draft, offers.tried(spec)))
        except RefusalError as error:
            refusal = described(error, draft.target)
            found.append(Offer(choice_of(draft, spec), title, refusal=refusal))
    return found


def described(error: RefusalError, target: Target) -> str:
    path = error.span.path
    line = target.project.sources[path].position(error.span.start).line
    return f"{error.reason} ({'line ' if path == target.path else f'{path}:'}{line})"


def _fixes(draft: Draft, lines: Container[int] | None) -> Iterator[Offer]:
    check, offers, trials = FileCheck(draft.target, {}), Offers(draft), begin_trials(draft)
    proposals, _ = check.proposals(draft.sightings, check.subject(draft.sightings))
    for diagnostic, specs in proposals:
        fixes = offers.among(specs) if lines is None or diagnostic.line in lines else ()
        effect = _EFFECTS.get(diagnostic.rule, "")
        for fix in fixes:
            with suppress(RefusalError, CudalintError):
                trials.after(fix.spec)  # It refuses one whose result does not parse.
                yield _offer(draft, fix)._replace(fixes=(diagnostic,), effect=effect)


def _offer(draft: Draft, fix: Fix) -> Offer:
    choice = choice_of(draft, fix.spec)
    digest = hash((draft.kernel.name_span, fix.edits or fix.spec))
    return Offer(choice, fix.title, fix.assumptions, digest=digest)
