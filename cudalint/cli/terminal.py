"""Writing to a terminal or a pipe: colour, and users' text made harmless."""

import os
import sys
from typing import TextIO

_STYLES = {"error": "1;31", "warning": "1;33", "hint": "1;36", "frame": "1;34", "bold": "1"}
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class Painter:
    """Colours text for a terminal, minding `NO_COLOR` and `FORCE_COLOR`."""

    def __init__(self, stream: TextIO) -> None:
        is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        is_wanted = is_terminal or os.environ.get("FORCE_COLOR", "0") not in ("", "0")
        self._is_on = is_wanted and not os.environ.get("NO_COLOR")

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._is_on else text


def printable(text: str) -> str:
    """`text` on one line, without the characters that would control a terminal."""
    return "".join(
        each if each.isprintable() else " " if each.isspace() else _REPLACEMENT for each in text
    )


def write(text: str, stream: TextIO | None = None) -> None:
    """Prints `text`, with a stand-in for any character that the stream's encoding lacks."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream)


def print_error(message: str) -> None:
    write(f"{Painter(sys.stderr)('error', 'error')}: {printable(message)}", sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
