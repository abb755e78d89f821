"""What a warp saves by doing something once and not twice. An estimate, in instructions."""

from collections.abc import Sequence

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.interpreter.library import COSTLY_PREFIXES
from cudalint.analysis.unrolling import constant_trips

SUBSTANTIAL = 10
"""About as much as another branch costs."""

_USUAL_TRIPS = 8
_OPERATIONS = (ir.Subscript, ir.Deref, ir.Unary, ir.Binary, ir.Assign, ir.Increment, ir.If)


def common_work(
    node: ir.Node, chosen: Sequence[ir.Node] = (), within: tuple[ir.Function, ...] = ()
) -> int:
    """Less one for each of the `chosen` operands, which are selected and not shared."""
    if any(node is each for each in chosen):
        return -1
    work = sum(common_work(child, chosen, within) for child in ir.children(node))
    if isinstance(node, ir.Loop):
        return work * min(constant_trips(node) or _USUAL_TRIPS, _USUAL_TRIPS)
    if not (callee := callee_of(node)):
        return work + isinstance(node, _OPERATIONS)
    if callee.body and callee not in within and len(within) < _USUAL_TRIPS:
        return work + common_work(callee.body, (), (*within, callee))
    return work + (2 * SUBSTANTIAL if callee.name.startswith(COSTLY_PREFIXES) else 1)
