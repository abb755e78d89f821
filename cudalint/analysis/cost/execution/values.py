"""What a thread can hold, and what it holds after two paths have met."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.terms import LARGEST, ZERO, Range, Term, unknown
from cudalint.ir import Kind, Space
from cudalint.source import Span

_MOST_PARTS = 48


class Region:
    """One object or allocation, compared by identity."""

    def __init__(self, name: str, size: int = 0, start: int = 0) -> None:
        self.name = name
        self.size = size
        self.start = start


class Blank(NamedTuple):
    """A value that is not followed, such as any float."""

    varies: bool
    """It may differ between the lanes of a warp."""


class Pointer(NamedTuple):
    space: Space
    region: Region | None
    """None if it may be into any of several."""
    address: Term
    """For a thread's own object, the offset in it."""
    exists: Term = logic.TRUE

    @property
    def varies(self) -> bool:
        return self.address.varies or self.exists.varies

    def moved(self, distance: Term | int) -> "Pointer":
        return self._replace(address=self.address + distance)


class Callable(NamedTuple):
    """A function, or a lambda with what it captured."""

    function: ir.Function | None
    span: Span | None = None
    bindings: Mapping[ir.Variable, Pointer] = {}
    this: Pointer | None = None
    varies: bool = False


class Cell(NamedTuple):
    type: ir.Type
    value: "Value"


class Record(NamedTuple):
    """An object's scalars by their offsets."""

    cells: Mapping[int, Cell]
    rest: Term | Blank
    """What is everywhere else."""

    @property
    def varies(self) -> bool:
        return self.rest.varies or any(cell.value.varies for cell in self.cells.values())


Value: TypeAlias = Term | Blank | Pointer | Callable | Record

UNIFORM, VARYING = Blank(False), Blank(True)
UNSET = Record({}, UNIFORM)
NULL = Pointer(Space.UNKNOWN, None, ZERO, logic.FALSE)


def is_composite(type: ir.Type) -> bool:
    return type.kind in (Kind.RECORD, Kind.ARRAY)


def range_of(type: ir.Type) -> Range:
    bits = 1 if type.kind is Kind.BOOL else 8 * (type.size or 8)
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if type.signed else (0, (1 << bits) - 1)


def anything(type: ir.Type, varies: bool) -> Value:
    match type.kind:
        case Kind.BOOL:
            return logic.undecided(varies)
        case Kind.INTEGER if type.size < 8:
            return unknown(varies, range_of(type))
        case Kind.INTEGER:
            return unknown(varies, (-inf if type.signed else 0, inf))
        case Kind.POINTER | Kind.REFERENCE:
            address = unknown(varies) * type.target.alignment
            return Pointer(Space.GLOBAL, None, address, logic.undecided(varies))
    return Blank(varies)


def as_integer(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, Pointer) and value.space is not Space.LOCAL:
        return logic.choice(value.exists, value.address, ZERO)
    return unknown(value.varies)


def as_condition(value: Value) -> Term:
    if isinstance(value, Term):
        return logic.nonzero(value)
    return value.exists if isinstance(value, Pointer) else logic.undecided(value.varies)


def as_pointer(value: Value) -> Pointer:
    if isinstance(value, Pointer):
        return value
    if value == ZERO:
        return NULL
    return Pointer(Space.UNKNOWN, None, as_integer(value), as_condition(value))


def manageable(term: Term) -> Term:
    """A term that is too long to work with, or too large to evaluate, becomes unknown."""
    if len(term.parts) > _MOST_PARTS or (term.constant is None and LARGEST < term.magnitude < inf):
        return term if term.is_data and len(term.parts) < 4 else unknown(term.varies, term.range)
    return term


def field(record: Record, offset: int, type: ir.Type) -> Value:
    if (cell := record.cells.get(offset)) and cell.type is type and isinstance(cell.value, Term):
        return cell.value
    inside = dict(overlapping(record, offset, type.size))
    cell = inside.get(offset)
    if is_composite(type):
        if cell and isinstance(cell.value, Callable) and cell.type == type:
            return cell.value
        if all(offset <= at <= offset + type.size - each.type.size for at, each in inside.items()):
            return Record({at - offset: each for at, each in inside.items()}, record.rest)
    elif cell and cell.type.size == type.size and _is_alike(cell.type, type):
        return anything(type, cell.value.varies) if isinstance(cell.value, Blank) else cell.value
    elif not inside and record.rest == ZERO and type.kind is not Kind.FLOAT:
        return NULL if type.kind is Kind.POINTER else ZERO
    return anything(type, Record(inside, record.rest).varies)


def with_field(record: Record, offset: int, type: ir.Type, value: Value, whole: int) -> Record:
    """`whole` is the size of the record."""
    end, cells, rest = offset + type.size, dict(record.cells), record.rest
    if offset == 0 and type.size >= whole:
        cells, rest = {}, UNIFORM
    for at, cell in overlapping(record, offset, type.size):
        cells.pop(at, None)
        if at < offset or at + cell.type.size > end:
            rest = Blank(rest.varies or cell.value.varies)
    if not is_composite(type) or isinstance(value, Callable):
        return Record({**cells, offset: Cell(type, value)}, rest)
    inner = value if isinstance(value, Record) else Record({}, Blank(value.varies))
    cells |= {offset + at: cell for at, cell in inner.cells.items()}
    if type.size >= whole or inner.rest == rest:
        return Record(cells, inner.rest)
    is_full = sum(cell.type.size for cell in inner.cells.values()) == type.size
    return Record(cells, rest if is_full else Blank(rest.varies or inner.rest.varies))


def overlapping(record: Record, offset: int, size: int) -> Iterator[tuple[int, Cell]]:
    return ((at, cell) for at, cell in record.cells.items() if -cell.type.size < at - offset < size)


def joined(condition: Term, first: Value, second: Value, adrift: set[Region]) -> Value:
    """`first` where `condition` holds. Own objects whose address is lost go into `adrift`."""
    if first is second:
        return first
    if isinstance(first, Term) and isinstance(second, Term):
        return manageable(integers.chosen(condition, first, second))
    if isinstance(first, Record) and isinstance(second, Record):
        return _joined_records(condition, first, second, adrift)
    if isinstance(first, Pointer) or isinstance(second, Pointer):
        return _joined_pointers(condition, as_pointer(first), as_pointer(second), adrift)
    if isinstance(first, Callable) and first == second:
        return first
    return Blank(condition.varies or first.varies or second.varies)


def _joined_records(condition: Term, first: Record, second: Record, adrift: set[Region]) -> Record:
    cells = {}
    for at, cell in {**second.cells, **first.cells}.items():
        if first.cells.get(at) is not second.cells.get(at):
            values = field(first, at, cell.type), field(second, at, cell.type)
            cell = Cell(cell.type, joined(condition, *values, adrift))
        cells[at] = cell
    is_same = first.rest is second.rest
    varies = condition.varies or first.rest.varies or second.rest.varies
    return Record(cells, first.rest if is_same else Blank(varies))


def _joined_pointers(
    condition: Term, first: Pointer, second: Pointer, adrift: set[Region]
) -> Pointer:
    exists = logic.choice(condition, first.exists, second.exists)
    if logic.FALSE in (first.exists, second.exists):
        return (second if first.exists == logic.FALSE else first)._replace(exists=exists)
    if first.region is not second.region:
        adrift.update(x.region for x in (first, second) if x.region and x.space is Space.LOCAL)
    return Pointer(
        first.space if first.space is second.space else Space.UNKNOWN,
        first.region if first.region is second.region else None,
        manageable(logic.choice(condition, first.address, second.address)),
        exists,
    )


def _is_alike(first: ir.Type, second: ir.Type) -> bool:
    addresses = (Kind.POINTER, Kind.REFERENCE)
    is_same = (first.kind, first.signed) == (second.kind, second.signed)
    return is_same or (first.kind in addresses and second.kind in addresses)
