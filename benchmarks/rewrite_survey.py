"""How many kernels a rewrite applies to, and whether each result verifies.

python benchmarks/self_verify.py FOLDER... > listing
python benchmarks/rewrite_survey.py listing [--spec SPEC]... [--jobs N]

It takes the kernels that are `equivalent` in the listing, which are those that verify can run and
finds free of races. Each gets the first spec that is not refused.
"""

import argparse
import re
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from cudalint.api.verifying import verify

COARSEN = ("coarsen", "coarsen:level=block")
RUNNABLE = re.compile(r"^equivalent +[\d.]+ s (.+) (\w+) *$", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("listing", type=Path)
    parser.add_argument("--spec", dest="specs", action="append")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    kernels = RUNNABLE.findall(options.listing.read_text())
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(partial(outcome_of, specs=options.specs or COARSEN), kernels)
        for (path, kernel), (outcome, details) in zip(kernels, outcomes, strict=True):
            counts[Path(path).parts[0]][outcome] += 1
            print(f"{outcome:12}", path, kernel, details, flush=True)
    for folder, own in counts.items():
        print(f"{folder}: {own['applied']} of {own.total()} applied and verified {dict(own)}")


def outcome_of(place: tuple[str, str], specs: tuple[str, ...]) -> tuple[str, str]:
    path, kernel = place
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
