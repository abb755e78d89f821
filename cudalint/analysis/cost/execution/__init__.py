"""Running a kernel once, for a thread that stands for every thread, to list what it does."""

from collections.abc import Callable, Sequence
from math import inf, prod

import numpy as np

from cudalint import ir
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import Atom, Integers, Term, number, of, unknown
from cudalint.analysis.cost.events import Input, Launching, Passed, Profile
from cudalint.analysis.cost.execution import calls, expressions, memory, statements
from cudalint.analysis.cost.execution.machine import Flow, Machine, TooLongError
from cudalint.analysis.cost.execution.values import (
    NULL,
    UNIFORM,
    UNSET,
    Pointer,
    Value,
    with_field,
)
from cudalint.analysis.cost.requests import thread_ranks
from cudalint.ir import Kind, Space
from cudalint.source import Span

_MOST_STEPS = 40_000


def profile_of(
    kernel: ir.Function,
    inputs: Sequence[Input],
    launching: Launching,
    line_of: Callable[[Span], int],
) -> Profile:
    machine = _Executor(kernel, Profile(launching), line_of)
    _set_builtins(machine, launching)
    for parameter in kernel.parameters:
        is_reference = parameter.type.kind is Kind.REFERENCE
        type = parameter.type.target if is_reference else parameter.type
        machine.frame.bindings[parameter] = machine.allocate(parameter.name, type)
    for each in inputs:
        _set_input(machine, each, _argument(machine, each, launching))
    try:
        if kernel.body:
            machine.run(kernel.body)
        calls.note_backward_jumps(machine, 0)
    except (TooLongError, RecursionError):
        machine.profile.omissions[kernel.span] = (
            "the end of the kernel, which is too long to follow"
        )
    return machine.profile


class _Executor(Machine):
    def value(self, expression: ir.Expression) -> Value:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise TooLongError
        return expressions.value(self, expression)

    def place(self, expression: ir.Expression) -> Pointer:
        return expressions.place(self, expression)

    def run(self, statement: ir.Statement) -> None:
        statements.run(self, statement)


def _set_builtins(machine: Machine, launching: Launching) -> None:
    block, ranks = launching.block, thread_ranks(launching.block)
    present = np.minimum(ranks, prod(block) - 1)
    machine.flow = Flow(
        logic.conjuncts(logic.negative(_by_thread(ranks, "rank") - prod(block))), {}
    )
    for axis, letter in enumerate("xyz"):
        indices = present // prod(block[:axis]) % block[axis]
        blocks = (
            number(launching.grid[axis])
            if launching.grid
            else of(Atom("parameter", range=(1, inf), name=f"gridDim.{letter}"))
        )
        index = Atom("block", range=(0, blocks.high - 1), name=f"blockIdx.{letter}")
        machine.profile.blocks += (index,) * (blocks.high > 1)
        machine.builtins |= {
            ("threadIdx", axis): _by_thread(indices, f"threadIdx.{letter}"),
            ("blockDim", axis): number(block[axis]),
            ("blockIdx", axis): of(index) if blocks.high > 1 else number(0),
            ("gridDim", axis): blocks,
        }


def _by_thread(table: Integers, name: str) -> Term:
    return of(Atom("thread", name=name, table=table)) if table.any() else number(0)


def _argument(machine: Machine, input: Input, launching: Launching) -> Value:
    value, type = launching.values.get(input.name), input.type
    if type.kind is Kind.POINTER:
        if isinstance(value, int):
            return NULL
        array, offset = value or Passed(input.name)
        start = machine.array(array, array, Space.GLOBAL)
        place = start.moved(unknown(False) * type.target.alignment if offset is None else offset)
        return place if value else place._replace(exists=logic.nonzero(_parameter(input.name, 1)))
    if type.kind not in (Kind.INTEGER, Kind.BOOL):
        return UNIFORM
    if isinstance(value, int):
        return number(value)
    if type.kind is Kind.BOOL:
        return logic.nonzero(_parameter(input.name, 1))
    return _parameter(input.name, inf)


def _parameter(name: str, highest: float) -> Term:
    return of(Atom("parameter", range=(0, highest), name=name))


def _set_input(machine: Machine, input: Input, value: Value) -> None:
    is_parameter = isinstance(input.owner, int)
    owner = (
        machine.frame.function.parameters[input.owner]
        if isinstance(input.owner, int)
        else input.owner
    )
    held = machine.flow.memory if is_parameter else machine.fixed
    if region := memory.address_of(machine, owner).region:
        before = held.get(region, UNSET)
        held[region] = with_field(before, input.offset, input.type, value, region.size)
