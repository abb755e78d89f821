"""Loading a tile once, at the last place before its readers that every thread reaches."""

from collections.abc import Collection, Iterator, Sequence

from cudalint import ir
from cudalint.analysis.cooperation import cooperative_calls
from cudalint.rewrites import legality, steps
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.predication import preceded_for_all
from cudalint.rewrites.stage_shared.statements import exit_of, nodes_of
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.tiles import BARRIER, Tile, Workshop
from cudalint.rewrites.steps import Block, Branch, Loop, Plain, Step
from cudalint.source.edits import Edit


def site_for(survey: Survey, accesses: Sequence[Access], above: Collection[Loop] = ()) -> Step:
    """The statement to load in front of, which lies outside the loops that are `above`."""
    first = min(accesses, key=lambda each: each.span)
    found = survey.root.steps[0]
    for step in _on_the_way(survey, first.statement):
        place, parent = survey.places[step], survey.parents[step]
        scope = parent.span if isinstance(parent, Block) else step.span
        is_too_deep = any(each.loop in above for each in place.circuits)
        reaches_all = all(scope.contains(x.span) and place.leads_to(x.controls) for x in accesses)
        if place.is_uniform and reaches_all and not is_too_deep:
            found = step
    return found


def meanwhile(survey: Survey, site: Step, accesses: Sequence[Access]) -> list[ir.Node]:
    """What may run between the load and the last read."""
    readers = list(dict.fromkeys(each.statement for each in accesses))
    nodes: list[ir.Node] = []
    for step in steps.descendants(survey.parents[site]):
        if not isinstance(step, Plain) or step.span.start < site.span.start:
            continue
        if any(_may_precede(survey, site, step, each) for each in readers):
            nodes += step.nodes
        elif step in readers:
            nodes += _but_for_its_store(step)
    legality.require_no_cooperation(nodes, because="and comes between the tile's load and its use")
    return nodes


def _may_precede(survey: Survey, site: Step, first: Plain, second: Plain) -> bool:
    """In one thread, without its passing the site again."""
    own, theirs = survey.lineage(first), survey.lineage(second)
    common = [each for each in own if each in theirs]
    if any(isinstance(each, Loop) and each.span.start >= site.span.start for each in common):
        return True
    if first.span.start >= second.span.start:
        return False
    fork = common[-1]
    if any(cooperative_calls(*first.nodes)):
        return True
    if isinstance(fork, Branch):
        return first is fork.condition
    exits = (x for x in own[len(common) :] if isinstance(exit_of(x), ir.Return))
    return not any(isinstance(x, Branch) and first is not x.condition for x in exits)


def _but_for_its_store(statement: Plain) -> list[ir.Node]:
    """One that ends it comes after its reads."""
    match statement.nodes:
        case [*earlier, ir.Evaluate(expression=ir.Assign(target=target, value=value))]:
            return [*earlier, value, *ir.children(target)]
    return list(statement.nodes)


def loaded_ahead(
    shop: Workshop, site: Step, tiles: Sequence[Tile], loads: Sequence[str], reads: Sequence[Edit]
) -> list[Edit]:
    survey, layout = shop.survey, shop.layout
    plain = (each for each in steps.descendants(survey.root) if isinstance(each, Plain))
    earlier = nodes_of(*(each for each in plain if each.span.end <= site.span.start))
    place = survey.places[site]
    must_wait = bool(place.circuits) or survey.subject.effects.of(*earlier).changes_memory
    lines = [*shop.declarations(tiles), *[BARRIER] * must_wait, *loads, BARRIER]
    if not place.is_uniform:
        return preceded_for_all(shop, site, lines, reads)
    tokens = survey.code.within(site.span)
    keyword = next((each for each in tokens if not each.directive), None)
    if not keyword:
        raise RefusalError(site.span, "there is no statement here to load the tile in front of")
    own = layout.lines(survey.code.text(site.span, reads), keyword.start)
    outside = [each for each in reads if not site.span.contains(each.span)]
    return [*shop.replacing(site, site, [*lines, *own]), *outside]


def _on_the_way(survey: Survey, statement: Step) -> Iterator[Step]:
    """The statements that start before it, in the blocks round it."""
    for step in survey.lineage(statement)[1:]:
        parent = survey.parents[step]
        if isinstance(parent, Block):
            yield from parent.steps[: parent.steps.index(step) + 1]
        elif _is_governed_by(step, parent):
            yield step


def _is_governed_by(step: Step, parent: Step) -> bool:
    if isinstance(parent, Branch):
        return step in parent.arms
    return isinstance(parent, Loop) and step is parent.body
