"""From an edit to its diagnostics, beside `nvcc -cubin`; and the server's memory as edits go on.

python benchmarks/editing.py [FILE] [--edits 2000] [--seed 0]

Without a file it makes one of 1,000 lines with ten kernels. Each edit is to a line drawn from the
whole file, and is undone by the next. The debounce is set to 0. Memory is read from /proc.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from generated.long_file import edits, long_file
from server.editor import children_of, started

MEMORY_SAMPLES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = (options.file or Path(scratch, "long.cu")).resolve()
        if not options.file:
            path.write_text(long_file())
        times = sorted(asyncio.run(edit_times(path, options.edits, options.seed)))
        median, p95, p99 = (times[int(len(times) * share)] for share in (0.5, 0.95, 0.99))
        print(
            f"median {median:.0f} ms, p95 {p95:.0f} ms, p99 {p99:.0f} ms, most {times[-1]:.0f} ms"
        )
        compiling = statistics.median(nvcc_time(path) for _ in range(5))
        print(f"nvcc -cubin {compiling:.0f} ms, which is {compiling / p95:.1f} times p95")


async def edit_times(path: Path, count: int, seed: int) -> list[float]:
    editor, times, text = await started(path.parent), [], path.read_text()
    found = await editor.open(path.name)
    print(f"{len(text.splitlines())} lines, {len(found)} findings")
    for number, after in enumerate(islice(edits(text, Random(seed)), count), 1):
        start = time.perf_counter()
        editor.retype(path.name, after)
        await editor.diagnostics(path.name)
        times.append(1000 * (time.perf_counter() - start))
        if number % max(count // MEMORY_SAMPLES, 1) == 0:
            sizes = map(megabytes, [editor.pid, *children_of(editor.pid)])
            print(f"{number:6} edits: server and workers {', '.join(sizes)} MB", flush=True)
    await editor.close()
    return times


def megabytes(pid: int) -> str:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}"


def nvcc_time(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["nvcc", "-cubin", "-w", "-o", os.devnull, path], check=True)
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    main()
