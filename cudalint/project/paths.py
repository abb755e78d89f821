"""How files lie to one another."""

import operator
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile


def upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def distance(start: str, end: str) -> tuple[int, int]:
    """How many folders one goes up from one file, and then down to the other."""
    up, down = start.split(os.sep)[:-1], end.split(os.sep)[:-1]
    shared = len(list(takewhile(bool, map(operator.eq, up, down))))
    return len(up) - shared, len(down) - shared


def matches(pattern: str, path: str, folder: str) -> bool:
    """A pattern with a slash starts at `folder`; any other matches one name, at any depth."""
    names = os.path.relpath(path, folder).split(os.sep)
    prefixes = ["/".join(names[: length + 1]) for length in range(len(names))]
    glob = pattern.removeprefix("./").strip("/")
    globs = {glob, glob.removeprefix("**/").replace("/**/", "/")}
    candidates = prefixes if "/" in pattern.rstrip("/") else names
    return any(fnmatchcase(candidate, each) for candidate in candidates for each in globs)
