"""From what the judge saw to what a user is told."""

import os
from collections.abc import Iterator
from dataclasses import replace
from math import prod

from cudalint.api.verdicts import RunSummary, SideRun
from cudalint.verify.device import Fault, Place
from cudalint.verify.inputs.footprint import Reference
from cudalint.verify.judging import Judgement
from cudalint.verify.running import Run

_FILLED_WITH = {"values": "", "indices": " of indices", "offsets": " of ascending offsets"}
_ROUNDING = 1e-2
"""A difference below this may well come from the order of operations."""


def summary(run: Run) -> RunSummary:
    case = run.case
    sides = [_side(run, position) for position in range(len(run.outcomes))]
    shrunk = {name: (value, case.sizes.values[name]) for name, value in case.shrunk.items()}
    reason = f"{run.reason}: {run.faults[0].message}" if run.faults else run.reason
    candidate = sides[1] if len(sides) > 1 else None
    return RunSummary(run.verdict, reason, dict(_arguments(run)), shrunk, sides[0], candidate)


def shown_faults(judgement: Judgement) -> tuple[Fault, ...]:
    def shown(place: Place | None) -> Place | None:
        return place and replace(place, path=_nearby(place.path))

    faults = judgement.decisive.faults if judgement.decisive else filter(None, [judgement.fault])
    return tuple(replace(f, place=shown(f.place), other_place=shown(f.other_place)) for f in faults)


def advice(judgement: Judgement) -> str:
    """The option that may settle it."""
    run = judgement.decisive
    if (
        run
        and run.mismatch
        and (error := run.mismatch.largest_error) is not None
        and error < _ROUNDING
    ):
        return f"if errors of {error:.1e} are rounding, pass --tolerance {2 * error:.0e}"
    fault = run.faults[0] if run and run.faults else None
    if (
        run
        and fault
        and fault.kind == "out-of-bounds"
        and fault.buffer in run.case.arrays
        and not run.case.arrays[fault.buffer].limit
    ):
        return (
            f"the size of `{fault.buffer}` was inferred; set it with --arg '{fault.buffer}=[COUNT]'"
        )
    if judgement.verdict != "inconclusive" or not judgement.could_run:
        return ""
    if run and run.is_unsettled:
        return "run it on a GPU, or make its fixed sizes smaller"
    if fault and fault.is_dynamic_shared:
        return "give the size of dynamic shared memory with --shared BYTES"
    if fault and fault.kind == "timeout":
        return "give smaller sizes with --arg NAME=VALUE, or more time with --timeout SECONDS"
    return "if the inputs are to blame, give them with --arg NAME=VALUE, --grid and --block"


def _arguments(run: Run) -> Iterator[tuple[str, int | float | str]]:
    arrays = run.case.arrays

    def described(name: str) -> str:
        array = arrays[name]
        return f"{array.element.name}[{array.count}]{_FILLED_WITH[array.role]}"

    for name, value in run.case.original.scalars.items():
        if not isinstance(value, Reference):
            yield name, value
        elif value.array != name:
            yield name, value.array + (f" + {value.offset} bytes" if value.offset else "")
        else:
            yield name, described(name)
    yield from ((name, described(name)) for name, array in arrays.items() if array.is_variable)


def _side(run: Run, position: int) -> SideRun:
    call, launch = run.case.calls[position], run.launches[position]
    place = None
    if call.launch:
        line = call.side.sources[call.launch.path].position(call.launch.start).line
        place = f"{_nearby(call.launch.path)}:{line}"
    blocks = len(launch.only_blocks) if launch.only_blocks else prod(launch.grid)
    return SideRun(
        launch.grid, launch.block, launch.shared_bytes, place, blocks, run.outcomes[position].counts
    )


def _nearby(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))
