"""`check` on a whole project beside `nvcc -cubin`, with a cache, and as the input grows tenfold.

python benchmarks/scale.py FOLDER [--nvcc-flag=FLAG]... [--jobs 2] [--sample 20]

Every time is that of whole processes. Memory is the most that all of them held at once, counting
shared pages once, as read from /proc.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from generated.long_file import long_file

GROWTH = 10
SECONDS_BETWEEN_SAMPLES = 0.25


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" + f" and {self.megabytes:.0f} MB" * bool(self.megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nvcc-flag", action="append", default=[], dest="nvcc_flags")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sample", type=int, default=20, help="folders to make ten copies of")
    options = parser.parse_args()
    units = sorted(options.folder.rglob("*.cu"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["CUDALINT_CACHE_DIR"] = str(scratch / "cache")
        uncached, cached = (check(options.folder, options.jobs) for _ in range(2))
        print(f"with an empty cache {uncached}; again {cached}", flush=True)
        print_growth("files", *(copies(units, n, scratch, options) for n in (1, GROWTH)))
        print_growth("lines", *(one_file(n, scratch, options.jobs) for n in (1, GROWTH)))
    seconds, compiled = compile_all(units, options)
    print(
        f"nvcc -cubin {seconds:.1f} s, with {compiled} of {len(units)} files compiled: "
        f"{seconds / uncached.seconds:.1f} times as long"
    )


def print_growth(what: str, small: Cost, large: Cost) -> None:
    ratio = large.seconds / small.seconds
    print(f"{GROWTH} times the {what}: from {small} to {large}, {ratio:.1f} times", flush=True)


def copies(units: list[Path], count: int, scratch: Path, options: argparse.Namespace) -> Cost:
    """Of some folders with CUDA files, in one project with the headers of all the others."""
    folders, top = sorted({each.parent for each in units}), scratch / f"copies-{count}"
    for header in options.folder.rglob("*.h"):
        if not any(header.is_relative_to(each) for each in folders):
            place = top / header.relative_to(options.folder)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(header, place)
    for at, folder in enumerate(
        random.Random(0).sample(folders, min(options.sample, len(folders)))
    ):
        for copy in range(count):
            shutil.copytree(folder, top / f"copy-{copy}" / str(at))
    return check(top, options.jobs)


def one_file(thousands_of_lines: int, scratch: Path, jobs: int) -> Cost:
    folder = scratch / f"lines-{thousands_of_lines}"
    folder.mkdir()
    (folder / "long.cu").write_text(long_file(5 * thousands_of_lines))
    return check(folder, jobs)


def check(folder: Path, jobs: int) -> Cost:
    command = [sys.executable, "-m", "cudalint", "check", "--jobs", str(jobs), folder]
    started, most = time.perf_counter(), 0.0
    with ThreadPoolExecutor(1) as waiter:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        ended = waiter.submit(lambda: (process.wait(), time.perf_counter()))
        while not ended.done():
            with suppress(TimeoutError):
                ended.result(SECONDS_BETWEEN_SAMPLES)
            most = max(most, megabytes(process.pid))
    status, end = ended.result()
    if status not in (0, 1):
        sys.exit(f"check could not get through {folder}")
    return Cost(end - started, most)


def megabytes(pid: int) -> float:
    """Of a process and its descendants."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1000
    return own + sum(megabytes(int(each)) for each in children)


def compile_all(units: list[Path], options: argparse.Namespace) -> tuple[float, int]:
    def compiles(path: Path) -> bool:
        command = ["nvcc", "-cubin", "-o", os.devnull, *options.nvcc_flags, path]
        return subprocess.run(command, capture_output=True).returncode == 0

    started = time.perf_counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        compiled = sum(pool.map(compiles, units))
    return time.perf_counter() - started, compiled


if __name__ == "__main__":
    main()
