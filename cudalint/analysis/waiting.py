"""Loops in which a thread may wait for another: locks, flags and hand-made barriers."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, is_atomic, reached
from cudalint.analysis.effects import EffectFinder, Use

_PAUSES = ("__threadfence", "__nanosleep")
_FLOWS = (ir.Declare, ir.Evaluate, ir.Assign, ir.Increment, ir.If, ir.Switch)
"""A branch counts, since its condition decides what its arms assign."""


def may_wait(loop: ir.Loop, finder: EffectFinder) -> bool:
    """Whether it ends on something that another thread may be changing meanwhile."""
    repeated = [part for part in (loop.condition, loop.step, loop.body) if part]
    if not any(_listens(part, finder) for part in repeated):
        return any(map(_pauses, repeated)) and any(finder.of(e).loads for e in _exit_tests(loop))
    if is_retry(loop):
        return False
    heard: set[ir.Variable] = set()

    def is_heard(node: ir.Node) -> bool:
        return _listens(node, finder) or bool(heard & finder.of(node).variables(Use.READ))

    flows = [each for part in repeated for each in ir.walk(part) if isinstance(each, _FLOWS)]
    for _ in flows:
        before = len(heard)
        for effects in map(finder.of, filter(is_heard, flows)):
            heard |= effects.variables(Use.WRITE)
        if len(heard) == before:
            break
    # One thread may listen for its whole block.
    is_passed_on = any(
        isinstance(flow, ir.Assign) and _is_shared(flow.target) and is_heard(flow) for flow in flows
    )
    return any(is_heard(test) or (is_passed_on and _is_shared(test)) for test in _exit_tests(loop))


def _is_shared(expression: ir.Expression) -> bool:
    names = (node for node in ir.walk(expression) if isinstance(node, ir.Name))
    return any(name.variable.space is ir.Space.SHARED for name in names)


def _listens(node: ir.Node, finder: EffectFinder) -> bool:
    """Whether it reads what others may be writing. An atomic whose result is dropped does not."""
    if finder.of(node).is_volatile:
        return True
    nodes = [each.node for each in reached(node)]
    dropped = {id(each.expression) for each in nodes if isinstance(each, ir.Evaluate)}
    return any(
        (callee := callee_of(each)) and is_atomic(callee) and id(each) not in dropped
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
    copies = {
        (_variable(node.target), _variable(node.value))
        for node in ir.walk(loop.body)
        if isinstance(node, ir.Assign)
    }
    match loop.condition, swaps:
        case ir.Binary(operator="!=", left=left, right=right), [(old, assumed)]:
            return {_variable(left), _variable(right)} == {old, assumed} and (
                assumed,
                old,
            ) in copies
    return False


def _variable(expression: ir.Expression) -> ir.Variable | None:
    """The only one in it, as in `__float_as_int(old)`."""
    found = {node.variable for node in ir.walk(expression) if isinstance(node, ir.Name)}
    return found.pop() if len(found) == 1 else None
