"""What `check --fix --unsafe-fixes` does to a copy of any folder.

python benchmarks/fix_survey.py FOLDER [--nvcc-flag=FLAG]... [--jobs N] [--keep DIR]

Each unit that the fixes reach is compiled before and after, each changed kernel is verified against
its original on the CPU, and the fixes are run again. nvcc runs in the folder and in its copy, so
give it relative paths.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from cudalint.api.fixing import Fixing, fix
from cudalint.api.verifying import verify
from cudalint.project import Index
from cudalint.rewrites.expressions import CHANGED_ROUNDING

ROUNDING = 1e-4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nvcc-flag", action="append", default=[], dest="nvcc_flags")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="where to leave the fixed copy")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        before, after = options.folder.resolve(), (options.keep or Path(scratch, "copy")).resolve()
        shutil.copytree(before, after, symlinks=True)
        fixing = fix(after, unsafe=True, write=True, jobs=options.jobs)
        rewrites = Counter(each.fix.spec.partition(":")[0] for each in fixing.fixed)
        print(f"{len(fixing.fixed)} fixes in {len(fixing.changes)} files: {dict(rewrites)}")
        print(f"errors: {list(fixing.report.errors)}", flush=True)
        again = fix(after, unsafe=True, jobs=options.jobs)
        print(f"a second run changes {len(again.changes)} files", flush=True)
        with ProcessPoolExecutor(options.jobs) as pool:
            units = units_reached(after, fixing)
            build = partial(build_of, before=before, after=after, flags=options.nvcc_flags)
            builds = tally("units", units, pool.map(build, units))
            kernels = changed_kernels(after, fixing)
            judge = partial(verdict_of, before=before, after=after)
            verdicts = tally("kernels", kernels, pool.map(judge, kernels, kernels.values()))
    return int(bool(again.changes or builds["broken"] or verdicts["wrong"]))


def tally(noun: str, names, outcomes) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, (outcome, details) in zip(names, outcomes, strict=True):
        counts[outcome] += 1
        print(f"  {outcome:16} {name} {details}", flush=True)
    print(f"{counts.total()} {noun}: {dict(counts)}")
    return counts


def units_reached(folder: Path, fixing: Fixing) -> list[Path]:
    index = Index(str(folder), (), lambda _: False)
    units = {unit for each in fixing.changes for unit in index.units_with(each.path)}
    return sorted(Path(each).relative_to(folder) for each in units if each.endswith(".cu"))


def build_of(unit: Path, before: Path, after: Path, flags: list[str]) -> tuple[str, str]:
    command = ["nvcc", "-c", "-w", "-arch=sm_90", "-o", os.devnull, *flags, f"./{unit}"]
    for folder, failure in ((before, "never compiled"), (after, "broken")):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            return failure, done.stderr.strip().partition("\n")[0]
    return "compiles", ""


def changed_kernels(folder: Path, fixing: Fixing) -> dict[tuple[str, str], float | None]:
    """Each with its tolerance."""
    inexact = {each.path for each in fixing.fixed if CHANGED_ROUNDING in each.fix.assumptions}
    return {
        (os.path.relpath(each.path, folder), each.kernel): ROUNDING
        if each.path in inexact
        else None
        for each in fixing.fixed
    }


def verdict_of(
    place: tuple[str, str], tolerance: float | None, before: Path, after: Path
) -> tuple[str, str]:
    path, kernel = place
    run = partial(verify, before / path, kernel=kernel, device="cpu", with_resources=False)
    found = run(against=after / path, tolerance=tolerance)
    if not found.exit_status:
        return "verified", ""
    reasons = "; ".join(each.reason for each in found.results if each.verdict != "equivalent")
    if run().exit_status:
        return "cannot be run", reasons
    return ("wrong" if found.exit_status == 1 else "unconfirmed"), reasons


if __name__ == "__main__":
    sys.exit(main())
