"""C++ types, reduced to what decides an address or a cost."""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    VOID = auto()
    BOOL = auto()
    INTEGER = auto()
    """Characters and enumerations too."""
    FLOAT = auto()
    POINTER = auto()
    REFERENCE = auto()
    ARRAY = auto()
    RECORD = auto()
    OTHER = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and shows in a profile.


class Lifetime(Enum):
    """What runs when an object is made, copied or destroyed."""

    PLAIN = auto()
    """Nothing of the user's."""
    VALUE = auto()
    """Its own constructors, which the tree shows. It can also be made empty, and assigned."""
    CONSTRUCTED = auto()
    """The same constructors, without that."""
    HIDDEN = auto()
    """Code that the tree does not show: a destructor, or a member's or base's constructor."""


class Type(NamedTuple):
    """A canonical type, named without its qualifiers. `size` is 0 where it is not known."""

    kind: Kind
    name: str
    size: int = 0
    alignment: int = 1
    signed: bool = False
    element: "Type | None" = None
    """What a pointer, reference or array leads to."""
    const_element: bool = False
    is_volatile: bool = False
    lifetime: Lifetime = Lifetime.PLAIN
    was_array: bool = False
    """A pointer that was declared as a parameter `a[]`."""

    @property
    def target(self) -> "Type":
        return self.element or UNKNOWN

    @property
    def length(self) -> int:
        """An array's number of elements, or 0 where it has no bound."""
        return self.size // (self.target.size or 1)


class Field(NamedTuple):
    name: str
    offset: int
    type: Type


UNKNOWN = Type(Kind.OTHER, "?")
VOID = Type(Kind.VOID, "void")
BOOL = Type(Kind.BOOL, "bool", 1)
INT = Type(Kind.INTEGER, "int", 4, 4, signed=True)
UNSIGNED = Type(Kind.INTEGER, "unsigned int", 4, 4)


def pointer_to(target: Type) -> Type:
    return Type(Kind.POINTER, f"{target.name} *", 8, 8, element=target)


def reference_to(target: Type) -> Type:
    return Type(Kind.REFERENCE, f"{target.name} &", 8, 8, element=target)
