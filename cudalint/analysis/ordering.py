"""The calls by which one thread may come to see what another has written."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import (
    Cooperation,
    callee_of,
    cooperation_of,
    is_atomic,
    reached,
)
from cudalint.source import Span

_WARP_BARRIERS = ("__syncwarp", "sync")
_FENCES = ("__threadfence", "cudaGridDependencySync", "cudaTriggerProgrammaticLaunch")
_LOCKING = ("atomicCAS", "atomicExch")


def is_fence(function: ir.Function) -> bool:
    return function.library and function.name.startswith(_FENCES)


def orders_memory(function: ir.Function) -> bool:
    """Shuffles and votes do not."""
    kind = cooperation_of(function)
    if kind is Cooperation.WARP:
        return function.name in _WARP_BARRIERS
    return is_fence(function) or (kind is not None and function.name != "__activemask")


def signals_in(*roots: ir.Node) -> Iterator[tuple[Span, ir.Function]]:
    """Those that order memory, and the atomics that could be a lock or a flag."""
    found = list(reached(*roots))
    dropped = {id(each.node.expression) for each in found if isinstance(each.node, ir.Evaluate)}
    for node, at, _ in found:
        if not (callee := callee_of(node)):
            continue
        may_signal = id(node) not in dropped or callee.name.startswith(_LOCKING)
        if orders_memory(callee) or (is_atomic(callee) and may_signal) or callee.name == "__ldcv":
            yield at, callee
