"""Where a project starts."""

import os

from cudalint.project.database import USUAL_PLACES
from cudalint.project.paths import upwards
from cudalint.project.settings import SettingsFinder

_MARKERS = (".git", *USUAL_PLACES)


def find_root(folder: str, fallback: str, settings: SettingsFinder) -> str:
    """The nearest of `folder` and its parents with settings, a compile database or `.git`."""
    settings_folder = os.path.dirname(settings.for_folder(folder).path)
    for each in upwards(folder):
        if each == settings_folder or any(os.path.exists(os.path.join(each, m)) for m in _MARKERS):
            return each
    return fallback
