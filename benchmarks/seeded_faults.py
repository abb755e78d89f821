"""How many seeded strides and bank conflicts `check` reports, in any folders of CUDA code.

python benchmarks/seeded_faults.py FOLDER... [--count 50]

A seed multiplies one subscript in a kernel. Places are chosen from the text alone, without
cudalint's analysis: the subscript follows from `threadIdx.x`, and from nothing read out of memory.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import cudalint
from cudalint.source.lexing import code_only

KERNEL = re.compile(rb"__global__[^;{}]*?\(([^;{}()]*)\)\s*(\{.*?\n\})", re.DOTALL)
POINTER = re.compile(rb"\*\s*(?:const\s+)?(?:__restrict__\s+)?(\w+)\s*(?=,|$)")
SHARED = re.compile(rb"__shared__[^;\[=]*?(\w+)\s*\[")
ASSIGNMENT = re.compile(rb"(\w+)\s*[-+*]?=(?!=)([^;,]*)")
SUBSCRIPT = re.compile(rb"(?<![\w.>&])(\w+)(?:\[[^\[\]]*\])*\[([^\[\]\n]+)\](?!\s*\[)")
FACTORS = {"uncoalesced-access": (4, 8, 33), "bank-conflict": (8, 16, 32)}


class Place(NamedTuple):
    rule: str
    path: Path
    start: int
    end: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        places = [each for folder in options.folders for each in places_in(copy(folder, scratch))]
        chance.shuffle(places)
        by_rule = [[each for each in places if each.rule == rule] for rule in FACTORS]
        outcomes: list[bool] = []
        for place in filter(None, chain.from_iterable(zip_longest(*by_rule))):
            if (
                outcome := try_seed(place, chance.choice(FACTORS[place.rule]), scratch)
            ) is not None:
                outcomes.append(outcome)
            if len(outcomes) == options.count:
                break
    print(f"{sum(outcomes)} of {len(outcomes)} seeded faults were reported as warnings")


def copy(folder: Path, scratch: str) -> Path:
    target = Path(scratch, folder.resolve().name)
    shutil.copytree(folder, target, symlinks=True, ignore=shutil.ignore_patterns(".*"))
    (target / ".git").mkdir()
    return target


def places_in(folder: Path) -> Iterator[Place]:
    for path in sorted(chain(folder.rglob("*.cu"), folder.rglob("*.cuh"))):
        code = code_only(path.read_bytes())
        for kernel in KERNEL.finditer(code):
            rules = dict.fromkeys(POINTER.findall(kernel[1]), "uncoalesced-access")
            rules |= dict.fromkeys(SHARED.findall(kernel[2]), "bank-conflict")
            per_lane, from_data = sources_of_names(kernel[2])
            for use in SUBSCRIPT.finditer(code, *kernel.span(2)):
                names = names_in(use[2])
                if use[1] in rules and names & per_lane and not names & from_data:
                    yield Place(rules[use[1]], path, *use.span(2))


def sources_of_names(body: bytes) -> tuple[set[bytes], set[bytes]]:
    """The names that follow from `threadIdx.x`, and those that follow from a load."""
    per_lane, from_data = {b"threadIdx.x"}, set()
    for name, value in ASSIGNMENT.findall(body):
        if b"[" in value or names_in(value) & from_data:
            from_data.add(name)
        elif names_in(value) & per_lane and not re.search(rb"/|>>", value):
            per_lane.add(name)
    return per_lane, from_data


def names_in(code: bytes) -> set[bytes]:
    return set(re.findall(rb"[\w.]+", code))


def try_seed(place: Place, factor: int, scratch: str) -> bool | None:
    """None where the line is reported anyway, or is in no kernel that the preprocessor keeps."""
    rule, path, start, end = place
    original = path.read_bytes()
    line = original.count(b"\n", 0, start) + 1
    kernel_line = original.count(b"\n", 0, original.rfind(b"__global__", 0, start)) + 1
    before = cudalint.check(path)
    is_kept = any(k.path == str(path) and 0 <= k.line - kernel_line <= 2 for k in before.kernels)
    if not is_kept or is_reported(before, place, line):
        return None
    path.write_bytes(
        b"%s(%s) * %d%s" % (original[:start], original[start:end], factor, original[end:])
    )
    found = is_reported(cudalint.check(path), place, line)
    if not found:
        text = path.read_bytes().splitlines()[line - 1].strip().decode(errors="replace")
        print(f"missed {rule} at {path.relative_to(scratch)}:{line}: {text}")
    path.write_bytes(original)
    return found


def is_reported(report: cudalint.Report, place: Place, line: int) -> bool:
    wanted = (place.rule, "warning", str(place.path), line)
    return any((d.rule, d.severity, d.path, d.line) == wanted for d in report.diagnostics)


if __name__ == "__main__":
    main()
