"""Whether the order in which threads reach an atomic can show in a kernel's results."""

from collections.abc import Iterator
from enum import Enum, auto

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, is_atomic, reached
from cudalint.analysis.waiting import is_retry
from cudalint.source import Span

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})


class Order(Enum):
    ROUNDS = auto()
    """A sum of floats."""
    MAY_SHOW = auto()
    """As where the last thread to arrive does something that any could."""
    SHOWS = auto()
    """Who came first decides a value or an address."""


def order_dependences(*roots: ir.Node) -> Iterator[tuple[Span, ir.Function, Order]]:
    found = list(reached(*roots))
    nodes = [each.node for each in found]
    retried = {
        id(each)
        for loop in nodes
        if isinstance(loop, ir.Loop) and is_retry(loop)
        for each in ir.walk(loop)
    }
    parents = {id(child): node for node in nodes for child in ir.children(node)}
    for node, at, _ in found:
        if not (callee := callee_of(node)) or not is_atomic(callee):
            continue
        if id(node) in retried:
            yield at, callee, Order.MAY_SHOW
        elif callee.name.startswith(("atomicExch", "atomicCAS")):
            is_harmless = _stores_a_constant(node) and _is_dropped_or_tested(node, nodes, parents)
            yield at, callee, Order.MAY_SHOW if is_harmless else Order.SHOWS
        elif not isinstance(_user_of(node, parents), ir.Evaluate):
            yield (
                at,
                callee,
                Order.MAY_SHOW if _is_dropped_or_tested(node, nodes, parents) else Order.SHOWS,
            )
        elif callee.result.kind is not ir.Kind.INTEGER:
            yield at, callee, Order.ROUNDS


def _stores_a_constant(call: ir.Node) -> bool:
    return isinstance(call, ir.Call) and isinstance(call.arguments[-1], ir.Constant)


def _user_of(node: ir.Node, parents: dict[int, ir.Node]) -> ir.Node | None:
    user = parents.get(id(node))
    return _user_of(user, parents) if isinstance(user, ir.Cast) else user


def _is_dropped_or_tested(
    value: ir.Node, nodes: list[ir.Node], parents: dict[int, ir.Node]
) -> bool:
    """Directly, or through the variable that it initialises."""
    user = _user_of(value, parents)
    if isinstance(user, ir.Evaluate):
        return True
    uses = [value]
    if isinstance(user, ir.Declare):
        uses = [
            each for each in nodes if isinstance(each, ir.Name) and each.variable is user.variable
        ]
    users = (_user_of(each, parents) for each in uses)
    return all(isinstance(each, ir.Binary) and each.operator in _COMPARISONS for each in users)
