"""How much of a kernel's work coarsening along an axis would do once."""

from typing import NamedTuple

from cudalint.analysis.effects import USUAL_TRIPS, Effects
from cudalint.rewrites.coarsen import checks
from cudalint.rewrites.coarsen.actions import Body
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.hoisting import Hoister
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.liveness import Liveness
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


class Sharing(NamedTuple):
    share: float
    """Of all the work, with each loop taken to make a usual number of trips."""
    costliest: Span | None
    """Of the shared loads and costly operations in loops."""


def sharing(subject: Subject, axis: int) -> Sharing | None:
    """Cheap arithmetic is left out, as not worth sharing alone. None if it cannot be coarsened."""
    geometry = Geometry("thread", axis)
    try:
        checks.require_coarsenable(subject, geometry)
        body = Body(subject)
        indices = Indices(body, geometry)
        dependence = Dependence(body, Liveness(body), indices.sources())
    except (RefusalError, RecursionError):
        return None
    hoister = Hoister(dependence, indices)
    total = 0
    shared: dict[Span, int] = {}
    for action in body.actions(body.root):
        loops = [
            x for x in body.loops if x.span.contains(action.span) and x.start is not action.whole
        ]
        trips = USUAL_TRIPS ** len(loops)
        total += trips * action.effects.work
        if not loops or action.has_barrier or dependence.varies(loops[-1].condition):
            continue
        parts: list[tuple[Span, Effects]] = [(action.span, action.effects)]
        if dependence.varies(action):
            parts = [(hoist.span, hoist.effects) for hoist in hoister.hoists(action)]
        shared |= {span: trips * each.work for span, each in parts if each.is_costly}
    return Sharing(
        sum(shared.values()) / (total or 1), max(shared, key=shared.__getitem__, default=None)
    )
