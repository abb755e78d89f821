"""Loops in which a thread may wait for another: locks, flags and hand-made barriers."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, is_atomic, reached
from cudalint.analysis.effects import EffectFinder, Use

_PAUSES = ("__threadfence", "__nanosleep")
_UNCACHED_LOADS = ("__ldcg", "__ldcv")
_FLOWS = (ir.Declare, ir.Evaluate, ir.Assign, ir.Increment, ir.If, ir.Switch)
"""A branch counts, since its condition decides what its arms assign."""


def may_wait(loop: ir.Loop, finder: EffectFinder) -> bool:
    """Whether it ends on something that another thread may be changing meanwhile."""
    repeated = [part for part in (loop.condition, loop.step, loop.body) if part]
    effects, tests = finder.of(*repeated), [finder.of(test) for test in _exit_tests(loop)]
    written = effects.variables(Use.WRITE)
    is_idle = not any(test.variables(Use.READ) & written for test in tests)
    # After a pause even a plain load is made afresh.
    has_pause = any(map(_pauses, repeated))
    if has_pause and any(test.loads for test in tests):
        return True

    def listens(node: ir.Node) -> bool:
        return _listens(node, finder) or (has_pause and bool(finder.of(node).loads))

    if not any(map(listens, repeated)):
        return is_idle and not effects.stores and any(test.loads for test in tests)
    if is_retry(loop):
        return False
    heard: set[ir.Variable] = set()

    def is_heard(node: ir.Node) -> bool:
        return listens(node) or bool(heard & finder.of(node).variables(Use.READ))

    flows = [each for part in repeated for each in ir.walk(part) if isinstance(each, _FLOWS)]
    for _ in flows:
        before = len(heard)
        for effects in map(finder.of, filter(is_heard, flows)):
            heard |= effects.variables(Use.WRITE)
        if len(heard) == before:
            break
    # It may be passed on through memory, or through a pointer to a variable.
    is_stored = any(is_heard(flow) and finder.of(flow).stores for flow in flows)
    is_passed_on = is_stored and (is_idle or any(test.loads for test in tests))
    return is_passed_on or any(map(is_heard, _exit_tests(loop)))


def may_wait_by_recursion(function: ir.Function, finder: EffectFinder) -> bool:
    calls_itself = any(function in each.callees for each in ir.reachable(function))
    return calls_itself and bool(function.body and _listens(function.body, finder))


def _listens(node: ir.Node, finder: EffectFinder) -> bool:
    """Whether it reads what others may be writing. An atomic whose result is dropped does not."""
    if finder.of(node).is_volatile:
        return True
    nodes = [each.node for each in reached(node)]
    dropped = {id(each.expression) for each in nodes if isinstance(each, ir.Evaluate)}
    return any(
        (callee := callee_of(each))
        and (is_atomic(callee) or callee.name in _UNCACHED_LOADS)
        and id(each) not in dropped
        for each in nodes
    )


def _pauses(node: ir.Node) -> bool:
    callees = (callee_of(each.node) for each in reached(node))
    return any(callee and callee.name.startswith(_PAUSES) for callee in callees)


def _exit_tests(loop: ir.Loop) -> Iterator[ir.Expression]:
    if loop.condition:
        yield loop.condition
    for node in ir.walk(loop.body):
        if isinstance(node, ir.If | ir.Switch) and any(
            isinstance(each, ir.Jump | ir.Return) for each in ir.walk(node)
        ):
            yield node.condition if isinstance(node, ir.If) else node.value


def is_retry(loop: ir.Loop) -> bool:
    """`do { assumed = old; old = atomicCAS(p, assumed, ...); } while (assumed != old);`.

    It goes round again only when another thread has got further, so it waits for none.
    """
    swaps = [
        (node.target.variable, _variable(call.arguments[1]))
        for node in ir.walk(loop.body)
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Name)
        for call in ir.walk(node.value)
        if isinstance(call, ir.Call) and (f := callee_of(call)) and f.name.startswith("atomicCAS")
    ]
    copies = [
        (_variable(node.target), _variable(node.value))
        for node in ir.walk(loop.body)
        if isinstance(node, ir.Assign)
    ]
    match loop.condition, swaps:
        case ir.Binary(operator="!=", left=left, right=right), [(old, assumed)]:
            is_compared = {_variable(left), _variable(right)} == {old, assumed}
            return is_compared and [value for to, value in copies if to is assumed] == [old]
    return False


def _variable(expression: ir.Expression) -> ir.Variable | None:
    """The only one in it, as in `__float_as_int(old)`."""
    found = {node.variable for node in ir.walk(expression) if isinstance(node, ir.Name)}
    return found.pop() if len(found) == 1 else None
