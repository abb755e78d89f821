"""Which files include which, and which mention a name. It narrows a search and decides nothing."""

import operator
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from cudalint.project.discovery import HEADER_SUFFIXES, find_sources
from cudalint.source import SourceFile, Sources
from cudalint.source.lexing import code_only

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*(["<])([^">\r\n]+)')
_KERNEL_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:[^\n\\]|\\\r?\n)*?__global__")
_KERNEL_NAME = re.compile(rb"__global__[^;{}]*?\b(?!__)(\w+)\s*\([^;{()]*\)\s*\{")
_MOST_FILES = 50_000


class Include(NamedTuple):
    path: str
    found_in: str | None = None
    """The folder that the compiler must be told of, if the user did not name it."""


class Index:
    """The files under a project's root, each read when it is first needed."""

    def __init__(
        self, root: str, include_folders: Sequence[str], is_provided: Callable[[str], bool]
    ) -> None:
        """`is_provided` says whether a header's name is taken by one that is not the user's."""
        self.sources = Sources()
        self.root = root
        self._include_folders = include_folders
        self._is_provided = is_provided
        self._includes: dict[str, list[Include]] = {}
        self._includers: dict[str, list[str]] = {}

    def preload(self) -> None:
        """Reads everything now, so that worker processes need not each do it."""
        self._includers = {path: [] for path in self._files}
        for path in self._files:
            for include in self._includes_of(path):
                self._includers.setdefault(include.path, []).append(path)

    def with_drafts(self, drafts: Iterable[SourceFile]) -> "Index":
        """The project as it would be with these files saved."""
        changed = Index(self.root, self._include_folders, self._is_provided)
        changed.sources.update(self.sources)
        by_path = {each.path: each for each in drafts}
        changed.sources.update(by_path)
        # Which files there are, and what the others include, is as it was.
        changed._includes = {k: v for k, v in self._includes.items() if k not in by_path}
        vars(changed).update((k, v) for k, v in vars(self).items() if k in ("_files", "_by_name"))
        return changed

    def reached_from(self, path: str) -> list[str]:
        """`path` and all that it may include."""
        return list(_closure(path, lambda each: (i.path for i in self._includes_of(each))))

    def header_folders(self, path: str) -> tuple[str, ...]:
        """Where the project keeps the headers that `path` needs and no `-I` leads to."""
        includes = (each for file in self.reached_from(path) for each in self._includes_of(file))
        return tuple(dict.fromkeys(each.found_in for each in includes if each.found_in))

    def units_with(self, path: str) -> list[str]:
        """The translation units that `path` may be part of, nearest first."""
        above = _closure(path, self._includers_of)
        units = (each for each in above if not is_header(each) and not self._includers_of(each))
        return sorted(units, key=lambda unit: (not unit.endswith(".cu"), distance(path, unit)))

    def containing(self, text: str) -> list[str]:
        wanted = os.fsencode(text)
        return [path for path in self._files if wanted in self.sources[path].data]

    def mentioning(self, name: str) -> list[str]:
        word = os.fsencode(name)
        pattern = re.compile(re.escape(word) + rb"\b(?<!\w" + re.escape(word) + b")")
        return [path for path in self.containing(name) if pattern.search(self.sources[path].data)]

    def defining(self, name: str) -> list[str]:
        """The files that seem to define a function called `name`."""
        pattern = re.compile(re.escape(os.fsencode(name)) + rb"\s*\([^;{()]*\)[\s\w]*\{")
        return [path for path in self.mentioning(name) if pattern.search(self._code(path))]

    def seeming_kernels(self, path: str) -> list[str]:
        return [os.fsdecode(name) for name in _KERNEL_NAME.findall(self._code(path))]

    def may_hold_kernels(self, path: str) -> bool:
        data = self.sources[path].data
        if b"__global__" in data and b"__global__" in self._code(path):
            return True
        return any(mark in data for mark in self._kernel_marks)

    def _code(self, path: str) -> bytes:
        return code_only(self.sources[path].data)

    @cached_property
    def _files(self) -> list[str]:
        found = islice(find_sources(self.root), _MOST_FILES)
        return [os.path.realpath(path) if os.path.islink(path) else path for path in found]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self._files:
            files[os.path.basename(path)].append(path)
        return files

    @cached_property
    def _kernel_marks(self) -> set[bytes]:
        """The macros that stand for `__global__`."""
        texts = (self.sources[path].data for path in self._files)
        return {
            name for data in texts if b"__global__" in data for name in _KERNEL_MACRO.findall(data)
        }

    def _includers_of(self, path: str) -> list[str]:
        if path not in self._includers:
            self._includers[path] = [
                each
                for each in self.containing(os.path.basename(path))
                if any(include.path == path for include in self._includes_of(each))
            ]
        return self._includers[path]

    def _includes_of(self, path: str) -> list[Include]:
        if path not in self._includes:
            data = self.sources[path].data
            found = (
                self._resolve(path, os.fsdecode(match[2]), is_quoted=match[1] == b'"')
                for match in _INCLUDE.finditer(data)
                if not data.endswith((b"//", b"// "), 0, match.start())
            )
            self._includes[path] = [each for each in found if each and each.path != path]
        return self._includes[path]

    def _resolve(self, includer: str, name: str, *, is_quoted: bool) -> Include | None:
        name = name.replace("\\", "/")
        for folder in [os.path.dirname(includer)] * is_quoted + [*self._include_folders]:
            if os.path.isfile(path := os.path.join(folder, name)):
                return Include(os.path.realpath(path))
        if self._is_provided(name):
            return None
        ending = os.sep + os.path.normpath(name)
        matches = (
            each for each in self._by_name.get(os.path.basename(name), ()) if each.endswith(ending)
        )
        nearest = min(matches, key=lambda each: distance(includer, each), default=None)
        return Include(nearest, nearest.removesuffix(ending)) if nearest else None


def is_header(path: str) -> bool:
    return path.lower().endswith(HEADER_SUFFIXES)


def distance(start: str, end: str) -> tuple[int, int]:
    """How many folders one goes up from one file, and then down to the other."""
    up, down = start.split(os.sep)[:-1], end.split(os.sep)[:-1]
    shared = len(list(takewhile(bool, map(operator.eq, up, down))))
    return len(up) - shared, len(down) - shared


def _closure(start: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    found, seen = [start], {start}
    for path in found:
        yield path
        fresh = [each for each in dict.fromkeys(neighbours(path)) if each not in seen]
        seen.update(fresh)
        found += fresh
