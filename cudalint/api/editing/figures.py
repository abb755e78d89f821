"""What the cost model says of a kernel, and of a rewrite of it.

A title or a lens has no room to say what was left out, so then it gets no figures.
"""

from functools import lru_cache
from math import inf

from cudalint.analysis.cost import ledger
from cudalint.api import sizing
from cudalint.api.choosing import found_in
from cudalint.api.drafting import Draft
from cudalint.api.editing.trials import Trials
from cudalint.api.editing.values import Bounds, Gain
from cudalint.api.ranking import speedup_of
from cudalint.api.variants import Search, Variant, card_of, original_of
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import RefusalError
from cudalint.search.launches import profiled, stated_launch

_NOTHING_GIVEN = sizing.given_by(None, None, None, None)


def gain_of(trials: Trials, spec: str) -> Gain | None:
    if not (original := _original(trials)):
        return None
    try:
        draft, plan = trials.after(spec)
        rewritten = original.with_draft(draft, spec, plan)
    except (RefusalError, CudalintError):
        return None
    before, after = original.prediction, rewritten.prediction
    if inf in (before.cycles, after.cycles):
        return None
    return Gain(
        speedup_of(rewritten, original),
        (before.demand.sectors, after.demand.sectors),
        (before.demand.bank_conflicts, after.demand.bank_conflicts),
    )


def bounds_of(draft: Draft) -> Bounds | None:
    versions = found_in(*draft).versions
    if not versions or not all(each.is_whole for each in draft.sightings):
        return None
    version = max(versions, key=lambda each: each.instance.function in each.sighting.launches)
    side = sizing.side_of(version)
    launch = stated_launch(side, sizing.given_to(version, side, _NOTHING_GIVEN))
    profile = profiled(side, launch.of_any_size)
    if profile.omissions:
        return None
    found = ledger.bounds_of(ledger.charges(profile))
    return Bounds(
        {name: (str(each.formula), each.is_exact) for name, each in found.items()},
        launch.launching.block,
        version.instance.name if len(versions) > 1 or version.instance.guessed else "",
    )


@lru_cache(maxsize=1)
def _original(trials: Trials) -> Variant | None:
    draft = trials.draft
    try:
        original = original_of(found_in(*draft), _NOTHING_GIVEN, Search(card_of(draft.target)))
    except CudalintError:
        return None
    return (
        original if original.version.sighting.is_whole and not original.profile.omissions else None
    )
