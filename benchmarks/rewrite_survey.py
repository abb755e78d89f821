"""How many kernels in any folders a rewrite applies to, and whether each result verifies.

python benchmarks/rewrite_survey.py FOLDER... [--spec SPEC]... [--jobs N] [--no-verify]

A kernel gets the first spec that is not refused. It counts only if `verify` can run it: either the
result is `equivalent`, or the kernel is so against itself.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from self_verify import kernels_in, verified

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.api.verifying import verify

COARSEN = ("coarsen", "coarsen:level=block")
OUTCOMES = {"equivalent": "applied", "inconclusive": "unconfirmed"}


class Row(NamedTuple):
    outcome: str
    path: str
    kernel: str
    spec: str
    cause: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--spec", dest="specs", action="append")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--no-verify", action="store_true", help="only count refusals")
    options = parser.parse_args()
    survey = partial(rows_of, specs=options.specs or COARSEN, runs=not options.no_verify)
    for folder in options.folders:
        paths = sorted({kernel.path for kernel in cudalint.check(folder, select=[]).kernels})
        counts: Counter[str] = Counter()
        with ProcessPoolExecutor(options.jobs) as pool:
            for row in (row for found in pool.map(survey, paths) for row in found):
                counts[row.outcome] += 1
                print(f"{row.outcome:12}", *row[1:], flush=True)
        counted = counts.total() - counts["not runnable"]
        print(f"{folder}: {counts['applied']} of {counted} applied {dict(counts)}")


def rows_of(path: str, specs: tuple[str, ...], runs: bool) -> list[Row]:
    kernels = [kernel for kernel, is_in_scope in kernels_in(path).items() if is_in_scope]
    rows = [(run if runs else tried)(path, kernel, specs) for kernel in kernels]
    return [row if row.outcome == "applied" or not runs else against_itself(row) for row in rows]


def tried(path: str, kernel: str, specs: tuple[str, ...]) -> Row:
    reasons = []
    for spec in specs:
        try:
            refusal = rewrite(path, kernel=kernel, apply=spec).refusal
        except cudalint.CudalintError as error:
            return Row("refused", path, kernel, spec, str(error))
        if not refusal:
            return Row("applied", path, kernel, spec, "")
        reasons.append(f"{refusal.line}: {refusal.reason}")
    return Row("refused", path, kernel, "", " | ".join(reasons))


def run(path: str, kernel: str, specs: tuple[str, ...]) -> Row:
    reasons = []
    for spec in specs:
        found = verify(path, kernel=kernel, apply=spec, device="cpu", with_resources=False)
        if found.refusals:
            reasons.append(f"{found.refusals[0].line}: {found.refusals[0].reason}")
            continue
        worst = max(found.results, key=lambda each: [*OUTCOMES, each.verdict].index(each.verdict))
        return Row(OUTCOMES.get(worst.verdict, "wrong"), path, kernel, spec, worst.reason)
    return Row("refused", path, kernel, "", " | ".join(reasons))


def against_itself(row: Row) -> Row:
    own = verified(row.path, row.kernel)
    is_runnable = own.verdict == "equivalent"
    return row if is_runnable else row._replace(outcome="not runnable", cause=own.cause)


if __name__ == "__main__":
    main()
