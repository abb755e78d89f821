"""How much of a kernel's work coarsening along an axis would do once."""

from math import prod
from typing import NamedTuple

from cudalint.analysis.effects import USUAL_TRIPS, Effects, Use
from cudalint.analysis.unrolling import constant_trips
from cudalint.rewrites.coarsen import checks
from cudalint.rewrites.coarsen.actions import Action, Body
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.hoisting import Hoister
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.liveness import Liveness
from cudalint.rewrites.coarsen.planning import arrange
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Loop
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


class Sharing(NamedTuple):
    """Each loop is taken to make a usual number of trips."""

    of_all_work: float
    of_heavy_work: float
    """Counting only what changes from trip to trip, since the compiler hoists the rest."""
    heaviest: Span


def sharing(subject: Subject, axis: int) -> Sharing | None:
    """None if no loop has heavy work to share, or if the kernel cannot be coarsened."""
    geometry = Geometry("thread", axis)
    try:
        checks.require_coarsenable(subject, geometry)
        body = Body(subject)
        indices = Indices(body, geometry)
        dependence, _, _, pinned = arrange(body, Liveness(body), indices, geometry)
    except (RefusalError, RecursionError):
        return None
    hoister = Hoister(dependence, indices)
    work = heavy_work = shared_work = 0
    savings: dict[Span, int] = {}
    for action in body.actions(body.root):
        loops = _loops_round(body, action)
        trips = prod(min(constant_trips(x.nodes[0]) or USUAL_TRIPS, USUAL_TRIPS) for x in loops)
        work += trips * action.effects.work
        heavy_work += trips * action.effects.heavy_work
        if action in pinned:
            continue
        shared = [(action.span, action.effects)]
        if dependence.varies(action):
            shared = [(hoist.span, hoist.effects) for hoist in hoister.hoists(action)]
        for span, effects in shared:
            shared_work += trips * effects.work
            if loops and effects.heavy_work and _changes_with(body, loops[-1], effects):
                savings[span] = trips * effects.heavy_work
    if not savings:
        return None
    heaviest = max(savings, key=savings.__getitem__)
    return Sharing(shared_work / work, sum(savings.values()) / heavy_work, heaviest)


def _loops_round(body: Body, action: Action) -> list[Loop]:
    """Outermost first."""
    around = (loop for loop in body.loops if loop.span.contains(action.span))
    return [loop for loop in around if loop.start is not action.whole]


def _changes_with(body: Body, loop: Loop, effects: Effects) -> bool:
    changed = {local.span for local in body.writes(loop)}
    return any(variable.span in changed for variable in effects.variables(Use.READ))
