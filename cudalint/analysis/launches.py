"""Finding launches by running the host code that leads to them."""

from collections import defaultdict
from collections.abc import Iterable

from cudalint import ir
from cudalint.analysis.interpreter import interpret
from cudalint.analysis.trace import LaunchSite


def find_launches(launchers: Iterable[ir.Function]) -> dict[ir.Function, list[LaunchSite]]:
    """Every launch, by kernel. A wrapper is run through its callers, which fix its parameters."""
    functions = list(launchers)
    called = {callee for function in functions for callee in ir.reachable(function)[1:]}
    entered: set[ir.Function] = set()
    found: dict[ir.Function, list[LaunchSite]] = defaultdict(list)
    for function in sorted(functions, key=called.__contains__):
        if function in entered:
            continue
        trace = interpret(function, (1, 1, 1))
        if trace.is_complete:
            entered |= trace.entered
        for launch in trace.launches:
            for kernel in launch.kernels:
                found[kernel].append(launch)
    return found


def is_sized(launch: LaunchSite) -> bool:
    """Whether its block is known, or is one of a few that are."""
    return all(None not in symbol.options for extent in launch.block for symbol in extent.symbols)
