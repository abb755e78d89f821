"""Programs with selectors and without, in one build for the CPU device."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from rewriting.batches import _NoPlaces

from cudalint.search.dispatch.support import HEADER
from cudalint.verify.cpu.build import build
from cudalint.verify.cpu.child import memory_file, run_child
from cudalint.verify.cpu.toolchain import Toolchain
from cudalint.verify.device import Limits
from cudalint.verify.nvcc import find_nvcc

FIXTURES = Path(__file__).parents[2] / "fixtures" / "dispatch"
PROGRAMS = Path(__file__).parent / "programs"
METHODS = [
    *(
        f"mode={mode},flow={flow}"
        for mode in ("productive", "hybrid")
        for flow in ("sync", "async")
    ),
    "mode=swap,flow=sync",
]
"""Every legal pair, as a selector that was written with sandboxes takes them at run time."""

_CHOICE = re.compile(r"chose (\d+) .*: (\w+), (\w+), profiled (\d+) of (\d+) blocks, (\d+) slices")


@dataclass(frozen=True)
class Choice:
    winner: int
    method: str
    share: float
    slices_meanwhile: int


@dataclass(frozen=True)
class Output:
    stdout: str
    log: str

    @property
    def choices(self) -> list[Choice]:
        return [
            Choice(int(winner), f"mode={mode},flow={flow}", int(part) / int(whole), int(slices))
            for winner, mode, flow, part, whole, slices in _CHOICE.findall(self.log)
        ]

    @property
    def reasons(self) -> list[str]:
        """For each launch, in order."""
        found = re.findall(r"^cudalint dispatch: [^:]+: (ran .*|chose)", self.log, re.MULTILINE)
        return [each.rpartition(": ")[2] for each in found]


def project_with(source: Path, folder: Path) -> Path:
    """A copy of the program, in a project of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cudalint.toml").touch()
    shutil.copy(FIXTURES / "harness.h", folder)
    return Path(shutil.copy(source, folder))


class Bundle:
    def __init__(self, folder: Path, sources: Mapping[str, Path], prelude: str = "") -> None:
        """Each is put in a namespace of its name. `prelude` must include their headers."""
        header = next(x for each in sources.values() if (x := each.with_name(HEADER)).exists())
        lines = [prelude, f'#include "{header}"', f'#include "{FIXTURES / "harness.h"}"']
        for name, path in sources.items():
            text = re.sub(r'#include ".*"', "", path.read_text())
            lines += [f"namespace {name} {{", f'#line 1 "{path}"', text, "}"]
            lines += (f"#undef {each}" for each in re.findall(r"#define (\w+)", text))
        lines.append("int main(int count, char** words) {")
        lines += (
            f'if (!strcmp(words[1], "{name}")) return {name}::main(count - 1, words + 1);'
            for name in sources
        )
        self.source = folder / "bundle.cu"
        self.source.write_text("\n".join([*lines, "}", ""]))
        self._binary = build(Toolchain(), self.source, folder, 90, ["-include", "cuda_runtime.h"])

    def run(self, name: str, arguments: Sequence[object] = (), setting: str = "") -> Output:
        """It fails on any fault, such as a race, an access out of bounds or a refused launch."""
        with (
            memory_file() as stdout,
            memory_file() as stderr,
            patch.dict(os.environ, CUDALINT_DISPATCH=f"log,{setting}"),
        ):
            ending = run_child(
                replace(self._binary, places=_NoPlaces()),
                Limits(),
                arguments=[name, *map(str, arguments)],
                stdout=stdout,
                stderr=stderr,
            )
            output = Output(*(os.pread(x.fileno(), 1 << 20, 0).decode() for x in (stdout, stderr)))
        faults = [each.message for each in ending.report.faults]
        assert (ending.status, faults) == (0, []), (faults, name, setting, output.log)
        return output


def nvcc_complaints(*arguments: object) -> str:
    """Its errors and warnings; none where there is no nvcc."""
    if not (nvcc := find_nvcc()):
        return ""
    command = [nvcc, "-arch=sm_90", "-Xcompiler=-Wall", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout + result.stderr or "it failed" * bool(result.returncode)
