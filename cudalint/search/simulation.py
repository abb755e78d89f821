"""Measuring a launch's totals, by running all of it on the CPU device."""

from dataclasses import replace

from cudalint.errors import CudalintError
from cudalint.search.launches import Launch
from cudalint.verify.device import Device, Limits, Outcome
from cudalint.verify.inputs.cases import MOST_BYTES, Planner
from cudalint.verify.inputs.given import Given, GivenLaunch
from cudalint.verify.inputs.trials import FULL_SIZE
from cudalint.verify.running import run_alone
from cudalint.verify.sides import Side

_SMALLER = "give a smaller size with --arg, --grid or -D"


def simulated(side: Side, given: Given, launch: Launch, device: Device, limits: Limits) -> Outcome:
    """A race does not stop it. Whatever does raises `CudalintError`."""
    block, grid, _ = launch.launching
    whole = GivenLaunch(grid, block, launch.shared_bytes)
    if launch.site is None:
        side = replace(side, launches=())
    planner = Planner(side, side, replace(given, launches=(whole, whole)), launch.position)
    case = planner.case(FULL_SIZE, 1, {})
    if case is None:
        raise CudalintError("its host code does not launch it with these sizes")
    if case.total_bytes > MOST_BYTES:
        raise CudalintError(f"its arrays take {case.total_bytes >> 20:,} MB; {_SMALLER}")
    executable = device.build(replace(side.program, counts_branches=True))
    [outcome] = run_alone(executable, case, limits, 0, None)[0].outcomes
    for fault in outcome.faults:
        if fault.kind == "timeout":
            raise CudalintError(f"it runs for over {limits.seconds:g} s on the CPU; {_SMALLER}")
        if fault.kind != "race":
            place = f" (line {fault.place.line})" if fault.place else ""
            raise CudalintError(f"{fault.message}{place}")
    return outcome
