"""Loads and stores. A thread's own objects hold values; other memory only records its accesses."""

from cudalint import ir
from cudalint.analysis.domain import aggregates, conditions, lanes
from cudalint.analysis.domain.lanes import FROM_DATA, UNEXPLAINED
from cudalint.analysis.domain.polynomial import NO_ASSUMPTIONS, unexplained
from cudalint.analysis.domain.values import (
    UNSET,
    Pointer,
    Region,
    Unknown,
    Value,
    is_composite,
    spread_of,
)
from cudalint.analysis.interpreter import sharing
from cudalint.analysis.interpreter.machine import Machine, spread_of_guards
from cudalint.analysis.trace import Access, Atomic, Site
from cudalint.ir import Kind, Space

_ALL_LANES_PASS = frozenset({"every lane passes the data-dependent test that guards it"})


def load(machine: Machine, place: Pointer, expression: ir.Expression) -> Value:
    region, type = place.region, expression.type
    if region.space is Space.LOCAL or region in machine.fixed:
        return _load_own(machine, place, expression)
    record(machine, place, expression, type)
    value = _load_foreign(machine, place, expression)
    if region.space is not Space.UNKNOWN and not machine.is_host:
        machine.copies[id(value)] = value, place
    return value


def _load_foreign(machine: Machine, place: Pointer, expression: ir.Expression) -> Value:
    region, type = place.region, expression.type
    spread = place.offset.spread_among(machine.flow.possible)
    if region.space is Space.UNKNOWN:
        return machine.anything().part(0, type)
    pointees = Space.UNKNOWN if region.space is Space.SHARED else Space.GLOBAL
    if spread or type.kind is Kind.FLOAT:
        name = describe(expression) if type.kind is not Kind.FLOAT else ""
        return Unknown(spread and spread | FROM_DATA, name, pointees, region).part(0, type)
    loads = machine.uniform_loads.setdefault(region, {})
    offset = place.offset.in_thread(max(lanes.lowest(machine.flow.possible), 0))
    if offset not in loads:
        loads[offset] = Unknown(lanes.UNIFORM, describe(expression), pointees, region)
    return loads[offset].part(0, type)


def store(machine: Machine, place: Pointer, expression: ir.Expression, value: Value) -> None:
    if place.region.space is Space.LOCAL:
        store_own(machine, place, expression.type, value)
        return
    record(machine, place, expression, expression.type, written=value)
    machine.uniform_loads.pop(place.region, None)
    forget(machine, value)


def store_own(machine: Machine, place: Pointer, type: ir.Type, value: Value) -> None:
    region, offset, memory = place.region, place.offset.constant, machine.flow.memory
    if (
        offset == 0
        and type.size == region.type.size
        and is_composite(type) == is_composite(region.type)
    ):
        memory[region] = value
        return
    whole = memory.get(region, UNSET)
    if offset is not None and is_composite(region.type):
        memory[region] = aggregates.insert(whole, offset, type, value)
        return
    active = machine.flow.possible
    spread = spread_of(value, active) | place.offset.spread_among(active)
    memory[region] = Unknown(
        unexplained(spread | (0 if whole is UNSET else spread_of(whole, active)))
    )


def forget(machine: Machine, value: Value) -> None:
    """If `value` is the address of a thread's own object, that object may now hold anything."""
    if isinstance(value, Pointer) and value.region.space is Space.LOCAL:
        machine.flow.memory[value.region] = machine.anything()


def record(
    machine: Machine,
    place: Pointer,
    expression: ir.Expression,
    type: ir.Type,
    *,
    written: Value | None = None,
    atomic: Atomic | None = None,
) -> None:
    region = place.region
    machine.work += 1
    if (
        region.space not in (Space.GLOBAL, Space.SHARED)
        or not machine.flow.possible
        or not type.size
    ):
        return
    root = root_of(expression)
    spread = spread_of_guards(machine.guards)
    data_decides = spread & lanes.ACROSS_LANES and spread & (FROM_DATA | UNEXPLAINED)
    is_dynamic = region.space is Space.SHARED and not region.type.size
    access = Access(
        site_of(machine, expression),
        region,
        root.name
        if root and (not region.name or (is_dynamic and len(machine.frames) == 1))
        else region.name,
        conditions.given(machine.flow.facts, place.offset),
        type,
        written is not None or atomic is not None,
        machine.flow.likely,
        _ALL_LANES_PASS if data_decides else NO_ASSUMPTIONS,
        machine.iteration,
        machine.phase,
        machine.flow.facts,
        atomic=atomic,
    )
    if access.threads:
        machine.trace.events.append(access)
    if region.space is Space.SHARED:
        sharing.note_access(machine, access, place, expression, written)


def site_of(machine: Machine, expression: ir.Expression) -> Site:
    """Where a reader sees the access: for a reference parameter, where it was bound."""
    owner = expression
    while isinstance(owner, ir.Member):
        owner = owner.base
    bound_at = (
        machine.frame.argument_sites.get(owner.variable) if isinstance(owner, ir.Name) else None
    )
    return bound_at or machine.site(expression.span)


def address_of(machine: Machine, variable: ir.Variable) -> Pointer:
    if place := machine.frame.bindings.get(variable) or machine.statics.get(variable):
        return place
    place = machine.statics[variable] = Pointer(
        Region(variable.name, variable.space, variable.type)
    )
    if variable.space is Space.LOCAL:
        # Captured by a lambda that the host made.
        machine.fixed[place.region] = Unknown(lanes.UNIFORM, variable.name, Space.GLOBAL).part(
            0, variable.type
        )
    elif variable.constant_value is not None:
        machine.fixed[place.region] = machine.value(variable.constant_value)
    return place


def describe(expression: ir.Expression) -> str:
    """A short name for what `expression` reads, to stand for it in a message."""
    match expression:
        case ir.Name(variable=variable):
            return variable.name
        case ir.Member(base=ir.Deref(pointer=ir.This())):
            return expression.name
        case ir.Member(base=ir.Deref(pointer=pointer)):
            return f"{describe(pointer)}->{expression.name}"
        case ir.Member(base=base):
            return f"{describe(base)}.{expression.name}"
        case ir.Subscript(pointer=pointer, position=ir.Constant(value=position)):
            return f"{describe(pointer)}[{position}]"
        case ir.Subscript(pointer=pointer):
            return f"{describe(pointer)}[...]"
        case ir.Deref(pointer=pointer):
            return f"*{describe(pointer)}"
        case ir.Cast(operand=operand):
            return describe(operand)
    return "?"


def _load_own(machine: Machine, place: Pointer, expression: ir.Expression) -> Value:
    region, offset, type = place.region, place.offset.constant, expression.type
    whole = machine.flow.memory.get(region)
    if whole is None:
        whole = machine.fixed.get(region, UNSET)
    if offset is None:
        return aggregates.extract_anywhere(
            whole, place.offset.spread_among(machine.flow.possible), type
        )
    if offset == 0 and type.size == region.type.size and type.kind is region.type.kind:
        if not isinstance(whole, Unknown) or is_composite(type):
            return whole
    elif not is_composite(region.type):
        # A scalar read as another type.
        whole = Unknown(unexplained(spread_of(whole, machine.flow.possible)))
    name = describe(expression) if type.kind is not Kind.FLOAT else ""
    if (
        name
        and machine.frame.function.library
        and region.name
        and region in machine.frames[0].owned
    ):
        # The user knows the object that was passed, and not the fields of a library's type.
        name = region.name if type.kind is Kind.POINTER else f"{region.name}.{name}"
    return aggregates.extract(whole, offset, type, name)


def root_of(expression: ir.Expression) -> ir.Variable | None:
    while True:
        match expression:
            case ir.Name(variable=variable):
                return variable
            case (
                ir.Member(base=inner)
                | ir.Subscript(pointer=inner)
                | ir.Deref(pointer=inner)
                | ir.Cast(operand=inner)
                | ir.AddressOf(operand=inner)
                | ir.Binary(left=inner)
            ):
                expression = inner
            case _:
                return None
