"""Which of the original threads or blocks each new one takes over."""

from typing import NamedTuple

AXES = ("x", "y", "z")


class Geometry(NamedTuple):
    level: str
    """`thread` or `block`."""
    axis: int = 0
    factor: int = 2
    stride: int | None = None
    """None, at thread level, for the new extent of the block."""

    @property
    def letter(self) -> str:
        return AXES[self.axis]

    @property
    def index_name(self) -> str:
        """The built-in variable that differs between sub-threads."""
        return f"{self.level}Idx"

    @property
    def extent_name(self) -> str:
        """The built-in variable that shrinks."""
        return "blockDim" if self.level == "thread" else "gridDim"

    @property
    def period(self) -> int:
        """How many consecutive indices are dealt out before the pattern repeats."""
        return self.factor * (self.stride or 1)

    def original_index(self, sub: str) -> str:
        """As an expression, for the sub-thread that the variable `sub` counts."""
        index, stride = f"{self.index_name}.{self.letter}", self.stride
        if stride is None:
            return f"{index} + {sub} * {self.extent_name}.{self.letter}"
        if stride == 1:
            return f"{index} * {self.factor} + {sub}"
        return f"{index} / {stride} * {self.period} + {index} % {stride} + {sub} * {stride}"
