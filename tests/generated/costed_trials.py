"""Comparing what `cost` says of many kernels with what the CPU device measures, in one build.

PYTHONPATH=tests python -m generated.costed_trials FIRST_SEED COUNT
"""

import math
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from device_kernels import buffer, launch, pointer, scalar

from cudalint.analysis.cost.events import Launching
from cudalint.api import sizing
from cudalint.api.choosing import Version, kernels_of, target_of
from cudalint.api.cost_sheets import Sheet
from cudalint.api.costs import COUNTED, Figures, KernelCost
from cudalint.api.options import Overrides
from cudalint.search.launches import Launch
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Executable, Limits, Outcome, Program
from generated.costed_kernels import Line, kernel_lines
from generated.costed_numbers import LARGEST, LARGEST_DATUM

HEADER = (Path(__file__).parent / "costed.cuh").read_text()
_KERNELS_A_BUILD = 50
_ONE_WARP = [(32, 1, 1), (32, 1, 1), (8, 4, 1), (19, 1, 1), (5, 3, 2)]
_BLOCKS = [(64, 1, 1), (128, 1, 1), (50, 1, 1), (16, 6, 1), (7, 5, 3), (32, 2, 1)]
_SIZES = [0, 1, 2, 7, 16, 31, 32, 33, 45, 64, 77, 100]
_ARRAYS = {"f": 4, "data": 4, "bytes": 1, "wide": 8, "quads": 16, "particles": 12}
_MIDDLE = 32 * (LARGEST // 2 + 3200)
"""Every array but `data` starts this far into one buffer, so indices may be negative."""
_BUFFERS = [
    buffer("any", np.random.default_rng(0).random(_MIDDLE // 2), "f4"),
    buffer("data", np.random.default_rng(0).integers(0, LARGEST_DATUM + 1, _MIDDLE // 8), "i4"),
]


def evaluated(formula: str, values: dict[str, int]) -> float:
    names = {"ceil": math.ceil, "floor": math.floor, "log2": math.log2}
    flat = {name.replace(".", "_"): value for name, value in values.items()}
    return eval(formula.replace(".", "_"), names | flat)


def mistakes_in(kernels: dict[int, list[Line]], folder: Path, tally: Counter) -> Iterator[str]:
    """Each kernel is `k` and its seed, and is tried on one warp and on a grid."""
    lines = [*map(Line, HEADER.splitlines()), *(x for each in kernels.values() for x in each)]
    path = folder / "costed.cu"
    path.write_text(text := "".join(f"{each.text}\n" for each in lines))
    trips = {f"trips_{at}": x.most_trips or 8 for at, x in enumerate(lines, 1)}
    found = kernels_of(target_of(str(path), Overrides()))
    versions = {int(each.kernel.name[1:]): each.versions[0] for each in found}
    with CpuDevice() as device:
        executable = device.build(_program(path, text, kernels))
        for seed in kernels:
            for launching in _launchings(Random(seed)):
                outcome = _measured(executable, seed, launching)
                if faults := [each for each in outcome.faults if each.kind != "race"]:
                    yield f"k{seed}: {faults[0].message}"
                    continue
                costed = _costed(versions[seed], launching, trips, outcome)
                tally.update(map(_closeness, [costed.figures]))
                for mistake in _mistakes(costed, launching, trips):
                    yield f"k{seed} {tuple(launching)}: {mistake}"


def _program(path: Path, text: str, seeds: Iterable[int]) -> Program:
    cases = "".join(f"case {seed}: k{seed}(ARGUMENTS); break;" for seed in seeds)
    return Program(
        f'#line 1 "{path}"\n{text.replace("__global__", "__device__")}'
        f"__global__ void chosen(PARAMETERS, int seed) {{ switch (seed) {{ {cases} }} }}".encode(),
        "chosen",
        counts_branches=True,
    )


def _launchings(random: Random) -> Iterator[Launching]:
    several = random.choice([1, 2, 3, 5, 8]), random.choice([1, 1, 3]), 1
    for blocks, grid in (_ONE_WARP, (1, 1, 1)), (_BLOCKS, several):
        sizes = {name: random.choice(_SIZES) for name in "nm"}
        yield Launching(random.choice(blocks), grid, sizes)


def _measured(executable: Executable, seed: int, launching: Launching) -> Outcome:
    arrays = [pointer(x, _MIDDLE // 4) if x == "data" else pointer("any", _MIDDLE) for x in _ARRAYS]
    numbers = [scalar("i", each) for each in (*launching.values.values(), seed)]
    call = launch([*arrays, *numbers], _BUFFERS, launching.grid, launching.block)
    return executable.run(call, Limits())


def _costed(
    version: Version, launching: Launching, trips: dict[str, int], outcome: Outcome
) -> KernelCost:
    side = sizing.side_of(version)
    while True:
        costed = Sheet(version, side, Launch(launching)).filled(outcome)
        if not costed.missing:
            return costed
        needed = {name: trips[name] for name in re.findall(r"trips_\d+", str(costed.missing))}
        assert needed.keys() - launching.values.keys(), costed.missing
        launching = launching._replace(values={**launching.values, **needed})


def _closeness(figures: Figures) -> str:
    if all(figures.counted[name].is_exact for name in COUNTED):
        return "exact"
    is_equal = all(figures.counted[name].value == figures.simulated[name] for name in COUNTED)
    return "equal" if is_equal else "bound"


def _mistakes(costed: KernelCost, launching: Launching, trips: dict[str, int]) -> Iterator[str]:
    block, grid, sizes = launching
    warps = -(-math.prod(block) // 32) * math.prod(grid)
    values = {**trips, **sizes, **{f"gridDim.{x}": y for x, y in zip("xyz", grid, strict=True)}}
    yield from costed.omissions
    parts = [(f"line {x.line}, `{x.text}`", x.figures) for x in costed.lines if x.figures]
    for where, figures in [*parts, ("in all", costed.figures)]:
        for name, measured in figures.simulated.items():
            total, bound = figures.counted[name], figures.per_warp[name]
            limit = round(evaluated(bound.formula, values) * warps, 6)
            # A bound takes `n - 1` not to be negative.
            for said, value in [(total, total.value), *[(bound, limit)] * all(sizes.values())]:
                if value < measured or (said.is_exact and value != measured):
                    yield f"{name} {where}: {said} gives {value}, not {measured}"


def main() -> None:
    first, count = map(int, sys.argv[1:])
    tally, wrong = Counter(), set()
    for start in range(first, first + count, _KERNELS_A_BUILD):
        seeds = range(start, min(start + _KERNELS_A_BUILD, first + count))
        with tempfile.TemporaryDirectory() as folder:
            for mistake in mistakes_in({x: kernel_lines(x) for x in seeds}, Path(folder), tally):
                if (kernel := mistake.split()[0]) not in wrong:
                    print(mistake, flush=True)
                wrong.add(kernel)
    print(f"{len(wrong)} of {count} kernels are wrong; launches: {dict(tally)}")


if __name__ == "__main__":
    main()
