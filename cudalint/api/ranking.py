"""Searching one kernel's rewrites, and saying how each fared."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cudalint.api.optimizations import Candidate, Estimate, KernelOptimization
from cudalint.api.phrases import shape_text
from cudalint.api.rewriting import Applied
from cudalint.api.variants import Variant, recount_registers
from cudalint.search import chains, reasons
from cudalint.search.model import Prediction

_FINALISTS = 3
_MOST_RUNNERS_UP = 4
_SECONDS_FOR_PTXAS = 2.5
"""Beyond the end of the search. After that the guessed registers stand."""


class Ranking(NamedTuple):
    original: Variant
    finalists: list[Variant]
    """Those that are worth having, best first."""
    tried: list[Variant]
    """Best first, without the original."""


def rank(original: Variant, *, with_resources: bool = True) -> Ranking:
    tried = [each for each in chains.explore(original) if each is not original]
    finalists = _worthwhile(tried, original)[:_FINALISTS]
    if finalists and with_resources:
        original.search.progress("counting registers")
        deadline = original.search.deadline + _SECONDS_FOR_PTXAS
        recount_registers([original, *finalists], deadline=deadline)
    return Ranking(original, _worthwhile(finalists, original), sorted(tried, key=chains.score))


def described(ranking: Ranking, winner: Variant | None) -> KernelOptimization:
    original = ranking.original
    best, search = (winner or original).prediction, original.search
    used = {spec.partition(":")[0] for each in ranking.tried for spec in each.specs}
    losers = [each for each in ranking.tried if each is not winner][:_MOST_RUNNERS_UP]
    return KernelOptimization(
        original.draft.kernel.name,
        _estimate(original.prediction),
        _candidate(winner, original) if winner else None,
        applied_in(winner) if winner else (),
        tuple(
            _candidate(each, original)._replace(
                lost_because=reasons.why_it_lost(each.prediction, best, to_the_original=not winner)
            )
            for each in losers
        ),
        tuple((name, why) for name, why in search.refusals.items() if name not in used),
        len(ranking.tried),
        tuple(_premises(original)),
    )


def applied_in(variant: Variant) -> tuple[Applied, ...]:
    steps = zip(variant.specs, variant.plans, strict=True)
    return tuple(Applied(spec, plan.title, plan.assumptions, plan.notes) for spec, plan in steps)


def speedup_of(variant: Variant, original: Variant) -> float:
    return round(original.prediction.cycles / variant.prediction.cycles, 3)


def _worthwhile(variants: Sequence[Variant], original: Variant) -> list[Variant]:
    gaining = (each for each in variants if speedup_of(each, original) >= chains.WORTHWHILE)
    return sorted(
        (x for x in gaining if chains.score(x) < chains.score(original)), key=chains.score
    )


def _candidate(variant: Variant, original: Variant) -> Candidate:
    return Candidate(variant.spec, speedup_of(variant, original), _estimate(variant.prediction))


def _estimate(prediction: Prediction) -> Estimate:
    demand = prediction.demand
    return Estimate(
        demand.grid,
        demand.block,
        demand.sectors,
        demand.bank_conflicts,
        demand.barriers,
        demand.shared_bytes,
        prediction.registers,
        "ptxas" if prediction.is_compiled else "guess",
        prediction.occupancy,
        reasons.LIMITS[prediction.limit],
    )


def _premises(original: Variant) -> Iterator[str]:
    launch, search = original.launch, original.search
    block, grid, values = launch.launching
    sizes = [f"{name}={value}" for name, value in values.items() if isinstance(value, int)]
    shapes = [f"a grid of {shape_text(grid or (1, 1, 1))}", f"blocks of {shape_text(block)}"]
    origin = "; not all were stated, so give --grid and --arg for your own" * launch.is_made_up
    yield ", ".join([*shapes, *sizes]) + origin
    if len(original.version.sighting.kernel.instances) > 1:
        yield f"the instantiation `{original.version.instance.name}`"
    if original.has_guessed_trips:
        yield "a guess at how long the loops that depend on data run; give --arg trips_LINE=N"
    if original.profile.omissions:
        yield f"leaving out {', '.join(dict.fromkeys(original.profile.omissions.values()))}"
    if search.is_cut_short:
        yield "a search that ran out of time"
