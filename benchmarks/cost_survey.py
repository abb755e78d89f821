"""How the totals that `cost` counts compare with those that the CPU device measures.

python benchmarks/cost_survey.py FOLDER... [--static]

Sizes that no launch gives are those that `verify` would choose. A launch that is too long to
simulate is shrunk: its grid is halved along its longest axis down to a few blocks, and then its
largest argument is halved. `--static` only times `cost`, at the sizes as they are.
"""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

from cudalint.api import sizing
from cudalint.api.choosing import Version, kernels_of, target_of
from cudalint.api.costing import cost_of
from cudalint.api.costs import COUNTED, KernelCost
from cudalint.api.options import Overrides
from cudalint.errors import CudalintError
from cudalint.frontend.parse import ParseOptions, prepare_for_many
from cudalint.search.launches import profiled, stated_launch
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device, Limits, Shape
from cudalint.verify.inputs.cases import Planner
from cudalint.verify.inputs.given import Given
from cudalint.verify.inputs.trials import FULL_SIZE

MOST_STEPS = 8_000_000
FEWEST_BLOCKS = 4
SCALE_OF_MADE_UP_SIZES = 3
LIMITS = Limits(seconds=5)
VERDICTS = ("exact", "within 1%", "bound", "below", "wrongly exact", "omissions", "not runnable")


class Row(NamedTuple):
    name: str
    seconds: float
    verdict: str = "timed"
    detail: str = ""
    is_shrunk: bool = False
    reads_data: bool = False
    """An address or a branch depends on something that was loaded, or on a float."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--static", action="store_true")
    options = parser.parse_args()
    prepare_for_many(ParseOptions())
    with CpuDevice() as device:
        for folder in options.folders:
            rows = []
            for version in versions_in(folder):
                rows.append(row := row_of(version, None if options.static else device))
                tags = " shrunk" * row.is_shrunk + " data" * row.reads_data
                print(f"{row.verdict:13} {row.seconds:5.2f} s {row.name}{tags} {row.detail}")
            print(f"{folder}: {summary(rows)}", flush=True)


def versions_in(folder: Path) -> Iterator[Version]:
    """The first instantiation of each kernel, in the file that defines it."""
    for path in sorted(folder.rglob("*.cu*")):
        if path.suffix not in (".cu", ".cuh") or b"__global__" not in path.read_bytes():
            continue
        try:
            found = kernels_of(target := target_of(str(path), Overrides()))
        except CudalintError:
            continue
        yield from (x for y in found if y.kernel.span.path == target.path for x in y.versions[:1])


def row_of(version: Version, device: Device | None) -> Row:
    name, started = f"{version.target.shown} {version.instance.name}", time.process_time()
    side, given = sizing.side_of(version), sizing.given_by(None, None, None, None)
    costed = cost_of(version, side, given, None, LIMITS)
    row = Row(name, time.process_time() - started)
    if device is None:
        return row
    try:
        given = made_up(version, given) if costed.missing else given
        while too_long(costed := cost_of(version, side, given, None, LIMITS)):
            if (smaller := shrunk(costed)) is None:
                break
            given, row = smaller, row._replace(is_shrunk=True)
        costed = cost_of(version, side, given, device, LIMITS)
    except CudalintError as error:
        return row._replace(verdict="not runnable", detail=str(error))
    profile = profiled(side, stated_launch(side, given).launching)
    terms = [x.address for x in profile.accesses] + [x.selector for x in profile.branches]
    terms += (each for work in profile.work for each in work.scope.path)
    verdict, detail = compared(costed)
    return row._replace(verdict=verdict, detail=detail, reads_data=any(x.is_data for x in terms))


def made_up(version: Version, given: Given) -> Given:
    side = sizing.side_of(version)
    planner = Planner(side, side, sizing.given_to(version, side, given))
    case = planner.case(FULL_SIZE, SCALE_OF_MADE_UP_SIZES, {})
    if case is None:
        raise CudalintError("no sizes were found for it")
    call = case.original
    numbers = {name: int(x) for name, x in call.scalars.items() if isinstance(x, int)}
    return sizing.given_by(numbers, call.grid, call.block, call.shared_bytes or None)


def too_long(costed: KernelCost) -> bool:
    counted = costed.figures.counted
    return counted is not None and counted["steps"].value > MOST_STEPS


def shrunk(costed: KernelCost) -> Given | None:
    grid, arguments = costed.grid or (1, 1, 1), dict(costed.arguments)
    if prod(grid) > FEWEST_BLOCKS:
        grid = halved(grid)
    elif max(arguments.values(), default=0) > 1:
        arguments[max(arguments, key=arguments.__getitem__)] //= 2
    else:
        return None
    return sizing.given_by(arguments, grid, costed.block, None)


def halved(grid: Shape) -> Shape:
    longest = grid.index(max(grid))
    x, y, z = (size // 2 if axis == longest else size for axis, size in enumerate(grid))
    return x, y, z


def compared(costed: KernelCost) -> tuple[str, str]:
    counted, simulated = costed.figures.counted, costed.figures.simulated
    if simulated is None:
        return "not runnable", costed.simulation_error or ""
    if counted is None:
        return "bound", f"needs {', '.join(costed.missing)}"
    pairs = [(name, counted[name], simulated[name]) for name in COUNTED]
    detail = ", ".join(f"{name} {x.value} for {y}" for name, x, y in pairs if x.value != y)
    if any(x.value < y for _, x, y in pairs):
        return "omissions" if costed.omissions else "below", detail
    if any(x.is_exact and x.value != y for _, x, y in pairs):
        return "wrongly exact", detail
    if all(x.is_exact for _, x, _ in pairs):
        return "exact", ""
    return "within 1%" if all(x.value <= 1.01 * y for _, x, y in pairs) else "bound", detail


def summary(rows: list[Row]) -> str:
    seconds = [row.seconds for row in rows] or [0]
    times = f"`cost` takes a median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f}"
    counts = Counter(row.verdict for row in rows)
    if counts["timed"]:
        return f"{len(rows)} kernels; {times}"
    loose = sum(row.verdict == "bound" and not row.reads_data for row in rows)
    return (
        f"{len(rows)} kernels: {', '.join(f'{counts[each]} {each}' for each in VERDICTS)}; "
        f"{loose} of the bounds depend on no data; "
        f"{sum(row.is_shrunk for row in rows)} were shrunk; {times}"
    )


if __name__ == "__main__":
    main()
