"""What `verify` is to compare: two files, or a kernel and what rewrites make of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cudalint.api.choosing import Found, found_in, kernels_of
from cudalint.api.diagnostics import fixes_offered
from cudalint.api.drafting import Draft
from cudalint.api.pairing import Pair, pair_instances
from cudalint.api.rewriting import Refusal, chained, holding_line
from cudalint.api.targets import Target
from cudalint.rewrites.rewrite import LaunchChange
from cudalint.rewrites.specs import Spec, parse_specs


class Comparison(NamedTuple):
    pair: Pair
    spec: str | None = None
    relaunches: tuple[LaunchChange, ...] = ()
    assumptions: tuple[str, ...] = ()
    is_spare: bool = False
    """It is run only if nothing else gives a verdict on its kernel."""


def with_rewrites(
    target: Target, name: str | None, specs: Sequence[Spec]
) -> Iterator[Comparison | Refusal]:
    for found in holding_line(target, kernels_of(target, name), specs[0].arguments.line):
        yield from _rewritten(target, found, specs)


def with_offered_fixes(target: Target, name: str | None) -> Iterator[Comparison | Refusal]:
    """And each kernel with itself, which shows its races where no fix gives a verdict."""
    for found in kernels_of(target, name):
        offered = fixes_offered(target, found.sightings)
        for fix in offered:
            yield from _rewritten(target, found, parse_specs([fix.spec]))
        for pair in pair_instances(found, [found], target.shown):
            yield Comparison(pair, is_spare=bool(offered))


def _rewritten(
    target: Target, found: Found, specs: Sequence[Spec]
) -> Iterator[Comparison | Refusal]:
    outcome = chained(Draft(target, found.sightings), specs)
    if isinstance(outcome, Refusal):
        yield outcome
        return
    draft, plans = outcome
    spec = "+".join(each.text for each in specs)
    relaunches = tuple(plan.relaunch for plan in plans if plan.relaunch)
    assumptions = tuple(dict.fromkeys(each for plan in plans for each in plan.assumptions))
    for pair in pair_instances(found, [found_in(*draft)], target.shown):
        yield Comparison(pair, spec, relaunches, assumptions)
