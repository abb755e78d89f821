"""Float arithmetic that a literal or a function turns into double, and whether nvcc undoes that."""

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.numeric.folding import (
    Known,
    is_double,
    is_float,
    math_function,
    rounded_to_float,
    value_of,
)
from cudalint.analysis.numeric.origins import origins_in
from cudalint.analysis.numeric.trees import FUNCTIONS_KEPT, routes_from, tree_of, written_type
from cudalint.ir import Kind

_ARITHMETIC = frozenset("+-*/")
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_SMALLEST_FLOAT = 2.0**-126
_FIRST_WITHOUT_FRACTION = 2.0**23


class Promotion(NamedTuple):
    """Arithmetic in double in which nothing is declared double, and whose result is not kept so."""

    node: ir.Cast | ir.Binary | ir.Assign
    """What ends it: a conversion, a comparison or a compound assignment."""
    owner: ir.Function
    roots: tuple[ir.Expression, ...]
    """The operands of `node` that are double."""

    @property
    def parts(self) -> list[ir.Expression]:
        """All that is done in double, down to the literals and the values that are converted."""
        found = list(self.roots)
        for part in found:
            found += operands_in_double(part)
        return found

    @property
    def inputs(self) -> list[ir.Expression]:
        """The floats and integers that are converted."""
        return [part for part in self.parts if not is_double(written_type(part))]


class _Form(Enum):
    """What nvcc makes of a double."""

    FLOAT = auto()
    """A float or a constant that a float holds exactly, and no more."""
    CONSTANT = auto()
    """Any other constant."""
    NARROWABLE = auto()
    """Computed in float if it is then rounded to float, since that gives the same bits."""
    DOUBLE = auto()


@lru_cache(FUNCTIONS_KEPT)
def promotions_in(function: ir.Function) -> list[Promotion]:
    """Whether or not any FP64 is left of them."""
    ends = (each for node in tree_of(function).nodes for each in _ending_at(node, function))
    return [each for each in ends if _is_accidental(each) and _floats_would_do(each)]


def surviving_promotions(kernel: ir.Function) -> Iterator[Promotion]:
    """Those that leave FP64 instructions in the kernel."""
    for function in routes_from(kernel):
        for each in promotions_in(function):
            is_live = tree_of(function).is_live(each.node)
            if is_live and _survives(each, origins_in(kernel).constant):
                yield each


def operands_in_double(node: ir.Expression) -> tuple[ir.Expression, ...]:
    """None unless `node` is an operation that gives a double and could give a float."""
    if not is_double(node.type):
        return ()
    match node:
        case ir.Binary(operator=operator, left=left, right=right) if operator in _ARITHMETIC:
            return left, right
        case ir.Unary(operator="-", operand=operand):
            return (operand,)
        case ir.Conditional(if_true=if_true, if_false=if_false):
            return if_true, if_false
        case ir.Call(arguments=arguments) if math_function(node):
            return arguments
    return ()


def is_free_as_float(node: ir.Expression, known: Known) -> bool:
    """Whether `(float)node` needs no FP64."""
    return _form(node, known) is not _Form.DOUBLE


def _ending_at(node: ir.Node, owner: ir.Function) -> Iterator[Promotion]:
    match node:
        case ir.Cast(operand=operand) if is_double(operand.type):
            if is_float(node.type) or node.type.kind in (Kind.INTEGER, Kind.BOOL):
                yield Promotion(node, owner, (operand,))
        case ir.Binary(left=left, right=right) if is_double(left.type):
            if node.operator in _COMPARISONS:
                yield Promotion(node, owner, (left, right))
        case ir.Assign(value=value) if is_double(value.type):
            if node.operator and is_float(node.target.type):
                yield Promotion(node, owner, (value,))


def _is_accidental(promotion: Promotion) -> bool:
    for part in promotion.parts:
        type = written_type(part)
        if not is_double(type):
            if not is_float(type) and type.kind not in (Kind.INTEGER, Kind.BOOL):
                return False
        elif not operands_in_double(part) and (not isinstance(part, ir.Constant) or part.declared):
            return False
    return True


def _floats_would_do(promotion: Promotion) -> bool:
    values = [value for part in promotion.parts if (value := value_of(part)) is not None]
    if not all(map(_fits_a_float, values)) or any(map(_swamps_a_float, promotion.parts)):
        return False
    result = promotion.node.type
    if is_float(result):
        return True
    # An integer or a truth comes of it, which may need every digit of the integers that go in.
    varying = [written_type(each) for each in promotion.inputs if value_of(each) is None]
    if not any(map(is_float, varying)) or any(t.size > 2 and not is_float(t) for t in varying):
        return False
    is_exact = all(rounded_to_float(each) == each for each in values if each % 1 == 0)
    return result.kind is Kind.BOOL or (is_exact and result.size <= 4)


def _fits_a_float(value: float) -> bool:
    near = rounded_to_float(value)
    if math.isinf(near) or 0 < abs(value) < _SMALLEST_FLOAT:
        return False
    # The whole point of 0.9999999999 is that it is not 1.
    return abs(near) != 1 or near == value


def _swamps_a_float(node: ir.Expression) -> bool:
    """Whether it adds a constant so large that a float would keep no fraction, as to round."""
    if (
        not isinstance(node, ir.Binary)
        or node.operator not in ("+", "-")
        or not is_double(node.type)
    ):
        return False
    terms = [value for each in (node.left, node.right) if (value := value_of(each)) is not None]
    return len(terms) == 1 and abs(terms[0]) >= _FIRST_WITHOUT_FRACTION


def _survives(promotion: Promotion, known: Known) -> bool:
    node = promotion.node
    if value_of(node, known) is not None:
        return False
    forms = {_form(root, known) for root in promotion.roots}
    if isinstance(node, ir.Cast) and is_float(node.type):
        return _Form.DOUBLE in forms
    is_to_integer = isinstance(node, ir.Cast) and node.type.kind is Kind.INTEGER
    return is_to_integer or forms != {_Form.FLOAT}


def _form(node: ir.Expression, known: Known) -> _Form:
    if (value := value_of(node, known)) is not None:
        return _Form.FLOAT if rounded_to_float(value) == value else _Form.CONSTANT
    if is_float(written_type(node)):
        return _Form.FLOAT
    if same := _same_but_for_sign(node, known):
        return _form(same, known)
    forms = [_form(each, known) for each in operands_in_double(node)]
    if isinstance(node, ir.Conditional) and _Form.DOUBLE not in forms:
        has_constant = any(value_of(each, known) is not None for each in operands_in_double(node))
        return _Form.NARROWABLE if has_constant or _Form.NARROWABLE not in forms else _Form.DOUBLE
    if isinstance(node, ir.Binary) and forms == [_Form.FLOAT, _Form.FLOAT]:
        return _Form.NARROWABLE
    if math_function(node) == "copysign" and _Form.DOUBLE not in forms:
        return _Form.NARROWABLE
    return _Form.DOUBLE


def _same_but_for_sign(node: ir.Expression, known: Known) -> ir.Expression | None:
    match node:
        case ir.Unary(operand=operand):
            return operand
        case ir.Conditional(condition=condition) if (
            test := value_of(condition, known)
        ) is not None:
            return node.if_true if test else node.if_false
        case ir.Binary(operator="*" | "/", right=right) if value_of(right, known) in (1, -1):
            return node.left
        case ir.Binary(operator="*", left=left) if value_of(left, known) in (1, -1):
            return node.right
        case ir.Binary(operator="-", right=right) if value_of(right, known) == 0:
            return node.left
    return None
