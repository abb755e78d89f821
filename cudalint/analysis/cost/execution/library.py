"""Functions that are not entered: CUDA's intrinsics, and whatever has no body."""

from collections import abc

from cudalint import ir
from cudalint.analysis.cost.algebra import integers
from cudalint.analysis.cost.algebra.terms import ONE, Term
from cudalint.analysis.cost.events import Operation
from cudalint.analysis.cost.execution import memory, operators
from cudalint.analysis.cost.execution.machine import Machine
from cudalint.analysis.cost.execution.values import (
    NULL,
    UNIFORM,
    Callable,
    Pointer,
    Record,
    Value,
    anything,
    as_integer,
    as_pointer,
    manageable,
)
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.interpreter.library import COSTLY_PREFIXES
from cudalint.ir import Kind, Space

Model = abc.Callable[[Machine, ir.Function, ir.Call], Value]

_ON_INTEGERS: dict[tuple[str, int], abc.Callable[..., Term]] = {
    **{(f"{prefix}min", 2): integers.least for prefix in ("", "u", "ll", "ull")},
    **{(f"{prefix}max", 2): integers.greatest for prefix in ("", "u", "ll", "ull")},
    **{(name, 1): lambda x: integers.greatest(x, -x) for name in ("abs", "labs", "llabs")},
    **dict.fromkeys((("__mul24", 2), ("__umul24", 2)), Term.__mul__),
    ("__cudalint_last_stride", 1): lambda _: ONE,
}
_FREE = frozenset({"__cudalint_assert", "__builtin_assume", "printf"})
"""What they do with their arguments costs nothing that is counted."""
_COMPARISONS = frozenset(f"operator{each}" for each in operators.COMPARISONS)


def model_of(function: ir.Function, node: ir.Call) -> Model | None:
    name = function.name
    if name.startswith("__syncthreads"):
        return _barrier
    if name.startswith("atomic") and node.arguments and node.arguments[0].type.kind is Kind.POINTER:
        return _atomic
    if name.startswith("__shfl"):
        return _shuffle
    if name.startswith(("__ballot", "__any", "__all", "__reduce_")):
        return _vote
    if name == "__builtin_expect":
        return lambda machine, _, call: machine.value(call.arguments[0])
    is_on_integers = all(each.type.kind is Kind.INTEGER for each in (node, *node.arguments))
    return _integer if is_on_integers and (name, len(node.arguments)) in _ON_INTEGERS else None


def call_unknown(
    machine: Machine,
    node: ir.Call | ir.Construct,
    function: ir.Function | None,
    this: Pointer | None,
) -> Value:
    """Whatever it can reach may have changed, and only a pure function's result is predictable."""
    name = function.name if function else ""
    is_pure = function is not None and function.pure
    is_library = function is not None and function.library
    types = [parameter.type for parameter in function.parameters] if function else []
    operands: list[Value] = []
    for position, argument in enumerate(node.arguments):
        type = types[position] if position < len(types) else argument.type
        if type.kind is Kind.REFERENCE and not type.const_element:
            place = machine.place(argument)
            operands.append(_updated(machine, place, argument, name))
            operands += [place] * (not name.startswith("operator"))
            continue
        operands.append(machine.value(argument))
        if not is_pure and not type.const_element:
            memory.overwrite(machine, operands[-1])
    if this and isinstance(node, ir.Call) and node.receiver:
        if is_pure:
            operands.append(memory.load(machine, this, node.receiver.type, node.span))
        else:
            operands.append(_updated(machine, this, node.receiver, name))
    is_given_memory = any(map(_leads_to_memory, operands))
    if not is_library or (is_given_memory and not is_pure and name not in _FREE):
        machine.omit(node.span, f"what `{name}` does" if name else "a call through a pointer")
    elif name.startswith(("tex", "surf")):
        machine.omit(node.span, "accesses to textures and surfaces")
    machine.spend(node.span, _operation(name, node.type))
    result = anything(node.type, not is_pure or any(each.varies for each in operands))
    if function and function.result.kind is Kind.REFERENCE:
        return machine.allocate("", node.type, result)
    return result


def _leads_to_memory(value: Value) -> bool:
    if isinstance(value, Record):
        return any(_leads_to_memory(cell.value) for cell in value.cells.values())
    if isinstance(value, Pointer):
        return value.space not in (Space.LOCAL, Space.CONSTANT) and value != NULL
    return isinstance(value, Callable)


def _updated(machine: Machine, place: Pointer, object: ir.Expression, name: str) -> Value:
    """An operator of a library's type, such as `__half`, may work on any memory."""
    is_assignment = name.startswith("operator") and name not in _COMPARISONS and name[-1] in "=+-"
    old: Value = UNIFORM
    if name != "operator=":
        old = memory.load(machine, place, object.type, object.span)
    if is_assignment or place.space is Space.LOCAL:
        memory.store(machine, place, object.type, anything(object.type, varies=True), object.span)
    return old


def _operation(name: str, result: ir.Type) -> Operation:
    if name.startswith(COSTLY_PREFIXES):
        return "slow"
    return "double" if result.kind is Kind.FLOAT and result.size >= 8 else "float"


def _integer(machine: Machine, function: ir.Function, node: ir.Call) -> Value:
    operands = [
        operators.true_value(machine.flow.path, as_integer(machine.value(each)), node.type)
        for each in node.arguments
    ]
    machine.spend(node.span, "integer")
    result = manageable(_ON_INTEGERS[function.name, len(operands)](*operands))
    is_reference = function.result.kind is Kind.REFERENCE
    return machine.allocate("", node.type, result) if is_reference else result


def _barrier(machine: Machine, _: ir.Function, node: ir.Call) -> Value:
    for argument in node.arguments:
        machine.value(argument)
    machine.spend(node.span, "barrier")
    return anything(node.type, varies=False)


def _atomic(machine: Machine, _: ir.Function, node: ir.Call) -> Value:
    address, *_operands = (machine.value(each) for each in node.arguments)
    place, type = as_pointer(address), node.arguments[0].type.target
    memory.record(machine, place, type, node.span, is_write=True, is_atomic=True)
    memory.overwrite(machine, place)
    return anything(node.type, varies=True)


def _shuffle(machine: Machine, function: ir.Function, node: ir.Call) -> Value:
    operands = [machine.value(each) for each in node.arguments]
    value, source, *width = operands[function.name.endswith("_sync") :]
    machine.spend(node.span, "float")
    if not value.varies:
        return value
    is_whole_warp = all(as_integer(each).constant == WARP_SIZE for each in width)
    is_broadcast = function.name in ("__shfl", "__shfl_sync") and is_whole_warp
    return anything(node.type, source.varies or not is_broadcast)


def _vote(machine: Machine, function: ir.Function, node: ir.Call) -> Value:
    operands = [machine.value(each) for each in node.arguments]
    machine.spend(node.span, "integer")
    return anything(node.type, function.name.endswith("_sync") and operands[0].varies)
