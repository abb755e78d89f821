"""Whether all that a kernel changes can be sent to a copy, by giving it other pointers."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.aliasing import Origin, Source, Touch, touches_of
from cudalint.analysis.cooperation import callee_of, reached
from cudalint.ir import Kind
from cudalint.rewrites.launch_shapes import without_casts
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses

_LASTING_CALLS = ("malloc", "free", "operator new", "operator delete", "surf")
_ON_ADDRESSES = frozenset({"-", "==", "!=", "<", "<=", ">", ">="})
_POINTER_BYTES = 8


class Pointer(NamedTuple):
    parameter: str
    fields: str
    """Such as `.elements`; empty where the parameter is the pointer."""
    is_read: bool
    is_written: bool


class Sandboxing(NamedTuple):
    pointers: tuple[Pointer, ...]
    assumptions: tuple[str, ...]


def sandboxing_of(subject: Subject) -> Sandboxing:
    """It raises `RefusalError` at what a sandbox could not contain."""
    _require_no_other_effects(subject)
    _require_pointers_within(subject)
    finder = _PointerFinder(subject)
    found = [finder.used_by(each.function) for each in subject.instances]
    if any(each.keys() != found[0].keys() for each in found):
        raise RefusalError(subject.kernel.name_span, "its instantiations use different pointers")
    order = [each.name for each in subject.instances[0].function.parameters]
    pointers = []
    for key in sorted(found[0], key=lambda key: (order.index(key[0]), key[1])):
        touches = [touch for each in found for touch in each[key]]
        pointers.append(
            Pointer(*key, any(x.reads for x in touches), any(x.writes for x in touches))
        )
    assumptions = [
        "each pointer that the kernel is given points into the allocation that it is used for",
        *(f"the kernel does not write `{name}` through a parameter" for name in finder.variables),
    ]
    return Sandboxing(tuple(pointers), tuple(assumptions))


def _require_no_other_effects(subject: Subject) -> None:
    for node, at, _ in reached(*subject.bodies):
        if (callee := callee_of(node)) and callee.library:
            is_output = os.path.basename(callee.span.path) == "stdio.h"
            if is_output or "printf" in callee.name or callee.name.startswith(_LASTING_CALLS):
                raise RefusalError(at, f"`{callee.name}` would take effect once for each variant")
        if _shows_an_address(node):
            raise RefusalError(at, "this depends on an address, which differs in a sandbox")


def _require_pointers_within(subject: Subject) -> None:
    """An allocation is found from the pointer, so `a - 1` would lead to another."""
    launches = (node for each in Uses(subject).launches for _, node in each.nodes)
    for node in (
        x for launch in launches for each in launch.arguments or () for x in ir.walk(each)
    ):
        if isinstance(node, ir.Binary) and (node.operator, node.type.kind) == ("-", Kind.POINTER):
            raise RefusalError(node.span, "this pointer may lie before its allocation")


def _shows_an_address(node: ir.Node) -> bool:
    if isinstance(node, ir.Cast):
        return node.operand.type.kind is Kind.POINTER and node.type.kind is Kind.INTEGER
    return (
        isinstance(node, ir.Binary)
        and node.operator in _ON_ADDRESSES
        and all(
            side.type.kind is Kind.POINTER and not isinstance(without_casts(side), ir.Constant)
            for side in (node.left, node.right)
        )
    )


class _PointerFinder:
    def __init__(self, subject: Subject) -> None:
        self.variables: dict[str, None] = {}
        """The `__device__` variables that are read by name."""
        self._subject = subject
        self._records = {name: x for unit, _ in subject.views for name, x in unit.records.items()}

    def used_by(self, kernel: ir.Function) -> dict[tuple[str, str], list[Touch]]:
        found: dict[tuple[str, str], list[Touch]] = {}
        for touch in touches_of(kernel):
            for origin in sorted(touch.origins, key=lambda each: each.description):
                if key := self._redirected(kernel, touch, origin):
                    found.setdefault(key, []).append(touch)
        return found

    def _redirected(
        self, kernel: ir.Function, touch: Touch, origin: Origin
    ) -> tuple[str, str] | None:
        """None for memory that needs no sandbox."""
        if origin.source is Source.UNKNOWN:
            raise RefusalError(touch.at, "what this touches cannot be told")
        if origin.source is Source.LOADED:
            raise RefusalError(touch.at, f"this touches {origin.description}, which is not copied")
        if origin.source is Source.VARIABLE:
            if origin.space is not ir.Space.SHARED and touch.writes:
                raise RefusalError(touch.at, f"{origin.description} is written by name")
            if origin.space is ir.Space.GLOBAL:
                self.variables[origin.root] = None
            return None
        if touch.writes and any(map(self._holds_pointers, _types_touched(touch.node))):
            raise RefusalError(touch.at, "this may store a pointer, which would be to a sandbox")
        types = [each.type for each in kernel.parameters if each.name == origin.root]
        is_pack = "..." in self._subject.code.spelling(self._subject.kernel.span)
        fields = None if is_pack or len(types) != 1 else self._path(types[0], origin.offset)
        if fields is None:
            reason = (
                f"the selector cannot name the pointer in `{origin.root}` that this goes through"
            )
            raise RefusalError(touch.at, reason)
        return origin.root, fields

    def _path(self, type: ir.Type, offset: int | None) -> str | None:
        if offset is None:
            return None
        if type.kind is Kind.POINTER:
            return None if offset else ""
        fields = self._records.get(type.name, ())
        holders = [each for each in fields if 0 <= offset - each.offset < each.type.size]
        if len(holders) != 1 or not self._is_public(type, holders[0].name):
            return None
        rest = self._path(holders[0].type, offset - holders[0].offset)
        return None if rest is None else f".{holders[0].name}{rest}"

    def _is_public(self, record: ir.Type, field: str) -> bool:
        """The tree has no access specifiers, but shows whether outsiders name the field."""
        subject = self._subject
        if any(b"friend" in subject.sources[path].code for path in subject.files):
            return False
        outsiders = (each for each in subject.functions if not _may_be_a_method(each))
        return any(
            isinstance(node, ir.Member) and (node.base.type.name, node.name) == (record.name, field)
            for node in ir.nodes_in(outsiders)
        )

    def _holds_pointers(self, type: ir.Type) -> bool:
        if type.kind is Kind.ARRAY:
            return self._holds_pointers(type.target)
        if type.kind is not Kind.RECORD:
            return type.kind not in (Kind.BOOL, Kind.INTEGER, Kind.FLOAT)
        if type.name not in self._records:
            return type.size >= _POINTER_BYTES
        return any(self._holds_pointers(each.type) for each in self._records[type.name])


def _may_be_a_method(function: ir.Function) -> bool:
    scope = function.symbol.partition(f"@{function.name}")[0]
    return function.library or any(mark in scope for mark in ("@S", "@U"))


def _types_touched(node: ir.Node) -> Iterator[ir.Type]:
    if isinstance(node, ir.Call):
        given = (without_casts(each).type for each in node.arguments)
        yield from (each.element or each for each in given)
    elif isinstance(node, ir.Subscript | ir.Deref | ir.Name):
        yield node.type
    else:
        yield ir.UNKNOWN
