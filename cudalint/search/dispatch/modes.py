"""Choosing how variants share the profiled blocks, from the kernel's effects and its work."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.aliasing import touches_of
from cudalint.analysis.cooperation import callee_of, is_atomic
from cudalint.analysis.cost.algebra.terms import Atom, Term
from cudalint.analysis.cost.events import Profile
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.search.dispatch.sandboxing import Pointer, sandboxing_of
from cudalint.source import Span

Mode: TypeAlias = Literal["productive", "hybrid", "swap"]
Flow: TypeAlias = Literal["sync", "async"]

_ALONE = (
    "while a launch in the default stream is profiled, no non-blocking stream or other device "
    "updates the elements that it updates"
)
_UNEVEN_TRIPS = 2
"""A grid-stride loop runs once more in some blocks than in others, and that is even enough."""


class Method(NamedTuple):
    mode: Mode
    flow: Flow
    reason: str
    """For the mode. It completes "because ..."."""
    pointers: tuple[Pointer, ...] = ()
    assumptions: tuple[str, ...] = ()


def method_for(
    subject: Subject, profile: Profile | None, mode: Mode | None, flow: Flow | None
) -> Method:
    """`mode` and `flow` are the user's. It raises `RefusalError` if they are not legal.

    Slices run one after another on the live memory, so the productive mode always is.
    """
    wished, reason = (mode, "it was asked for") if mode else _suited(subject, profile)
    if wished == "swap" and flow == "async":
        if mode:
            cause = (
                "swap has no asynchronous flow: no block may run until the winner's copy is kept"
            )
            raise RefusalError(subject.kernel.name_span, cause)
        wished, reason = "hybrid", f"{reason}, and swap has no asynchronous flow"
    if wished == "productive":
        return Method(wished, flow or "async", reason)
    try:
        pointers, assumptions = sandboxing_of(subject)
    except RefusalError as error:
        if mode:
            raise RefusalError(error.span, f"{mode} needs a sandbox, but {error.reason}") from None
        line = subject.line_of(error.span)
        reason = f"{reason}, but line {line} rules out a sandbox: {error.reason}"
        return Method("productive", flow or "async", reason)
    if wished == "swap":
        return Method(wished, "sync", reason, pointers, (*assumptions, _ALONE))
    return Method(wished, flow or "async", reason, pointers, assumptions)


def _suited(subject: Subject, profile: Profile | None) -> tuple[Mode, str]:
    for place in _global_atomics(subject):
        return "swap", f"blocks share outputs through the atomic at line {subject.line_of(place)}"
    if profile is None:
        return "productive", "nothing is known of how the work varies between blocks"
    for place in _uneven_loops(profile):
        return "hybrid", f"the loop at line {subject.line_of(place)} may be longer in some blocks"
    return "productive", "the work is even, and blocks have outputs of their own"


def _global_atomics(subject: Subject) -> Iterator[Span]:
    for instance in subject.instances:
        for touch in touches_of(instance.function):
            is_global = any(each.space is not ir.Space.SHARED for each in touch.origins)
            if is_global and (callee := callee_of(touch.node)) and is_atomic(callee):
                yield touch.at


def _uneven_loops(profile: Profile) -> Iterator[Span]:
    """An estimate, on which only the fairness of the timings rests."""
    for branch in (each for each in profile.branches if each.ends_loop):
        loop = branch.scope.loops[-1]
        tests = (branch.selector, *branch.scope.outer.path)
        if loop.most is None or any(each.is_data for each in tests):
            yield loop.span or branch.span
        elif any(
            _spread_of_trips(operand, loop.counter, profile.blocks) >= _UNEVEN_TRIPS
            for comparison in branch.selector.atoms
            for operand in comparison.operands
        ):
            yield branch.span


def _spread_of_trips(tested: Term, counter: Atom, blocks: tuple[Atom, ...]) -> float:
    """Over the grid, for a loop that runs until `tested` changes sign."""
    factors = dict(tested.parts)
    step = abs(factors.get((counter,), 0))
    spread = sum(abs(factors.get((each,), 0)) * each.high for each in blocks)
    return spread / step if step else 0
