"""A variant as the selector needs it: its kernel, and what its rewrites ask of a launch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cudalint.rewrites.declarators import RESTRICT
from cudalint.rewrites.rewrite import AxisSwap, Plan, RefusalError, Relaunch, Resize
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_MOST_EXTENTS = 3
"""The length of the header's `Slice::former_extents`."""

# The original keeps the launches that were not seen, and the selector tests the rest. An assumption
# that is worded in any other way is passed on to the user.
_OF_LAUNCHES = re.compile(
    r"nothing outside the project's files launches|you (?:divide|pass|exchange) "
    r"|the block's [xyz] is a multiple of|the grid's x, which becomes its y"
    r"|no block has more threads than|.*dynamic shared memory .*leaves room for"
)
_WHOLE_ROWS = re.compile(r"the block's x is a multiple of (\d+)")
_TRAP = re.compile(r"if \((.*)\) __trap\(\);")
_LIMIT = re.compile(r"blockDim\.([xyz]) > (\d+)")


class Candidate(NamedTuple):
    """With no rewrites, the original."""

    subject: Subject
    """The kernel as the rewrites have left it."""
    specs: tuple[str, ...] = ()
    plans: tuple[Plan, ...] = ()

    @property
    def spec(self) -> str:
        return "+".join(self.specs)

    @property
    def assumptions(self) -> tuple[str, ...]:
        assumed = (each for plan in self.plans for each in plan.assumptions)
        return tuple(dict.fromkeys(still_assumed(assumed)))

    @property
    def added_parameters(self) -> list[str]:
        return _added_parameters(self.plans)

    @property
    def steps(self) -> list[str]:
        """Calls of the header's functions."""
        return [step for plan in self.plans for step in _steps(plan)]


def still_assumed(assumptions: Iterable[str]) -> Iterator[str]:
    return (each for each in assumptions if not _OF_LAUNCHES.match(each))


def require_self_contained(kernel: Span, plans: Sequence[Plan]) -> None:
    """That the rewrites need nothing changed which the variant shares with the original.

    `kernel` is the definition before them, and the refusal is placed there.
    """
    span = kernel
    for plan in plans:
        # Outside the kernel, one that changes launches changes only those and prototypes.
        outside = [edit for edit in plan.edits if not span.contains(edit.span)]
        if not plan.relaunch and any(edit.text.strip() not in RESTRICT for edit in outside):
            reason = "it changes code outside the kernel, which the original would share"
            raise RefusalError(kernel, reason)
        span = _after(span, plan)
    if len(_added_parameters(plans)) > _MOST_EXTENTS:
        raise RefusalError(kernel, f"a variant may coarsen blocks at most {_MOST_EXTENTS} times")


def _after(span: Span, plan: Plan) -> Span:
    growth = [
        (place, len(text) - (place.end - place.start))
        for place, text in dict.fromkeys(plan.edits)
        if place.path == span.path
    ]
    before = sum(more for place, more in growth if place.start < span.start)
    within = sum(more for place, more in growth if span.contains(place))
    return span.between(span.start + before, span.end + before + within)


def _added_parameters(plans: Sequence[Plan]) -> list[str]:
    changes = (plan.relaunch for plan in plans)
    return [x.extent_parameter for x in changes if isinstance(x, Relaunch) and x.part == "grid"]


def _steps(plan: Plan) -> Iterator[str]:
    for assumption in plan.assumptions:
        if rows := _WHOLE_ROWS.fullmatch(assumption):
            yield f"block_multiple_of('x', {rows[1]})"
    if not plan.relaunch:
        traps = " ".join(test for edit in plan.edits for test in _TRAP.findall(edit.text))
        for letter, most in _LIMIT.findall(traps):
            yield f"block_at_most('{letter}', {most})"
    elif isinstance(plan.relaunch, AxisSwap):
        yield "swap_axes()"
    elif isinstance(plan.relaunch, Resize):
        axis, factor, is_larger, _ = plan.relaunch
        yield f"{'join' if is_larger else 'split'}_blocks('{'xyz'[axis]}', {factor})"
    else:
        part, axis, factor, stride, _ = plan.relaunch
        level = "threads" if part == "block" else "blocks"
        yield f"coarsen_{level}('{'xyz'[axis]}', {factor}{f', {stride}' * (stride > 1)})"
