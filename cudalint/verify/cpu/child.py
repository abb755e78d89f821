"""Runs a binary in a child process."""

import os
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from cudalint.verify.cpu.build import Binary
from cudalint.verify.cpu.plan import setting
from cudalint.verify.cpu.report import Report, read_report
from cudalint.verify.device import Fault, Limits

_GRACE_SECONDS = 3
"""The child keeps its own time, which lets it say where it was. This is in case it cannot."""


@dataclass(frozen=True)
class Ending:
    status: int
    report: Report


def memory_file() -> BinaryIO:
    return open(os.memfd_create("cudalint"), "r+b")


def run_child(
    binary: Binary,
    limits: Limits,
    *,
    arguments: Sequence[str] = (),
    launch_plan: bytes = b"",
    buffers: Sequence[str] = (),
    inherited_files: Sequence[int] = (),
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
) -> Ending:
    with memory_file() as plan, memory_file() as records:
        plan.write(setting(binary, limits, records.fileno()) + launch_plan)
        plan.seek(0)
        last_fault = None
        try:
            status = subprocess.run(
                [binary.path, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout or subprocess.DEVNULL,
                stderr=stderr or subprocess.DEVNULL,
                pass_fds=(plan.fileno(), records.fileno(), *inherited_files),
                env={**os.environ, "CUDALINT_PLAN": str(plan.fileno())},
                timeout=min(limits.seconds + _GRACE_SECONDS, 1e6),
            ).returncode
            if status < 0:
                last_fault = Fault("crash", f"the process was ended: {signal.strsignal(-status)}")
        except subprocess.TimeoutExpired:
            status = -signal.SIGKILL
            last_fault = Fault("timeout", f"it was still running after {limits.seconds:g} s")
        records.seek(0)
        report = read_report(records.read().decode(errors="replace"), buffers, binary.places)
    if last_fault:
        report = replace(report, faults=(*report.faults, last_fault))
    return Ending(status, report)
