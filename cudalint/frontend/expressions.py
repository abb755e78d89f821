"""Lowering expressions."""

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.calls import lower_call, lower_lambda
from cudalint.frontend.context import Context, is_const_object, operands
from cudalint.frontend.initializers import lower_initializer
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import is_library_path
from cudalint.frontend.types import BROKEN
from cudalint.ir import Kind
from cudalint.source import Span

_BUILTIN_VARIABLES = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim"})
_NUMBERS = (Kind.INTEGER, Kind.BOOL, Kind.FLOAT)
_ASSIGNMENTS = frozenset({"=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|="})


def lower_expression(context: Context, cursor: Cursor) -> ir.Expression:
    type = context.types.of(cursor)
    if type is BROKEN:
        return context.lose_to_error(context.span(cursor))
    if cursor.kind == kinds.UNEXPOSED_EXPR:
        return _implicit(context, cursor, type)
    span = context.span(cursor)
    match cursor.kind:
        case kinds.NAME:
            return _name(context, cursor, span, type)
        case kinds.BINARY | kinds.COMPOUND_ASSIGNMENT:
            return _binary(context, cursor, span, type)
        case kinds.MEMBER:
            return _member(context, cursor, span, type)
        case kinds.SUBSCRIPT:
            pointer, position = map(context.expression, clang.children(cursor))
            if position.type.kind is Kind.POINTER:
                pointer, position = position, pointer
            return ir.Subscript(span, type, pointer, position)
        case kinds.CALL:
            call = lower_call(context, cursor, span, type)
            context.scope.launches |= isinstance(call, ir.Launch)
            return call
        case kinds.PARENTHESES | kinds.COMPOUND_LITERAL:
            return context.expression(operands(cursor)[-1])
        case kinds.UNARY:
            return _unary(context, cursor, span, type)
        case kind if kind in kinds.LITERALS:
            return ir.Constant(span, type, clang.evaluate(cursor))
        case kind if kind in kinds.CASTS:
            return _written_cast(context.expression(operands(cursor)[-1]), span, type)
        case kinds.CONDITIONAL:
            condition, if_true, if_false = map(context.expression, clang.children(cursor))
            return ir.Conditional(span, type, condition, if_true, if_false)
        case kinds.INIT_LIST | kinds.PAREN_INIT_LIST:
            return lower_initializer(context, cursor, clang.type_of(cursor))
        case kinds.THIS:
            return ir.This(span, type)
        case kinds.LAMBDA:
            return lower_lambda(context, cursor, span, type)
        case kinds.STATEMENT_EXPR:
            return _block_value(context, cursor, span, type)
        case kinds.NEW | kinds.DELETE | kinds.THROW | kinds.BIT_CAST:
            reads = tuple(map(context.expression, operands(cursor)))
            return ir.Opaque(span, type, "the C++ run time", reads, lost=False)
    return context.lose(span, "this kind of expression is not modelled", type)


def _implicit(context: Context, cursor: Cursor, type: ir.Type) -> ir.Expression:
    """A node that libclang gives no kind: nearly always an implied conversion."""
    inner = operands(cursor)
    if len(inner) == 1:
        operand = context.expression(inner[0])
        if operand.type.name == type.name or isinstance(operand, ir.FunctionName):
            return operand
        if isinstance(operand, ir.Constant) and operand.value is not None and type.kind in _NUMBERS:
            value, before = clang.evaluate(cursor), operand.converted_from or operand.type
            return operand._replace(type=type, value=value, converted_from=before)
        if type.kind is operand.type.kind is Kind.RECORD:
            return _reinterpreted(operand, operand.span, type)
        return ir.Cast(operand.span, type, operand)
    span = context.span(cursor)
    value = clang.evaluate(cursor) if type.kind in _NUMBERS else None
    if value is not None:
        return ir.Constant(span, type, value)
    if not inner:
        return ir.Initializer(span, type, ())
    if any(span.contains(error.span) for error in context.parse.errors):
        return context.lose_to_error(span, type)
    # Rewritten comparisons, `a ?: b` and atomic builtins repeat their operands as children.
    return ir.Opaque(span, type, "a compiler builtin", (context.expression(inner[0]),), lost=False)


def _name(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    declaration = clang.referenced(cursor)
    if declaration.kind in kinds.FUNCTIONS:
        return ir.FunctionName(span, type, context.function(declaration))
    if declaration.kind == kinds.ENUMERATOR:
        return ir.Constant(span, type, clang.enumerator_value(declaration))
    if declaration.kind not in (kinds.VARIABLE, kinds.PARAMETER, kinds.UNEXPOSED_DECL):
        # A template argument, already substituted.
        if inner := operands(cursor):
            return context.expression(inner[-1])
        return ir.Constant(span, type, clang.evaluate(cursor))
    if declaration.kind != kinds.PARAMETER and type.kind in _NUMBERS:
        if declaration.declaration not in context.constants:
            value = clang.evaluate(cursor) if is_const_object(declaration) else None
            context.constants[declaration.declaration] = value
        if (value := context.constants[declaration.declaration]) is not None:
            return ir.Constant(span, type, value, declared=type)
    variable = context.variable(declaration)
    if variable.name in _BUILTIN_VARIABLES and is_library_path(variable.span.path):
        axes = [ir.Builtin(span, ir.UNSIGNED, variable.name, axis) for axis in range(3)]
        return ir.Initializer(span, type, tuple((4 * axis.axis, axis) for axis in axes))
    return ir.Name(span, type, variable)


def _member(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    field = clang.referenced(cursor)
    if field.kind != kinds.FIELD:
        return _name(context, cursor, span, type)
    written = operands(cursor)
    base = context.expression(written[0]) if written else ir.This(span, ir.pointer_to(ir.UNKNOWN))
    offset = context.types.offset(field)
    if isinstance(base, ir.Initializer):
        part = dict(base.parts).get(offset)
        if isinstance(part, ir.Builtin):
            return part._replace(span=span)
    if base.type.kind is Kind.POINTER:
        base = ir.Deref(base.span, base.type.target, base)
    declared = context.types.of(field)
    if declared.kind is Kind.REFERENCE:
        stored = ir.Member(span, ir.pointer_to(type), base, clang.spelling(field), offset)
        return ir.Deref(span, type, stored)
    return ir.Member(
        span, type, base, clang.spelling(field), offset, bool(clang.is_bit_field(field))
    )


def _binary(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    operator = kinds.BINARY_OPERATORS[clang.binary_operator(cursor)]
    if operator in (".*", "->*"):
        return context.lose(span, "pointers to members are not modelled", type)
    left, right = map(context.expression, clang.children(cursor))
    if operator in _ASSIGNMENTS:
        return ir.Assign(span, type, operator[:-1], left, right)
    return ir.Binary(span, type, operator, left, right)


def _unary(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    operator = kinds.UNARY_OPERATORS[clang.unary_operator(cursor)]
    operand = context.expression(operands(cursor)[0])
    match operator:
        case "x++" | "x--" | "++x" | "--x":
            return ir.Increment(
                span, type, operand, 1 if "+" in operator else -1, operator[0] == "x"
            )
        case "&" | "*" if isinstance(operand, ir.FunctionName):
            return operand
        case "&":
            return ir.AddressOf(span, type, operand)
        case "*":
            return ir.Deref(span, type, operand)
        case "+" | "__extension__":
            return operand
    return ir.Unary(span, type, operator, operand)


def _written_cast(operand: ir.Expression, span: Span, type: ir.Type) -> ir.Expression:
    """Clang puts a conversion of value below the cast, so what is left here changes no bits."""
    source = operand.type
    if isinstance(operand, ir.FunctionName):
        return operand
    same_family = source.kind is type.kind and type.kind is not Kind.RECORD
    scalars = {source.kind, type.kind} <= {Kind.POINTER, Kind.INTEGER, Kind.BOOL}
    if source.name == type.name or same_family or scalars or type.kind is Kind.VOID:
        return ir.Cast(span, type, operand)
    return _reinterpreted(operand, span, type)


def _reinterpreted(operand: ir.Expression, span: Span, type: ir.Type) -> ir.Expression:
    """The object `operand` seen as another type, as a cast to a reference or a base class does."""
    address = ir.AddressOf(span, ir.pointer_to(operand.type), operand)
    return ir.Deref(span, type, ir.Cast(span, ir.pointer_to(type), address))


def _block_value(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    block = context.statement(clang.children(cursor)[0])
    statements = block.statements if isinstance(block, ir.Block) else (block,)
    if statements and isinstance(last := statements[-1], ir.Evaluate):
        return ir.BlockValue(span, type, statements[:-1], last.expression)
    return ir.BlockValue(span, type, statements, ir.Constant(span, type, None))
