"""Runs a small whole program, host code and all."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from cudalint.verify.cpu.build import build
from cudalint.verify.cpu.child import memory_file, run_child
from cudalint.verify.cpu.toolchain import Toolchain
from cudalint.verify.device import Counts, Fault, Limits, Place

_DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class ProgramOutcome:
    status: int
    """Not zero after a fault other than a race or a refused launch."""
    stdout: str
    stderr: str
    faults: tuple[Fault, ...]
    counts: Counts
    """Over all its launches."""
    counts_by_place: Mapping[Place, Counts]


def run_program(
    path: str | os.PathLike[str],
    *,
    include_folders: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    arguments: Sequence[str] = (),
    limits: Limits = _DEFAULT_LIMITS,
    compute_capability: int = 90,
) -> ProgramOutcome:
    """Each of `defines` is `NAME` or `NAME=value`. It raises `BuildError` or `MissingToolError`."""
    options = [
        *("-include", "cuda_runtime.h"),
        *(f"-I{os.path.abspath(each)}" for each in include_folders),
        *(f"-D{each}" for each in defines),
    ]
    with (
        tempfile.TemporaryDirectory(prefix="cudalint-") as folder,
        memory_file() as stdout,
        memory_file() as stderr,
    ):
        binary = build(Toolchain(), Path(path), Path(folder).resolve(), compute_capability, options)
        ending = run_child(binary, limits, arguments=arguments, stdout=stdout, stderr=stderr)
        report = ending.report
        return ProgramOutcome(
            ending.status,
            _text_of(stdout),
            _text_of(stderr),
            report.faults,
            report.counts,
            report.counts_by_place,
        )


def _text_of(file: BinaryIO) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
