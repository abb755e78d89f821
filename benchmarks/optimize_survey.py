"""What `optimize` proposes for the kernels in any folders, and what the CPU device makes of it.

    python benchmarks/optimize_survey.py FOLDER...

Each winner is verified. Its sectors are then counted and simulated, beside the original's, for a
launch cut down to what a CPU can run. No time is measured but that of the search.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from self_verify import files_with_kernels

from cudalint import CudalintError
from cudalint.analysis.cost import ledger
from cudalint.analysis.cost.events import Launching
from cudalint.api import sizing
from cudalint.api.bench import prepared
from cudalint.api.choosing import Found, kernels_of, target_of
from cudalint.api.optimizing import optimize
from cudalint.api.options import Overrides
from cudalint.api.variants import Search, Variant, bench_for, card_of, original_of
from cudalint.search.launches import Launch, profiled
from cudalint.search.simulation import simulated
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device, Limits
from cudalint.verify.inputs.given import Given, GivenLaunch

LONGEST = 256
"""Of any size in the launch that is simulated, and of its threads along any axis."""


class Gain(NamedTuple):
    predicted_speedup: float
    counted: float
    simulated: float
    """These two are the original's sectors over the winner's."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        outcomes, seconds, gains = Counter[str](), list[float](), list[Gain]()
        with CpuDevice(90) as device:
            for path in files_with_kernels(folder):
                for found in kernels_of(target_of(path, Overrides())):
                    outcomes[survey(path, found, device, seconds, gains)] += 1
        print(f"{folder}: {dict(outcomes)}")
        print(f"seconds to search: median {median(seconds):.1f}, most {max(seconds):.1f}")
        for name, each in zip(Gain._fields, zip(*gains, strict=True), strict=False):
            spread = f"{min(each):.2f} to {max(each):.1f}"
            print(f"{name} of {len(each)}: geometric mean {geometric_mean(each):.2f}, {spread}")


def survey(path: str, found: Found, device: Device, seconds: list[float], gains: list[Gain]) -> str:
    started = time.monotonic()
    result = optimize(path, kernel=found.kernel.qualified_name).results[0]
    seconds.append(time.monotonic() - started)
    outcome, details = "not costed" if result.problem else "left alone", result.problem
    if winner := result.winner:
        original = original_of(found, Given(), Search(card_of(found.versions[0].target)))
        variant = original
        for spec in winner.spec.split("+"):
            variant = variant.then(spec) or variant
        verification = variant.screened(original, bench_for(device, Given(), lambda _: None))
        outcome = ("verified", "wrong", "not verified")[verification.exit_status]
        details = f"{winner.spec} predicted {winner.predicted_speedup:.1f}x"
        try:
            small = cut_down(original.launch)
            before = sectors(original, small, device)
            after = sectors(variant, small.after(variant.relaunches), device)
            gain = Gain(winner.predicted_speedup, before[0] / after[0], before[1] / after[1])
            details += f"; sectors counted {gain.counted:.2f}x, simulated {gain.simulated:.2f}x"
            gains += [gain] * (outcome == "verified")
        except (CudalintError, ZeroDivisionError) as error:
            details += f"; not simulated: {error}"
    print(f"{outcome:12} {seconds[-1]:4.1f} s", path, found.kernel.name, details, flush=True)
    return outcome


def cut_down(launch: Launch) -> Launch:
    block, grid, values = launch.launching
    x, y, z = (min(n, max(LONGEST // each, 1)) for n, each in zip(grid or (), block, strict=True))
    small = {name: min(n, LONGEST) if isinstance(n, int) else n for name, n in values.items()}
    return launch._replace(launching=Launching(block, (x, y, z), small), site=None)


def sectors(variant: Variant, launch: Launch, device: Device) -> tuple[int, int]:
    """Counted, and simulated."""
    profile = profiled(sizing.side_of(variant.version), launch.launching)
    values = launch.launching.values.items()
    given = Given({name: x for name, x in values if isinstance(x, int)}, (GivenLaunch(),) * 2)
    counts = simulated(prepared(variant.version, ()), given, launch, device, Limits(60)).counts
    if variant.has_guessed_trips or counts is None:
        raise CudalintError("a loop's length depends on data")
    return ledger.totals_of(ledger.counts(profile))["sectors"].value, counts.sectors


if __name__ == "__main__":
    main()
