"""Settling what is uniform, how statements are grouped, and which variables become arrays."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint.rewrites import steps
from cudalint.rewrites.coarsen import spreading
from cudalint.rewrites.coarsen.actions import Body, Local
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.hoisting import Hoister
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.liveness import Liveness
from cudalint.rewrites.coarsen.schedule import Item, Scheduler, groups_in
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Block, Loop, Plain, Step


class Arrangement(NamedTuple):
    dependence: Dependence
    items: list[Item]
    spread: list[Local]
    pinned: dict[Step, Local]
    """What stays whole, each with the variable that cannot become an array."""


def arrange(body: Body, liveness: Liveness, indices: Indices, geometry: Geometry) -> Arrangement:
    """A variable that cannot become an array keeps all of its uses in one group."""
    pinned: dict[Step, Local] = {}
    sources = indices.sources()
    while True:
        dependence = Dependence(body, liveness, sources)
        scheduler = Scheduler(dependence, Hoister(dependence, indices), pinned)
        items = scheduler.schedule(guards_the_grid=geometry.level == "block")
        spread = spreading.outliving(dependence, groups_in(items))
        stuck = [x for x, groups in spread.items() if not spreading.can_spread(body, x, groups[0])]
        if not stuck:
            return Arrangement(dependence, items, list(spread), pinned)
        held = _lifetime(body, stuck[0])
        actions = [action for step in held for action in body.actions(step)]
        if pinned.keys() >= set(held) or any(action.has_barrier for action in actions):
            raise RefusalError(
                stuck[0].span,
                f"each sub-thread needs its own {stuck[0].shown}, "
                "and its declaration cannot be made an array's",
            )
        pinned |= dict.fromkeys([*held, *actions], stuck[0])
        sources += actions


def unshared_loops(arrangement: Arrangement) -> Iterator[str]:
    """Notes on the loops that are repeated whole for a variable's sake."""
    body = arrangement.dependence.body
    for step, local in arrangement.pinned.items():
        if loop := next((each for each in body.loops if step.span.contains(each.span)), None):
            line = body.subject.line_of(loop.head)
            yield f"{local.shown} cannot become an array, so the loop at line {line} shares nothing"


def _lifetime(body: Body, local: Local) -> list[Step]:
    """The statements from its declaration to its last use; none for a parameter."""
    whole: Plain | None = local.declaration.whole if local.declaration else None
    end = spreading.last_use(body, local)
    for step in steps.descendants(body.root):
        if isinstance(step, Loop) and step.start is whole and whole:
            return [step]
        if isinstance(step, Block) and whole and whole in step.steps:
            return [each for each in step.steps if whole.span.start <= each.span.start < end]
    return []
