"""How large an integer may get."""

import math
from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.architectures import LARGEST_BLOCK, LARGEST_GRID
from cudalint.analysis.counting import variable_of
from cudalint.analysis.numeric.folding import math_function, value_of
from cudalint.analysis.numeric.origins import Origins
from cudalint.analysis.trace import Shape


class Sizes(NamedTuple):
    """The most that is expected of what only run time knows."""

    block: Shape = LARGEST_BLOCK
    grid: Shape = LARGEST_GRID
    arguments: Mapping[ir.Variable, int] = {}
    unknown: float = math.inf
    """Of any other parameter, a load, or a variable that changes."""


def largest_of(type: ir.Type) -> int:
    return 1 if type.kind is ir.Kind.BOOL else (1 << max(8 * type.size - type.signed, 0)) - 1


class Magnitudes:
    def __init__(self, origins: Origins, sizes: Sizes) -> None:
        self._origins = origins
        self._sizes = sizes
        self._variables: dict[ir.Variable, float] = {}

    def overflows(self, node: ir.Expression) -> bool:
        return self._exact(node) > largest_of(node.type)

    def of(self, node: ir.Expression) -> float:
        """Without its sign."""
        if node.type.kind not in (ir.Kind.INTEGER, ir.Kind.BOOL):
            return self._sizes.unknown
        return min(self._exact(node), largest_of(node.type))

    def _exact(self, node: ir.Expression) -> float:
        if (value := value_of(node)) is not None and not math.isnan(value):
            return abs(value)
        match node:
            case ir.Builtin(name=name, axis=axis):
                extents = (
                    self._sizes.block if name in ("threadIdx", "blockDim") else self._sizes.grid
                )
                return extents[axis] - name.endswith("Idx")
            case ir.Name(variable=variable):
                return self._of_variable(variable)
            case ir.Cast(operand=operand) | ir.Unary(operator="-", operand=operand):
                return self.of(operand)
            case ir.Conditional(if_true=if_true, if_false=if_false):
                return max(self.of(if_true), self.of(if_false))
            case ir.Binary():
                return self._of_operation(node)
            case ir.Call(arguments=arguments) if name := math_function(node):
                return (min if name == "min" else max)(map(self.of, arguments))
        return self._sizes.unknown

    def _of_operation(self, node: ir.Binary) -> float:
        left, right, constant = self.of(node.left), self.of(node.right), value_of(node.right)
        match node.operator:
            case "+" | "|" | "^":
                return left + right
            case "-":
                return max(left, right)
            case "*" if dividend := self._dividend_undone_by(node):
                return self.of(dividend)
            case "*":
                return left * right if left and right else 0
            case "/":
                return (
                    left // right
                    if constant and left < math.inf
                    else min(left, self._sizes.unknown)
                )
            case "%" | "&":
                return min(left, right)
            case "<<" | ">>" if constant is not None:
                return left * math.exp2(min(right, 64) * (1 if node.operator == "<<" else -1))
            case ">>":
                return left
        return self._sizes.unknown

    def _dividend_undone_by(self, product: ir.Binary) -> ir.Expression | None:
        """The `i` of `row * width`, where `row` is `i / width`."""
        for quotient, factor in permutations(map(variable_of, (product.left, product.right))):
            match self._origins.of(quotient) if quotient and factor else None:
                case [ir.Binary(operator="/", left=dividend, right=divisor)]:
                    if variable_of(divisor) is factor:
                        return dividend
        return None

    def _of_variable(self, variable: ir.Variable) -> float:
        if variable not in self._variables:
            self._variables[variable] = self._sizes.unknown
            sources = self._origins.of(variable)
            if variable in self._origins.counters:
                _, counting = self._origins.counters[variable]
                limit = counting.bound if counting.direction > 0 else counting.first
                sources = [limit] if limit else []
            given = abs(self._sizes.arguments.get(variable, self._sizes.unknown))
            most = max(map(self.of, sources), default=given)
            self._variables[variable] = min(most, self._origins.limits.get(variable, math.inf))
        return self._variables[variable]
