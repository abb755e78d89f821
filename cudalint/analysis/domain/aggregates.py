"""Reading and writing parts of the value of a thread's own object."""

from cudalint import ir
from cudalint.analysis.domain.lanes import EVERYONE, Spread
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, symbolic, unexplained
from cudalint.analysis.domain.values import (
    UNSET,
    Aggregate,
    Cell,
    Closure,
    Pointer,
    Unknown,
    Value,
    is_composite,
    spread_of,
)


def extract(whole: Value, offset: int, type: ir.Type, name: str = "") -> Value:
    """The part of `whole` at `offset`, which `name` describes should it be unknown."""
    if whole is UNSET:
        return UNSET if is_composite(type) else Unknown(UNSET.spread).part(0, type)
    if isinstance(whole, Unknown):
        return whole.part(offset, type, name)
    if not isinstance(whole, Aggregate):
        return whole
    cell = whole.cells.get(offset)
    if (
        cell
        and cell.size == type.size
        and (not is_composite(type) or isinstance(cell.value, Closure))
    ):
        return cell.value
    inside = _overlapping(whole, offset, type.size)
    if is_composite(type):
        cells = {start - offset: cell for start, cell in inside.items()}
        return Aggregate(cells, extract(whole.rest, offset, type, name))
    if inside:
        return Unknown(unexplained(spread_of(Aggregate(inside, UNSET), EVERYONE))).part(0, type)
    return extract(whole.rest, offset, type, name)


def extract_anywhere(whole: Value, spread: Spread, type: ir.Type) -> Value:
    """A part of `whole` at an offset that is not known, and has `spread`."""
    values = [cell.value for cell in whole.cells.values()] if isinstance(whole, Aggregate) else []
    first = values[0] if values else None
    if not spread and isinstance(first, Polynomial) and type.kind is ir.Kind.INTEGER:
        options = frozenset(
            each.constant if isinstance(each, Polynomial) else None for each in values
        )
        if None not in options:
            return symbolic(Symbol("?", options=options))
    spread = unexplained(spread | spread_of(whole, EVERYONE))
    source = whole.rest if isinstance(whole, Aggregate) else whole
    pointees = source.pointees if isinstance(source, Unknown) else ir.Space.UNKNOWN
    spaces = {value.region.space for value in values if isinstance(value, Pointer)}
    if len(spaces) == 1 and ir.Space.LOCAL not in spaces:
        pointees = spaces.pop()
    return Unknown(spread, pointees=pointees).part(0, type)


def insert(whole: Value, offset: int, type: ir.Type, part: Value) -> Aggregate:
    """`whole` with `part` written at `offset`."""
    before = whole if isinstance(whole, Aggregate) else Aggregate({}, whole)
    cells, rest = before.cells.copy(), before.rest
    if offset not in cells or cells[offset].size != type.size:
        for start in _overlapping(before, offset, type.size):
            del cells[start]
    if not is_composite(type) or isinstance(part, Closure):
        cells[offset] = Cell(type.size, part)
        return Aggregate(cells, rest)
    cells.pop(offset, None)
    added = part if isinstance(part, Aggregate) else Aggregate({}, part)
    cells.update((offset + start, cell) for start, cell in added.cells.items())
    if sum(cell.size for cell in added.cells.values()) < type.size:
        rest = _blend(rest, added.rest)
    return Aggregate(cells, rest)


def _blend(first: Value, second: Value) -> Value:
    """One description for two stretches of unexamined bytes."""
    if first is UNSET and isinstance(second, Unknown) and second is not UNSET:
        return Unknown(second.spread, second.name, second.pointees)
    if first is UNSET or second is UNSET or first == second:
        return second if first is UNSET else first
    return Unknown(spread_of(first, EVERYONE) | spread_of(second, EVERYONE))


def _overlapping(whole: Aggregate, offset: int, size: int) -> dict[int, Cell]:
    end = offset + size
    return {
        start: cell
        for start, cell in whole.cells.items()
        if start < end and offset < start + cell.size
    }
