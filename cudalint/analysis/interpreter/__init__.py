"""The abstract interpreter. It runs a kernel for one block of threads, or a host function."""

from collections.abc import Mapping
from math import inf

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.analysis.domain.values import Pointer, Unknown, Value
from cudalint.analysis.interpreter import expressions, statements
from cudalint.analysis.interpreter.machine import Machine, TooLongError
from cudalint.analysis.trace import Shape, Trace

Grid = tuple[int | None, int | None, int | None]
UNKNOWN_GRID: Grid = (None, None, None)

_MOST_STEPS = 300_000


def interpret(
    function: ir.Function,
    shape: Shape,
    grid: Grid = UNKNOWN_GRID,
    arguments: Mapping[int, Value] | None = None,
    most_steps: int = _MOST_STEPS,
) -> Trace:
    """Runs `function` with the `arguments` given by position, and symbols for the rest."""
    machine = _Interpreter(function, shape, _builtins(shape, grid))
    for position, parameter in enumerate(function.parameters):
        is_reference = parameter.type.kind is ir.Kind.REFERENCE
        type = parameter.type.target if is_reference else parameter.type
        value = (arguments or {}).get(position) or Unknown(
            lanes.UNIFORM, parameter.name or "?", ir.Space.GLOBAL
        ).part(0, type)
        machine.frame.bindings[parameter] = machine.allocate(parameter.name, type, value)
    machine.most_steps = most_steps
    try:
        if function.body:
            machine.run(function.body)
    except (TooLongError, RecursionError):
        machine.trace.is_complete = False
    return machine.trace


class _Interpreter(Machine):
    most_steps: int

    def value(self, expression: ir.Expression) -> Value:
        self.trace.steps += 1
        if self.trace.steps > self.most_steps:
            raise TooLongError
        return expressions.value(self, expression)

    def place(self, expression: ir.Expression) -> Pointer:
        return expressions.place(self, expression)

    def run(self, statement: ir.Statement) -> None:
        statements.run(self, statement)


def _builtins(shape: Shape, grid: Grid) -> dict[tuple[str, int], Polynomial]:
    values = {}
    for axis, (letter, blocks) in enumerate(zip("xyz", grid, strict=True)):
        index = Symbol(f"blockIdx.{letter}", low=0, high=blocks - 1 if blocks else inf)
        extent = Symbol(f"gridDim.{letter}", low=1, wide=True)
        values["threadIdx", axis] = known(lanes.thread_index(shape, axis))
        values["blockDim", axis] = known(shape[axis])
        values["blockIdx", axis] = known(0) if blocks == 1 else symbolic(index)
        values["gridDim", axis] = known(blocks) if blocks else symbolic(extent)
    return values
