"""How many kernels in any folders verify as `equivalent` against themselves, with no options.

python benchmarks/self_verify.py FOLDER... [--jobs N]

A kernel is left out if it or its helpers use textures, tensor cores, inline PTX or a library.
"""

import argparse
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cudalint
from cudalint import ir
from cudalint.api.choosing import target_of
from cudalint.api.options import Overrides
from cudalint.api.survey import survey
from cudalint.api.verifying import verify
from cudalint.source.lexing import code_only

OUT_OF_SCOPE = re.compile(
    rb"\b(?:tex\w*D\w*|texCubemap\w*|surf\w+|wmma|asm|curand\w*|cub|thrust)\b|\bcuda::"
)


class Row(NamedTuple):
    path: str
    kernel: str
    verdict: str
    cause: str
    seconds: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for folder in options.folders:
        paths = files_with_kernels(folder)
        rows = []
        with ProcessPoolExecutor(options.jobs) as pool:
            for row in (row for found in pool.map(rows_of, paths) for row in found):
                rows.append(row)
                print(
                    f"{row.verdict:12} {row.seconds:5.1f} s {row.path} {row.kernel} {row.cause}",
                    flush=True,
                )
        tried = [row for row in rows if row.verdict != "out of scope"]
        counts = Counter(row.verdict for row in rows)
        print(
            f"{folder}: {counts['equivalent']} of {len(tried)} equivalent {dict(counts)}; "
            f"median {statistics.median([row.seconds for row in tried] or [0]):.1f} s a kernel"
        )


def files_with_kernels(folder: Path) -> list[str]:
    return sorted({kernel.path for kernel in cudalint.check(folder, select=[]).kernels})


def rows_of(path: str) -> list[Row]:
    return [
        verified(path, name) if is_in_scope else Row(path, name, "out of scope", "", 0)
        for name, is_in_scope in kernels_in(path).items()
    ]


def kernels_in(path: str) -> dict[str, bool]:
    """By name, whether each is in scope."""
    target = target_of(path, Overrides())
    found: dict[str, bool] = {}
    for [sighting, *_] in survey(target, ()):
        kernel = sighting.kernel
        if kernel.span.path != target.path or kernel.name in found:
            continue
        functions = [f for each in kernel.instances for f in ir.reachable(each.function)]
        spans = {kernel.span, *(each.span for each in functions if not each.library)}
        texts = (target.project.sources[span.path].data[span.start : span.end] for span in spans)
        found[kernel.name] = not any(OUT_OF_SCOPE.search(code_only(text)) for text in texts)
    return found


def verified(path: str, kernel: str) -> Row:
    """Every instantiation that is run must pass."""
    started = time.perf_counter()
    results = verify(path, kernel=kernel, device="cpu", with_resources=False).results
    worst = next((each for each in results if each.verdict != "equivalent"), results[0])
    cause = "; ".join([worst.reason, *(f"{f.kind}: {f.message}" for f in worst.faults[:1])])
    return Row(path, kernel, worst.verdict, cause, time.perf_counter() - started)


if __name__ == "__main__":
    main()
