"""Writing to a terminal or a pipe: colour, and users' text made harmless."""

import os
import sys
import time
from typing import Self, TextIO

_STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "hint": "1;36",
    "success": "1;32",
    "added": "32",
    "removed": "31",
    "frame": "1;34",
    "bold": "1",
}
_QUIET_SECONDS = 10
_SECONDS_BEFORE_A_BAR = 1.0
_BAR_WIDTH = 30
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class Painter:
    """Colours text for a terminal, minding `NO_COLOR` and `FORCE_COLOR`."""

    def __init__(self, stream: TextIO) -> None:
        is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        is_wanted = is_terminal or os.environ.get("FORCE_COLOR", "0") not in ("", "0")
        self._is_on = is_wanted and not os.environ.get("NO_COLOR")

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._is_on else text


class Progress:
    """One line that is rewritten on a terminal. Elsewhere, a line now and then."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._last = time.monotonic()

    def show(self, step: str) -> None:
        if self._is_terminal:
            _rewrite_line(step)
        elif time.monotonic() - self._last > _QUIET_SECONDS:
            self._last = time.monotonic()
            write(printable(step), sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            self.show("")


class ProgressBar:
    """It shows only on a terminal, and only once the work has taken a while."""

    def __init__(self) -> None:
        self._is_wanted = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._due = time.monotonic() + _SECONDS_BEFORE_A_BAR
        self._is_shown = False

    def show(self, done: int, total: int) -> None:
        if self._is_wanted and total > 1 and time.monotonic() >= self._due:
            self._is_shown = True
            bar = "#" * (_BAR_WIDTH * done // total)
            _rewrite_line(f"[{bar:{_BAR_WIDTH}}] {done}/{total} files")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            _rewrite_line("")


def _rewrite_line(text: str) -> None:
    print(f"\r\x1b[K{printable(text)[:79]}", end="", file=sys.stderr, flush=True)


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


def write_json(document: object) -> None:
    import json

    print(json.dumps(document, indent=2).replace("\x7f", "\\u007f"))


def print_error(message: str) -> None:
    write(f"{Painter(sys.stderr)('error', 'error')}: {printable(message)}", sys.stderr)
