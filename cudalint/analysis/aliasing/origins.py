"""What an access may be based on."""

from enum import Enum, auto
from typing import NamedTuple

from cudalint import ir
from cudalint.source import Span


class Source(Enum):
    ARGUMENT = auto()
    """What a kernel's parameter points into, or a field of a parameter does."""
    VARIABLE = auto()
    """A `__device__`, `__constant__` or `__shared__` variable itself."""
    LOADED = auto()
    """Whatever is reached by way of a pointer that lay in memory before the launch."""
    UNKNOWN = auto()


class Origin(NamedTuple):
    """Equal ones, from any instance of a kernel, are the same memory. Others may still overlap."""

    source: Source
    root: str
    """The parameter or variable."""
    space: ir.Space = ir.Space.GLOBAL
    offset: int | None = 0
    """Of the pointer within a parameter; None where that varies."""
    field: str = ""

    @property
    def name(self) -> str:
        return f"{self.root}.{self.field}" if self.field else self.root

    @property
    def description(self) -> str:
        is_direct = self.source is not Source.LOADED and self.offset is not None
        return f"`{self.name}`" if is_direct else f"what the pointers in `{self.root}` lead to"

    def may_be(self, other: "Origin") -> bool:
        """Whatever the kernel is launched with."""
        if Source.UNKNOWN in (self.source, other.source):
            return True
        is_same_pointer = self.offset == other.offset or None in (self.offset, other.offset)
        return (self.source, self.root) == (other.source, other.root) and is_same_pointer

    def is_apart_from(self, other: "Origin") -> bool:
        """Whatever the kernel is launched with. All dynamic shared arrays are one, so not those."""
        if self.may_be(other):
            return False
        are_variables = self.source is other.source is Source.VARIABLE
        return self.space is not other.space or (
            are_variables and self.space is not ir.Space.SHARED
        )


UNKNOWN = Origin(Source.UNKNOWN, "", ir.Space.UNKNOWN)


def without_fields(node: ir.Expression) -> ir.Expression:
    return without_fields(node.base) if isinstance(node, ir.Member) else node


class Touch(NamedTuple):
    """An access to memory that is not the thread's own."""

    node: ir.Node
    """A `Subscript`, `Deref` or `Name`, with any fields left off; or a call, or opaque code."""
    calls: tuple[Span, ...]
    """Those that lead to it from the kernel, outermost first."""
    origins: frozenset[Origin]
    reads: bool
    writes: bool
    is_volatile: bool = False
    may_be_own: bool = False
    """It may instead be to a variable of the thread's."""
    bindings: frozenset[int] = frozenset()
    """The `id` of each node, like `node`, that was passed by reference to be touched here."""

    @property
    def parameters(self) -> set[str]:
        """The kernel's that it may be based on."""
        return {each.root for each in self.origins if each.source is Source.ARGUMENT}

    @property
    def at(self) -> Span:
        """Its place in the kernel itself."""
        return self.calls[0] if self.calls else self.node.span
