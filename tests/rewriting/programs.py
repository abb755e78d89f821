"""A program as text in memory, and what a rewrite makes of it."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cudalint.api.rewriting import rewrite

FIXTURES = Path(__file__).parents[2] / "fixtures" / "rewrites"
DIGEST = FIXTURES / "digest.h"
COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


class BrokenPromiseError(Exception):
    """The result is wrong in a way that shows without building it."""


@dataclass(frozen=True)
class Program:
    files: Mapping[str, str]
    """By name. One has `main`, which returns a value."""
    library: tuple[Path, ...] = (DIGEST,)
    """Headers that no rewrite has reason to change, and that many programs can share."""

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_bytes(text.encode())
        for header in self.library:
            shutil.copy(header, folder)


@dataclass(frozen=True)
class Refused:
    file: str
    line: int
    reason: str


def read_program(path: Path) -> Program:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return Program({each.name: each.read_bytes().decode() for each in paths})


def rewritten(program: Program, file: str, kernel: str, spec: str) -> Program | Refused:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        program.write(folder)
        (folder / "cudalint.toml").touch()
        result = rewrite(folder / file, kernel=kernel, apply=[spec])
        on_disk = {name: (folder / name).read_bytes().decode() for name in program.files}
    _require(on_disk == program.files, "a file was written unasked")
    if refusal := result.refusal:
        _require(not result.changes and result.exit_status == 1, "a refusal with changes")
        _require(refusal.reason and refusal.line >= 1, "a refusal with no reason or no line")
        return Refused(Path(refusal.path).name, refusal.line, refusal.reason)

    _require(result.changes and result.diff and result.exit_status == 0, "nothing was changed")
    _require(result.safety == "safe" or result.assumptions, "unsafe, but assumes nothing")
    files = dict(program.files)
    for change in result.changes:
        name = Path(change.path).name
        _require(change.before.decode() == files.get(name), f"an unexpected change to {name}")
        files[name] = change.after.decode()
        _require_the_style_kept(program.files[name], files[name])
    return replace(program, files=files)


def _require_the_style_kept(before: str, after: str) -> None:
    lost = [each for each in COMMENT.findall(before) if each not in after]
    _require(not lost, f"comments were lost: {lost}")
    line_ends = [set(re.findall(r"\r?\n", text)) for text in (before, after)]
    _require(line_ends[0] == line_ends[1], "line ends were changed")


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise BrokenPromiseError(complaint)
