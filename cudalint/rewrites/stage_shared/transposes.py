"""Staging a read that is strided along x and contiguous along y."""

from collections.abc import Iterator, Sequence
from functools import partial

from cudalint.analysis.effects import Use
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.controls import Circuit
from cudalint.rewrites.stage_shared.freshness import staying_fresh
from cudalint.rewrites.stage_shared.gathering import (
    Gathering,
    Group,
    groups_of,
    is_contiguous,
    is_strided,
)
from cudalint.rewrites.stage_shared.hoisting import loaded_ahead, meanwhile, site_for
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.tiles import Opportunity, Staged, Workshop, named


def transposes(
    survey: Survey, capacity: Capacity, accesses: Sequence[Access]
) -> Iterator[Opportunity]:
    reads = [
        each
        for each in accesses
        if each.use is Use.READ
        and each.address.is_total
        and is_strided(survey, each)
        and is_contiguous(survey, each, 1)
        and capacity.likely_extent(1) > 1
    ]
    for group in groups_of(reads):
        yield Opportunity(group.members, group.leader.span, 1, partial(_stage, group=group))


def _stage(shop: Workshop, group: Group) -> Staged:
    survey = shop.survey
    site = site_for(survey, group.members)
    place = survey.places[site]
    controls = group.leader.controls[len(place.controls) :]
    for each in controls:
        if isinstance(each, Circuit):
            raise RefusalError(each.span, "not all threads of a block get to this loop")
    gathering = Gathering(shop, group, place, controls, None)
    return Staged(
        f"Stage {named(group.members)} in a transposed tile",
        loaded_ahead(shop, site, [gathering.tile], gathering.load(), gathering.edits()),
        [gathering.tile],
        partial(staying_fresh, survey, [group.members], meanwhile(survey, site, group.members)),
    )
