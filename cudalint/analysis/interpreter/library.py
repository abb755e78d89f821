"""Functions that are not entered: CUDA's intrinsics, and whatever has no body."""

from collections.abc import Callable

from cudalint import ir
from cudalint.analysis.domain import arithmetic, conditions, lanes
from cudalint.analysis.domain.joins import Fork, join_integers
from cudalint.analysis.domain.lanes import ACROSS_LANES, ACROSS_WARPS, FROM_DATA, UNEXPLAINED
from cudalint.analysis.domain.polynomial import Polynomial, known, unexplained
from cudalint.analysis.domain.values import UNSET, Closure, Pointer, Unknown, Value, spread_of
from cudalint.analysis.interpreter import memory, sharing
from cudalint.analysis.interpreter.conversions import as_condition, as_float, as_integer, as_pointer
from cudalint.analysis.interpreter.machine import Machine
from cudalint.analysis.timeline import Fence
from cudalint.analysis.trace import Atomic, Barrier
from cudalint.ir import Kind, Space

Model = Callable[[Machine, ir.Call], Value]

_COSTLY_WORK = 10
COSTLY_PREFIXES = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "sqrt", "rsqrt", "cbrt"),
    *("erf", "hypot", "fmod", "lgamma", "tgamma", "normcdf", "remainder"),
)


def model_of(function: ir.Function, node: ir.Call) -> Model | None:
    name = function.name
    if node.receiver:
        return None
    if name.startswith("__syncthreads"):
        return _barrier
    if name.startswith("atomic") and node.arguments and node.arguments[0].type.kind is Kind.POINTER:
        return _atomic
    if name.startswith("__shfl"):
        return _shuffle
    if name.startswith(("__ballot", "__any", "__all", "__reduce_")):
        return _vote
    if name in ("__cudalint_assert", "__builtin_assume") and len(node.arguments) == 1:
        return _assertion
    if name == "__trap":
        return _trap
    if name == "__syncwarp":
        return _warp_barrier
    if node.type.kind is Kind.INTEGER and len(node.arguments) in (1, 2):
        return _INTEGER_MODELS.get((name, len(node.arguments)))
    return None


def call_unknown(
    machine: Machine,
    node: ir.Call | ir.Construct,
    function: ir.Function | None,
    this: Pointer | None,
) -> Value:
    """Whatever it can reach may have changed, and only a pure function's result is predictable."""
    is_pure = function is not None and function.pure
    types = [parameter.type for parameter in function.parameters] if function else []
    spread = lanes.UNIFORM
    if this and isinstance(node, ir.Call) and node.receiver:
        if is_pure or node.receiver.type.size <= 16:
            spread = spread_of(memory.load(machine, this, node.receiver), machine.flow.possible)
        if not is_pure:
            _overwrite(machine, this, node.receiver.type)
    for position, argument in enumerate(node.arguments):
        type = types[position] if position < len(types) else argument.type
        if type.kind is Kind.REFERENCE and not type.const_element:
            _overwrite(machine, machine.place(argument), argument.type)
            continue
        value = machine.value(argument)
        spread |= spread_of(value, machine.flow.possible)
        if isinstance(value, Closure):
            for place in value.bindings.values():
                memory.forget(machine, place)
        elif not type.const_element and not is_pure:
            memory.forget(machine, value)
    sharing.note_unknown_call(machine, function)
    is_cheap = (
        function is not None and function.library and not function.name.startswith(COSTLY_PREFIXES)
    )
    machine.work += 1 if is_cheap else _COSTLY_WORK
    if function and function.result.kind is Kind.REFERENCE:
        if this and function.name.endswith("="):
            return this
        return machine.allocate("", node.type, machine.anything())
    if not is_pure:
        return machine.anything()
    return as_float(unexplained(spread) if node.type.kind is not Kind.FLOAT else spread)


def _overwrite(machine: Machine, place: Pointer, type: ir.Type) -> None:
    if place.region.space is Space.LOCAL:
        memory.store_own(machine, place, type, machine.anything())


def _barrier(machine: Machine, node: ir.Call) -> Value:
    for argument in node.arguments:
        machine.value(argument)
    barrier = Barrier(machine.site(node.span), machine.guards.copy(), [], machine.flow.path)
    for escape in machine.escapes:
        missed_by = barrier.early_returns if escape.target == "return" else barrier.guards
        missed_by.extend(guard for guard in escape.guards if guard not in missed_by)
    machine.trace.events.append(barrier)
    _warp_barrier(machine, node)
    sharing.note_fence(machine, Fence.BLOCK)
    return Unknown(lanes.UNIFORM)


def _warp_barrier(machine: Machine, _: ir.Call) -> Value:
    machine.phase += 1
    sharing.note_fence(machine, Fence.WARP)
    for region in [region for region in machine.uniform_loads if region.space is Space.SHARED]:
        del machine.uniform_loads[region]
    return UNSET


def _assertion(machine: Machine, node: ir.Call) -> Value:
    sharing.note_assertion(machine, as_condition(machine, machine.value(node.arguments[0])))
    return UNSET


def _trap(machine: Machine, _: ir.Call) -> Value:
    machine.frame.exits += 1
    machine.stop()
    return UNSET


def _name_of(node: ir.Call) -> str:
    return node.callee.function.name if isinstance(node.callee, ir.FunctionName) else ""


def _atomic(machine: Machine, node: ir.Call) -> Value:
    address, *operands = node.arguments
    place = as_pointer(machine, machine.value(address))
    values = [machine.value(operand) for operand in operands]
    last = values[-1] if values else UNSET
    atomic = Atomic(node, _name_of(node), machine.frame.function, last, machine.flow.path)
    memory.record(machine, place, address, address.type.target, atomic=atomic)
    machine.uniform_loads.pop(place.region, None)
    if place.region.space is Space.SHARED:
        return Unknown(lanes.VARYING | FROM_DATA, loaded_from=place.region).part(0, node.type)
    return Unknown(lanes.VARYING | FROM_DATA)


def _shuffle(machine: Machine, node: ir.Call) -> Value:
    name = _name_of(node)
    value, *rest = [machine.value(argument) for argument in node.arguments][
        name.endswith("_sync") :
    ]
    active = machine.flow.possible
    machine.work += 1
    sharing.note_fence(machine, Fence.WARP)
    if not spread_of(value, active) & ACROSS_LANES:
        return value
    is_broadcast = (
        name in ("__shfl", "__shfl_sync")
        and not spread_of(rest[0], active) & ACROSS_LANES
        and rest[1:] in ([], [known(lanes.WARP_SIZE)])
    )
    return _warp_uniform(machine) if is_broadcast else machine.anything()


def _vote(machine: Machine, node: ir.Call) -> Value:
    for argument in node.arguments:
        machine.value(argument)
    sharing.note_fence(machine, Fence.WARP)
    return _warp_uniform(machine)


def _warp_uniform(machine: Machine) -> Unknown:
    return Unknown(
        ACROSS_WARPS | UNEXPLAINED if machine.thread_count > lanes.WARP_SIZE else lanes.UNIFORM
    )


def _extreme(symbol: str) -> Model:
    def model(machine: Machine, node: ir.Call) -> Value:
        left, right = (as_integer(machine, machine.value(argument)) for argument in node.arguments)
        machine.work += 1
        result = _pick(machine, symbol, left, right, node.type)
        by_reference = (
            isinstance(node.callee, ir.FunctionName)
            and node.callee.function.result.kind is Kind.REFERENCE
        )
        return machine.allocate("", node.type, result) if by_reference else result

    return model


def _pick(
    machine: Machine, symbol: str, left: Polynomial, right: Polynomial, type: ir.Type
) -> Polynomial:
    test = conditions.compare("<" if symbol == "min" else ">", left, right, type, machine.vantage)
    active = machine.flow.possible
    first, second = test.true.possible & active, test.false.possible & active
    if not first or not second:
        return left if first else right
    if (left.is_concrete and right.is_concrete) or not left.spread | right.spread:
        return arithmetic.apply(symbol, left, right, type)
    return join_integers(Fork(first, second, test.spread, machine.thread_count), left, right)


def _absolute(machine: Machine, node: ir.Call) -> Value:
    value = as_integer(machine, machine.value(node.arguments[0]))
    return _pick(machine, "max", value, -value, node.type)


def _product(machine: Machine, node: ir.Call) -> Value:
    left, right = (as_integer(machine, machine.value(argument)) for argument in node.arguments)
    machine.work += 1
    return left * right


def _last_stride(machine: Machine, node: ir.Call) -> Value:
    machine.value(node.arguments[0])
    return known(1, frozenset({"the tensor is contiguous in its last dimension"}))


_INTEGER_MODELS: dict[tuple[str, int], Model] = {
    **{
        (f"{prefix}{name}", 2): _extreme(name)
        for prefix in ("", "u", "ll", "ull")
        for name in ("min", "max")
    },
    ("__cudalint_last_stride", 1): _last_stride,
    ("abs", 1): _absolute,
    ("__mul24", 2): _product,
    ("__umul24", 2): _product,
}
