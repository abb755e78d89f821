"""A file as an editor has it, in a project that is read from disk only once."""

from collections.abc import Mapping
from typing import NamedTuple

from cudalint.api.options import Overrides
from cudalint.api.targets import Projects, Target
from cudalint.project import Index
from cudalint.source import SourceFile


class Snapshot(NamedTuple):
    path: str
    buffers: Mapping[str, bytes]
    """The text of every open file, by real path, as UTF-8."""
    folder: str
    """The project's root, unless something nearer marks one."""
    epoch: int
    """It changes whenever a file on disk may have."""


_projects: dict[int, Projects] = {}
_drafted: dict[Index, Index] = {}
"""For each project as it is on disk, how it was last seen with the open files."""


def target_in(snapshot: Snapshot) -> Target:
    path, buffers, fallback, epoch = snapshot
    if epoch not in _projects:
        _projects.clear()
        _drafted.clear()
        _projects[epoch] = Projects(Overrides())
    projects = _projects.pop(epoch)  # If the settings are bad, they are to be read again.
    target = projects.target(path, fallback)
    _projects[epoch] = projects
    index = _drafted.get(target.project, target.project)
    drafts = [
        SourceFile(name, b"").with_data(data)
        for name, data in buffers.items()
        if name not in index.sources or index.sources[name].data != data
    ]
    _drafted[target.project] = index.with_drafts(drafts) if drafts else index
    return target._replace(path=path, project=_drafted[target.project])
