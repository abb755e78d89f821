"""About 1,000 lines with ten kernels, each with its launcher, and edits all over them."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

_TEMPLATE = Path(__file__).parent / "long_file.cu"
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")


def long_file(pairs: int = 5) -> str:
    start, repeated, calls, end = _TEMPLATE.read_text().split("// ---\n")

    def copies(text: str) -> str:
        return "".join(text.replace("_N", f"_{n}") for n in range(pairs))

    return (
        start + copies(repeated) + calls.replace("CALLS", copies("    run_N(a, b, c, n);\n")) + end
    )


def edits(text: str, chance: Random) -> Iterator[str]:
    """The text after each, for ever. Every other one is an undo."""
    lines = text.splitlines(keepends=True)
    while True:
        number = chance.randrange(len(lines))
        line = lines[number]
        options = [f"// note {chance.randrange(10**6)}\n{line}", f" {line}"]
        if _NUMBER.search(line):
            options += [_NUMBER.sub(str(chance.choice([2, 8, 16, 33])), line, count=1)] * 3
        new = chance.choice(options)
        yield "".join([*lines[:number], new, *lines[number + 1 :]])
        yield text
