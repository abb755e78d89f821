"""`cost`: what each kernel of a file costs, for a warp and for a launch."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from math import inf

from cudalint.api import sizing
from cudalint.api.bench import prepared
from cudalint.api.checking import Path, overrides_of
from cudalint.api.choosing import Version, kernels_of, target_of
from cudalint.api.cost_sheets import Sheet
from cudalint.api.costs import Costs, KernelCost
from cudalint.api.verifying import Extents
from cudalint.errors import CudalintError
from cudalint.search.launches import stated_launch
from cudalint.search.simulation import simulated
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device, Limits
from cudalint.verify.inputs.given import Given
from cudalint.verify.sides import Side


def cost(
    path: Path,
    *,
    kernel: str | None = None,
    simulate: bool = False,
    arguments: sizing.Arguments | None = None,
    grid: Extents = None,
    block: Extents = None,
    shared: int | None = None,
    timeout: float = 120,
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    build: Path | None = None,
    with_notes: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Costs:
    """The keywords are the command line's options. Only `simulate` runs the code.

    `with_notes` adds where a warp's lanes go on each line. Bad input raises `CudalintError`.
    """
    if not 0 < timeout < inf:
        raise CudalintError("--timeout must be a positive number")
    given = sizing.given_by(arguments, grid, block, shared)
    overrides = overrides_of(None, (), include, defines, arch, None, build)
    target = target_of(os.fspath(path), overrides._replace(block=given.launches[0].block))
    found = kernels_of(target, kernel)
    sides = [(version, sizing.side_of(version)) for each in found for version in each.versions]
    sizing.require_known_names(given, (side for _, side in sides))
    costs = []
    with ExitStack() as stack:
        capability = target.parse_options(target.path).compute_capability
        device = stack.enter_context(CpuDevice(capability)) if simulate else None
        for number, (version, side) in enumerate(sides, 1):
            progress(f"[{number}/{len(sides)}] {version.instance.name}")
            costs.append(cost_of(version, side, given, device, Limits(timeout), with_notes))
    unread = (each.kernel for each in found if not each.versions)
    return Costs(tuple(costs), {x.name: x.problem or "it has no instantiation" for x in unread})


def cost_of(
    version: Version,
    side: Side,
    given: Given,
    device: Device | None,
    limits: Limits,
    with_notes: bool = False,
) -> KernelCost:
    given = sizing.given_to(version, side, given)
    sheet = Sheet(version, side, stated_launch(side, given))
    if device is None:
        return sheet.filled(None, with_notes=with_notes)
    try:
        if sheet.missing_sizes:
            raise CudalintError(f"its size is not known; give {', '.join(sheet.missing_sizes)}")
        runnable, own = prepared(version, ()), sizing.without_trip_counts(given)
        outcome = simulated(runnable, own, sheet.launch, device, limits)
    except CudalintError as error:
        return sheet.filled(None, with_notes=with_notes)._replace(simulation_error=str(error))
    return sheet.filled(outcome, with_notes=with_notes)
