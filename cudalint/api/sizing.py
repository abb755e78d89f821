"""The options that say how a kernel is launched, for the commands that cost or run it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from cudalint import ir
from cudalint.analysis.architectures import is_valid_grid
from cudalint.analysis.cost.execution.values import range_of
from cudalint.api.bench import with_settings
from cudalint.api.choosing import Version
from cudalint.api.phrases import shape_text
from cudalint.api.verifying import Extents, given_launch
from cudalint.errors import CudalintError, unknown_name
from cudalint.verify.inputs import naming
from cudalint.verify.inputs.given import Given, parse_argument
from cudalint.verify.sides import Side, unbuilt

Arguments = Mapping[str, int | float | str]

_TRIP_COUNT = re.compile(r"trips_\d+")
_MOST_TRIPS = 2**32


def given_by(
    arguments: Arguments | None, grid: Extents, block: Extents, shared: int | None
) -> Given:
    launch = given_launch(grid, block, shared)
    if launch.grid and not is_valid_grid(launch.grid):
        raise CudalintError(f"no GPU runs a grid of {shape_text(launch.grid)}")
    if shared is not None and shared < 0:
        raise CudalintError("--shared must be zero or more")
    values = {name: parse_argument(name, str(each)) for name, each in (arguments or {}).items()}
    for name, value in values.items():
        if _TRIP_COUNT.fullmatch(name) and not (isinstance(value, int) and value >= 0):
            raise CudalintError(f"`{name}` is a trip count, so give it a whole number")
        if _TRIP_COUNT.fullmatch(name) and isinstance(value, int) and value > _MOST_TRIPS:
            raise CudalintError(f"`{name}` is a trip count, and can be at most {_MOST_TRIPS}")
        if isinstance(value, int) and not -(2**63) <= value < 2**64:
            raise CudalintError(f"`{name}` does not fit in 64 bits")
    return Given(values, (launch, launch))


def without_trip_counts(given: Given) -> Given:
    kept = {name: x for name, x in given.arguments.items() if not _TRIP_COUNT.fullmatch(name)}
    return replace(given, arguments=kept)


def side_of(version: Version) -> Side:
    """It cannot be built."""
    target, (unit, _, launches), instance = version
    return unbuilt(unit, instance, launches.get(instance.function, ()), target.project.sources)


def given_to(version: Version, side: Side, given: Given) -> Given:
    """With what the settings say of the kernel, and with the host's names for its arguments."""
    given = with_settings(given, (version, version))
    for leaf in side.leaves:
        value = given.arguments.get(leaf.name)
        if isinstance(value, int) and leaf.type.kind in (ir.Kind.INTEGER, ir.Kind.BOOL):
            low, high = range_of(leaf.type)
            if not low <= value <= high:
                raise CudalintError(f"`{leaf.name}` is `{leaf.type.name}`, and cannot be {value}")
    return naming.resolved(side, given)


def require_known_names(given: Given, sides: Iterable[Side]) -> None:
    sides = list(sides)
    if trips := sorted(filter(_TRIP_COUNT.fullmatch, given.arguments)):
        loops = dict.fromkeys(name for side in sides for name in _trip_names(side))
        for name in trips:
            if name not in loops:
                raise unknown_name("trip count", name, loops)
    if names := without_trip_counts(given).arguments:
        known = dict.fromkeys(each for side in sides for each in naming.settable_names(side))
        for name in names:
            if name not in known:
                raise unknown_name("argument", name, known)


def _trip_names(side: Side) -> Iterator[str]:
    """A library's loop is named after the call that leads to it."""
    for node in ir.nodes_in(x for x in ir.reachable(side.function) if not x.library):
        if isinstance(node, ir.Loop) or (isinstance(node, ir.Call) and _leads_to_a_loop(node)):
            yield f"trips_{side.sources[node.span.path].position(node.span.start).line}"


def _leads_to_a_loop(call: ir.Call) -> bool:
    callee = call.callee
    if not isinstance(callee, ir.FunctionName) or not callee.function.library:
        return False
    return any(isinstance(each, ir.Loop) for each in ir.nodes_in(ir.reachable(callee.function)))
