"""The fixtures as they are while someone types: cut short, or with tokens dropped or swapped."""

import tempfile
from pathlib import Path
from random import Random

import cudalint
from cudalint.source.tokens import tokens

FIXTURES = Path(__file__).parent.parent.parent / "fixtures"
SOURCES = sorted(each for each in FIXTURES.rglob("*.cu") if b"__global__" in each.read_bytes())


def mutated(seed: int) -> tuple[Path, bytes]:
    """A fixture, and its text after up to three changes."""
    chance = Random(seed)
    path = chance.choice(SOURCES)
    text = path.read_bytes().decode("latin-1")
    for _ in range(chance.randint(1, 3)):
        text = chance.choice([_truncated, _dropped, _dropped, _swapped, _swapped])(text, chance)
    return path, text.encode("latin-1")


def failures(seeds: range, jobs: int | None = None) -> list[str]:
    """A crash, a traceback or a hang in a worker is an error of that file."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for seed in seeds:
            source, data = mutated(seed)
            folder = Path(scratch, str(seed))
            folder.mkdir()
            for header in (*source.parent.glob("*.h"), *source.parent.glob("*.cuh")):
                (folder / header.name).write_bytes(header.read_bytes())
            paths.append(folder / source.name)
            paths[-1].write_bytes(data)
        errors = cudalint.check(paths, jobs=jobs).errors
    return [f"{Path(each.path).relative_to(scratch)}: {each.message}" for each in errors]


def _truncated(text: str, chance: Random) -> str:
    return text[: chance.randint(0, len(text))]


def _dropped(text: str, chance: Random) -> str:
    found = tokens(text)
    if not found:
        return text
    first = chance.randrange(len(found))
    last = min(first + chance.choice([0, 0, 1, 4]), len(found) - 1)
    return text[: found[first].start] + text[found[last].end :]


def _swapped(text: str, chance: Random) -> str:
    found = tokens(text)
    if len(found) < 2:
        return text
    at = chance.randrange(len(found) - 1)
    a, b = found[at], found[min(at + chance.choice([1, 2, 2, 9]), len(found) - 1)]
    return text[: a.start] + b.text + text[a.end : b.start] + a.text + text[b.end :]
