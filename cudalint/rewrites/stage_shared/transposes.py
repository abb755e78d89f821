"""Staging a read or a store that is strided along x and contiguous along y."""

from collections.abc import Iterator, Sequence
from functools import partial

from cudalint import ir
from cudalint.analysis.effects import Use
from cudalint.rewrites import legality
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
from cudalint.rewrites.stage_shared.predication import guards_of, reached_by_all
from cudalint.rewrites.stage_shared.statements import nodes_of
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.tiles import BARRIER, Opportunity, Staged, Workshop, named
from cudalint.rewrites.steps import Loop


def transposes(
    survey: Survey, capacity: Capacity, accesses: Sequence[Access]
) -> Iterator[Opportunity]:
    found = [
        each
        for each in accesses
        if each.address.is_total
        and is_strided(survey, each)
        and is_contiguous(survey, each, 1)
        and capacity.likely_extent(1) > 1
    ]
    for group in groups_of([each for each in found if each.use is Use.READ]):
        yield Opportunity(group.members, group.leader.span, 1, partial(_stage_read, group=group))
    for store in filter(_ends_its_statement, found):
        yield Opportunity([store], store.span, 1, partial(_stage_store, store=store))


def _ends_its_statement(access: Access) -> bool:
    """So nothing in it can tell that the store is put off."""
    match access.statement.nodes:
        case [ir.Evaluate(expression=ir.Assign(operator="", target=target))]:
            return target is access.excerpt.node
    return False


def _stage_store(shop: Workshop, store: Access) -> Staged:
    survey, layout, statement = shop.survey, shop.layout, store.statement
    parent = survey.parents[statement]
    if isinstance(parent, Loop) and statement is not parent.body:
        raise RefusalError(store.span, "no barrier can follow a store in the head of a loop")
    because = "which the new barriers would come between"
    legality.require_no_cooperation(statement.nodes, because=because)
    place, guards = survey.throughout(statement), guards_of(survey, statement)
    gathering = Gathering(shop, Group(store, [store]), place, guards, None)
    work = layout.lines(survey.code.text(statement.span, gathering.edits()), statement.span.start)
    is_last = not store.circuits and nodes_of(survey.root)[-1] is statement.nodes[0]

    def written(flag: str) -> list[str]:
        return [
            *shop.declarations([gathering.tile]),
            *(layout.braced([f"if ({flag})"], work) if flag else work),
            BARRIER,
            *gathering.store(),
            *[BARRIER] * (not is_last),
        ]

    edits = reached_by_all(shop, statement, written)
    return Staged(
        f"Store {named([store])} through a transposed tile", edits, [gathering.tile], list
    )


def _stage_read(shop: Workshop, group: Group) -> Staged:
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
