"""Keeping the timeline of shared memory, on which races are looked for."""

import operator

from cudalint import ir
from cudalint.analysis import cooperation
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.claims import Claim, Relation
from cudalint.analysis.domain.conditions import Condition, says_a_multiple
from cudalint.analysis.domain.polynomial import ONE, Polynomial, Symbol, known, symbolic
from cudalint.analysis.domain.values import Pointer, Value, spread_of
from cudalint.analysis.interpreter.conversions import as_integer
from cudalint.analysis.interpreter.machine import Machine
from cudalint.analysis.interpreter.own_data import with_data_chosen
from cudalint.analysis.timeline import Fence, Stored, Touch, strongest_fence
from cudalint.analysis.trace import Access


def note_access(
    machine: Machine, access: Access, place: Pointer, target: ir.Expression, value: Value | None
) -> None:
    threads, path = machine.flow.possible, machine.flow.path
    limits: list[Claim] = []
    overrunning = 0
    for position, length in _subscripts(machine, target):
        low, high = position.bounds()
        if low < 0:
            limits.append(Relation("<", -position - ONE))
        if high >= length:
            limits.append(Relation("<", position - known(length)))
            if position.is_concrete:
                overrunning |= lanes.where(operator.ge, position.known_part, length, threads)
    stored = None if value is None else _stored(machine, value)
    touch = Touch(access, place.offset, threads, (*path, *limits), overrunning, stored)
    machine.trace.timeline.append(with_data_chosen(touch))


def note_fence(machine: Machine, fence: Fence) -> None:
    if not machine.is_host and machine.flow.possible:
        machine.trace.timeline.append(fence)


def note_unknown_call(machine: Machine, function: ir.Function | None) -> None:
    """What is not entered may hold a barrier, unless it is known to concern one thread."""
    if not machine.is_host and (
        function is None or not function.library or cooperation.cooperation_of(function)
    ):
        note_fence(machine, Fence.BLOCK)


def note_assertion(machine: Machine, condition: Condition) -> None:
    """No witness may rest on sizes that the kernel rules out."""
    if not condition.open_spread(machine.flow.possible):
        machine.flow = machine.flow._replace(path=(*machine.flow.path, condition.true.claim))
    if machine.is_host:
        # After `assert(n % 256 == 0)`, a launch is known to fit `n`.
        multiples = filter(says_a_multiple, condition.true.facts)
        machine.flow = machine.flow._replace(facts=machine.flow.facts.union(multiples))


def with_order_open(machine: Machine, test: Condition, left: Value, right: Value) -> Condition:
    """Which of two elements of a shared array is larger is up to the data, for any one thread.

    So the store in `if (s[t + half] > s[t]) s[t] = s[t + half]` can be a witness.
    """
    first, second = machine.copies.get(id(left)), machine.copies.get(id(right))
    if not (first and second and test.spread) or first[1].region is not second[1].region:
        return test
    if first[1].region.space is not ir.Space.SHARED:
        return test
    outcome = Symbol("?", low=0, high=1)
    outcome.loaded_from = first[1].region
    return test._replace(
        true=test.true._replace(claim=Relation("!=", symbolic(outcome))),
        false=test.false._replace(claim=Relation("==", symbolic(outcome))),
    )


def repeat_fences(machine: Machine, since: int) -> None:
    """After one arm of a divergent branch: the next arm may run before any fence in this one."""
    if fence := strongest_fence(machine.trace.timeline[since:]):
        machine.trace.timeline.append(fence)


def _subscripts(machine: Machine, target: ir.Expression) -> list[tuple[Polynomial, int]]:
    """The positions just used in arrays of known length, and those lengths."""
    found = []
    while True:
        match target:
            case ir.Subscript(pointer=ir.Cast(operand=array)) if array.type.kind is ir.Kind.ARRAY:
                if array.type.length and (position := machine.positions.get(id(target))):
                    found.append((position, array.type.length))
                target = array
            case ir.Member(base=inner) | ir.AddressOf(operand=inner):
                target = inner
            case _:
                return found


def _stored(machine: Machine, value: Value) -> Stored:
    spread = spread_of(value, machine.flow.possible)
    if copied := machine.copies.get(id(value)):
        return Stored(spread, copied[1].offset, copied[1].region)
    if isinstance(value, Condition) and value.is_decided(machine.flow.possible):
        value = as_integer(machine, value)
    return Stored(spread, value if isinstance(value, Polynomial) else None)
