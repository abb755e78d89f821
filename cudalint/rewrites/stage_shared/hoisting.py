"""Loading a tile once, at the last place before its readers that every thread reaches."""

from collections.abc import Collection, Iterator, Sequence

from cudalint import ir
from cudalint.rewrites import legality, steps
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.controls import Circuit
from cudalint.rewrites.stage_shared.statements import nodes_of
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
        is_too_deep = any(isinstance(x, Circuit) and x.loop in above for x in place.controls)
        reaches_all = all(scope.contains(x.span) and place.leads_to(x.controls) for x in accesses)
        if place.is_uniform and reaches_all and not is_too_deep:
            found = step
    return found


def meanwhile(survey: Survey, site: Step, accesses: Sequence[Access]) -> list[ir.Node]:
    """What may run between the load and the last read."""
    last = max(accesses, key=lambda each: each.span).statement
    later = (each for each in survey.lineage(last) if each.span.start >= site.span.start)
    loops = [each for each in later if isinstance(each, Loop)]
    is_looped, end = bool(loops), (loops or [last])[0].span.end
    plain = (each for each in steps.descendants(survey.parents[site]) if isinstance(each, Plain))
    nodes = nodes_of(*(each for each in plain if site.span.start <= each.span.start < end))
    legality.require_no_cooperation(nodes, because="and comes between the tile's load and its use")
    match nodes[-1]:
        case ir.Evaluate(expression=ir.Assign(target=target, value=value)) if not is_looped:
            # The store that ends it comes after the reads.
            return [*nodes[:-1], value, *ir.children(target)]
    return nodes


def loaded_ahead(
    shop: Workshop, site: Step, tiles: Sequence[Tile], loads: Sequence[str], reads: Sequence[Edit]
) -> list[Edit]:
    survey, layout = shop.survey, shop.layout
    plain = (each for each in steps.descendants(survey.root) if isinstance(each, Plain))
    earlier = nodes_of(*(each for each in plain if each.span.end <= site.span.start))
    is_repeated = any(isinstance(each, Circuit) for each in survey.places[site].controls)
    must_wait = is_repeated or survey.subject.effects.of(*earlier).changes_memory
    lines = [*shop.declarations(tiles), *[BARRIER] * must_wait, *loads, BARRIER]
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
