"""What decides whether a thread gets to a place: tests, and the loops round it."""

from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.counting import Counting
from cudalint.analysis.domain.polynomial import Symbol
from cudalint.rewrites.stage_shared.terms import Algebra, Binding, Excerpt, Term
from cudalint.rewrites.steps import Loop
from cudalint.source import Span

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "==", "==": "!="}


class Comparison(NamedTuple):
    """Of integers, with the operator that holds."""

    left: Excerpt
    operator: str
    right: Excerpt

    def direction(self, algebra: Algebra, axis: int) -> int | None:
        """1 if it holds up to some thread along the axis, and -1 if from some thread on."""
        moving = [side for side in (self.left, self.right) if axis in side.term.depends]
        if len(moving) != 1 or self.operator in ("==", "!="):
            return None
        [side] = moving
        slope = algebra.number(algebra.slope(side.term.form, axis))
        is_steady = side.node.type.signed or algebra.is_natural(side.term.form)
        if not slope or not is_steady or side.term.may_wrap:
            return None
        is_upper_bound = (side is self.left) == self.operator.startswith("<")
        return 1 if is_upper_bound == (slope > 0) else -1


class Test(NamedTuple):
    """One operand of a condition's `&&`, or anything else that may turn a thread away."""

    span: Span
    term: Term
    excerpt: Excerpt | None = None
    holds: bool = True
    comparison: Comparison | None = None

    @property
    def is_uniform(self) -> bool:
        return not self.term.axes

    @property
    def singles_out(self) -> bool:
        """Whether it is an equation in thread indices, which few threads satisfy."""
        is_equation = self.comparison is not None and self.comparison.operator == "=="
        return is_equation and self.term.is_total

    @property
    def is_repeatable(self) -> bool:
        """Whether it can be worked out ahead, and on another thread's behalf."""
        return self.excerpt is not None and self.term.is_total


class Count(NamedTuple):
    """The head of a loop that runs every trip that it promises."""

    counting: Counting
    counter: Binding
    symbol: Symbol
    first: Excerpt
    bound: Excerpt

    @property
    def variable(self) -> ir.Variable:
        return self.counter.variable


class Circuit(NamedTuple):
    loop: Loop
    counted: Count | None
    is_uniform: bool
    """All threads of a block that get to it make the same trips."""

    @property
    def span(self) -> Span:
        return self.loop.head

    def as_guard(self) -> "Control":
        """If threads keep in step through a grid-stride loop, it is a test for a vote to settle."""
        if self.is_uniform or not self.counted:
            return self
        counter, bound = self.counted.counter.term, self.counted.bound.term
        return Test(self.span, counter._replace(depends=counter.depends | bound.depends))


Control: TypeAlias = Test | Circuit
