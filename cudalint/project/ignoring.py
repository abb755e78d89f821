"""`.gitignore`, and `.git/info/exclude`."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

from cudalint.errors import CudalintError
from cudalint.project.paths import upwards
from cudalint.source import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_Rules: TypeAlias = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Each with the folder that it starts at, the nearest first."""

IGNORE_FILES = (".gitignore", os.path.join(".git", "info", "exclude"))


class GitIgnore:
    """What git would ignore under one folder, which is itself taken to be wanted."""

    def __init__(self, top: str) -> None:
        self._top = top
        self._rules: dict[str, _Rules] = {}
        self._repository = next(filter(_is_repository, upwards(top)), top)
        self._folders = {top: False}

    def ignores(self, path: str, *, is_folder: bool = False) -> bool:
        """`path` is absolute, and no folder in it is a link."""
        folder = os.path.dirname(path)
        if not path.startswith(os.path.join(self._top, "")):
            return False
        if folder not in self._folders:
            self._folders[folder] = self.ignores(folder, is_folder=True)
        return self._folders[folder] or self._matches(path, is_folder=is_folder)

    def _matches(self, path: str, *, is_folder: bool) -> bool:
        for start, rules in self._rules_in(os.path.dirname(path)):
            verdict = rules.check_file(path.removeprefix(start) + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False

    def _rules_in(self, folder: str) -> _Rules:
        if folder not in self._rules:
            is_first = folder == self._repository or _is_repository(folder)
            above = () if is_first else self._rules_in(os.path.dirname(folder))
            if above and self._is_on_the_way_in(folder) and self._matches(folder, is_folder=True):
                above = ()
            found = (_read(os.path.join(folder, name)) for name in IGNORE_FILES)
            own = ((os.path.join(folder, ""), each) for each in found if each)
            self._rules[folder] = (*own, *above)
        return self._rules[folder]

    def _is_on_the_way_in(self, folder: str) -> bool:
        return os.path.join(self._top, "").startswith(os.path.join(folder, ""))


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _read(path: str) -> "GitIgnoreSpec | None":
    try:
        lines = [each for each in read_text(path).splitlines() if each[:1] not in ("", "#")]
    except CudalintError:
        return None
    if not lines:
        return None
    from pathspec import GitIgnoreSpec  # It is slow to import.

    usable = []
    for line in lines:
        with suppress(ValueError):  # Git too passes over a line that it cannot use.
            GitIgnoreSpec.from_lines([line])
            # To pathspec, `a/**` matches `a/` itself.
            usable.append(line + "/*" * line.endswith("/**"))
    return GitIgnoreSpec.from_lines(usable)
