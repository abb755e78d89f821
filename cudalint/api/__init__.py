"""The typed functions that the command line and other programs call."""

from cudalint.api.checking import check
from cudalint.api.manual import explain, rewrite_summaries, rule_summaries
from cudalint.api.report import Block, Diagnostic, FileError, Fix, KernelStatus, Location, Report

__all__ = [
    "Block",
    "Diagnostic",
    "FileError",
    "Fix",
    "KernelStatus",
    "Location",
    "Report",
    "check",
    "explain",
    "rewrite_summaries",
    "rule_summaries",
]
