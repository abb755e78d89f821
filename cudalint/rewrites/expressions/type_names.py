"""What the source calls a number's type, which a template or a build may make another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.numeric.folding import math_function
from cudalint.analysis.numeric.trees import unconverted
from cudalint.rewrites.code import Code
from cudalint.rewrites.expressions.text import FunctionText
from cudalint.source import Span

_QUALIFIERS = frozenset(
    """const constexpr volatile static extern register __restrict__ __restrict __shared__
    __constant__ __device__ __managed__ __grid_constant__ std ::""".split()  # noqa: SIM905
)
_BUILT_IN = re.compile(
    r"(?:(?:(?:un)?signed|float|double|bool|char|short|int|long) ?)+|u?int\d+_t|size_t|ptrdiff_t"
    r"|(?:float|double|u?(?:char|short|int|long))[1-4]|uint|(?:__)?half|(?:__)?nv_bfloat16"
)
_ALIAS = re.compile(rb"\btypedef\s+(?:float|double)\b|\busing\s+\w+\s*=\s*(?:float|double)\b")


class TypeName(NamedTuple):
    node: ir.Expression
    """Has that type."""
    name: str
    """Empty where it is not to be had."""

    @property
    def is_fixed(self) -> bool:
        return bool(_BUILT_IN.fullmatch(self.name))

    @property
    def is_alias(self) -> bool:
        return self.name.isidentifier() and not self.is_fixed


def type_names(text: FunctionText, expression: ir.Expression) -> Iterator[TypeName]:
    """Of the values that give `expression` its type."""
    node = unconverted(expression)
    match node:
        case ir.Binary() | ir.Unary() | ir.Conditional() | ir.Call() if operands := _operands(node):
            for each in operands:
                if unconverted(each).type.kind is node.type.kind:
                    yield from type_names(text, each)
        case ir.Constant(declared=None) | ir.Builtin():
            yield TypeName(node, node.type.name)
        case ir.Call(callee=ir.FunctionName(function=callee)) if callee.library:
            yield TypeName(node, node.type.name)
        case ir.Cast():
            yield TypeName(node, cast_type(text.code, node.span))
        case ir.Member(base=base):
            whole = next(type_names(text, base), None)
            yield TypeName(node, node.type.name if whole and whole.is_fixed else "")
        case _:
            variable = _variable_behind(node)
            name = _declared_type(text, variable) if variable else ""
            if name == "auto" and isinstance(node, ir.Name) and (value := _initialiser(text, node)):
                yield from type_names(text, value)
            else:
                yield TypeName(node, "" if name == "auto" else name)


def cast_type(code: Code, cast: Span) -> str:
    """Of `(T)x`, `T(x)` or `static_cast<T>(x)`."""
    if cast in code.invocations:
        return ""
    match code.spelling(cast):
        case ["(", *rest] if ")" in rest:
            return " ".join(rest[: rest.index(")")]).replace(" :: ", "::")
        case ["static_cast", "<", *rest] if ">" in rest:
            return " ".join(rest[: rest.index(">")]).replace(" :: ", "::")
        case [name, "(", *_]:
            return name
    return ""


def is_template(text: FunctionText) -> bool:
    return ">" in text.home.symbol or text.subject.instances[0].name.endswith(">")


def floats_may_vary(text: FunctionText) -> bool:
    """Whether any type that is float or double here could be the other elsewhere."""
    subject = text.subject
    bodies = {each.body for own in subject.macros.definitions.values() for each in own}
    if is_template(text) or bodies & {"float", "double"}:
        return True
    return any(_ALIAS.search(subject.sources[path].data) for path in subject.files)


def _operands(node: ir.Expression) -> tuple[ir.Expression, ...]:
    match node:
        case ir.Binary(left=left, right=right):
            return left, right
        case ir.Unary(operand=operand):
            return (operand,)
        case ir.Conditional(if_true=if_true, if_false=if_false):
            return if_true, if_false
        case ir.Call(callee=ir.FunctionName(function=callee), arguments=arguments):
            return arguments if callee.name == math_function(node) else ()
    return ()


def _variable_behind(node: ir.Expression) -> ir.Variable | None:
    """The one that `node` is, or is an element of."""
    match unconverted(node):
        case ir.Name(variable=variable):
            return variable
        case ir.Subscript(pointer=pointer) | ir.Deref(pointer=pointer) | ir.Binary(left=pointer):
            return _variable_behind(pointer)
    return None


def _initialiser(text: FunctionText, name: ir.Name) -> ir.Expression | None:
    for node in text.tree.nodes:
        if isinstance(node, ir.Declare) and node.variable is name.variable and node.value:
            return None if name in ir.walk(node.value) else node.value
    return None


def _declared_type(text: FunctionText, variable: ir.Variable) -> str:
    """Of the variable, or of its elements."""
    span = variable.span
    if span.path not in text.subject.files:
        return ""
    code = text.code if text.code.span.contains(span) else text.subject.code_at(span)
    start = code.position(span.start)
    while code[start - 1].text in ("*", "&"):  # In `T a, *b` the span of `b` is only its name.
        start -= 1
    own = [code[at].text for at in code.outermost(range(start, code.position(span.end)))]
    if variable.name not in own:
        return ""
    head, tail = own[: own.index(variable.name)], own[own.index(variable.name) + 1 :]
    bounds = next((at for at, token in enumerate(tail) if token != "["), len(tail))
    if sum(map(head.count, "*&")) + bounds != _depth(variable.type):
        return ""  # The name stands for a pointer or an array.
    words = [token for token in head if token not in _QUALIFIERS and token not in ("*", "&")]
    if words or code[start - 1].text != ",":
        return " ".join(words)
    declared = (node.variable for node in text.tree.nodes if isinstance(node, ir.Declare))
    previous = next((each for each in declared if each.span.end == code[start - 2].end), None)
    return _declared_type(text, previous) if previous else ""


def _depth(type: ir.Type) -> int:
    return 1 + _depth(type.element) if type.element else 0
