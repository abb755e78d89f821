"""That a tile cannot go stale, nor memory while the tile holds what was written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cudalint import ir
from cudalint.analysis.effects import Use
from cudalint.rewrites.overlap import require_untouched
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.source import Span


def staying_fresh(
    survey: Survey, tiles: Iterable[Sequence[Access]], meanwhile: Sequence[ir.Node]
) -> list[str]:
    """The assumptions. `meanwhile` is all that runs while the tiles are in use."""
    by_array: dict[str, list[Sequence[Access]]] = defaultdict(list)
    for accesses in tiles:
        by_array[accesses[0].array.name].append(accesses)
    found = []
    for name, own in by_array.items():
        written = [each for accesses in own for each in accesses if Use.WRITE in each.use]
        if written and len(own) > 1:
            raise RefusalError(written[0].span, f"another tile of `{name}` may hold this element")
        if written or survey.subject.effects.of(*meanwhile).changes_memory:
            staged = {_element(each) for each in own[0]} if written else set()
            found += require_untouched(
                survey.subject, name, meanwhile, besides=staged, reads_matter=bool(written)
            )
    return found


def _element(access: Access) -> Span:
    node = access.excerpt.node
    while isinstance(node, ir.Member):
        node = node.base
    return node.span
