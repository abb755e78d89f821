"""A kernel as a list of events, each with the loops round it and the condition that it runs on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import Atom, Term
from cudalint.analysis.trace import Shape
from cudalint.source import Span

Operation: TypeAlias = Literal["integer", "float", "double", "slow", "local", "barrier"]
"""`slow` is a division or a function such as `sinf`, and `local` an access to a thread's array."""


class Input(NamedTuple):
    """A number or pointer in a parameter, or in a variable that the host sets."""

    name: str
    owner: int | ir.Variable
    """A parameter's position."""
    offset: int
    type: ir.Type


class Passed(NamedTuple):
    """A pointer, `offset` bytes into an allocation."""

    array: str
    offset: int | None = 0
    """None if that is not known."""


class Launching(NamedTuple):
    """What is known of a launch. Whatever is not becomes a parameter of the cost."""

    block: Shape
    grid: Shape | None = None
    values: Mapping[str, int | Passed] = {}
    """By the name of an input, or of a loop's trip count. A null pointer is 0."""


class Loop(NamedTuple):
    counter: Atom
    """It counts trips from 0, up to its `high`."""
    most: Term | None
    """No lane comes here more often, if anything is known."""
    name: str = ""
    """What its trip count is called, where that cannot be worked out."""
    span: Span | None = None
    is_test: bool = False
    """This is its test, which is made once more than there are trips."""


class Scope(NamedTuple):
    """A lane takes part for each value of the counters at which `path` holds for it."""

    loops: tuple[Loop, ...]
    path: Path

    @property
    def outer(self) -> "Scope":
        """That of the innermost loop as a whole."""
        counter = self.loops[-1].counter
        return Scope(self.loops[:-1], tuple(x for x in self.path if counter not in x.leaves))


class Access(NamedTuple):
    span: Span
    scope: Scope
    array: str
    is_shared: bool
    address: Term
    """In bytes. Different arrays are far apart."""
    width: int
    is_write: bool
    is_atomic: bool = False
    array_bytes: int = 0
    """0 if that is not known."""


class Branch(NamedTuple):
    """A test that may split a warp."""

    span: Span
    scope: Scope
    selector: Term
    """Lanes go the same way where they agree on this."""
    ends_loop: bool = False
    """It is the test of the innermost of the scope's loops."""


class Work(NamedTuple):
    span: Span
    scope: Scope
    operation: Operation


@dataclass
class Profile:
    launching: Launching
    blocks: tuple[Atom, ...] = ()
    """The block's index along each axis that may have several."""
    accesses: list[Access] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    work: Counter[Work] = field(default_factory=Counter)
    omissions: dict[Span, str] = field(default_factory=dict)
    """The code whose cost is left out."""
