"""Lowering braced lists, which libclang shows as written: unconverted, and with braces left out."""

from collections import deque
from collections.abc import Iterator

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import Context, operands
from cudalint.frontend.libclang import ClangType, Cursor
from cudalint.ir import Kind

_Part = tuple[int, ir.Expression]


def lower_initializer(context: Context, cursor: Cursor, target: ClangType) -> ir.Expression:
    span, type = context.span(cursor), context.types.lower(target)
    items = deque(operands(cursor))
    if len(items) == 1 and not _needs_opening(context, items[0], type):
        return bind(context, items[0], target)
    parts = list(_fill(context, items, target, 0))
    if items:
        # Base classes take items too, and libclang does not tell their layout.
        reads = (*(value for _, value in parts), *map(context.expression, items))
        return ir.Opaque(span, type, "an initialiser with base classes", reads, lost=False)
    return ir.Initializer(span, type, tuple(parts))


def bind(context: Context, item: Cursor, target: ClangType) -> ir.Expression:
    """What is stored when `item` initialises a `target`: for a reference, an address."""
    type = context.types.lower(target)
    if item.kind == kinds.INIT_LIST and type.kind is not Kind.REFERENCE:
        return lower_initializer(context, item, target)
    value = context.expression(item)
    if type.kind is Kind.REFERENCE:
        return ir.AddressOf(value.span, ir.pointer_to(type.target), value)
    return value if value.type.name == type.name else ir.Cast(value.span, type, value)


def _fill(context: Context, items: deque[Cursor], target: ClangType, base: int) -> Iterator[_Part]:
    slots = context.types.slots(target, at_most=len(items))
    names = [slot.name for slot in slots]
    position = 0
    while items and (position < len(slots) or _designated(context, items[0]) in names):
        if (name := _designated(context, items[0])) in names:
            position = names.index(name)
            items[0] = operands(items[0])[-1]
        slot = slots[position]
        slot_type = context.types.lower(slot.type)
        if items[0].kind != kinds.INIT_LIST and _needs_opening(context, items[0], slot_type):
            yield from _fill(context, items, slot.type, base + slot.offset)
        else:
            yield base + slot.offset, bind(context, items.popleft(), slot.type)
        position += 1


def _needs_opening(context: Context, item: Cursor, type: ir.Type) -> bool:
    """Whether `item` is only the first part of an aggregate `type`."""
    if type.kind not in (Kind.RECORD, Kind.ARRAY):
        return False
    return item.kind == kinds.INIT_LIST or context.types.of(item).name != type.name


def _designated(context: Context, item: Cursor) -> str | None:
    """The field that `.field = value` names."""
    if item.kind != kinds.UNEXPOSED_EXPR or context.types.of(item).kind is not Kind.VOID:
        return None
    fields = (child for child in clang.children(item) if child.kind == kinds.FIELD_REF)
    return next(map(clang.spelling, fields), None)
