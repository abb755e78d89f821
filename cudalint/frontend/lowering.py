"""Lowering functions, each once, along with those that they call."""

import re
from itertools import pairwise

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import Context, Scope, attributes, operands
from cudalint.frontend.expressions import lower_expression
from cudalint.frontend.initializers import bind
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import Parse, is_library_path
from cudalint.frontend.statements import lower_statement
from cudalint.ir import Kind
from cudalint.source import Sources, Span
from cudalint.source.lexing import LAUNCH_TEXT

_CALLABLE = re.compile(r"\(lambda at |\([*&]")
_SMALL_HOST_FUNCTION = 1500
"""In bytes. Longer host functions that launch nothing are unlikely to be working out a shape."""
_LEVELS_BETWEEN_PROBES = 24
_ROOM = 8 * _LEVELS_BETWEEN_PROBES


class Lowering(Context):
    def __init__(self, parse: Parse, sources: Sources) -> None:
        super().__init__(parse, sources)
        self.failed_instances: list[Span] = []
        """Templates whose instantiation hit an error, which makes clang drop the whole body."""
        self._functions: dict[int, tuple[ir.Function, Cursor]] = {}
        self._depth = 0
        self._requested: set[ir.Function] = set()
        self._pending: list[tuple[ir.Function, Cursor, bool]] = []

    def expression(self, cursor: Cursor) -> ir.Expression:
        self._descend()
        lowered = lower_expression(self, cursor)
        self._depth -= 1
        return lowered

    def statement(self, cursor: Cursor) -> ir.Statement:
        self._descend()
        lowered = lower_statement(self, cursor)
        self._depth -= 1
        return lowered

    def function(self, cursor: Cursor) -> ir.Function:
        function, definition = self._declare(cursor)
        self.scope.callees[function] = None
        if function not in self._requested and self._worth_entering(function, definition):
            self._request(function, definition, on_device=self.scope.on_device)
        return function

    def root(self, cursor: Cursor, *, on_device: bool) -> ir.Function:
        """A function with its body, and the bodies of the callees that matter."""
        function, definition = self._declare(cursor)
        if function not in self._requested:
            self._request(function, definition, on_device=on_device)
        while self._pending:
            self._define(*self._pending.pop())
        return function

    def _descend(self) -> None:
        self._depth += 1
        if self._depth % _LEVELS_BETWEEN_PROBES == 0:
            _require_room(_ROOM)

    def _declare(self, cursor: Cursor) -> tuple[ir.Function, Cursor]:
        identity = clang.canonical(cursor).declaration
        if identity not in self._functions:
            definition = clang.definition(cursor)
            is_defined = definition.kind not in kinds.NOTHING
            if not is_defined:
                definition = cursor
            span, name = self.span(definition), clang.spelling(cursor)
            if name.startswith("__builtin_") and not is_defined:
                span = Span("", 0, 0)  # Clang declares it wherever it is first used.
            library = is_library_path(span.path) or not span.path
            marks = attributes(definition)
            function = ir.Function(
                name,
                span,
                self.types.lower(clang.result_type(definition)),
                symbol=clang.symbol(cursor),
                library=library,
                pure=bool(marks & {kinds.CONST_ATTRIBUTE, kinds.PURE_ATTRIBUTE}),
            )
            function.is_defined = is_defined
            function.is_exported = clang.linkage(cursor) == kinds.EXTERNAL_LINKAGE
            function.is_virtual = cursor.kind == kinds.METHOD and bool(clang.is_virtual(cursor))
            function.on_device = bool(marks & {kinds.DEVICE_ATTRIBUTE, kinds.GLOBAL_ATTRIBUTE})
            outer, self.scope = self.scope, Scope(on_device=True)
            function.parameters = tuple(map(self.variable, clang.arguments(definition)))
            self.scope = outer
            self._functions[identity] = function, definition
        return self._functions[identity]

    def _worth_entering(self, function: ir.Function, definition: Cursor) -> bool:
        if kinds.GLOBAL_ATTRIBUTE in attributes(definition):
            return False
        if self.scope.on_device or function.name == "operator()":
            return True
        types = [parameter.type for parameter in function.parameters]
        if any(_CALLABLE.search(type.name) for type in types) or self._launches_anything(
            function, definition
        ):
            return True
        gives_a_size = (
            function.result.kind in (Kind.INTEGER, Kind.RECORD, Kind.BOOL)
            or definition.kind == kinds.CONSTRUCTOR
            or any(_is_size_output(type) for type in types)
        )
        takes_text = any(type.kind is Kind.POINTER and "char" in type.name for type in types)
        small = function.span.end - function.span.start <= _SMALL_HOST_FUNCTION
        return gives_a_size and small and not takes_text

    def _launches_anything(self, function: ir.Function, definition: Cursor) -> bool:
        """Whether it may launch a kernel that it is given as a template argument or `void *`."""
        is_generic = clang.template_of(definition).kind not in kinds.NOTHING or any(
            parameter.type.target.kind is Kind.VOID for parameter in function.parameters[:1]
        )
        path, start, end = function.span
        return is_generic and bool(LAUNCH_TEXT.search(self.sources[path].data, start, end))

    def _request(self, function: ir.Function, definition: Cursor, *, on_device: bool) -> None:
        self._requested.add(function)
        self._pending.append((function, definition, on_device))

    def _define(self, function: ir.Function, definition: Cursor, on_device: bool) -> None:
        self.scope = scope = Scope(on_device=on_device)
        scope.variables.update((parameter.name, parameter) for parameter in function.parameters)
        parts = clang.children(definition)
        has_body = bool(parts) and parts[-1].kind in (kinds.BLOCK, kinds.TRY)
        if has_body:
            function.body = self._body(function, definition, parts)
        elif not function.library:
            self._note_failed_instance(definition)
        if not scope.losses and not function.library:
            for error in self.parse.errors:
                if function.span.contains(error.span) and not error.instantiated_from:
                    self.lose(error.span, error.message)
        function.callees, function.losses = tuple(scope.callees), tuple(scope.losses)
        function.launches = scope.launches

    def _body(
        self, function: ir.Function, definition: Cursor, parts: list[Cursor]
    ) -> ir.Block | None:
        self._depth = 0
        try:
            is_constructor = definition.kind == kinds.CONSTRUCTOR
            prologue = self._member_initializers(definition, parts) if is_constructor else []
            body = self.statement(parts[-1])
        except RecursionError:
            self.lose(function.span._replace(end=function.span.start), "it is nested too deeply")
            return None
        if isinstance(body, ir.Block) and not prologue:
            return body
        return ir.Block(body.span, (*prologue, body))

    def _note_failed_instance(self, declaration: Cursor) -> None:
        pattern = clang.definition(clang.template_of(declaration))
        if pattern.kind in kinds.NOTHING:
            return
        span = self.span(pattern)
        for error in self.parse.errors:
            for place in (error.span, *error.instantiated_from):
                if span.contains(place):
                    self.failed_instances.append(span)
                    self.lose(place, error.message)
                    return

    def _member_initializers(self, constructor: Cursor, parts: list[Cursor]) -> list[ir.Statement]:
        span, record = self.span(constructor), clang.type_of(clang.parent(constructor))
        this = ir.This(span, ir.pointer_to(self.types.lower(record)))
        whole = ir.Deref(span, this.type.target, this)
        written: dict[int, Cursor] = {}
        assignments = []
        for before, part in pairwise(parts):
            if part.kind not in kinds.EXPRESSIONS:
                continue
            if before.kind == kinds.FIELD_REF:
                written[clang.referenced(before).declaration] = part
            elif (base := self.expression(part)).type.kind is Kind.RECORD:
                assignments.append((whole._replace(type=base.type), base))
        targets: list[tuple[ir.Expression, ir.Expression]] = [*assignments]
        for field in clang.fields(record):
            value = written.get(field.declaration) or self._default_initializer(field)
            if value is not None:
                stored = bind(self, value, clang.type_of(field))
                offset = self.types.offset(field)
                targets.append(
                    (ir.Member(span, stored.type, whole, clang.spelling(field), offset), stored)
                )
        return [ir.Evaluate(span, ir.Assign(span, to.type, "", to, value)) for to, value in targets]

    def _default_initializer(self, field: Cursor) -> Cursor | None:
        """An array's bound and a bit field's width are children too, but follow no `=` or `{`."""
        values = operands(field)
        if not values:
            return None
        name, value = self.parse.point(clang.location(field)), self.span(values[-1])
        between = self.code(Span(name.path, name.start, value.start + 1))
        return values[-1] if b"=" in between or between.endswith(b"{") else None


def _require_room(frames: int) -> None:
    """A `RecursionError` inside a call of libclang would be garbled, or lost with some nodes."""
    if frames:
        _require_room(frames - 1)


def _is_size_output(type: ir.Type) -> bool:
    return not type.const_element and (
        type.target.kind is Kind.INTEGER or type.target.name == "dim3"
    )
