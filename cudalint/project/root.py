"""Where a project starts."""

import os
from collections.abc import Iterator

from cudalint.project.settings import SettingsFinder

_MARKERS = (".git", "compile_commands.json", os.path.join("build", "compile_commands.json"))


def find_root(folder: str, fallback: str, settings: SettingsFinder) -> str:
    """The nearest of `folder` and its parents with settings, a compile database or `.git`."""
    settings_folder = os.path.dirname(settings.for_folder(folder).path)
    for each in _upwards(folder):
        if each == settings_folder or any(os.path.exists(os.path.join(each, m)) for m in _MARKERS):
            return each
    return fallback


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
