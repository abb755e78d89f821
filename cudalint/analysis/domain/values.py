"""Every kind of value: integers, conditions, pointers, aggregates, functions and the unknown."""

from typing import Final, NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.conditions import Condition
from cudalint.analysis.domain.lanes import UNIFORM, Spread
from cudalint.analysis.domain.polynomial import ZERO, Polynomial, Symbol, symbolic
from cudalint.ir import Kind, Space
from cudalint.source import Span


class Region:
    """One object in memory: a variable, or whatever a pointer parameter points into."""

    __slots__ = ("allocated_bytes", "choices", "name", "space", "type")

    def __init__(self, name: str, space: Space, type: ir.Type = ir.UNKNOWN) -> None:
        self.name = name
        self.space = space
        self.type = type
        self.allocated_bytes: int | None = None
        self.choices: frozenset[Region] = frozenset()
        """Those that it stands for one of."""


class Pointer(NamedTuple):
    region: Region
    offset: Polynomial = ZERO
    """In bytes."""

    def moved(self, distance: Polynomial) -> "Pointer":
        return Pointer(self.region, self.offset + distance)


class Unknown:
    """A value known only by how it varies: any float, or an object that nothing has looked into."""

    __slots__ = ("_parts", "loaded_from", "name", "pointees", "spread")

    def __init__(
        self,
        spread: Spread,
        name: str = "",
        pointees: Space = Space.UNKNOWN,
        loaded_from: Region | None = None,
    ) -> None:
        self.spread = spread
        self.loaded_from = loaded_from
        self.name = name
        """Set for what the kernel is given, as opposed to what it computes."""
        self.pointees = pointees
        """Where the pointers in it lead."""
        self._parts: dict[tuple[int, Kind], Value] | None = None

    def part(self, offset: int, type: ir.Type, name: str = "") -> "Value":
        """What lies at `offset`, seen as `type`: the same value each time it is asked for."""
        if type.kind is Kind.FLOAT:
            return self
        if self._parts is None:
            self._parts = {}
        if (offset, type.kind) not in self._parts:
            self._parts[offset, type.kind] = self._new_part(type, self.name and (name or self.name))
        return self._parts[offset, type.kind]

    def _new_part(self, type: ir.Type, name: str) -> "Value":
        if type.kind is Kind.BOOL:
            return symbolic(Symbol(name or "?", self.spread, low=0, high=1))
        if type.kind is Kind.INTEGER:
            symbol = Symbol(name or "?", self.spread, wide=bool(name))
            symbol.loaded_from = self.loaded_from
            if not type.signed:
                symbol.low = 0
            return symbolic(symbol)
        if type.kind is Kind.POINTER:
            offset = symbolic(Symbol("?", self.spread)) if self.spread else ZERO
            return Pointer(Region(name, self.pointees), offset)
        return Unknown(self.spread, name, self.pointees, self.loaded_from)


class Number(Unknown):
    """A float that host code has worked out, as in `ceil(n / 256.0)`."""

    __slots__ = ("number",)

    def __init__(self, number: float) -> None:
        super().__init__(UNIFORM)
        self.number = number


class Cell(NamedTuple):
    size: int
    value: "Value"


class Aggregate(NamedTuple):
    """A record or array: the scalars that are known, by byte offset, and what the rest holds."""

    cells: dict[int, Cell]
    rest: "Value"


class Closure(NamedTuple):
    span: Span
    bindings: dict[ir.Variable, Pointer]
    this: Pointer | None


class Functions(NamedTuple):
    """A function pointer: any one of `targets`."""

    targets: frozenset[ir.Function]


Value: TypeAlias = Polynomial | Condition | Pointer | Unknown | Aggregate | Closure | Functions

UNSET: Final = Unknown(lanes.VARYING | lanes.UNEXPLAINED)
"""What a variable holds before its first assignment. It yields to any other value at a join."""
UNIFORM_UNKNOWN: Final = Unknown(UNIFORM)


def spread_of(value: Value, among: int) -> Spread:
    match value:
        case Unknown():
            return value.spread
        case Polynomial():
            return value.spread_among(among)
        case Pointer():
            return value.offset.spread_among(among)
        case Condition():
            return value.open_spread(among) | value.sure_spread(among)
        case Aggregate():
            spread = UNIFORM if value.rest is UNSET else spread_of(value.rest, among)
            for cell in value.cells.values():
                spread |= spread_of(cell.value, among)
            return spread
    return UNIFORM


def is_composite(type: ir.Type) -> bool:
    return type.kind is Kind.RECORD or type.kind is Kind.ARRAY
