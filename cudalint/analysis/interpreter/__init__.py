"""The abstract interpreter. It runs a kernel for one block of threads, or a host function."""

from collections.abc import Container, Mapping
from math import inf, prod

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.analysis.domain.values import Pointer, Unknown, Value
from cudalint.analysis.interpreter import expressions, statements
from cudalint.analysis.interpreter.machine import Machine, Pin, TooLongError
from cudalint.analysis.trace import Shape, Trace

Grid = tuple[int | None, int | None, int | None]
Arguments = Mapping[int, Value]
UNKNOWN_GRID: Grid = (None, None, None)

_MOST_STEPS = 300_000
_MOST_HOST_STEPS = 25_000


def interpret(
    kernel: ir.Function, shape: Shape, grid: Grid = UNKNOWN_GRID, arguments: Arguments | None = None
) -> Trace:
    """Runs one block, with the `arguments` given by position and symbols for the rest."""
    trace = _run(_Interpreter(kernel, shape, _builtins(shape, grid)), arguments or {})
    trace.blocks = prod(extent or 0 for extent in grid) or None
    return trace


def interpret_host(
    function: ir.Function,
    arguments: Arguments | None = None,
    pin: Pin | None = None,
    skipped: Container[ir.Function] = (),
) -> Trace:
    machine = _Interpreter(function, (1, 1, 1), _builtins((1, 1, 1), UNKNOWN_GRID))
    machine.is_host, machine.most_steps = True, _MOST_HOST_STEPS
    machine.pin, machine.skipped = pin, skipped
    return _run(machine, arguments or {})


def _run(machine: Machine, arguments: Arguments) -> Trace:
    function = machine.frame.function
    for position, parameter in enumerate(function.parameters):
        is_reference = parameter.type.kind is ir.Kind.REFERENCE
        type = parameter.type.target if is_reference else parameter.type
        unknown = Unknown(lanes.UNIFORM, parameter.name or "?", ir.Space.GLOBAL)
        value = arguments.get(position) or unknown.part(0, type)
        machine.frame.bindings[parameter] = machine.allocate(parameter.name, type, value)
    try:
        if function.body:
            machine.run(function.body)
    except (TooLongError, RecursionError):
        machine.trace.is_complete = False
    return machine.trace


class _Interpreter(Machine):
    most_steps = _MOST_STEPS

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
