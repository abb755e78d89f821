"""How many kernels in any folders a rewrite applies to, and whether each result verifies.

python benchmarks/rewrite_survey.py FOLDER... [--spec SPEC]... [--jobs N]

Each kernel gets the first spec that is not refused. It counts only if verify can run it and finds
it free of races, so one whose result does not verify is then run against itself.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from self_verify import files_with_kernels, kernels_in, verified

from cudalint.api.verifying import verify

COARSEN = ("coarsen", "coarsen:level=block")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--spec", dest="specs", action="append")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for folder in options.folders:
        work = partial(outcomes_in, specs=options.specs or COARSEN)
        with ProcessPoolExecutor(options.jobs) as pool:
            counts = sum(pool.map(work, files_with_kernels(folder)), Counter())
        total = counts.total() - counts["not runnable"]
        print(f"{folder}: {counts['applied']} of {total} applied and verified {dict(counts)}")


def outcomes_in(path: str, specs: tuple[str, ...]) -> Counter[str]:
    counts = Counter[str]()
    for kernel in (name for name, is_in_scope in kernels_in(path).items() if is_in_scope):
        outcome, details = outcome_of(path, kernel, specs)
        if outcome != "applied" and (alone := verified(path, kernel)).verdict != "equivalent":
            outcome, details = "not runnable", f"{alone.verdict}: {alone.cause}"
        counts[outcome] += 1
        print(f"{outcome:12}", path, kernel, details, flush=True)
    return counts


def outcome_of(path: str, kernel: str, specs: tuple[str, ...]) -> tuple[str, str]:
    reasons = []
    for spec in specs:
        found = verify(path, kernel=kernel, apply=spec, device="cpu", with_resources=False)
        if found.refusals:
            reasons.append(f"{found.refusals[0].line}: {found.refusals[0].reason}")
            continue
        outcome = ("applied", "wrong", "unconfirmed")[found.exit_status]
        return outcome, " ".join([spec, *(each.reason for each in found.results)])
    return "refused", " | ".join(reasons)


if __name__ == "__main__":
    main()
