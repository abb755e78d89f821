"""The rough size of a formula, for telling which lines cost the most."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping

UNKNOWN_SIZE = 1024

_NAME = re.compile(r"\b[^\W\d](?:[\w.:$]|\[\d+\])*+(?!\()")
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": lambda value: math.log2(max(value, 1)),
    "min": min,
    "max": max,
}
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}


def size_of(formula: str, values: Mapping[str, int]) -> float:
    """Zero where it has no value, as when it divides by an argument that is zero."""
    # Names go first, since C++ has some that Python cannot parse, such as `in`.
    numeric = _NAME.sub(lambda name: f"({values.get(name[0], UNKNOWN_SIZE)})", formula)
    try:
        size = _value(ast.parse(numeric, mode="eval").body)
    except (ArithmeticError, SyntaxError, ValueError):
        return 0
    return size if 0 < size < math.inf else 0


def is_sized(formula: str, values: Mapping[str, int]) -> bool:
    return all(name in values for name in _NAME.findall(formula))


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(left, how, right) if type(how) in _OPERATORS:
            return _OPERATORS[type(how)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_value, arguments))
    raise ValueError(ast.unparse(node))
