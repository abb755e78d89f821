"""`for` loops that move one counter by a fixed step towards a fixed bound."""

from collections.abc import Iterator, Sequence
from operator import floordiv, ge, gt, le, lshift, lt, mul, ne, rshift
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.effects import EffectFinder, Use
from cudalint.ir import Kind, Space

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_TESTS = {"<": lt, "<=": le, ">": gt, ">=": ge, "!=": ne}
_SCALINGS = {"*": mul, "/": floordiv, "<<": lshift, ">>": rshift}
_WORD_BITS = 64


class Counting(NamedTuple):
    """`for (counter = first; counter operator bound; counter += direction * step)`."""

    counter: ir.Variable
    first: ir.Expression | None
    operator: str
    bound: ir.Expression
    """Converted to the type in which the two are compared."""
    direction: int
    step: ir.Expression | None
    """None for `++` and `--`."""
    others: tuple[ir.Expression, ...]
    """What else the loop's head does after each trip."""

    @property
    def stride(self) -> int | None:
        """With its sign, if it is a constant."""
        size = 1 if self.step is None else constant_of(self.step)
        return None if size is None else self.direction * size

    @property
    def approaches(self) -> bool:
        """Whether it moves towards the bound, taking an unknown step to be positive."""
        stride = self.direction if self.stride is None else self.stride
        return stride != 0 and self.operator[0] != (">" if stride > 0 else "<")

    @property
    def trips(self) -> int | None:
        """An estimate, since it takes no notice of overflow or of jumps."""
        first = constant_of(self.first) if self.first else None
        last, stride = constant_of(self.bound), self.stride
        if first is None or last is None or stride is None or not self.approaches:
            return None
        distance = (last - first if stride > 0 else first - last) + (self.operator in ("<=", ">="))
        return max(0, -(-distance // abs(stride)))


def counting_of(loop: ir.Loop) -> Counting | None:
    """Going by the head alone. `is_steady` says whether the body leaves it so."""
    test = loop.condition
    if not loop.step or not isinstance(test, ir.Binary) or test.operator not in _MIRRORED:
        return None
    updates = list(_listed(loop.step))
    sides = (
        (test.left, test.operator, test.right),
        (test.right, _MIRRORED[test.operator], test.left),
    )
    for side, operator, bound in sides:
        counter = variable_of(side)
        if not counter or counter.type.kind not in (Kind.INTEGER, Kind.POINTER):
            continue
        for update in updates:
            if move := _move(update, counter):
                others = tuple(each for each in updates if each is not update)
                return Counting(counter, _first(loop, counter), operator, bound, *move, others)
    return None


def geometric_trips(loop: ir.Loop) -> int | None:
    """An estimate, for a head of constants such as `for (int i = 16; i > 0; i /= 2)`."""
    test, update = loop.condition, loop.step
    if not isinstance(test, ir.Binary) or not isinstance(update, ir.Assign):
        return None
    counter = variable_of(test.left)
    first = counter and counter is variable_of(update.target) and _first(loop, counter)
    if not first or test.operator not in _TESTS or update.operator not in _SCALINGS:
        return None
    value, bound, by = map(constant_of, (first, test.right, update.value))
    if value is None or bound is None or by is None or not 0 < by < _WORD_BITS:
        return None
    for trips in range(_WORD_BITS):
        if not _TESTS[test.operator](value, bound):
            return trips
        value = _SCALINGS[update.operator](value, by)
    return None


def is_steady(
    loop: ir.Loop, counting: Counting, around: Sequence[ir.Function], finder: EffectFinder
) -> bool:
    """Whether only the step changes the counter, and nothing the bound or the step.

    `around` are all the functions that could have taken a variable's address.
    """
    counter = counting.counter
    limits = finder.of(*filter(None, (counting.bound, counting.step)))
    trip = finder.of(loop.body, *counting.others)
    exposed = finder.of(*(each.body for each in around if each.body)).variables(Use.ESCAPE)
    # What a lambda captures, like `this`, may also have come in as a reference parameter.
    exposed |= {counter, *limits.uses, *trip.uses} - _variables_beside(loop, around)
    if counter.space is not Space.LOCAL or counter.type.is_volatile or counter in exposed:
        return False
    read, written = limits.variables(Use.READ), trip.variables(Use.WRITE)
    if not limits.is_pure or limits.is_volatile or counter in read | written or read & written:
        return False
    reads_memory = limits.loads or read & exposed
    return not (reads_memory and (trip.changes_memory or trip.is_volatile or written & exposed))


def variable_of(expression: ir.Expression) -> ir.Variable | None:
    """The one that it names, under implied conversions at most."""
    named = as_written(expression)
    return named.variable if isinstance(named, ir.Name) else None


def as_written(expression: ir.Expression) -> ir.Expression:
    while isinstance(expression, ir.Cast) and expression.span == expression.operand.span:
        expression = expression.operand
    return expression


def constant_of(expression: ir.Expression) -> int | None:
    match expression:
        case ir.Constant(value=int(value)):
            return value
        case ir.Cast(operand=operand):
            return constant_of(operand)
        case ir.Unary(operator="-", operand=operand):
            size = constant_of(operand)
            return None if size is None else -size
        case ir.Binary(operator="+" | "-" | "*" | "/" as operator):
            left, right = constant_of(expression.left), constant_of(expression.right)
            if left is not None and right is not None:
                results = {"+": left + right, "-": left - right, "*": left * right}
                return results.get(operator, left // right if right else None)
    return None


def _variables_beside(loop: ir.Loop, functions: Sequence[ir.Function]) -> set[ir.Variable]:
    """The parameters and locals of the function that holds it."""
    for function in functions:
        nodes = list(ir.nodes_in([function]))
        if any(node is loop for node in nodes):
            declared = (node.variable for node in nodes if isinstance(node, ir.Declare))
            return {*function.parameters, *declared}
    return set()


def _listed(expression: ir.Expression) -> Iterator[ir.Expression]:
    if isinstance(expression, ir.Binary) and expression.operator == ",":
        yield from _listed(expression.left)
        yield from _listed(expression.right)
    else:
        yield expression


def _move(update: ir.Expression, counter: ir.Variable) -> tuple[int, ir.Expression | None] | None:
    """The direction and the step."""
    if (
        not isinstance(update, ir.Increment | ir.Assign)
        or variable_of(update.target) is not counter
    ):
        return None
    if isinstance(update, ir.Increment):
        return update.step, None
    operator, step = update.operator, update.value
    total = as_written(step)
    if not operator and isinstance(total, ir.Binary) and variable_of(total.left) is counter:
        operator, step = total.operator, total.right
    if operator not in ("+", "-") or step.type.kind is not Kind.INTEGER:
        return None
    return 1 if operator == "+" else -1, step


def _first(loop: ir.Loop, counter: ir.Variable) -> ir.Expression | None:
    match loop.start:
        case ir.Declare(variable=variable, value=value) if variable is counter:
            return value
        case ir.Evaluate(expression=ir.Assign(operator="", target=target, value=value)):
            return value if variable_of(target) is counter else None
    return None
