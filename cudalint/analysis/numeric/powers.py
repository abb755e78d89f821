"""Powers that are computed in a general way, though a special one is far shorter."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.numeric.folding import is_double, is_float, math_function, value_of
from cudalint.analysis.numeric.origins import origins_in
from cudalint.analysis.numeric.trees import (
    FUNCTIONS_KEPT,
    Tree,
    routes_from,
    tree_of,
    unconverted,
    written_type,
)

_WHOLE_EXPONENTS = (*range(-8, 0), *range(2, 9))
"""Eight factors are off by under 4 units in the last place, which is what `powf` promises."""
_ROOTS = {0.5: "sqrt", -0.5: "rsqrt"}
_EXPONENTIALS: dict[float, str] = {2: "exp2", 10: "exp10"}


class Power(NamedTuple):
    node: ir.Call | ir.Binary
    """A call of `pow`, or a division of 1 by a square root."""
    owner: ir.Function
    call: ir.Call
    operand: ir.Expression
    constant: ir.Expression
    function: str = ""
    """What to call instead, as it is named for doubles."""
    exponent: int = 0
    """How many factors to multiply, or if negative to divide by. The last may be that call."""

    @property
    def callee(self) -> str:
        callee = self.call.callee
        return callee.function.name if isinstance(callee, ir.FunctionName) else ""

    @property
    def is_narrowed(self) -> bool:
        """It gives a double that is at once rounded to float."""
        parent = tree_of(self.owner).parent(self.node)
        if not is_double(self.node.type):
            return False
        return isinstance(parent, ir.Cast) and is_float(parent.type)


def slow_powers(kernel: ir.Function) -> Iterator[Power]:
    for function in routes_from(kernel):
        tree = tree_of(function)
        for each in powers_in(function):
            if tree.is_live(each.node) and value_of(each.node, origins_in(kernel).constant) is None:
                yield each


@lru_cache(FUNCTIONS_KEPT)
def powers_in(function: ir.Function) -> list[Power]:
    tree = tree_of(function)
    found: list[Power] = []
    for node in tree.nodes:
        if isinstance(node, ir.Call) and math_function(node) == "pow":
            found += _of_pow(node, tree)
        elif isinstance(node, ir.Binary) and node.operator == "/":
            found += _of_division(node, tree)
    return found


def _of_pow(call: ir.Call, tree: Tree) -> Iterator[Power]:
    if not is_float(call.type) and not is_double(call.type):
        return
    base, exponent = call.arguments
    power = Power(call, tree.function, call, base, exponent)
    if (value := value_of(exponent)) is None:
        name = _EXPONENTIALS.get(value_of(base) or 0)
        # A whole power of 10 is expected to be exact, and `exp10` may be just under it.
        if name and (name != "exp10" or written_type(exponent).kind is ir.Kind.FLOAT):
            yield power._replace(operand=exponent, constant=base, function=name)
    elif value in _ROOTS:
        yield power._replace(function=_ROOTS[value])
    elif abs(value) == 1.5:
        yield power._replace(function="sqrt", exponent=2 if value > 0 else -2)
    elif value in _WHOLE_EXPONENTS:
        yield power._replace(exponent=int(value))


def _of_division(division: ir.Binary, tree: Tree) -> Iterator[Power]:
    root = unconverted(division.right)
    if isinstance(root, ir.Call) and math_function(root) == "sqrt" and value_of(division.left) == 1:
        power = Power(division, tree.function, root, root.arguments[0], division.left, "rsqrt")
        if root.type.name == division.type.name or power.is_narrowed:
            yield power
