"""What the lowering of one translation unit shares: declarations, and the function at hand."""

import re
from abc import ABC, abstractmethod

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.outline import qualified_name
from cudalint.frontend.parse import Parse, is_library_path
from cudalint.frontend.types import Types
from cudalint.ir import Space
from cudalint.source import Sources, Span
from cudalint.source.lexing import code_only

_VISIBLE_WRITE = re.compile(
    rb"""(?<![\w.>])(\w+)(?:\s*\.\s*\w+)*\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)
       | (?:\+\+|--|[(,=]\s*&)\s*(\w+)(?!\w|\s*(?:\[|->))""",
    re.VERBOSE,
)
_MASKED = "identifier '$"
"""What clang says of an expression that `repairs` overwrote."""
_CALL_ALONE = re.compile(rb"[A-Z][A-Z0-9_]*\s*\(([^()]*)\)")


class Scope:
    """What is gathered while one function's body is lowered."""

    def __init__(self, *, on_device: bool) -> None:
        self.on_device = on_device
        self.variables: dict[str, ir.Variable] = {}
        self.callees: dict[ir.Function, None] = {}
        self.losses: list[ir.Opaque] = []
        self.launches = False
        self.labels: set[str] = set()


class Context(ABC):
    def __init__(self, parse: Parse, sources: Sources) -> None:
        self.parse = parse
        self.span = parse.span
        self.sources = sources
        self.types = Types()
        self.scope = Scope(on_device=True)
        self.variables: dict[int, ir.Variable] = {}
        self.constants: dict[int, int | float | None] = {}

    @abstractmethod
    def expression(self, cursor: Cursor) -> ir.Expression: ...

    @abstractmethod
    def statement(self, cursor: Cursor) -> ir.Statement: ...

    @abstractmethod
    def function(self, cursor: Cursor) -> ir.Function:
        """The function that `cursor` declares, as named by the function at hand."""

    def code(self, span: Span) -> bytes:
        """The text of `span`, without comments and literals."""
        return code_only(self.sources[span.path].data[span.start : span.end])

    def variable(self, cursor: Cursor) -> ir.Variable:
        known = self.variables.get(cursor.declaration)
        if known is None:
            first = clang.canonical(cursor) if cursor.kind == kinds.VARIABLE else cursor
            known = self.variables.get(first.declaration) or self._new_variable(cursor)
            self.variables[cursor.declaration] = self.variables[first.declaration] = known
            if known.space is Space.CONSTANT and cursor.kind == kinds.VARIABLE:
                known.constant_value = self._constant_object(cursor)
        return known

    def lose(self, span: Span, reason: str, type: ir.Type = ir.UNKNOWN) -> ir.Opaque:
        """Stands in for code that cannot be lowered, and keeps the loss on record."""
        written = {
            (plain or prefixed).decode()
            for plain, prefixed in _VISIBLE_WRITE.findall(self.code(span))
        }
        if macro := _CALL_ALONE.match(self.code(span)):
            # An unknown macro may assign to any of its arguments.
            written |= {each.strip().decode("latin-1") for each in macro[1].split(b",")}
        writes = tuple(
            ir.Name(span, variable.type, variable)
            for name, variable in self.scope.variables.items()
            if name in written
        )
        if _MASKED in reason:
            reason = "this does not compile once the template is instantiated"
        lost = ir.Opaque(span, type, reason, writes=writes)
        self.scope.losses.append(lost)
        return lost

    def lose_to_error(self, span: Span, type: ir.Type = ir.UNKNOWN) -> ir.Opaque:
        causes = (error.message for error in self.parse.errors if span.contains(error.span))
        return self.lose(span, next(causes, "it uses a declaration that did not parse"), type)

    def _new_variable(self, cursor: Cursor) -> ir.Variable:
        span = self.span(cursor)
        variable = ir.Variable(clang.spelling(cursor), self.types.of(cursor), _space(cursor), span)
        if not is_library_path(span.path):
            self.scope.variables[variable.name] = variable
            if variable.space in (Space.GLOBAL, Space.CONSTANT) and _is_settable(cursor):
                variable.device_name = qualified_name(cursor)
                written = self.code(
                    Span(span.path, self.parse.point(clang.location(cursor)).start, span.end)
                )
                variable.is_initialised = b"=" in written or b"{" in written
        return variable

    def _constant_object(self, cursor: Cursor) -> ir.Expression | None:
        value = clang.initializer(cursor)
        if value.kind in kinds.NOTHING or not is_const_object(cursor):
            return None
        if self.types.of(cursor).size > _LARGEST_CONSTANT_TABLE:
            return None
        return self.expression(value)


_LARGEST_CONSTANT_TABLE = 128


def attributes(cursor: Cursor) -> set[int]:
    if cursor.kind != kinds.FUNCTION_TEMPLATE and not clang.has_attributes(cursor):
        return set()
    return {child.kind for child in clang.children(cursor) if child.kind in kinds.ATTRIBUTES}


def operands(cursor: Cursor) -> list[Cursor]:
    """The children that are expressions, without the names of types and namespaces."""
    return [child for child in clang.children(cursor) if child.kind in kinds.EXPRESSIONS]


def is_const_object(variable: Cursor) -> bool:
    return bool(clang.is_const(clang.canonical_type(clang.type_of(variable))))


def _is_settable(variable: Cursor) -> bool:
    is_on_device = attributes(variable) & {kinds.DEVICE_ATTRIBUTE, kinds.CONSTANT_ATTRIBUTE}
    is_nameable = clang.parent(variable).kind not in kinds.FUNCTIONS | kinds.RECORDS
    return bool(is_on_device) and is_nameable and not is_const_object(variable)


def _space(cursor: Cursor) -> Space:
    if cursor.kind != kinds.VARIABLE:
        return Space.LOCAL
    marks = attributes(cursor)
    if kinds.SHARED_ATTRIBUTE in marks:
        return Space.SHARED
    if clang.has_global_storage(cursor) != 1:
        return Space.LOCAL
    if kinds.DEVICE_ATTRIBUTE in marks and kinds.CONSTANT_ATTRIBUTE not in marks:
        return Space.GLOBAL
    constant = kinds.CONSTANT_ATTRIBUTE in marks or is_const_object(cursor)
    return Space.CONSTANT if constant else Space.GLOBAL
