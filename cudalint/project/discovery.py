"""Finding source files under a folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator

CUDA_SUFFIXES = (".cu", ".cuh")
HEADER_SUFFIXES = (".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc")
SOURCE_SUFFIXES = (".cu", ".c", ".cc", ".cpp", ".cxx", *HEADER_SUFFIXES)

_NOT_THE_USERS = frozenset({"node_modules", "site-packages", "__pycache__", "CMakeFiles"})
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})


def is_header(path: str) -> bool:
    return path.lower().endswith(HEADER_SUFFIXES)


def find_sources(
    top: str,
    is_excluded: Callable[[str], bool] = lambda _: False,
    on_error: Callable[[str, OSError], object] = lambda *_: None,
) -> Iterator[str]:
    """C, C++ and CUDA files, shallowest first.

    Hidden folders, environments and links to folders are left out.
    """
    pending = deque([top])
    while pending:
        folder = pending.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            on_error(folder, error)
            continue
        if folder != top and any(entry.name in _ENVIRONMENT_MARKERS for entry in entries):
            continue
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _NOT_THE_USERS and not is_excluded(entry.path):
                    pending.append(entry.path)
            elif entry.name.lower().endswith(SOURCE_SUFFIXES) and not is_excluded(entry.path):
                yield entry.path
