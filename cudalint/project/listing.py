"""The source files under a project's root, as they are on disk."""

import os
import re
from collections import defaultdict
from functools import cached_property
from itertools import islice

from cudalint.project.database import Database
from cudalint.project.discovery import find_sources
from cudalint.source import Sources

KERNEL_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:[^\n\\]|\\\r?\n)*?__global__")
_MOST_FILES = 50_000


class Listing:
    """Nothing is read until it is needed, and then only once."""

    def __init__(self, root: str, database: Database) -> None:
        self._database = database
        self.sources = Sources()
        self._root = root
        self._holders: dict[str, list[str]] = {}
        self._real_files: dict[tuple[str, str], str | None] = {}

    @cached_property
    def files(self) -> list[str]:
        found = islice(find_sources(self._root), _MOST_FILES)
        real = (os.path.realpath(path) if os.path.islink(path) else path for path in found)
        # The build may launch a kernel from outside the root.
        return list(dict.fromkeys([*real, *self._database.cuda_files]))

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self.files:
            files[os.path.basename(path)].append(path)
        return files

    @cached_property
    def kernel_marks(self) -> dict[bytes, str]:
        """The macros that stand for `__global__`, each with a file that defines it."""
        paths = self.containing("__global__")
        return {name: x for x in paths for name in KERNEL_MACRO.findall(self.sources[x].data)}

    def containing(self, text: str) -> list[str]:
        if text not in self._holders:
            wanted = os.fsencode(text)
            self._holders[text] = [each for each in self.files if wanted in self.sources[each].data]
        return self._holders[text]

    def real_file(self, folder: str, name: str) -> str | None:
        if (folder, name) not in self._real_files:
            path = os.path.join(folder, name)
            found = os.path.realpath(path) if os.path.isfile(path) else None
            self._real_files[folder, name] = found
        return self._real_files[folder, name]
