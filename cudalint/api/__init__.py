"""The typed functions that the command line and other programs call."""

from cudalint.api.checking import check
from cudalint.api.manual import explain, rule_summaries
from cudalint.api.report import Block, Diagnostic, FileError, KernelStatus, Location, Report

__all__ = [
    "Block",
    "Diagnostic",
    "FileError",
    "KernelStatus",
    "Location",
    "Report",
    "check",
    "explain",
    "rule_summaries",
]
