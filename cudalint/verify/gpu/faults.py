"""Reading a fault out of what the driver says."""

import re
from dataclasses import replace

from cudalint.verify.device import Fault, FaultKind, Place

# pycuda's exceptions carry no error code, only cuGetErrorString's text.
_KINDS: tuple[tuple[str, FaultKind], ...] = (
    ("illegal memory access", "out-of-bounds"),
    ("misaligned address", "misaligned"),
    ("assert", "assertion"),
    ("timed out", "timeout"),
    ("illegal instruction", "crash"),
    ("launch failure", "crash"),
    ("cuLaunchKernel", "launch"),
)
_FAILED_ASSERTION = re.compile(
    r"^(?P<path>.+?):(?P<line>\d+): .*block: \[(?P<block>[\d,]+)\], "
    r"thread: \[(?P<thread>[\d,]+)\] Assertion `(?P<condition>.*)` failed",
    re.M,
)


def driver_fault(error: Exception) -> Fault:
    kind: FaultKind = next((kind for words, kind in _KINDS if words in str(error)), "crash")
    lead = "the driver refused the launch" if kind == "launch" else "the driver stopped the kernel"
    return Fault(kind, f"{lead}: {reason(error)}")


def reason(error: Exception) -> str:
    """Without the name of the call, which is only the one that happened to notice."""
    return " ".join(str(error).split("failed: ", 1)[-1].split()).removesuffix(" -")


def with_assertion(fault: Fault, printed: str) -> Fault:
    """The driver names a failed assertion only on the standard error of its process."""
    found = _FAILED_ASSERTION.search(printed)
    if fault.kind != "assertion" or found is None:
        return fault
    thread, block = (found[name].replace(",", ", ") for name in ("thread", "block"))
    return replace(
        fault,
        message=f"thread ({thread}) of block ({block}) failed the assertion `{found['condition']}`",
        place=Place(found["path"], int(found["line"])),
    )
