"""What a statement may use and do at the place where it stands.

Every variable has a set of axes that its value may depend on, and is assigned only under conditions
within that set. That is how the generator knows where a barrier is legal.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal, TypeVar

Axes = frozenset[str]
Kind = Literal["unsigned", "int", "float"]
T = TypeVar("T")

THREAD_AXES = frozenset(f"threadIdx.{axis}" for axis in "xyz")
BLOCK_AXES = frozenset(f"blockIdx.{axis}" for axis in "xyz")
UNIFORM: Axes = frozenset()

# Some are what a rewrite might choose for a variable of its own.
_NAMES = (
    *("a", "b", "c", "i", "j", "k", "s", "t", "u", "v", "w", "x", "y", "acc", "sum", "tmp"),
    *("a_0", "a_1", "a0", "i_1", "k1", "sub", "active", "live", "done", "tx", "tid_x", "grid_x"),
)


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind
    axes: Axes
    is_writable: bool = True
    spelling: str = "{}"
    """Such as `{}[1]` or `*{}`."""

    @property
    def text(self) -> str:
        return self.spelling.format(self.name)


@dataclass
class Plan:
    """What holds throughout one kernel."""

    chance: Random
    features: frozenset[str]
    block: tuple[int, int, int]
    axes: Axes
    """Those that may have more than one position."""
    statements_left: int
    comments: int = 0

    def pick(self, weights: Mapping[T, float]) -> T:
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def has(self, feature: str) -> bool:
        return feature in self.features

    def some_axes(self, within: Axes | None = None) -> Axes:
        share = self.chance.choice([0, 0, 0.4, 0.6, 1])
        candidates = sorted(self.axes if within is None else within)
        return frozenset(axis for axis in candidates if self.happens(share))

    def one_of(self, *makers: Callable[[], T]) -> T:
        return self.chance.choice(makers)()


@dataclass
class Scope:
    plan: Plan
    variables: list[Variable] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)
    """Names that may not be declared again in this block."""
    control: Axes = UNIFORM
    break_axes: Axes | None = None
    """What a `break` here may depend on; None where there may be none."""
    continue_axes: Axes | None = None
    depth: int = 0
    loop_depth: int = 0
    m_is_positive: bool = False
    """Some launches pass zero for `m`, and a null pointer for `rare`."""
    may_read_shared: bool = False

    def under(self, axes: Axes) -> "Scope":
        """For a block that runs or not, depending on `axes`."""

        def kept(allowed: Axes | None) -> Axes | None:
            return allowed if allowed is not None and axes <= allowed else None

        return replace(
            self,
            variables=[
                v if axes <= v.axes else replace(v, is_writable=False) for v in self.variables
            ],
            taken=set(),
            control=self.control | axes,
            break_axes=kept(self.break_axes),
            continue_axes=kept(self.continue_axes),
            depth=self.depth + 1,
        )

    def new_name(self) -> str:
        """It hides any outer variable of that name at once, as in C++."""
        visible = {each.name for each in self.variables}
        free = [name for name in _NAMES if name not in self.taken]
        shadowing = [name for name in free if name in visible]
        unused = [name for name in free if name not in visible]
        if shadowing and self.plan.has("shadowing") and self.plan.happens(0.5):
            name = self.plan.chance.choice(shadowing)
        else:
            name = self.plan.chance.choice(unused or [f"local{len(self.variables)}"])
        self.taken.add(name)
        self.variables = [each for each in self.variables if each.name != name]
        return name

    def readable(self, kind: Kind, axes: Axes) -> list[Variable]:
        return [each for each in self.variables if each.kind == kind and each.axes <= axes]

    def writable(self, kind: Kind) -> list[Variable]:
        return [each for each in self.variables if each.kind == kind and each.is_writable]

    def recent(self, variables: list[Variable]) -> Variable:
        """Later ones are likelier, so that what is declared gets used."""
        return self.plan.chance.choices(variables, range(2, len(variables) + 2))[0]
