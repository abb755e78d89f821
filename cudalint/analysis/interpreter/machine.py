"""The interpreter's state: which threads are running, what they hold, and who left early."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from itertools import count
from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import claims, lanes
from cudalint.analysis.domain.conditions import Condition, Fact, Outcome, Vantage
from cudalint.analysis.domain.joins import Fork, join
from cudalint.analysis.domain.lanes import Spread
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.domain.values import UNSET, Pointer, Region, Unknown, Value
from cudalint.analysis.trace import Guard, Shape, Site, Trace
from cudalint.source import Span

Pin = Callable[[ir.Expression, Polynomial], Polynomial]
"""Sees each integer that is read from an object, and may put another in its place."""


class Flow(NamedTuple):
    """The threads on one path, and their state."""

    possible: int
    likely: int
    memory: dict[Region, Value]
    facts: frozenset[Fact]
    path: claims.Path = ()
    """Each of the possible threads that meets this is here."""

    def narrowed(self, outcome: Outcome) -> "Flow":
        is_exact = outcome.claim == outcome.possible
        return Flow(
            self.possible & outcome.possible,
            self.likely & outcome.likely,
            self.memory.copy(),
            self.facts | outcome.facts,
            self.path if is_exact else (*self.path, outcome.claim),
        )


class Escape(NamedTuple):
    """Threads that jumped, and wait to rejoin the others at `target`."""

    target: str
    """`break`, `continue`, `return`, or `goto` and a label."""
    flow: Flow
    guards: tuple[Guard, ...]


class Frame:
    """One call."""

    def __init__(
        self, function: ir.Function, calls: tuple[Span, ...], this: Pointer | None
    ) -> None:
        self.function = function
        self.calls = calls
        self.this = this
        self.bindings: dict[ir.Variable, Pointer] = {}
        self.argument_sites: dict[ir.Variable, Site] = {}
        self.arguments: dict[int, Value] = {}
        self.owned: list[Region] = []
        self.exits = 0
        """How many `return` and `goto` statements it has run."""
        self.result = Region("", ir.Space.LOCAL, function.result)


class TooLongError(Exception):
    """The run has used up its steps."""


class Machine(ABC):
    """Runs all the threads of one block in step."""

    def __init__(
        self, function: ir.Function, shape: Shape, builtins: dict[tuple[str, int], Polynomial]
    ) -> None:
        self.thread_count = prod(shape)
        self.everyone = (1 << self.thread_count) - 1
        self.builtins = builtins
        self.trace = Trace(function, shape)
        self.flow = Flow(self.everyone, self.everyone, {}, frozenset())
        self.frame = Frame(function, (), None)
        self.frames = [self.frame]
        self.guards: list[Guard] = []
        self.escapes: list[Escape] = []
        self.statics: dict[ir.Variable, Pointer] = {}
        self.fixed: dict[Region, Value] = {}
        """The values of constant tables, and of what the host captured in a lambda."""
        self.uniform_loads: dict[Region, dict[Polynomial, Unknown]] = {}
        self.positions: dict[int, Polynomial] = {}
        """The last position of each subscript of shared memory, by the identity of its node."""
        self.copies: dict[int, tuple[Value, Pointer]] = {}
        """Each loaded value and where it came from, by its identity."""
        self.is_host = False
        self.pin: Pin | None = None
        self.zeroed: set[Region] = set()
        self.skipped: Container[ir.Function] = ()
        """Calls of these do nothing."""
        self.long_loops: set[int] = set()
        self.iterations = count(1)
        self.iteration = 0
        self.phase = 0
        self.work = 0

    @abstractmethod
    def value(self, expression: ir.Expression) -> Value: ...

    @abstractmethod
    def place(self, expression: ir.Expression) -> Pointer:
        """The address of the object that `expression` names, or of a temporary with its value."""

    @abstractmethod
    def run(self, statement: ir.Statement) -> None: ...

    def enter(self, frame: Frame) -> None:
        self.frames.append(frame)
        self.frame = frame

    def leave(self) -> None:
        self.frames.pop()
        self.frame = self.frames[-1]

    @property
    def vantage(self) -> Vantage:
        return Vantage(self.everyone, self.flow.possible, self.flow.facts)

    def site(self, span: Span) -> Site:
        return Site(span, self.frame.calls)

    def anything(self) -> Unknown:
        """The result of something that is not modelled."""
        return Unknown(UNSET.spread if self.thread_count > 1 else lanes.UNIFORM)

    def allocate(self, name: str, type: ir.Type, value: Value = UNSET) -> Pointer:
        """An object that lives until the current call returns."""
        region = Region(name, ir.Space.LOCAL, type)
        self.frame.owned.append(region)
        self.flow.memory[region] = value
        return Pointer(region)

    def guard(self, span: Span, condition: Condition, outcome: Outcome) -> list[Guard]:
        """The guard for one side of a test, or none if the running threads agree on it."""
        arriving = self.flow.possible
        spread, sure = condition.open_spread(arriving), condition.sure_spread(arriving)
        if not spread and not sure:
            return []
        passing = outcome.possible & arriving
        return [
            Guard(
                self.site(span),
                spread,
                passing,
                arriving,
                bool(sure),
                condition.assumptions,
                outcome.claim,
            )
        ]

    def under(self, flow: Flow, guards: list[Guard], action: Callable[[], Value | None]) -> Value:
        """Runs `action` for the threads of `flow`, and leaves its final flow current."""
        depth = len(self.guards)
        self.flow = flow
        self.guards += guards
        result = action() if flow.possible else None
        del self.guards[depth:]
        return UNSET if result is None else result

    def stop(self) -> None:
        self.flow = self.flow._replace(possible=0, likely=0)

    def reunite(self, entry: Flow) -> None:
        """Every thread of `entry` has come here, by one way or another."""
        self.flow = self.flow._replace(path=entry.path)

    def escape(self, target: str) -> None:
        flow = self.flow._replace(memory=self.flow.memory.copy())
        self.escapes.append(Escape(target, flow, tuple(self.guards)))
        self.stop()

    def take_escapes(self, target: str, since: int) -> list[Escape]:
        """Removes the jumps to `target` made since there were `since` escapes.

        Of their guards, only those that are no longer in force set them apart from other threads.
        """
        recent = self.escapes[since:]
        self.escapes[since:] = [escape for escape in recent if escape.target != target]
        return [
            escape._replace(guards=tuple(g for g in escape.guards if g not in self.guards))
            for escape in recent
            if escape.target == target
        ]

    def rejoin(self, escapes: list[Escape]) -> None:
        # The last to leave are joined first: each left those after it by its own guards.
        for escape in reversed(escapes):
            self.merge(escape.flow, spread_of_guards(escape.guards))

    def merge(self, other: Flow, open_spread: Spread, gap: Polynomial | None = None) -> Fork:
        """Joins `other` into the current flow."""
        current = self.flow
        fork = Fork(other.possible, current.possible, open_spread, self.thread_count, gap)
        if not current.possible:
            self.flow = other
        elif other.possible:
            memory = current.memory
            for region, value in other.memory.items():
                mine = memory.get(region, UNSET)
                if mine is not value:
                    memory[region] = join(fork, value, mine)
            self.flow = Flow(
                fork.threads,
                other.likely | current.likely,
                memory,
                other.facts & current.facts,
                claims.joined(other.path, other.possible, current.path, current.possible),
            )
        return fork


def spread_of_guards(guards: tuple[Guard, ...] | list[Guard]) -> Spread:
    spread = lanes.UNIFORM
    for guard in guards:
        spread |= guard.spread
    return spread
