"""Where a kernel's variables get their values. It is an estimate, which may only silence a rule."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import Counting, counting_of, variable_of
from cudalint.analysis.numeric.folding import value_of
from cudalint.analysis.numeric.trees import routes_from, tree_of
from cudalint.analysis.unrolling import is_unrolled_in_full

_TYPICAL_COUNT = 3


class Origins:
    def __init__(self, functions: Iterable[ir.Function]) -> None:
        self.counters: dict[ir.Variable, tuple[ir.Loop, Counting]] = {}
        self.limits: dict[ir.Variable | None, float] = {}
        """From tests such as `if (row >= 512) return;`."""
        self._given: dict[ir.Variable, list[ir.Expression]] = defaultdict(list)
        self._changed: set[ir.Variable | None] = set()
        self._constants: dict[ir.Variable, float | None] = {}
        for node in (each for function in functions for each in tree_of(function).nodes):
            self._changed.update(map(variable_of, _changed_by(node)))
            for variable, value in _bindings(node):
                self._given[variable].append(value)
            if isinstance(node, ir.Loop) and (counting := counting_of(node)):
                self.counters[counting.counter] = node, counting
            elif isinstance(node, ir.If):
                self.limits.update(_limits(node))

    def of(self, variable: ir.Variable) -> list[ir.Expression]:
        """Its initialiser, or the arguments of its calls; none if it is ever changed."""
        return [] if variable in self._changed else self.first_of(variable)

    def first_of(self, variable: ir.Variable) -> list[ir.Expression]:
        return self._given.get(variable, [])

    def constant(self, variable: ir.Variable) -> float | None:
        """One of its values, if each is a constant once calls are inlined and loops unrolled."""
        if variable not in self._constants:
            self._constants[variable] = None
            values = [value_of(each, self.constant) for each in self.of(variable)]
            if variable in self.counters and is_unrolled_in_full(self.counters[variable][0]):
                self._constants[variable] = _TYPICAL_COUNT
            elif values and None not in values:
                self._constants[variable] = values[0]
        return self._constants[variable]


@lru_cache(1)
def origins_in(kernel: ir.Function) -> Origins:
    return Origins(routes_from(kernel))


def _limits(branch: ir.If) -> Iterator[tuple[ir.Variable | None, float]]:
    arm = branch.then
    last = arm.statements[-1] if isinstance(arm, ir.Block) and arm.statements else arm
    tests = [branch.condition] if isinstance(last, ir.Jump | ir.Return) else []
    for test in tests:
        match test:
            case ir.Binary(operator="||", left=left, right=right):
                tests += [left, right]
            case ir.Binary(operator=">" | ">=", left=left, right=right) if limit := value_of(right):
                yield variable_of(left), abs(limit)


def _bindings(node: ir.Node) -> Iterator[tuple[ir.Variable, ir.Expression]]:
    if isinstance(node, ir.Declare) and node.value:
        yield node.variable, node.value
    elif isinstance(node, ir.Call | ir.Construct) and (callee := callee_of(node)):
        yield from zip(callee.parameters, node.arguments, strict=False)


def _changed_by(node: ir.Node) -> Iterator[ir.Expression]:
    match node:
        case ir.Assign(target=target) | ir.Increment(target=target) | ir.AddressOf(operand=target):
            yield target
        case ir.Opaque(writes=writes):
            yield from writes
    for variable, value in _bindings(node):
        if variable.type.kind is ir.Kind.REFERENCE and not variable.type.const_element:
            yield value
