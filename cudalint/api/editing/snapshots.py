"""A file as an editor has it, in a project that is read from disk only once."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from cudalint.api.options import Overrides, combine
from cudalint.api.targets import Target
from cudalint.frontend.parse import is_stubbed
from cudalint.project import Index, SettingsFinder, find_root
from cudalint.source import SourceFile


class Snapshot(NamedTuple):
    path: str
    buffers: Mapping[str, bytes]
    """The text of every open file, by real path, as UTF-8."""
    folder: str
    """The project's root, unless something nearer marks one."""
    epoch: int
    """It changes whenever a file on disk may have."""


_indexes: dict[tuple[int, str, tuple[str, ...]], Index] = {}


def target_in(snapshot: Snapshot) -> Target:
    path, buffers, fallback, epoch = snapshot
    settings, folder = SettingsFinder(), os.path.dirname(path)
    options = combine(settings.for_folder(folder), Overrides())
    key = epoch, find_root(folder, fallback, settings), options.include
    for outdated in [each for each in _indexes if each[0] != epoch]:
        del _indexes[outdated]
    index = _indexes.get(key) or Index(*key[1:], is_stubbed)
    drafts = [
        SourceFile(name, b"").with_data(data)
        for name, data in buffers.items()
        if name not in index.sources or index.sources[name].data != data
    ]
    _indexes[key] = index.with_drafts(drafts) if drafts else index
    return Target(path, path, options, _indexes[key])
