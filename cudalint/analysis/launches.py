"""Finding launches by running the host code that leads to them."""

from collections import defaultdict
from collections.abc import Iterable

from cudalint import ir
from cudalint.analysis.interpreter import interpret_host
from cudalint.analysis.trace import LaunchSite


def find_launches(launchers: Iterable[ir.Function]) -> dict[ir.Function, list[LaunchSite]]:
    """Every launch, by kernel. A wrapper is run through its callers, which fix its parameters."""
    reach = {function: ir.reachable(function) for function in launchers}
    completed: set[ir.Function] = set()
    found: dict[ir.Function, list[LaunchSite]] = defaultdict(list)
    # A caller reaches more than its callees do, and so comes before them.
    for function in sorted(reach, key=lambda each: -len(reach[each])):
        if function in completed or not any(each.launches for each in reach[function]):
            continue
        trace = interpret_host(function)
        completed |= trace.completed
        for launch in trace.launches:
            for kernel in launch.kernels:
                found[kernel].append(launch)
    return found


def is_sized(launch: LaunchSite) -> bool:
    """Whether its block is known, or is one of a few that are."""
    return all(None not in symbol.options for extent in launch.block for symbol in extent.symbols)
