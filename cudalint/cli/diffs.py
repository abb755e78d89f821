"""Printing a unified diff."""

import sys

from cudalint.cli.terminal import Painter, printable, write

_STYLES = {"+": "added", "-": "removed", "@": "frame"}


def write_diff(diff: str, *, is_for_reading: bool = False) -> None:
    """What is for reading may end up in a log, or pass through pre-commit to a terminal."""
    if (is_for_reading or sys.stdout.isatty()) and diff:
        paint = Painter(sys.stdout)
        for line in diff.removesuffix("\n").split("\n"):
            shown = printable(line.expandtabs(4)).rstrip()
            write(paint(_STYLES[line[0]], shown) if line[:1] in _STYLES else shown)
    else:
        # Byte for byte, so that `patch` takes it whatever the encoding and the line ends.
        sys.stdout.flush()
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
    sys.stdout.flush()
