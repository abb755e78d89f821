"""Reads what a fixture's comments demand. Specs are separated by spaces.

`// applies: SPEC...`           above a kernel; a group's name stands for its standard specs
`// applies: SPEC...`           at the end of a loop's first line, which is added as `line=`
`// refuses: SPEC...`           on a line of the kernel that the refusal must name
`// refuses in KERNEL: SPEC...` the same, on a line elsewhere

Where several lines refuse one spec, the refusal may name any of them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rewriting.programs import Program

_DEFINITION = re.compile(r"__global__ void (?:__launch_bounds__\(\d+\) )?(\w+)\([^;{]*\{")
_COMMENT = re.compile(r"// (applies|refuses)(?: in (\w+))?: (.*)")


@dataclass(frozen=True)
class Request:
    spec: str
    lines_into_kernel: int | None = None


@dataclass
class Kernel:
    name: str
    file: str
    applies: list[Request] = field(default_factory=list)
    refuses: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    """For each spec, the files and lines that the refusal may name."""

    def spec_for(self, request: Request, program: Program) -> str:
        """`program` may have grown, through rewrites of other kernels."""
        if request.lines_into_kernel is None:
            return request.spec
        line = dict(_definitions(program.files[self.file]))[self.name] + request.lines_into_kernel
        return f"{request.spec}{',' if ':' in request.spec else ':'}line={line}"


def kernels_of(program: Program, groups: Mapping[str, Sequence[str]]) -> list[Kernel]:
    starts = {file: dict(_definitions(text)) for file, text in program.files.items()}
    kernels = {name: Kernel(name, file) for file in starts for name in starts[file]}
    for file, text in program.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            if not (comment := _COMMENT.search(line)):
                continue
            verb, named, words = comment.groups()
            specs = [spec for word in words.split() for spec in groups.get(word, [word])]
            before = [name for name, start in starts[file].items() if start <= number]
            if verb == "refuses":
                for spec in specs:
                    kernels[named or before[-1]].refuses.setdefault(spec, []).append((file, number))
            elif comment.start() == 0:
                kernels[list(starts[file])[len(before)]].applies += map(Request, specs)
            else:
                offset = number - starts[file][before[-1]]
                kernels[before[-1]].applies += (Request(spec, offset) for spec in specs)
    return list(kernels.values())


def _definitions(text: str) -> Iterator[tuple[str, int]]:
    for found in _DEFINITION.finditer(text):
        yield found[1], text.count("\n", 0, found.start()) + 1
