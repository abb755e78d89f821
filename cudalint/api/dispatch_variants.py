"""A selector's variants when none is named: the cost model's best, of several kinds."""

from dataclasses import fields
from typing import Self

from cudalint.api.drafting import Draft
from cudalint.api.ranking import rank
from cudalint.api.variants import Variant
from cudalint.rewrites.expressions import CHANGED_ROUNDING
from cudalint.rewrites.rewrite import Plan, RefusalError, Relaunch
from cudalint.search.dispatch.candidates import require_self_contained

_MOST_VARIANTS = 3
"""Each one more makes the least launch that can be profiled larger."""
_HOPELESS = 2
"""One that is predicted to take this many times as long as the best is not worth a slice."""


class _Interchangeable(Variant):
    """The search leaves out what a selector could not hold, or would give results that vary."""

    def with_draft(self, draft: Draft, spec: str, plan: Plan) -> Self:
        if CHANGED_ROUNDING in plan.assumptions:
            raise RefusalError(self.draft.kernel.span, "it changes rounding")
        require_self_contained(self.draft.kernel.span, [plan])
        return super().with_draft(draft, spec, plan)


def best_few(original: Variant) -> list[Variant]:
    """It raises `RefusalError` if there is none."""
    state = {each.name: getattr(original, each.name) for each in fields(original) if each.init}
    tried = rank(_Interchangeable(**state), with_resources=False).tried
    if not tried:
        reasons = "".join(f"; {name}: {why}" for name, why in original.search.refusals.items())
        raise RefusalError(original.draft.kernel.name_span, f"no rewrite applies{reasons}")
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
