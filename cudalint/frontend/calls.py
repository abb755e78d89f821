"""Lowering calls, constructions, launches and lambdas."""

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import Context, operands
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.repairs import SALVAGED_LAUNCH
from cudalint.frontend.types import BROKEN
from cudalint.ir import Kind
from cudalint.source import Span
from cudalint.source.lexing import list_items

_CONFIGURATION_CALLS = frozenset({"cudaConfigureCall", "__cudaPushCallConfiguration"})
_DIM3 = ir.Type(Kind.RECORD, "dim3", 12, 4)


def lower_call(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Expression:
    declaration = clang.referenced(cursor)
    if declaration.kind == kinds.CONSTRUCTOR:
        return _construction(context, cursor, declaration, span, type)
    written = operands(cursor)
    if not written:
        return ir.Initializer(span, type, ())
    if any(context.types.of(child) is BROKEN for child in written):
        return context.lose_to_error(span, type)
    arguments = _arguments(context, cursor, declaration)
    if len(written) == len(arguments) + 2 and clang.spelling(written[1]) in _CONFIGURATION_CALLS:
        grid, block, shared, stream = _arguments(context, written[1], clang.referenced(written[1]))
        kernel = context.expression(written[0])
        return ir.Launch(span, type, kernel, grid, block, shared, stream, arguments)
    if declaration.kind not in kinds.FUNCTIONS or _returns_the_callee(written, arguments):
        return ir.Call(span, type, context.expression(written[0]), None, arguments)

    receiver = None
    if declaration.kind != kinds.FUNCTION and not clang.is_static_method(declaration):
        receiver, arguments = _receiver(context, written[0], declaration, arguments)
        if clang.is_defaulted(declaration) and clang.spelling(declaration) == "operator=":
            return ir.Assign(span, type, "", receiver, arguments[0])
    function = context.function(declaration)
    if function.library and (launch := _runtime_launch(function.name, arguments, span, type)):
        return launch
    return ir.Call(span, type, ir.FunctionName(span, ir.UNKNOWN, function), receiver, arguments)


def lower_lambda(context: Context, cursor: Cursor, span: Span, type: ir.Type) -> ir.Lambda:
    code = context.code(span)
    # Only the text says how things are captured. Inside a macro it is taken to be by reference.
    ranges = list_items(code, 1, len(code)) if code.startswith(b"[") else []
    captures = [b"".join(code[start:end].split()).decode("latin-1") for start, end in ranges]
    copies: list[ir.Variable] = []
    declarations: list[ir.Declare] = []
    for child in clang.children(cursor):
        if child.kind == kinds.VARIABLE_REF:
            captured = clang.referenced(child)
            variable = context.variable(captured)
            if span.contains(variable.span) and captures:
                value = context.expression(clang.initializer(captured))
                declarations.append(ir.Declare(variable.span, variable, value))
            elif variable.name in captures:
                copies.append(variable)
    if "=" in captures:
        in_scope = context.scope.variables.items()
        copies += [variable for name, variable in in_scope if f"&{name}" not in captures]
    return ir.Lambda(span, type, tuple(copies), tuple(declarations))


def _runtime_launch(
    name: str, arguments: tuple[ir.Expression, ...], span: Span, type: ir.Type
) -> ir.Launch | None:
    unknown = ir.Opaque(span, ir.UNKNOWN, "a part of the launch that is not written out")
    match name, arguments:
        case "cudaLaunchKernel" | "cudaLaunchCooperativeKernel", [kernel, grid, block, _, *rest]:
            shared, stream = rest
            return ir.Launch(span, type, kernel, grid, block, shared, stream, None)
        case "cudaLaunchKernelEx" | "cudaLaunchKernelExC", [pointer, kernel, *rest]:
            config = ir.Deref(pointer.span, pointer.type.target, pointer)
            grid = ir.Member(pointer.span, _DIM3, config, "gridDim", 0)
            block = ir.Member(pointer.span, _DIM3, config, "blockDim", _DIM3.size)
            passed = None if name.endswith("C") else tuple(rest)
            return ir.Launch(span, type, kernel, grid, block, unknown, unknown, passed)
        case _, [kernel, grid, block] if name == SALVAGED_LAUNCH:
            return ir.Launch(span, type, kernel, grid, block, unknown, unknown, None)
    return None


def _construction(
    context: Context, cursor: Cursor, constructor: Cursor, span: Span, type: ir.Type
) -> ir.Expression:
    arguments = _arguments(context, cursor, constructor)
    if (
        len(arguments) == 1
        and arguments[0].type.name == type.name
        and clang.is_defaulted(constructor)
    ):
        return ir.Cast(span, type, arguments[0])
    return ir.Construct(span, type, context.function(constructor), arguments)


def _arguments(context: Context, call: Cursor, callee: Cursor) -> tuple[ir.Expression, ...]:
    written = clang.arguments(call)
    lowered = []
    for position, argument in enumerate(written):
        if _is_default(argument) and callee.kind in kinds.FUNCTIONS:
            # Counted from the end, since an operator's first argument may be its receiver.
            parameter = clang.arguments(callee)[position - len(written)]
            default = clang.initializer(parameter)
            lowered.append(
                context.expression(argument if default.kind in kinds.NOTHING else default)
            )
        else:
            lowered.append(context.expression(argument))
    return tuple(lowered)


def _is_default(argument: Cursor) -> bool:
    return argument.kind == kinds.UNEXPOSED_EXPR and not clang.extent(argument).start


def _returns_the_callee(written: list[Cursor], arguments: tuple[ir.Expression, ...]) -> bool:
    """In `pick()(x)` libclang takes `pick` to be what the outer call refers to."""
    return (
        written[0].kind == kinds.CALL
        and len(written) == len(arguments) + 1
        and not any(clang.spelling(child).startswith("operator") for child in written[1:2])
    )


def _receiver(
    context: Context, first: Cursor, method: Cursor, arguments: tuple[ir.Expression, ...]
) -> tuple[ir.Expression, tuple[ir.Expression, ...]]:
    """The object of a method call, and the arguments that remain."""
    while first.kind == kinds.PARENTHESES:
        first = operands(first)[0]
    if first.kind != kinds.MEMBER or clang.referenced(first).declaration != method.declaration:
        return arguments[0], arguments[1:]
    written = operands(first)
    implied = ir.This(context.span(first), ir.pointer_to(ir.UNKNOWN))
    receiver = context.expression(written[0]) if written else implied
    if receiver.type.kind is Kind.POINTER:
        receiver = ir.Deref(receiver.span, receiver.type.target, receiver)
    return receiver, arguments
