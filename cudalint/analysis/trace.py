"""What one run of the interpreter saw a block do."""

from collections.abc import Mapping
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain.claims import UNSURE, Claim, Path
from cudalint.analysis.domain.conditions import Fact
from cudalint.analysis.domain.lanes import Spread
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.domain.values import Region, Value
from cudalint.analysis.timeline import Moment
from cudalint.source import Span

Shape = tuple[int, int, int]


class Site(NamedTuple):
    """A place in the code, with the calls that led to it from the kernel, outermost first."""

    span: Span
    calls: tuple[Span, ...] = ()

    def within(self, path: str) -> Span:
        """The innermost place on the way here that is in the file `path`."""
        route = (self.span, *reversed(self.calls))
        return next((span for span in route if span.path == path), route[-1])


class Atomic(NamedTuple):
    call: ir.Call
    name: str
    caller: ir.Function
    operand: Value
    path: Path


class Access(NamedTuple):
    """One load or store of global or shared memory."""

    site: Site
    region: Region
    name: str
    """What the code calls the array."""
    offset: Polynomial
    type: ir.Type
    is_write: bool
    threads: int
    """The threads that typically make it together."""
    assumptions: frozenset[str]
    iteration: int
    """Equal for accesses in one iteration of the innermost loop, or outside all loops."""
    phase: int
    """Equal for accesses with no barrier between them."""
    facts: frozenset[Fact]
    repeats: float = 1
    """About how often each thread makes it, for the loops round it that were not iterated."""
    atomic: Atomic | None = None


class Arm(NamedTuple):
    threads: int
    work: int
    """Roughly in instructions."""


class Branch(NamedTuple):
    """A branch that is known to send threads different ways."""

    site: Site
    arms: list[Arm]
    assumptions: frozenset[str]
    is_bounds_guard: bool


class Guard(NamedTuple):
    """A test on which the threads that reach it may disagree."""

    site: Site
    spread: Spread
    """Of the part of the outcome that is not known."""
    passing: int
    arriving: int
    """The threads that may pass it, and those that may reach it."""
    is_certain: bool
    """Whenever any thread passes it, some other fails it."""
    assumptions: frozenset[str]
    claim: Claim = UNSURE


class Barrier(NamedTuple):
    site: Site
    guards: list[Guard]
    """The tests that keep some threads from it while they go on running."""
    early_returns: list[Guard]
    """The tests on which some threads returned from the helper that holds it."""
    path: Path = ()
    twins: tuple[Guard, ...] = ()
    """Those of `guards` whose other side takes whole warps to as many barriers of its own."""
    is_second_twin: bool = False


class Invocation(NamedTuple):
    function: ir.Function
    arguments: Mapping[int, Value]
    """By position; for a reference, what it refers to."""


class LaunchSite(NamedTuple):
    """A launch, with its sizes and arguments over the same symbols of the host code."""

    span: Span
    kernels: frozenset[ir.Function]
    grid: tuple[Polynomial, ...]
    block: tuple[Polynomial, ...]
    shared_bytes: Polynomial
    arguments: tuple[Value, ...]
    facts: frozenset[Fact]
    callers: tuple[Invocation, ...]
    """Outermost first."""
    zeroed: frozenset[Region]
    """What `cudaMemset` cleared, with no launch or copy into it since."""


class Trace:
    def __init__(self, function: ir.Function, shape: Shape) -> None:
        self.function = function
        self.shape = shape
        self.is_shape_guessed = False
        """No launch was seen to have it."""
        self.blocks: int | None = None
        """In the grid, if that is known."""
        self.events: list[Access | Branch | Barrier | LaunchSite] = []
        self.timeline: list[Moment] = []
        self.completed: set[ir.Function] = set()
        """The functions that were called, and ran to their end."""
        self.steps = 0
        self.is_complete = True
        """False if the run was cut short for being too long."""

    @property
    def accesses(self) -> list[Access]:
        return [event for event in self.events if isinstance(event, Access)]

    @property
    def branches(self) -> list[Branch]:
        return [event for event in self.events if isinstance(event, Branch)]

    @property
    def barriers(self) -> list[Barrier]:
        return self.barriers_since(0)

    @property
    def launches(self) -> list[LaunchSite]:
        return [event for event in self.events if isinstance(event, LaunchSite)]

    def barriers_since(self, position: int) -> list[Barrier]:
        return [event for event in self.events[position:] if isinstance(event, Barrier)]
