"""From addresses in an executable back to lines in the user's files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from cudalint.verify.cpu.toolchain import Toolchain, run_tool
from cudalint.verify.device import Place

_LINE_MARKER = re.compile(rb'\n# \d+ "((?:[^"\\\n]|\\.)*)"([ \d]*)')
_FRAME = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")
_SYSTEM_HEADER_FLAG = b"3"


def user_paths(preprocessed: bytes) -> frozenset[str]:
    """The files that the text came from, other than library headers."""
    return frozenset(
        os.fsdecode(re.sub(rb"\\(.)", rb"\1", path))
        for path, flags in set(_LINE_MARKER.findall(b"\n" + preprocessed))
        if _is_users(path, flags)
    )


def user_spans(preprocessed: bytes) -> Iterator[tuple[int, int]]:
    """Where the text of those files starts and ends."""
    start = None
    for marker in _LINE_MARKER.finditer(preprocessed):
        if _is_users(marker[1], marker[2]):
            start = marker.end() if start is None else start
        elif start is not None:
            yield start, marker.start()
            start = None
    if start is not None:
        yield start, len(preprocessed)


def _is_users(path: bytes, flags: bytes) -> bool:
    return _SYSTEM_HEADER_FLAG not in flags and not path.startswith(b"<")


class Places:
    def __init__(self, toolchain: Toolchain, executable: Path, paths: Iterable[str]) -> None:
        self._command = (toolchain.addr2line, "--addresses", "--inlines", "-e", executable)
        self._folder = executable.parent
        # Debug information has relative paths joined to the folder of the build.
        self._paths = {os.path.normpath(self._folder / path): path for path in paths}
        self._frames: dict[int, list[Place]] = {0: []}
        self._innermost_lines: dict[int, int] = {}

    def look_up(self, sites: Iterable[int]) -> None:
        """Sites are return addresses, so the call is just before each."""
        unknown = set(sites) - self._frames.keys()
        if not unknown:
            return
        request = "".join(f"{site - 1:#x}\n" for site in unknown).encode()
        found: dict[int, list[Place]] = {site: [] for site in unknown}
        site = 0
        for line in os.fsdecode(run_tool(self._command, self._folder, request).stdout).split("\n"):
            if re.fullmatch(r"0x[0-9a-f]+", line):
                site = int(line, 16) + 1
            elif frame := _FRAME.fullmatch(line):
                self._innermost_lines.setdefault(site, int(frame[2]))
                path = self._paths.get(os.path.normpath(self._folder / frame[1]))
                if path is not None:
                    found[site].append(Place(path, int(frame[2])))
        self._frames.update(found)

    def innermost_line(self, site: int) -> int | None:
        """In whatever file."""
        return self._innermost_lines.get(site)

    def of(self, site: int) -> Place | None:
        """The innermost line that is the user's."""
        return next(iter(self._frames[site]), None)

    def telling_apart(self, site: int, other: int) -> tuple[Place | None, Place | None]:
        """For two calls of one helper, the lines of the calls."""
        for place, other_place in zip_longest(self._frames[site], self._frames[other]):
            if place and other_place and place != other_place:
                return place, other_place
        return self.of(site), self.of(other)
