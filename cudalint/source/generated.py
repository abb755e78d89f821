"""The comments that enclose what `dispatch` wrote, which is neither reported on nor rewritten."""

import re
from collections.abc import Iterator

from cudalint.source import SourceFile, Span

_BEGIN = re.compile(r"(?:(?:\r\n?|\n)[ \t]*){0,2}// BEGIN (\S+): `cudalint dispatch` [ \w]*`(\S+)`")


def markers(selector: str, kernel: str) -> tuple[list[str], list[str]]:
    first = [
        f"// BEGIN {selector}: `cudalint dispatch` made these copies of `{kernel}`.",
        "// Run it again when that kernel or its block changes. It replaces everything up to END.",
    ]
    return first, [f"// END {selector}"]


def markers_in(source: SourceFile) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    """Each opening one, whose groups are the selector and the kernel, and what closes it."""
    for begin in _BEGIN.finditer(source.latin1) if b"// BEGIN " in source.data else ():
        ending = re.compile(rf"// END {re.escape(begin[1])}(?!\S)")
        yield begin, ending.search(source.latin1, begin.end())


def is_enclosed(source: SourceFile, span: Span) -> bool:
    return any(end and begin.end() <= span.start < end.start() for begin, end in markers_in(source))
