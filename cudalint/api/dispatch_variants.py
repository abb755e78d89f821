"""The variants that a selector holds: those that are named, or else the cost model's best."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Self

from cudalint.api.drafting import Draft
from cudalint.api.ranking import rank
from cudalint.api.rewriting import Refusal, chained, refusal_of
from cudalint.api.variants import Variant
from cudalint.rewrites.expressions import CHANGED_ROUNDING
from cudalint.rewrites.rewrite import Plan, RefusalError, Relaunch
from cudalint.rewrites.specs import Spec, parse_specs
from cudalint.search.dispatch.candidates import Candidate, require_self_contained

_MOST_VARIANTS = 3
"""Each one more makes the least launch that can be profiled larger."""
_HOPELESS = 2
"""One that is predicted to take this many times as long as the best is not worth a slice."""
_GENERAL = ("coarsen", "coarsen:level=block", "resize-block", "unroll")
"""For a kernel that the cost model has nothing to offer. Only a card can say if they pay."""


class _Interchangeable(Variant):
    """The search leaves out what a selector could not hold, or would give results that vary."""

    def with_draft(self, draft: Draft, spec: str, plan: Plan) -> Self:
        if CHANGED_ROUNDING in plan.assumptions:
            raise RefusalError(self.draft.kernel.span, "it changes rounding")
        require_self_contained(self.draft.kernel.span, [plan])
        return super().with_draft(draft, spec, plan)


def candidate_of(original: Draft, chain: Sequence[Spec]) -> Candidate | Refusal:
    outcome = chained(original, chain)
    if isinstance(outcome, Refusal):
        return outcome
    draft, plans = outcome
    candidate = Candidate(draft.subject(), tuple(each.text for each in chain), tuple(plans))
    try:
        require_self_contained(original.kernel.span, plans)
    except RefusalError as error:
        return refusal_of(original.target, original.kernel.name, candidate.spec, error)
    return candidate


def usual_candidates(original: Draft, costed: Variant | None) -> list[Candidate]:
    """It raises `RefusalError` if there is none."""
    if costed and (best := _best_few(costed)):
        return [Candidate(each.draft.subject(), each.specs, each.plans) for each in best]
    outcomes = [candidate_of(original, [spec]) for spec in parse_specs(_GENERAL)]
    if found := [each for each in outcomes if isinstance(each, Candidate)]:
        return found[:_MOST_VARIANTS]
    reasons = (f"`{x.spec}`, line {x.line}: {x.reason}" for x in outcomes if isinstance(x, Refusal))
    raise RefusalError(original.kernel.name_span, f"no variant was found ({'; '.join(reasons)})")


def _best_few(original: Variant) -> list[Variant]:
    state = {each.name: getattr(original, each.name) for each in fields(original) if each.init}
    tried = rank(_Interchangeable(**state), with_resources=False).tried
    least = min(each.prediction.cycles for each in (original, *tried))
    by_kind: dict[frozenset[str], Variant] = {}
    for variant in tried:
        if not by_kind or variant.prediction.cycles <= least * _HOPELESS:
            by_kind.setdefault(_kind(variant), variant)
    return list(by_kind.values())[:_MOST_VARIANTS]


def _kind(variant: Variant) -> frozenset[str]:
    """Its rewrites, whatever their factors and axes."""
    return frozenset(
        plan.relaunch.part if isinstance(plan.relaunch, Relaunch) else spec.partition(":")[0]
        for spec, plan in zip(variant.specs, variant.plans, strict=True)
    )
