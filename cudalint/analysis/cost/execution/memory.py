"""Loads and stores. A thread's own objects hold values; other memory records its accesses."""

from cudalint import ir
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import ZERO, Atom, Term, number, of, total
from cudalint.analysis.cost.events import Access, Loop
from cudalint.analysis.cost.execution.machine import Machine
from cudalint.analysis.cost.execution.values import (
    UNIFORM,
    UNSET,
    VARYING,
    Blank,
    Callable,
    Pointer,
    Record,
    Region,
    Value,
    anything,
    field,
    is_composite,
    manageable,
    with_field,
)
from cudalint.analysis.hardware import access_width
from cudalint.ir import Kind, Space
from cudalint.source import Span

_LONGEST_TABLE = 32


def address_of(machine: Machine, variable: ir.Variable) -> Pointer:
    if place := machine.frame.bindings.get(variable) or machine.statics.get(variable):
        return place
    if variable.space is Space.LOCAL and not variable.name:
        return Pointer(Space.LOCAL, None, ZERO)  # An anonymous union, which nothing declares.
    # A variable of the host's, which its lambda captured, is as good as constant.
    space = Space.CONSTANT if variable.space is Space.LOCAL else variable.space
    place = machine.array(variable, variable.name, space, variable.type.size)
    if variable.constant_value is not None and place.region:
        with machine.silenced():
            value = machine.value(variable.constant_value)
        machine.fixed[place.region] = with_field(UNSET, 0, variable.type, value, variable.type.size)
    return place


def load(machine: Machine, place: Pointer, type: ir.Type, span: Span) -> Value:
    record(machine, place, type, span, is_write=False)
    region = place.region
    if region and place.space is Space.LOCAL:
        return _read(machine, machine.flow.memory.get(region, UNSET), region, place.address, type)
    if region in machine.fixed:
        return _read(machine, machine.fixed[region], region, place.address - region.start, type)
    value = anything(type, place.varies or place.space in (Space.LOCAL, Space.UNKNOWN))
    if isinstance(value, Pointer) and place.space not in (Space.GLOBAL, Space.CONSTANT):
        return value._replace(space=Space.UNKNOWN)
    return value


def store(machine: Machine, place: Pointer, type: ir.Type, value: Value, span: Span) -> None:
    record(machine, place, type, span, is_write=True)
    region, memory = place.region, machine.flow.memory
    if place.space is not Space.LOCAL or region is None:
        overwrite(machine, place)
        _lose(machine, value)
    elif (offset := place.address.constant) is not None:
        memory[region] = with_field(memory.get(region, UNSET), offset, type, value, region.size)
    else:
        machine.is_blurred |= type.kind is not Kind.FLOAT and not place.address.is_data
        _lose(machine, value)
        before = memory.get(region, UNSET)
        _lose(machine, before)
        memory[region] = Record({}, Blank(before.varies or value.varies or place.varies))


def overwrite(machine: Machine, place: Value) -> None:
    """Whatever own object `place` leads to may now hold anything."""
    if isinstance(place, Callable):
        for each in place.bindings.values():
            overwrite(machine, each)
    if not isinstance(place, Pointer):
        return
    if place.region in machine.fixed:
        del machine.fixed[place.region]
    elif place.space in (Space.LOCAL, Space.UNKNOWN):
        for region in [place.region] if place.region else machine.adrift:
            if region in machine.flow.memory:
                machine.flow.memory[region] = Record({}, VARYING)


def record(
    machine: Machine,
    place: Pointer,
    type: ir.Type,
    span: Span,
    *,
    is_write: bool,
    is_atomic: bool = False,
) -> None:
    if not machine.is_counting or not type.size or place.exists == logic.FALSE:
        return
    if place.space is Space.LOCAL and place.address.is_data:
        machine.spend(span, "local")
    if place.space in (Space.LOCAL, Space.CONSTANT):
        return
    scope, address, width = machine.scope, place.address, access_width(type)
    if (pieces := type.size // width) > 1:
        piece = Atom("counter", range=(0, pieces - 1))
        scope = scope._replace(loops=(*scope.loops, Loop(piece, number(pieces))))
        address += of(piece) * width
    if place.space is Space.UNKNOWN:
        scope = scope._replace(path=(*scope.path, logic.undecided(place.varies)))
    name, size = (place.region.name, place.region.size) if place.region else ("", 0)
    machine.profile.accesses += (
        Access(
            machine.shown(span),
            scope,
            name,
            space is Space.SHARED,
            manageable(address),
            width,
            is_write,
            is_atomic,
            size,
        )
        for space in (Space.GLOBAL, Space.SHARED)
        if place.space in (space, Space.UNKNOWN)
    )


def _read(machine: Machine, whole: Record, region: Region, offset: Term, type: ir.Type) -> Value:
    if offset.constant is not None:
        return field(whole, offset.constant, type)
    if (
        type.kind is not Kind.FLOAT
        and not offset.is_data
        and (whole.cells or whole.rest != UNIFORM)
    ):
        machine.is_blurred = True
        if not is_composite(type) and 0 < region.size <= _LONGEST_TABLE * type.size:
            offsets = range(0, region.size, type.size)
            entries = {at: field(whole, at, type) for at in offsets}
            known = {at: x for at, x in entries.items() if isinstance(x, Term) and not x.is_data}
            if len(known) == len(entries):
                return manageable(total(logic.zero(offset - at) * x for at, x in known.items()))
    value = anything(type, whole.varies or offset.varies)
    if isinstance(value, Pointer):
        _lose(machine, whole)
        held = (cell.value for cell in whole.cells.values())
        spaces = {each.space for each in held if isinstance(each, Pointer)}
        return value._replace(space=spaces.pop() if len(spaces) == 1 else Space.UNKNOWN)
    return value


def _lose(machine: Machine, value: Value) -> None:
    if isinstance(value, Record):
        for cell in value.cells.values():
            _lose(machine, cell.value)
    elif isinstance(value, Pointer) and value.space is Space.LOCAL and value.region:
        machine.adrift.add(value.region)
