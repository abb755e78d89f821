"""How often each rewrite is applied, refused or wrong, on random kernels.

python benchmarks/random_kernels.py [--count 2000] [--seed 0] [--jobs 2] [--specs ...] [--keep DIR]

A result is wrong if nvcc rejects it, or if on the CPU device it faults or prints anything else than
the original. Kernel number N is the same in every run, so `--seed N --count 1` repeats one case.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from generated.trials import FAMILIES, Trial, run_trials

KERNELS_PER_BUILD = 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--specs", nargs="+", default=FAMILIES, help=f"specs, or any of {', '.join(FAMILIES)}"
    )
    parser.add_argument("--keep", type=Path, help="where to write the wrong cases")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[at : at + KERNELS_PER_BUILD] for at in range(0, len(seeds), KERNELS_PER_BUILD)]
    started, trials, folder = time.monotonic(), [], options.keep
    with ProcessPoolExecutor(options.jobs) as pool:
        for batch in pool.map(partial(run_trials, families=options.specs), batches):
            trials += batch
            for trial in batch:
                if trial.verdict == "wrong":
                    folder = folder or Path(tempfile.mkdtemp(prefix="random-kernels-"))
                    keep(trial, folder)
            print(f"{len({each.seed for each in trials})} kernels", file=sys.stderr, flush=True)
    print_table(trials, options.specs)
    print(f"\n{options.count} kernels in {time.monotonic() - started:.0f} s")
    return int(any(each.verdict == "wrong" for each in trials))


def keep(trial: Trial, parent: Path) -> None:
    folder = parent / f"{trial.seed}-{trial.family}"
    for name, program in (("before", trial.original), ("after", trial.result)):
        if program:
            program.write(folder / name)
    (folder / "why.txt").write_text(f"{trial.spec}\n{trial.reason}\n")
    print(f"wrong: {folder} {trial.spec}: {trial.reason.strip().splitlines()[-1]}", flush=True)


def print_table(trials: list[Trial], families: list[str]) -> None:
    print(f"\n{'rewrite':<30}{'applied':>9}{'refused':>9}{'wrong':>9}")
    for family in families:
        verdicts = Counter(each.verdict for each in trials if each.family == family)
        counts = "".join(f"{verdicts[each]:>9}" for each in ("applied", "refused", "wrong"))
        print(f"{family:<30}{counts}")
    for family in families:
        refused = [each for each in trials if (each.family, each.verdict) == (family, "refused")]
        if refused:
            print(f"\nWhy {family} was refused")
        for reason, group in tally(refused):
            print(f"{len(group):>6}  {reason} (such as kernel {group[0].seed}, {group[0].spec})")


def tally(trials: list[Trial]) -> list[tuple[str, list[Trial]]]:
    """By reason, without its names and numbers; the most common first."""
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(re.sub(r"`[^`]*`|\d+", "_", trial.reason), []).append(trial)
    return sorted(groups.items(), key=lambda item: -len(item[1]))


if __name__ == "__main__":
    sys.exit(main())
