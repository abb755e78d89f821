"""Finds what a profiler would in CUDA kernels, with no GPU and no toolkit."""

from cudalint.api import (
    Block,
    Diagnostic,
    FileError,
    Fix,
    KernelStatus,
    Location,
    Report,
    check,
    explain,
)
from cudalint.errors import CudalintError

__version__ = "0.1.0"

__all__ = [
    "Block",
    "CudalintError",
    "Diagnostic",
    "FileError",
    "Fix",
    "KernelStatus",
    "Location",
    "Report",
    "check",
    "explain",
]
