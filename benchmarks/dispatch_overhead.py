"""Measures on a GPU what a selector costs, over the best of its variants on its own.

    python benchmarks/dispatch_overhead.py FILE [--build-only]

FILE is a whole program with one kernel, such as those in fixtures/dispatch. It prints its results
to stdout, and "N launches took T ms" to stderr. It is built as it is, with each of the cost model's
variants in the kernel's place, and with the selector. Each run is a new process, so the selector's
time includes profiling. It prints JSON.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cudalint.api.dispatching import dispatch
from cudalint.api.rewriting import rewrite
from cudalint.errors import CudalintError
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.nvcc import require_nvcc

ROUNDS = 5
SECONDS_A_RUN = 60
ORIGINAL, SELECTOR = "the original", "the selector"


class Run(NamedTuple):
    output: str
    launches: int
    milliseconds: float
    choice: str
    """What the selector logged of its first launch."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--build-only", action="store_true", help="it needs no GPU then")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            row = row_of(options.file, Path(scratch), builds_only=options.build_only)
    except (CudalintError, subprocess.TimeoutExpired) as error:
        row = {"kernel": options.file.stem, "ok": False, "overhead": None, "verdict": str(error)}
    print(json.dumps({"results": [row]}))


def row_of(path: Path, scratch: Path, *, builds_only: bool) -> dict[str, Any]:
    arch = "sm_90" if builds_only else card_architecture()
    sources = {name: copied(path, scratch / name) for name in (ORIGINAL, SELECTOR)}
    result = dispatch(sources[SELECTOR], arch=arch, write=True)
    if result.refusal:
        raise CudalintError(f"refused: {result.refusal.reason}")
    for number, variant in enumerate(result.variants[1:]):
        sources[variant.spec] = copied(path, scratch / str(number))
        rewrite(sources[variant.spec], apply=variant.spec, arch=arch, write=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = dict(zip(sources, pool.map(partial(built, arch), sources.values()), strict=True))
    row = {"kernel": result.kernel, "mode": result.mode, "flow": result.flow}
    if builds_only:
        return row | {"ok": True, "overhead": None, "built": list(programs)}
    # In turns, so that a card that warms up slows them all alike.
    rounds = [{name: run(each) for name, each in programs.items()} for _ in range(ROUNDS)]
    return row | judged(rounds)


def judged(rounds: list[dict[str, Run]]) -> dict[str, Any]:
    times = {name: statistics.median(x[name].milliseconds for x in rounds) for name in rounds[0]}
    best = min((name for name in times if name != SELECTOR), key=times.__getitem__)
    outputs = {run.output for each in rounds for run in each.values()}
    is_right = len(outputs) == 1 and "cudaError" not in "".join(outputs)
    return {
        "ok": is_right,
        "verdict": "equivalent" if is_right else "different",
        "overhead": round(times[SELECTOR] / times[best] - 1, 4),
        "best": best,
        "choice": rounds[0][SELECTOR].choice,
        "launches": rounds[0][SELECTOR].launches,
        "milliseconds": times,
    }


def card_architecture() -> str:
    with GpuDevice() as device:
        return f"sm_{device.compute_capability}"


def copied(path: Path, folder: Path) -> Path:
    """With the headers beside it, as a project of its own."""
    folder.mkdir()
    (folder / "cudalint.toml").touch()
    for header in (each for each in path.parent.iterdir() if each.suffix in (".h", ".cuh")):
        shutil.copy(header, folder)
    return Path(shutil.copy(path, folder))


def built(arch: str, source: Path) -> Path:
    program = source.with_suffix("")
    command = [require_nvcc(), "-std=c++17", "-O2", f"-arch={arch}", source, "-o", program]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise CudalintError(f"nvcc failed: {result.stderr[:300]}")
    return program


def run(program: Path) -> Run:
    environment = os.environ | {"CUDALINT_DISPATCH": "log"}
    result = subprocess.run(
        [program], capture_output=True, text=True, env=environment, timeout=SECONDS_A_RUN
    )
    timing = re.search(r"^(\d+) launches took (\S+) ms", result.stderr, re.MULTILINE)
    if result.returncode or not timing:
        raise CudalintError(f"{program.parent.name} gave no time: {result.stderr[-300:]}")
    choice = re.search(r"chose .*|ran the original.*", result.stderr)
    return Run(result.stdout, int(timing[1]), float(timing[2]), choice[0] if choice else "")


if __name__ == "__main__":
    main()
