"""The numbers that the compiler works out for itself."""

import math
import operator
import struct
from collections.abc import Callable
from typing import TypeAlias

from cudalint import ir
from cudalint.ir import Kind

Known: TypeAlias = Callable[[ir.Variable], float | None]

MATH_FUNCTIONS = frozenset(
    """sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sinpi cospi exp exp2 exp10
    expm1 log log2 log10 log1p pow sqrt rsqrt cbrt rcbrt hypot erf erfc erfinv erfcinv normcdf
    normcdfinv tgamma lgamma floor ceil trunc round rint nearbyint fmod remainder fabs fmin fmax
    fdim fma copysign abs min max""".split()  # noqa: SIM905
)
"""Each takes and gives floating-point numbers, and is overloaded for float and double."""
WITHOUT_SUFFIX = frozenset({"abs", "min", "max"})
"""The others have a twin for floats, such as `sinf`."""

_NEVER_FOLDED = frozenset({"rsqrt", "cbrt", "erf"})
_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "%": math.fmod,
    "&": operator.and_,
    "|": operator.or_,
    ">>": operator.rshift,
    "min": min,
    "fmin": min,
    "max": max,
    "fmax": max,
    "abs": abs,
    "rint": round,
    "<<": lambda value, by: value << min(by, 64),
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
    "exp10": lambda power: 10.0**power,
    "rsqrt": lambda value: 1 / math.sqrt(value),
}


def nothing_known(_: ir.Variable) -> None:
    return None


def value_of(node: ir.Expression, known: Known = nothing_known) -> float | None:
    """None if it is not constant, and NaN if it is but has a value that is not worked out here."""
    match node:
        case ir.Constant(value=value):
            return value
        case ir.Name(variable=variable):
            return known(variable)
        case ir.Cast(operand=operand):
            return _applied(operator.pos, node, [operand], known)
        case ir.Unary(operator="-" | "!" as sign, operand=operand):
            return _applied(operator.neg if sign == "-" else operator.not_, node, [operand], known)
        case ir.Binary(operator=sign, left=left, right=right):
            return _applied(_OPERATIONS.get(sign), node, [left, right], known)
        case ir.Conditional(condition=condition, if_true=if_true, if_false=if_false):
            test = value_of(condition, known)
            return None if test is None else value_of(if_true if test else if_false, known)
        case ir.Call(arguments=arguments) if (name := math_function(node)) and _folds(node):
            operation = _OPERATIONS.get(name) or getattr(math, name, None)
            return _applied(operation, node, list(arguments), known)
    return None


def math_function(node: ir.Node) -> str:
    """The name of the one that `node` calls, without any `f` for float; else empty."""
    if not isinstance(node, ir.Call) or not isinstance(node.callee, ir.FunctionName):
        return ""
    callee = node.callee.function
    if not callee.library or callee.result.kind not in (Kind.FLOAT, Kind.INTEGER):
        return ""
    names = (callee.name, callee.name.removesuffix("f"))
    return next((name for name in names if name in MATH_FUNCTIONS), "")


def rounded_to_float(value: float) -> float:
    try:
        return float(struct.unpack("=f", struct.pack("=f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def is_float(type: ir.Type) -> bool:
    return type.name == "float"


def is_double(type: ir.Type) -> bool:
    return type.name == "double"


def _folds(call: ir.Call) -> bool:
    """nvcc leaves FP64 of `rsqrt(2.0)`, and of `log(2)` though not of `log(2.0)`."""
    name = math_function(call)
    if not is_double(call.type) or name in ("sqrt", "pow"):
        return True
    return name not in _NEVER_FOLDED and all(a.type.kind is Kind.FLOAT for a in call.arguments)


def _applied(
    operation: Callable[..., float] | None,
    node: ir.Expression,
    operands: list[ir.Expression],
    known: Known,
) -> float | None:
    values: list[float] = []
    for operand in reversed(operands):  # A long sum leans left, so this gives up soonest.
        if (value := value_of(operand, known)) is None:
            return None
        values.insert(0, value)
    try:
        result = operation(*values) if operation else math.nan
        if node.type.kind is Kind.FLOAT:
            return rounded_to_float(result) if is_float(node.type) else float(result)
        return int(bool(result)) if node.type.kind is Kind.BOOL else int(result)
    except OverflowError:
        return math.inf
    except (ArithmeticError, ValueError, TypeError):
        return math.nan
