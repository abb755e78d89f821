"""Builds many programs as one, each in a namespace, since starting a compiler is most of its time.

Each still runs in a process of its own, so a fault belongs to one program.
"""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from cudalint.verify.cpu.build import Binary, build
from cudalint.verify.cpu.child import memory_file, run_child
from cudalint.verify.cpu.toolchain import Toolchain
from cudalint.verify.device import BuildError, Limits
from cudalint.verify.nvcc import find_nvcc
from rewriting.programs import Program

_INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.+?)[>"]')
_DEFINE = re.compile(r"^\s*#\s*define\s+(\w+)", re.MULTILINE)
_COMPUTE_CAPABILITY = 90

Batch = Mapping[int, Program]


@dataclass(frozen=True)
class Run:
    stdout: str = ""
    trouble: str | None = None
    """A build error, a fault or an exit status."""

    def difference_from(self, original: "Run") -> str | None:
        pairs = zip_longest(original.stdout.splitlines(), self.stdout.splitlines())
        differences = (f"printed `{new}`, not `{old}`" for old, new in pairs if old != new)
        return self.trouble or next(differences, None)


def run_on_cpu(programs: Sequence[Program]) -> list[Run]:
    runs = {}

    def build_and_run(batch: Batch, source: Path) -> None:
        options = ["-include", "cuda_runtime.h", *_include_options(batch)]
        binary = build(Toolchain(), source, source.parent, _COMPUTE_CAPABILITY, options)
        for number in batch:
            run = _run(replace(binary, places=_NoPlaces()), number)
            runs[number] = _run(binary, number) if run.trouble else run

    errors = _build_errors(dict(enumerate(programs)), build_and_run)
    runs.update({number: Run(trouble=f"CPU build: {error}") for number, error in errors.items()})
    return [runs[number] for number in range(len(programs))]


def nvcc_errors(programs: Sequence[Program], *, syntax_only: bool = False) -> list[str | None]:
    """None for each program that compiles, and for all where there is no nvcc."""
    nvcc = find_nvcc()
    stage = ["-ptx", "-fdevice-syntax-only"] if syntax_only else ["-cubin"]

    def compile_batch(batch: Batch, source: Path) -> None:
        flags = [f"-arch=sm_{_COMPUTE_CAPABILITY}", "-w", *stage, *_include_options(batch)]
        result = subprocess.run(
            [nvcc, *flags, source], cwd=source.parent, capture_output=True, text=True
        )
        if result.returncode:
            raise BuildError("nvcc: " + " ".join((result.stdout + result.stderr).split())[:300])

    errors = _build_errors(dict(enumerate(programs)), compile_batch) if nvcc else {}
    return [errors.get(number) for number in range(len(programs))]


def _build_errors(batch: Batch, attempt: Callable[[Batch, Path], None]) -> dict[int, str]:
    """Tries again without each program that does not build."""
    if not batch:
        return {}
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch).resolve() / "batch.cu"
            source.write_text(_joined(batch))
            attempt(batch, source)
    except BuildError as error:
        message = str(error)
    else:
        return {}
    if len(batch) == 1:
        return dict.fromkeys(batch, message)
    if blamed := re.search(r"program_(\d+)/", message):
        number = int(blamed[1])
        rest = {other: program for other, program in batch.items() if other != number}
        return {number: message} | _build_errors(rest, attempt)
    items = list(batch.items())
    return _build_errors(dict(items[::2]), attempt) | _build_errors(dict(items[1::2]), attempt)


class _NoPlaces:
    """Finding the line of every access takes longer than the run, and only a fault needs it."""

    def look_up(self, sites: object) -> None:
        pass

    def of(self, site: int) -> None:
        return None


def _run(binary: Binary, number: int) -> Run:
    with memory_file() as stdout:
        ending = run_child(binary, Limits(), arguments=[str(number)], stdout=stdout)
        stdout.seek(0)
        text = stdout.read().decode(errors="replace")
    for fault in ending.report.faults:
        place = f" at {Path(fault.place.path).name}:{fault.place.line}" if fault.place else ""
        return Run(text, f"{fault.kind}{place}: {fault.message}")
    return Run(text, f"exit status {ending.status}" if ending.status else None)


def _include_options(batch: Batch) -> list[str]:
    return sorted({f"-I{header.parent}" for each in batch.values() for header in each.library})


def _joined(batch: Batch) -> str:
    includes = {"#include <stdlib.h>": None}
    lines = []
    for number, program in batch.items():
        lines.append(f"namespace program_{number} {{")
        # Definitions go last, so that a launch sees only the prototype that it would on its own.
        sources = [name for name in program.files if name.endswith(".cu")]
        seen: set[str] = set()
        for name in sorted(sources, key=lambda name: (name != "main.cu", name)):
            for line in _inlined(program, name, f"program_{number}", seen):
                if _INCLUDE.match(line):
                    includes[line] = None
                    line = ""
                lines.append(line)
        lines.append("}")
        lines += (f"#undef {name}" for name in _DEFINE.findall("\n".join(program.files.values())))
    lines += ['#line 1 "batch.cu"', "int main(int, char** arguments) {"]
    lines += (f"  if (atoi(arguments[1]) == {n}) return program_{n}::main();" for n in batch)
    return "\n".join([*includes, *lines, "}", ""])


def _inlined(program: Program, name: str, folder: str, seen: set[str]) -> Iterator[str]:
    if name in seen:
        return
    seen.add(name)
    yield f'#line 1 "{folder}/{name}"'
    for number, line in enumerate(program.files[name].splitlines(), 1):
        included = _INCLUDE.match(line)
        if included and included[1] in program.files:
            yield from _inlined(program, included[1], folder, seen)
            yield f'#line {number + 1} "{folder}/{name}"'
        else:
            yield "" if line == "#pragma once" else line
