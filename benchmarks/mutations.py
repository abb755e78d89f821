"""Whether `check` gets through the fixtures with seeded damage, with no traceback and no hang.

python benchmarks/mutations.py [--count 5000] [--seed 0] [--jobs N]

Each failure starts with its seed, which `--seed N --count 1` repeats.
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from generated.mutations import failures

BATCH = 100


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first mutation")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    seeds, started, failed = range(options.seed, options.seed + options.count), time.monotonic(), 0
    for at in range(0, len(seeds), BATCH):
        for each in failures(seeds[at : at + BATCH], options.jobs):
            failed += 1
            print(each, flush=True)
        print(f"{min(at + BATCH, len(seeds))} mutations", file=sys.stderr, flush=True)
    print(f"{failed} of {len(seeds)} failed, in {time.monotonic() - started:.0f} s")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
