"""Measures on a GPU what the cost model predicts, for each kernel in some files.

    python benchmarks/predictions.py FILE...

The winner and the runners-up of `optimize` are each verified and timed against the original. It
prints JSON, with a result for each kernel.
"""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from cudalint.api.optimizations import Candidate, KernelOptimization
from cudalint.api.optimizing import optimize
from cudalint.api.verifying import verify
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.timing import NOISE_FLOOR

RUNNERS_UP = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    with GpuDevice() as device:
        arch = f"sm_{device.compute_capability}"
    results = [row for path in parser.parse_args().files for row in rows_of(path, arch)]
    print(json.dumps({"results": results}))


def rows_of(path: str, arch: str) -> Iterator[dict[str, Any]]:
    for result in optimize(path, arch=arch).results:
        candidates = [*filter(None, [result.winner]), *result.runners_up[:RUNNERS_UP]]
        yield judged(result, [measured(path, result.kernel, each) for each in candidates])


def measured(path: str, kernel: str, candidate: Candidate) -> dict[str, Any]:
    found = verify(path, kernel=kernel, apply=candidate.spec, device="gpu", with_resources=False)
    speedup = found.results[0].speedup if found.results else None
    return {"spec": candidate.spec, "predicted": candidate.predicted_speedup, "measured": speedup}


def judged(result: KernelOptimization, candidates: list[dict[str, Any]]) -> dict[str, Any]:
    """The choice, which may be the original, wins if nothing beats it by more than noise."""
    speedups = [each["measured"] for each in candidates]
    is_measured = not result.problem and None not in speedups
    chosen = speedups[0] if result.winner else 1
    return {
        "kernel": result.kernel,
        "ok": is_measured,
        "choice": result.winner.spec if result.winner else "the original",
        "wins": is_measured and chosen * NOISE_FLOOR >= max([1, *speedups]),
        "candidates": candidates,
    }


if __name__ == "__main__":
    main()
