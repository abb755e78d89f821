"""A thin ctypes layer over libclang's C interface.

The official bindings are three times slower, lack the calls that evaluate constants and name
operators, and raise on cursor kinds that they do not know. Only their shared library is used.
"""

import os
import re
import sys
from collections.abc import Callable
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    PyDLL,
    Structure,
    byref,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_uint,
    c_ulong,
    c_void_p,
    py_object,
)
from importlib.machinery import PathFinder
from typing import Any

from cudalint.errors import CudalintError


class Cursor(Structure):
    _fields_ = (
        ("kind", c_int),
        ("extra", c_int),
        ("declaration", c_void_p),
        ("statement", c_void_p),
        ("unit", c_void_p),
    )
    kind: int
    declaration: int
    """The identity of a declaration's cursor."""
    statement: int
    """The identity of a statement's or an expression's cursor."""


class ClangType(Structure):
    _fields_ = (("kind", c_int), ("identity", c_void_p), ("unit", c_void_p))
    kind: int
    identity: int


class Location(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("raw", c_uint))
    raw: int


class Range(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("start", c_uint), ("end", c_uint))
    start: int
    end: int


class UnsavedFile(Structure):
    _fields_ = (("path", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class _String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


def _load(kind: type[CDLL]) -> CDLL:
    name = {"darwin": "libclang.dylib", "win32": "libclang.dll"}.get(sys.platform, "libclang.so")
    package = PathFinder.find_spec("clang")
    folders = package.submodule_search_locations if package else None
    try:
        return kind(os.path.join(next(iter(folders or [""])), "native", name))
    except OSError as error:
        raise CudalintError(f"cannot load libclang ({error}); reinstall cudalint") from None


_library = _load(PyDLL)
"""Its calls keep the interpreter's lock, which costs more to give up than most of them take."""
_unlocked = _load(CDLL)


def _bind(name: str, result: Any, *parameters: Any, is_slow: bool = False) -> Callable[..., Any]:
    function = (_unlocked if is_slow else _library)[f"clang_{name}"]
    function.restype = result
    # A structure needs no conversion, and checking its type is a fifth of a call.
    if not all(issubclass(each, Structure) for each in parameters):
        function.argtypes = parameters
    return function


def _bind_text(name: str, *parameters: Any) -> Callable[..., str]:
    function = _bind(name, _String, *parameters)

    def call(*arguments: object) -> str:
        string = function(*arguments)
        text = os.fsdecode(_characters(string) or b"")
        _dispose_string(string)
        return text

    return call


_ChildVisitor = CFUNCTYPE(c_int, Cursor, Cursor, py_object)
_FieldVisitor = CFUNCTYPE(c_int, Cursor, py_object)
_InclusionVisitor = CFUNCTYPE(None, c_void_p, POINTER(Location), c_uint, py_object)
_Out = POINTER(c_uint)

_characters = _bind("getCString", c_char_p, _String)
_dispose_string = _bind("disposeString", None, _String)
_visit_children = _bind("visitChildren", c_uint, Cursor, _ChildVisitor, py_object)
_visit_fields = _bind("Type_visitFields", c_uint, ClangType, _FieldVisitor, py_object)
_visit_inclusions = _bind("getInclusions", None, c_void_p, _InclusionVisitor, py_object)
_file_location = _bind("getFileLocation", None, Location, POINTER(c_void_p), _Out, _Out, _Out)
_expansion = _bind("getExpansionLocation", None, Location, POINTER(c_void_p), _Out, _Out, _Out)
_evaluate = _bind("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = _bind("EvalResult_getKind", c_int, c_void_p)
_result_integer = _bind("EvalResult_getAsLongLong", c_longlong, c_void_p)
_result_float = _bind("EvalResult_getAsDouble", c_double, c_void_p)
_dispose_result = _bind("EvalResult_dispose", None, c_void_p)
_argument_count = _bind("Cursor_getNumArguments", c_int, Cursor)
_argument = _bind("Cursor_getArgument", Cursor, Cursor, c_uint)
_template_argument_count = _bind("Cursor_getNumTemplateArguments", c_int, Cursor)
_template_argument_kind = _bind("Cursor_getTemplateArgumentKind", c_int, Cursor, c_uint)
_template_argument_type = _bind("Cursor_getTemplateArgumentType", ClangType, Cursor, c_uint)
_template_argument_value = _bind("Cursor_getTemplateArgumentValue", c_longlong, Cursor, c_uint)

create_index = _bind("createIndex", c_void_p, c_int, c_int)
parse = _bind(
    "parseTranslationUnit",
    c_void_p,
    *(c_void_p, c_char_p, POINTER(c_char_p), c_int, POINTER(UnsavedFile), c_uint, c_uint),
    is_slow=True,
)
save_unit = _bind("saveTranslationUnit", c_int, c_void_p, c_char_p, c_uint)
dispose_unit = _bind("disposeTranslationUnit", None, c_void_p)
unit_cursor = _bind("getTranslationUnitCursor", Cursor, c_void_p)
file_name = _bind_text("getFileName", c_void_p)
file_named = _bind("getFile", c_void_p, c_void_p, c_char_p)
location_at = _bind("getLocationForOffset", Location, c_void_p, c_void_p, c_uint)
cursor_at = _bind("getCursor", Cursor, c_void_p, Location)

diagnostic_set = _bind("getDiagnosticSetFromTU", c_void_p, c_void_p)
diagnostic_notes = _bind("getChildDiagnostics", c_void_p, c_void_p)
diagnostic_count = _bind("getNumDiagnosticsInSet", c_uint, c_void_p)
diagnostic = _bind("getDiagnosticInSet", c_void_p, c_void_p, c_uint)
diagnostic_severity = _bind("getDiagnosticSeverity", c_int, c_void_p)
diagnostic_location = _bind("getDiagnosticLocation", Location, c_void_p)
diagnostic_message = _bind_text("getDiagnosticSpelling", c_void_p)

spelling = _bind_text("getCursorSpelling", Cursor)
_resolution = _bind_text("getCursorUSR", Cursor)
location = _bind("getCursorLocation", Location, Cursor)
extent = _bind("getCursorExtent", Range, Cursor)
in_system_header = _bind("Location_isInSystemHeader", c_int, Location)
referenced = _bind("getCursorReferenced", Cursor, Cursor)
definition = _bind("getCursorDefinition", Cursor, Cursor)
canonical = _bind("getCanonicalCursor", Cursor, Cursor)
parent = _bind("getCursorSemanticParent", Cursor, Cursor)
template_of = _bind("getSpecializedCursorTemplate", Cursor, Cursor)
is_definition = _bind("isCursorDefinition", c_uint, Cursor)
linkage = _bind("getCursorLinkage", c_int, Cursor)
is_invalid = _bind("isInvalidDeclaration", c_uint, Cursor)
has_attributes = _bind("Cursor_hasAttrs", c_uint, Cursor)
has_global_storage = _bind("Cursor_hasVarDeclGlobalStorage", c_int, Cursor)
initializer = _bind("Cursor_getVarDeclInitializer", Cursor, Cursor)
is_anonymous_record = _bind("Cursor_isAnonymousRecordDecl", c_uint, Cursor)
is_bit_field = _bind("Cursor_isBitField", c_uint, Cursor)
is_static_method = _bind("CXXMethod_isStatic", c_uint, Cursor)
is_virtual = _bind("CXXMethod_isVirtual", c_uint, Cursor)
is_defaulted = _bind("CXXMethod_isDefaulted", c_uint, Cursor)
is_default_constructor = _bind("CXXConstructor_isDefaultConstructor", c_uint, Cursor)
is_copy_constructor = _bind("CXXConstructor_isCopyConstructor", c_uint, Cursor)
is_move_constructor = _bind("CXXConstructor_isMoveConstructor", c_uint, Cursor)
binary_operator = _bind("getCursorBinaryOperatorKind", c_int, Cursor)
unary_operator = _bind("getCursorUnaryOperatorKind", c_int, Cursor)
field_offset = _bind("Cursor_getOffsetOfField", c_longlong, Cursor)
enumerator_value = _bind("getEnumConstantDeclValue", c_longlong, Cursor)

type_of = _bind("getCursorType", ClangType, Cursor)
result_type = _bind("getCursorResultType", ClangType, Cursor)
enumeration_type = _bind("getEnumDeclIntegerType", ClangType, Cursor)
canonical_type = _bind("getCanonicalType", ClangType, ClangType)
unqualified_type = _bind("getUnqualifiedType", ClangType, ClangType)
pointee_type = _bind("getPointeeType", ClangType, ClangType)
element_type = _bind("getElementType", ClangType, ClangType)
type_declaration = _bind("getTypeDeclaration", Cursor, ClangType)
type_spelling = _bind_text("getTypeSpelling", ClangType)
is_const = _bind("isConstQualifiedType", c_uint, ClangType)
is_volatile = _bind("isVolatileQualifiedType", c_uint, ClangType)
is_plain_data = _bind("isPODType", c_uint, ClangType)
size_of = _bind("Type_getSizeOf", c_longlong, ClangType)
alignment_of = _bind("Type_getAlignOf", c_longlong, ClangType)
offset_of = _bind("Type_getOffsetOf", c_longlong, ClangType, c_char_p)

MACRO_BIT = 1 << 31
"""Set in a raw location that lies in the expansion of a macro."""

_PARAMETER_QUALIFIERS = re.compile(r"(?<=[^<]#)[1-7](?=\D)")
_NEXT_SIBLING = 1
_TYPE_ARGUMENT, _INTEGER_ARGUMENT = 1, 4
_INTEGER_RESULT, _FLOAT_RESULT = 1, 2


_collect_child = _ChildVisitor(lambda child, _parent, found: found.append(child) or _NEXT_SIBLING)
_collect_field = _FieldVisitor(lambda field, found: found.append(field) or _NEXT_SIBLING)
_collect_file = _InclusionVisitor(
    lambda file, stack, depth, found: found.append(
        (file, resolve(stack[0]) if depth else (None, 0))
    )
)


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []
    _visit_children(cursor, _collect_child, found)
    return found


def fields(record: ClangType) -> list[Cursor]:
    found: list[Cursor] = []
    _visit_fields(record, _collect_field, found)
    return found


def inclusions(unit: int) -> list[tuple[int, tuple[int | None, int]]]:
    """Each file that the preprocessor entered, with the file and offset of its `#include`."""
    found: list[tuple[int, tuple[int | None, int]]] = []
    _visit_inclusions(unit, _collect_file, found)
    return found


def arguments(cursor: Cursor) -> list[Cursor]:
    """The arguments of a call, or the parameters of a function."""
    return [_argument(cursor, position) for position in range(_argument_count(cursor))]


def symbol(function: Cursor) -> str:
    """Clang's own differs between `f(int n)` and `f(const int n)`, which are one function."""
    return _PARAMETER_QUALIFIERS.sub("", _resolution(function))


def evaluate(cursor: Cursor) -> int | float | None:
    """The value of a constant expression. For a variable, `const` or not, its initialiser's."""
    result = _evaluate(cursor)
    if not result:
        return None
    read = {_INTEGER_RESULT: _result_integer, _FLOAT_RESULT: _result_float}.get(
        _result_kind(result)
    )
    value: int | float | None = read(result) if read else None
    _dispose_result(result)
    return value


def resolve(where: Location, *, into_arguments: bool = True) -> tuple[int | None, int]:
    """File and offset. Inside a macro that is its invocation, or the argument that was written."""
    file, offset = c_void_p(), c_uint()
    lookup = _file_location if into_arguments else _expansion
    lookup(where, byref(file), None, None, byref(offset))
    return file.value, offset.value


def ends_in_macro(cursor: Cursor) -> bool:
    return bool(extent(cursor).end & MACRO_BIT)


def template_arguments(function: Cursor) -> list[str]:
    """Those of an instantiation, spelled out; `...` stands for any that libclang cannot give."""
    spelled = []
    for position in range(_template_argument_count(function)):
        kind = _template_argument_kind(function, position)
        if kind == _TYPE_ARGUMENT:
            spelled.append(type_spelling(_template_argument_type(function, position)))
        elif kind == _INTEGER_ARGUMENT:
            spelled.append(str(_template_argument_value(function, position)))
        else:
            spelled.append("...")
    return spelled
