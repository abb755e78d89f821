"""Kernel coverage, findings per rule, and time beside `nvcc -cubin`, for any folders of CUDA code.

python benchmarks/survey.py FOLDER... [--timed 20] [--nvcc-flag=-IFOLDER]...
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import cudalint


class Usage(NamedTuple):
    status: int
    seconds: float
    megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--timed", type=int, default=20, help="files to time in each folder")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the median counts")
    parser.add_argument("--seed", type=int, default=0, help="chooses the files to time")
    parser.add_argument("--nvcc-flag", action="append", default=[], dest="nvcc_flags")
    options = parser.parse_args()
    for folder in options.folders:
        started = time.perf_counter()
        report = cudalint.check(folder)
        print(f"{folder}: checked in {time.perf_counter() - started:.1f} s")
        print_counts(report)
        files = sorted({kernel.path for kernel in report.kernels if kernel.path.endswith(".cu")})
        random.Random(options.seed).shuffle(files)
        if options.timed:
            print_times(files, options)


def print_counts(report: cudalint.Report) -> None:
    statuses = Counter(kernel.status for kernel in report.kernels)
    share = statuses["analyzed"] / max(len(report.kernels), 1)
    print(f"  kernels: {len(report.kernels)}, {share:.1%} analyzed {dict(statuses)}")
    print(f"  files that could not be checked: {len(report.errors)}")
    findings = Counter((each.rule, each.severity) for each in report.diagnostics)
    for (rule, severity), count in sorted(findings.items()):
        print(f"  {count:5} {severity:7} {rule}")


def print_times(files: list[str], options: argparse.Namespace) -> None:
    """Whole processes, taking turns, on the first files that nvcc can compile."""
    if not shutil.which("nvcc"):
        print("  nvcc was not found, so nothing is timed")
        return
    ratios, ours, theirs, peak = [], [], [], 0.0
    for path in files:
        compile_it = ["nvcc", "-cubin", "-o", os.devnull, *options.nvcc_flags, path]
        check_it = [sys.executable, "-m", "cudalint", "check", "--no-cache", path]
        if run(compile_it).status != 0:
            continue
        pairs = [(run(check_it), run(compile_it)) for _ in range(options.repeats)]
        ours.append(statistics.median(checked.seconds for checked, _ in pairs))
        theirs.append(statistics.median(compiled.seconds for _, compiled in pairs))
        ratios.append(ours[-1] / theirs[-1])
        peak = max(peak, *(checked.megabytes for checked, _ in pairs))
        print(f"  {ours[-1]:6.3f} s, nvcc {theirs[-1]:6.3f} s: {ratios[-1]:.2f}  {Path(path).name}")
        if len(ratios) == options.timed:
            break
    if ratios:
        print(
            f"  medians of {len(ratios)} files: {statistics.median(ours):.3f} s, "
            f"nvcc {statistics.median(theirs):.3f} s, ratio {statistics.median(ratios):.3f}; "
            f"largest process {peak:.0f} MB"
        )


def run(command: list[str]) -> Usage:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    megabytes = usage.ru_maxrss * bytes_per_unit / 1e6
    return Usage(process.returncode, time.perf_counter() - started, megabytes)


if __name__ == "__main__":
    main()
