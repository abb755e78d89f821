"""What a rewrite is, what it gives, and how it says no."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK, is_valid_block, is_valid_grid
from cudalint.analysis.trace import Shape
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_T = TypeVar("_T")

Allowed: TypeAlias = range | tuple[str, ...] | type[str]
"""A parameter's values: some numbers, some words, or any name."""


class RefusalError(Exception):
    """The code at `span` stands in the way. The reason is one line."""

    def __init__(self, span: Span, reason: str) -> None:
        super().__init__(reason)
        self.span = span
        self.reason = reason


class Arguments(NamedTuple):
    """The parameters of a spec; None for those left to the rewrite."""

    line: int | None = None
    factor: int | None = None
    stride: int | None = None
    axis: str | None = None
    level: str | None = None
    style: str | None = None
    array: str | None = None


class Relaunch(NamedTuple):
    """How a launch that the rewrite could not see must change."""

    part: Literal["grid", "block"]
    axis: int
    factor: int
    stride: int = 1
    extent_parameter: str = ""
    """The added parameter that takes the grid's former extent."""

    def extent(self, former: int) -> int:
        return -(-former // (self.factor * self.stride)) * self.stride


class AxisSwap(NamedTuple):
    """Two axes change places, in both the grid and the block."""

    first: int = 0
    second: int = 1

    def of(self, extents: tuple[_T, _T, _T]) -> tuple[_T, _T, _T]:
        moved = {self.first: self.second, self.second: self.first}
        x, y, z = (extents[moved.get(axis, axis)] for axis in range(len(extents)))
        return x, y, z


class Resize(NamedTuple):
    """The same threads in other blocks, wherever they fit."""

    axis: int
    factor: int
    is_larger: bool
    most_threads: int = MOST_THREADS_PER_BLOCK

    def of(self, grid: Shape, block: Shape) -> tuple[Shape, Shape]:
        shrinking, growing = map(list, (grid, block) if self.is_larger else (block, grid))
        shrinking[self.axis], rest = divmod(shrinking[self.axis], self.factor)
        growing[self.axis] *= self.factor
        (x, y, z), (i, j, k) = (shrinking, growing) if self.is_larger else (growing, shrinking)
        fits = is_valid_grid((x, y, z)) and is_valid_block((i, j, k))
        is_resized = fits and not rest and i * j * k <= self.most_threads
        return ((x, y, z), (i, j, k)) if is_resized else (grid, block)


LaunchChange: TypeAlias = Relaunch | AxisSwap | Resize


class Plan(NamedTuple):
    title: str
    """In the imperative, as a quick fix shows it."""
    edits: tuple[Edit, ...]
    assumptions: tuple[str, ...] = ()
    """Each completes "assumes ...". With none, the rewrite is safe."""
    relaunch: LaunchChange | None = None
    notes: tuple[str, ...] = ()
    """Where it does less than the user may expect."""


class Rewrite(NamedTuple):
    name: str
    parameters: Mapping[str, Allowed]
    """The values that each may take. Every rewrite also takes `line`."""
    plan: Callable[[Subject, Arguments], Plan]
    """It raises `RefusalError`."""
    manual: str
    """Markdown, whose first line is a summary."""

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]
