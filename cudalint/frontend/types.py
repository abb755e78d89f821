"""Lowering types and record layouts."""

import os
from typing import NamedTuple

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import ClangType, Cursor
from cudalint.ir import Kind, Lifetime

BROKEN = ir.Type(Kind.OTHER, "<error>")
"""The type of an expression that clang could not make sense of."""

_BITS_PER_BYTE = 8


class Slot(NamedTuple):
    """A field of a record, or an element of an array."""

    name: str
    offset: int
    type: ClangType


class Types:
    def __init__(self) -> None:
        self._lowered: dict[int, ir.Type] = {}
        self._offsets: dict[int, int] = {}
        self._records: dict[str, ClangType] = {}

    def layouts(self) -> dict[str, tuple[ir.Field, ...]]:
        """The fields of every record lowered so far, and of those that they lead to."""
        found: dict[str, tuple[ir.Field, ...]] = {}
        while waiting := self._records.keys() - found.keys():
            for name in waiting:
                record = self._records[name]
                parts = clang.children(clang.type_declaration(record))
                bases = [self.of(each) for each in parts if each.kind == kinds.BASE_CLASS]
                own = [
                    ir.Field(s.name, s.offset, self.lower(s.type)) for s in self.slots(record, 0)
                ]
                # Only the first base class is sure to come first, and only if it is not empty.
                has_base = bases and (not own or own[0].offset > 0)
                found[name] = (ir.Field("", 0, bases[0]), *own) if has_base else tuple(own)
        return found

    def of(self, cursor: Cursor) -> ir.Type:
        type = self.lower(clang.type_of(cursor))
        if type.kind is not Kind.ARRAY or not _is_decayed(cursor):
            return type
        array = clang.canonical_type(clang.type_of(cursor))
        return _decayed(type, is_const=bool(clang.is_const(array)))

    def lower(self, written: ClangType) -> ir.Type:
        known = self._lowered.get(written.identity)
        if known is None:
            plain = clang.canonical_type(written)
            known = self._lower(clang.unqualified_type(plain)) if plain.kind else ir.UNKNOWN
            if clang.is_volatile(plain):
                known = known._replace(is_volatile=True)
            self._lowered[written.identity] = known
        return known

    def offset(self, field: Cursor) -> int:
        """In bytes, from the start of the nearest named record."""
        if field.declaration not in self._offsets:
            owner = record = clang.parent(field)
            while clang.is_anonymous_record(record):
                record = clang.parent(record)
            if record is owner:
                bits = clang.field_offset(field)
            else:
                bits = clang.offset_of(clang.type_of(record), os.fsencode(clang.spelling(field)))
            self._offsets[field.declaration] = max(bits, 0) // _BITS_PER_BYTE
        return self._offsets[field.declaration]

    def slots(self, written: ClangType, at_most: int) -> list[Slot]:
        """What a braced list fills, in order."""
        plain = clang.canonical_type(written)
        if plain.kind in kinds.ARRAY_TYPES:
            array, element = self.lower(plain), clang.element_type(plain)
            length = min(array.length or at_most, at_most)
            return [Slot("", n * array.target.size, element) for n in range(length)]
        if plain.kind != kinds.RECORD_TYPE:
            return []
        slots = [
            Slot(
                clang.spelling(field),
                max(clang.field_offset(field), 0) // _BITS_PER_BYTE,
                clang.type_of(field),
            )
            for field in clang.fields(plain)
        ]
        return slots[:1] if clang.type_declaration(plain).kind == kinds.UNION else slots

    def _lower(self, plain: ClangType) -> ir.Type:
        if plain.kind == kinds.DEPENDENT_TYPE:
            return BROKEN
        kind = _kind(plain)
        name = clang.type_spelling(plain)
        if kind in (Kind.VOID, Kind.OTHER):
            return ir.Type(kind, name)
        size, alignment = max(clang.size_of(plain), 0), max(clang.alignment_of(plain), 1)
        if kind in (Kind.POINTER, Kind.REFERENCE) and plain.kind != kinds.NULLPTR_TYPE:
            target = clang.pointee_type(plain)
            return ir.Type(
                kind, name, 8, 8, False, self.lower(target), bool(clang.is_const(target))
            )
        if kind is Kind.ARRAY:
            element = self.lower(clang.element_type(plain))
            return ir.Type(kind, name, size, alignment, element=element, lifetime=element.lifetime)
        if kind is Kind.RECORD and size:
            self._records[name] = plain
            return ir.Type(kind, name, size, alignment, lifetime=_lifetime(plain))
        if plain.kind == kinds.ENUM_TYPE:
            plain = clang.canonical_type(clang.enumeration_type(clang.type_declaration(plain)))
        return ir.Type(kind, name, size, alignment, plain.kind in kinds.SIGNED_TYPES)


def _is_decayed(cursor: Cursor) -> bool:
    """libclang types a parameter `a[]` as an array, and so too the expressions made from it."""
    if cursor.kind == kinds.NAME:
        cursor = clang.referenced(cursor)
    if clang.canonical_type(clang.type_of(cursor)).kind not in kinds.ARRAY_TYPES:
        return False
    inner = [each for each in clang.children(cursor) if each.kind in kinds.EXPRESSIONS]
    match cursor.kind:
        case kinds.PARAMETER | kinds.COMPOUND_ASSIGNMENT:
            return True
        case kinds.UNARY:
            return kinds.UNARY_OPERATORS[clang.unary_operator(cursor)] != "*"
        case kinds.BINARY if kinds.BINARY_OPERATORS[clang.binary_operator(cursor)] != ",":
            return True
        case kinds.CONDITIONAL:
            return any(map(_is_decayed, inner[1:]))
        case kinds.VARIABLE | kinds.BINARY | kinds.PARENTHESES | kinds.UNEXPOSED_EXPR:
            return bool(inner) and _is_decayed(inner[-1])
    return False


def _decayed(array: ir.Type, *, is_const: bool) -> ir.Type:
    element = array.target._replace(is_volatile=array.is_volatile or array.target.is_volatile)
    name, bracket, extents = element.name.partition("[")
    qualifiers = "const " * is_const + "volatile " * element.is_volatile
    name = f"{qualifiers}{name} {'(*)' if bracket else '*'}{bracket}{extents}"
    return ir.pointer_to(element)._replace(name=name, const_element=is_const, was_array=True)


def _lifetime(plain: ClangType) -> Lifetime:
    while plain.kind in kinds.ARRAY_TYPES:
        plain = clang.canonical_type(clang.element_type(plain))
    if plain.kind != kinds.RECORD_TYPE or clang.is_plain_data(plain):
        return Lifetime.PLAIN
    record = clang.type_declaration(plain)
    if clang.in_system_header(clang.location(record)):
        return Lifetime.PLAIN
    # An instantiation shows no members of its own.
    members = clang.children(record) or clang.children(clang.template_of(record))
    parts = [*clang.fields(plain), *(each for each in members if each.kind == kinds.BASE_CLASS)]
    types = [clang.canonical_type(clang.type_of(each)) for each in parts]
    if any(each.kind == kinds.DESTRUCTOR for each in members) or any(
        _kind(each) is Kind.OTHER or _lifetime(each) not in (Lifetime.PLAIN, Lifetime.VALUE)
        for each in types
    ):
        return Lifetime.HIDDEN
    is_fixed = any(clang.is_const(each) or _kind(each) is Kind.REFERENCE for each in types)
    return Lifetime.VALUE if not is_fixed and _is_a_value(members) else Lifetime.CONSTRUCTED


def _is_a_value(members: list[Cursor]) -> bool:
    """Whether making one does nothing but fill it, and copying it nothing but copy."""
    constructors = [each for each in members if each.kind == kinds.CONSTRUCTOR]
    defaults = [each for each in constructors if clang.is_default_constructor(each)]
    copies = [
        each
        for each in members
        if clang.spelling(each) == "operator="
        or clang.is_copy_constructor(each)
        or clang.is_move_constructor(each)
    ]
    bodies = (
        part for each in defaults for part in clang.children(each) if part.kind == kinds.BLOCK
    )
    is_simple = all(clang.is_defaulted(each) or _is_defined_for_device(each) for each in defaults)
    fields = (each for each in members if each.kind == kinds.FIELD)
    return (
        (bool(defaults) or not constructors)
        and is_simple
        and not any(map(_depends_on_the_run, [*defaults, *fields]))
        and not any(map(clang.children, bodies))
        and all(map(clang.is_defaulted, copies))
    )


def _depends_on_the_run(cursor: Cursor) -> bool:
    """Whether an initialiser in it reads a variable, or calls a function of the user's."""
    if cursor.kind in (kinds.NAME, kinds.CALL):
        named = clang.referenced(cursor)
        is_library = clang.in_system_header(clang.location(named))
        if named.kind == kinds.VARIABLE and (
            is_library or not clang.is_const(clang.type_of(named))
        ):
            return True
        # A default constructor is judged with its own class.
        is_default = named.kind == kinds.CONSTRUCTOR and not clang.arguments(cursor)
        if named.kind in kinds.FUNCTIONS and not is_library and not is_default:
            return True
    return any(map(_depends_on_the_run, clang.children(cursor)))


def _is_defined_for_device(function: Cursor) -> bool:
    parts = {each.kind for each in clang.children(function)}
    return {kinds.DEVICE_ATTRIBUTE, kinds.BLOCK} <= parts


_KINDS = {
    kinds.VOID_TYPE: Kind.VOID,
    kinds.BOOL_TYPE: Kind.BOOL,
    **dict.fromkeys((*kinds.UNSIGNED_TYPES, *kinds.SIGNED_TYPES, kinds.ENUM_TYPE), Kind.INTEGER),
    **dict.fromkeys(kinds.FLOAT_TYPES, Kind.FLOAT),
    **dict.fromkeys((kinds.POINTER_TYPE, kinds.NULLPTR_TYPE), Kind.POINTER),
    **dict.fromkeys(kinds.REFERENCE_TYPES, Kind.REFERENCE),
    **dict.fromkeys(kinds.ARRAY_TYPES, Kind.ARRAY),
    kinds.RECORD_TYPE: Kind.RECORD,
}


def _kind(plain: ClangType) -> Kind:
    return _KINDS.get(plain.kind, Kind.OTHER)
