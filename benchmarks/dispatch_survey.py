"""How many kernels `dispatch` applies to, and whether the results are right.

python benchmarks/dispatch_survey.py FOLDER... [--nvcc-flag FLAG]... [--jobs N]
python benchmarks/dispatch_survey.py --random COUNT [--seed N] [--jobs N]

In a copy of each folder, which must hold its own headers, each kernel gets the default variants,
and nvcc compiles the result if it compiles the original. Random kernels get random variants, and
run on the CPU device in every mode and flow, with each variant made to win. Kernel number N is the
same in every run.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from dispatch.building import METHODS, Bundle
from generated.kernels import FILE, KERNEL
from generated.trials import FAMILIES, PATTERNED, _kernel, _spec
from self_verify import files_with_kernels, kernels_in

from cudalint.api.dispatching import dispatch
from cudalint.errors import CudalintError
from cudalint.verify.nvcc import require_nvcc

KERNELS_PER_BUILD = 15
EXACT_FAMILIES = [each for each in FAMILIES if each not in ("use-float", "simplify-math")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--nvcc-flag", dest="flags", action="append", default=[])
    parser.add_argument("--random", type=int, default=0, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.random)
    batches = [seeds[at : at + KERNELS_PER_BUILD] for at in range(0, len(seeds), KERNELS_PER_BUILD)]
    with ProcessPoolExecutor(options.jobs) as pool:
        totals = {"random": sum(pool.map(random_outcomes, batches), Counter())} if seeds else {}
        for folder in options.folders:
            work = partial(outcomes_in, folder=folder, flags=options.flags)
            totals[str(folder)] = sum(pool.map(work, files_with_kernels(folder)), Counter())
    for name, counts in totals.items():
        print(f"{name}: {dict(counts)}")
    return int(any(each["wrong"] for each in totals.values()))


def outcomes_in(path: str, folder: Path, flags: list[str]) -> Counter[str]:
    """All of a file's kernels are dispatched, one after another, and compiled together."""
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, Path(path).resolve().relative_to(folder.resolve()))
        shutil.copytree(folder, scratch, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        Path(scratch, "cudalint.toml").touch()
        for kernel in kernels_in(path):
            try:
                result = dispatch(copy, kernel=kernel, write=True)
                outcome = "refused" if result.refusal else result.mode
                details = result.refusal or [each.spec for each in result.variants[1:]]
            except CudalintError as error:
                outcome, details = "not done", error
            counts[outcome] += 1
            print(f"{outcome:12}", path, kernel, details, flush=True)
        if path.endswith(".cu") and counts.keys() - {"refused", "not done"}:
            errors = nvcc_errors(copy, flags)
            verdict = "compiled" if not errors else "wrong"
            verdict = "does not build" if errors and nvcc_errors(Path(path), flags) else verdict
            counts[verdict] += 1
            print(f"{verdict:12}", path, errors[:600], flush=True)
    return counts


def nvcc_errors(path: Path, flags: list[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        command = [require_nvcc(), "-std=c++17", "-arch=sm_90", "-w", *flags, "-c", path]
        result = subprocess.run([*command, "-o", f"{scratch}/a.o"], capture_output=True, text=True)
    return (result.stdout + result.stderr or "it failed") * bool(result.returncode)


def random_outcomes(seeds: range) -> Counter[str]:
    counts, sources, cases = Counter[str](), {}, []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in seeds:
            before, after = (Path(scratch, f"{side}_{seed}", FILE) for side in ("before", "after"))
            variants = write_random_case(seed, before, after)
            result = dispatch(after, kernel=KERNEL, variants=variants, mode="hybrid", write=True)
            if result.refusal:
                result = dispatch(after, kernel=KERNEL, variants=variants, write=True)
            if result.refusal:
                counts["refused"] += 1
                print(f"{'refused':12}", seed, variants, result.refusal.reason, flush=True)
                continue
            sources |= {each.parent.name: each for each in (before, after)}
            cases.append((seed, variants, METHODS if result.mode == "hybrid" else METHODS[:2]))
        if not cases:
            return counts
        bundle = Bundle(Path(scratch), sources, f'#include "{before.with_name("generated.cuh")}"')
        if errors := nvcc_errors(bundle.source, []):
            counts["wrong"] += 1
            print(f"{'wrong':12}", seeds, errors[:600], flush=True)
        for seed, variants, methods in cases:
            outcome, details = judged(bundle, seed, len(variants), methods)
            counts[outcome] += 1
            print(f"{outcome:12}", seed, variants, details, flush=True)
    return counts


def write_random_case(seed: int, *paths: Path) -> list[str]:
    """Two of its grids are made long enough to slice. It returns the variants."""
    chance = Random(f"{seed} dispatch")
    family = chance.choice(EXACT_FAMILIES)
    kernel = _kernel(seed, family)

    def lengthened(call: re.Match[str]) -> str:
        sizes = [int(each) for each in call.groups()]
        if family in PATTERNED:
            axis = chance.randrange(1 + (kernel.block[1] > 1))
            sizes[axis] = kernel.block[axis] * chance.randint(9, 19) - 1
        else:
            sizes = [min(each, 2) for each in sizes]
            sizes[chance.randrange(kernel.grid_rank)] = chance.randint(13, 41)
        return "run({}, {}, {}".format(*sizes)

    text = re.sub(r"run\((\d+), (\d+), (\d+)", lengthened, kernel.program.files[FILE], count=2)
    for path in paths:
        kernel.program.write(path.parent)
        path.with_name("cudalint.toml").touch()
        path.write_bytes(text.replace("int main()", "int main(int, char**)").encode())
    second = chance.choice(["coarsen-thread", "coarsen-block", family])
    return list(dict.fromkeys(_spec(chance, kernel, each) for each in (family, second)))


def judged(bundle: Bundle, seed: int, variants: int, methods: list[str]) -> tuple[str, object]:
    try:
        expected = bundle.run(f"before_{seed}").stdout
    except AssertionError as error:
        return "not runnable", error
    profiled = 0
    for setting in (f"{x},slice=1,winner={n}" for x in methods for n in range(variants + 1)):
        try:
            output = bundle.run(f"after_{seed}", (), setting)
        except AssertionError as error:
            return "wrong", error
        if output.stdout != expected:
            return "wrong", setting
        profiled += len(output.choices)
    return "right" if profiled else "never sliced", f"{profiled} launches profiled"


if __name__ == "__main__":
    sys.exit(main())
