"""The state of one thread that stands for all: what it holds, and on what condition it is here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import ZERO, Term, number
from cudalint.analysis.cost.events import Branch, Loop, Operation, Profile, Scope, Work
from cudalint.analysis.cost.execution.values import (
    UNSET,
    Pointer,
    Record,
    Region,
    Value,
    joined,
    with_field,
)
from cudalint.source import Span

_BYTES_BETWEEN_ARRAYS = 1 << 48

Memory = dict[Region, Record]


class Flow(NamedTuple):
    path: Path
    memory: Memory

    def narrowed(self, condition: Term) -> "Flow | None":
        """None if no lane can be in it."""
        condition = logic.given(self.path, condition)
        path = (*self.path, *logic.conjuncts(condition))
        if logic.FALSE in path or (
            condition.table is not None
            and logic.all_of(each for each in path if each.table is not None) == logic.FALSE
        ):
            return None
        return Flow(path, self.memory.copy())


class Escape(NamedTuple):
    """Lanes that jumped, and wait at `target`: `break`, `continue`, `return` or a label."""

    target: str
    flow: Flow


class Frame:
    """One call."""

    def __init__(self, function: ir.Function, call: Span, this: Pointer | None = None) -> None:
        self.function = function
        self.call = call
        """The innermost place on the way here that is in the user's code."""
        self.this = this
        self.bindings: dict[ir.Variable, Pointer] = {}
        self.result = Region("", function.result.size or 8)


class TooLongError(Exception):
    """The run has used up its steps."""


class Machine(ABC):
    def __init__(
        self, function: ir.Function, profile: Profile, line_of: Callable[[Span], int]
    ) -> None:
        self.profile = profile
        self._line_of = line_of
        self.frames = [Frame(function, function.span)]
        self.flow = Flow((), {})
        self.is_live = True
        """False after a jump, until lanes arrive from somewhere."""
        self.loops: tuple[Loop, ...] = ()
        self.escapes: list[Escape] = []
        self.builtins: dict[tuple[str, int], Term] = {}
        self.statics: dict[ir.Variable | str, Pointer] = {}
        self.fixed: Memory = {}
        """What is known of memory that no thread owns."""
        self.adrift: set[Region] = set()
        """Own objects that a pointer of no known region may lead to."""
        self.is_recording = True
        self.is_blurred = False
        """Something was lost that running a loop trip by trip would keep."""
        self.steps = 0

    @abstractmethod
    def value(self, expression: ir.Expression) -> Value: ...

    @abstractmethod
    def place(self, expression: ir.Expression) -> Pointer:
        """The address of the object that `expression` names, or of a temporary with its value."""

    @abstractmethod
    def run(self, statement: ir.Statement) -> None: ...

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def scope(self) -> Scope:
        return Scope(self.loops, self.flow.path)

    @property
    def is_counting(self) -> bool:
        return self.is_recording and self.is_live

    def shown(self, span: Span) -> Span:
        """What a library does is put down to the call of it."""
        return self.frame.call if self.frame.function.library else span

    def trip_name(self, loop: Span) -> str:
        return f"trips_{self._line_of(loop)}"

    def spend(self, span: Span, operation: Operation) -> None:
        if self.is_counting:
            self.profile.work[Work(self.shown(span), self.scope, operation)] += 1

    def note_branch(self, span: Span, selector: Term, *, ends_loop: bool = False) -> None:
        self.spend(span, "integer")
        if self.is_counting and selector.varies and not self.frame.function.library:
            self.profile.branches.append(Branch(span, self.scope, selector, ends_loop))

    def omit(self, span: Span, what: str) -> None:
        self.profile.omissions.setdefault(self.shown(span), what)

    def allocate(self, name: str, type: ir.Type, value: Value = UNSET) -> Pointer:
        region = Region(name, type.size)
        self.flow.memory[region] = (
            UNSET if value is UNSET else with_field(UNSET, 0, type, value, type.size)
        )
        return Pointer(ir.Space.LOCAL, region, ZERO)

    def array(self, key: ir.Variable | str, name: str, space: ir.Space, size: int = 0) -> Pointer:
        """Memory that no thread owns, which starts on every boundary that matters."""
        if key not in self.statics:
            start = (len(self.statics) + 1) * _BYTES_BETWEEN_ARRAYS
            self.statics[key] = Pointer(space, Region(name, size, start), number(start))
        return self.statics[key]

    def resume(self, flow: Flow | None) -> None:
        self.is_live = flow is not None
        self.flow = flow or self.flow

    def escape(self, target: str) -> None:
        if self.is_live:
            self.escapes.append(Escape(target, Flow(self.flow.path, self.flow.memory.copy())))
        self.is_live = False

    def take_escapes(self, target: str, since: int) -> list[Flow]:
        recent = self.escapes[since:]
        self.escapes[since:] = [each for each in recent if each.target != target]
        return [each.flow for each in recent if each.target == target]

    def rejoin(self, flows: Iterable[Flow]) -> None:
        # The last to leave are joined first: each left those after it by one test.
        for flow in reversed(list(flows)):
            self.resume(self._merged(flow, self.flow) if self.is_live else flow)

    def reunite(self, entry: Path, escapes: int) -> None:
        """If no lane has jumped away since there were `escapes`, all of `entry` are here."""
        if len(self.escapes) == escapes:
            self.flow = self.flow._replace(path=entry)

    @contextmanager
    def silenced(self) -> Iterator[None]:
        was_recording, self.is_recording = self.is_recording, False
        try:
            yield
        finally:
            self.is_recording = was_recording

    def _merged(self, first: Flow, second: Flow) -> Flow:
        common = tuple(each for each in first.path if each in second.path)
        here, there = (
            logic.all_of(each for each in flow.path if each not in common)
            for flow in (first, second)
        )
        memory = {**second.memory, **first.memory}
        for region, other in second.memory.items():
            if (own := memory[region]) is not other:
                both = joined(here, own, other, self.adrift)
                memory[region] = both if isinstance(both, Record) else own
        return Flow((*common, *logic.conjuncts(logic.any_of([here, there]))), memory)
