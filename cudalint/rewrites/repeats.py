"""Host code that writes one argument twice, where what it points to could not be worked out."""

from collections.abc import Iterator, Sequence

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.elements import form_of
from cudalint.source import Span

_GETTERS = ("operator[]", "at", "raw_pointer_cast")


def repeated_at(
    launchers: Sequence[ir.Function], launch: Span, pairs: Sequence[tuple[int, int]]
) -> tuple[Span, tuple[int, int]] | None:
    """The launch or wrapper's call that gives a pair of positions one argument, and that pair."""
    reached = dict.fromkeys(f for each in launchers for f in ir.reachable(each))
    nodes = [(each, node) for each in reached if not each.library for node in ir.nodes_in([each])]
    waiting = [
        (owner, node.span, node.arguments or (), pair, pair)
        for owner, node in nodes
        if isinstance(node, ir.Launch) and node.span == launch
        for pair in pairs
    ]
    seen: set[tuple[ir.Function, int, int]] = set()
    for owner, span, arguments, positions, pair in waiting:
        if max(positions) >= len(arguments):
            continue
        one, other = (_without_casts(arguments[each]) for each in positions)
        if form_of(one) == form_of(other) and _is_repeatable(one):
            return span, pair
        first, second = (_parameter_of(owner, each) for each in (one, other))
        if first is not None and second is not None and (owner, first, second) not in seen:
            seen.add((owner, first, second))
            waiting += (
                (caller, call.span, call.arguments, (first, second), pair)
                for caller, call in _calls_to(owner, nodes)
            )
    return None


def _calls_to(
    function: ir.Function, nodes: Sequence[tuple[ir.Function, ir.Node]]
) -> Iterator[tuple[ir.Function, ir.Call]]:
    for owner, node in nodes:
        if isinstance(node, ir.Call) and callee_of(node) is function:
            yield owner, node


def _without_casts(value: ir.Expression) -> ir.Expression:
    return _without_casts(value.operand) if isinstance(value, ir.Cast) else value


def _is_repeatable(value: ir.Expression) -> bool:
    """Whether it is a buffer, and the same each time. Other calls than getters may allocate."""
    return not isinstance(value, ir.Constant) and not any(map(_may_differ, ir.walk(value)))


def _may_differ(node: ir.Node) -> bool:
    if isinstance(node, ir.Call):
        callee = callee_of(node)
        is_getter = node.receiver is not None and not node.arguments
        return not is_getter and not (callee and callee.name in _GETTERS)
    return isinstance(node, ir.Assign | ir.Increment | ir.Opaque)


def _parameter_of(function: ir.Function, value: ir.Expression) -> int | None:
    """The position of the one that `value` is, unless the function assigns to it."""
    if not isinstance(value, ir.Name) or value.variable not in function.parameters:
        return None
    targets = (each.target for each in ir.nodes_in([function]) if isinstance(each, ir.Assign))
    is_changed = form_of(value) in map(form_of, targets)
    return None if is_changed else function.parameters.index(value.variable)
