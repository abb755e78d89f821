"""Which files include which, and which mention a name. It narrows a search and decides nothing."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from cudalint.errors import CudalintError
from cudalint.project.database import Database
from cudalint.project.discovery import is_header
from cudalint.project.flags import Flags, macro_name
from cudalint.project.ignoring import GitIgnore
from cudalint.project.includes import Include, Resolver
from cudalint.project.listing import Listing
from cudalint.project.paths import distance
from cudalint.project.settings import SettingsFinder
from cudalint.source import SourceFile, Sources

_KERNEL_NAME = re.compile(rb"__global__[^;{}]*?\b(?!__)(\w+)\s*\([^;{()]*\)\s*\{")
_ANY_KERNEL_MARK = "\0"
"""No file holds this text. On a trail, it says only that all files were looked at."""


class Trail(NamedTuple):
    """All that an index was asked for."""

    files: set[str]
    texts: set[str]
    """Those that every file was searched for."""


class Index:
    """The files under a project's root, each read when it is first needed."""

    def __init__(
        self,
        root: str,
        include_folders: Sequence[str],
        is_provided: Callable[[str], bool],
        database: Database | None = None,
    ) -> None:
        """`is_provided` says whether a header's name or a folder is one that is not the user's."""
        self.root = root
        self.database = database or Database()
        self.listing = Listing(root, self.database)
        self.settings = SettingsFinder()
        self.git = GitIgnore(root)
        self.sources = Sources(self.listing.sources)
        self._resolver = Resolver(self.listing, self.database, include_folders, is_provided)
        self._is_provided = is_provided
        self._trail = Trail(set(), set())
        self._drafts: dict[str, SourceFile] = {}
        self._includes: dict[str, list[Include]] = {}
        self._includers: dict[str, list[str]] = {}
        self._all_includers: dict[str, list[str]] | None = None

    def preload(self, paths: Iterable[str] = ()) -> None:
        """Does now what the worker for each of these files would otherwise do again."""
        self._all_includers = defaultdict(list)
        for path in self.listing.files:
            for included in dict.fromkeys(each.path for each in self.includes_of(path)):
                self._all_includers[included].append(path)
        reached = Counter(each for path in paths for each in self.reached_from(path))
        for source in (self.sources[path] for path, count in reached.items() if count > 2):
            _ = source.code, source.directives
        _ = self.listing.kernel_marks

    def with_drafts(self, drafts: Iterable[SourceFile]) -> "Index":
        """The project as it would be with these files saved."""
        changed, by_path = copy(self), {each.path: each for each in drafts}
        changed.sources = Sources(self.sources.behind, {**self.sources, **by_path})
        changed._drafts = self._drafts | by_path
        changed._includes = {k: v for k, v in self._includes.items() if k not in by_path}
        changed._includers = {}
        return changed

    def watched(self) -> "tuple[Index, Trail]":
        """The same project, and a record of what is asked of it and of its drafts."""
        same, trail = copy(self), Trail(set(), set())
        same.sources = Sources(Sources(self.sources, asked=trail.files), self._drafts)
        same._trail, same._includers = trail, {}
        return same, trail

    def flags_of(self, path: str) -> Flags:
        """A file that the build does not compile by itself takes those of one that includes it."""
        if self.database and path not in self.database:
            path = next((each for each in self.units_with(path) if each in self.database), path)
        self._trail.files.add(path)
        return self._without_libraries(self.database.flags_of(path))

    def reached_from(self, path: str) -> list[str]:
        """`path` and all that it may include."""
        return list(_closure(path, lambda each: (i.path for i in self.includes_of(each))))

    def header_folders(self, path: str) -> tuple[str, ...]:
        """Where the project keeps the headers that `path` needs and no `-I` leads to."""
        includes = (each for file in self.reached_from(path) for each in self.includes_of(file))
        return tuple(dict.fromkeys(each.found_in for each in includes if each.found_in))

    def units_with(self, path: str) -> list[str]:
        """The translation units that `path` may be part of, nearest first."""
        above = _closure(path, self._includers_of)
        units = (each for each in above if not is_header(each) and not self._includers_of(each))
        return sorted(units, key=lambda unit: (not unit.endswith(".cu"), distance(path, unit)))

    def containing(self, text: str) -> list[str]:
        found = self.listing.containing(text)
        if self._drafts:
            wanted, drafts = os.fsencode(text), self._drafts
            holders = {*found} - drafts.keys() | {k for k, v in drafts.items() if wanted in v.data}
            found = [path for path in self.listing.files if path in holders]
        self._trail.texts.add(text)
        self._trail.files.update(found)
        return found

    def mentioning(self, name: str) -> list[str]:
        word = os.fsencode(name)
        pattern = re.compile(re.escape(word) + rb"\b(?<!\w" + re.escape(word) + b")")
        return [path for path in self.containing(name) if pattern.search(self.sources[path].data)]

    def defining(self, name: str) -> list[str]:
        """The files that seem to define a function called `name`."""
        pattern = re.compile(re.escape(os.fsencode(name)) + rb"\s*\([^;{()]*\)[\s\w]*\{")
        return [path for path in self.mentioning(name) if pattern.search(self.sources[path].code)]

    def seeming_kernels(self, path: str) -> list[str]:
        return [os.fsdecode(name) for name in _KERNEL_NAME.findall(self.sources[path].code)]

    def may_hold_kernels(self, path: str) -> bool:
        source = self.sources[path]
        if b"__global__" in source.data and b"__global__" in source.code:
            return True
        self._trail.texts.add(_ANY_KERNEL_MARK)
        self._trail.files.update(self.listing.kernel_marks.values())
        return any(mark in source.data for mark in self.listing.kernel_marks)

    def includes_of(self, path: str) -> list[Include]:
        self._trail.files.add(path)
        if path not in self._includes:
            found = self._resolver.includes_in(self.sources[path], self.own_flags(path))
            self._includes[path] = [each for each in found if each.path != path]
        return self._includes[path]

    def own_flags(self, path: str) -> Flags:
        """Whatever includes it. A command that cannot be read is an error only in `flags_of`."""
        try:
            return self._without_libraries(self.database.flags_of(path))
        except CudalintError:
            return Flags()

    def _without_libraries(self, flags: Flags) -> Flags:
        return flags._replace(include=tuple(x for x in flags.include if not self._is_provided(x)))

    def _includers_of(self, path: str) -> list[str]:
        if path not in self._includers:
            self._includers[path] = [
                each
                for each in dict.fromkeys([*self._naming(path), *self.database.forcing(path)])
                if any(include.path == path for include in self.includes_of(each))
            ]
        return self._includers[path]

    def _naming(self, path: str) -> list[str]:
        """The files that may include it."""
        name = os.path.basename(path)
        if self._all_includers is None:
            macros = (macro_name(each) for each in self.database.all_defines if name in each)
            return [each for text in (name, *macros) for each in self.containing(text)]
        self._trail.texts.add(name)
        self._trail.files.update(self.listing.by_name.get(name, ()))
        return [*self._all_includers.get(path, ()), *self._drafts]


def _closure(start: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    found, seen = [start], {start}
    for path in found:
        yield path
        fresh = [each for each in dict.fromkeys(neighbours(path)) if each not in seen]
        seen.update(fresh)
        found += fresh
