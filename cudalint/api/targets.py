"""From the paths that a user gives to the files to check, each with its project."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cudalint.api.options import Options, Overrides, combine
from cudalint.api.report import FileError
from cudalint.errors import CudalintError
from cudalint.frontend.parse import ParseOptions, is_stubbed
from cudalint.project import Index, SettingsFinder, find_root, find_sources
from cudalint.project.discovery import CUDA_SUFFIXES
from cudalint.project.index import is_header
from cudalint.source import read_source


class Target(NamedTuple):
    path: str
    """A real path."""
    shown: str
    """As the user would write it."""
    options: Options
    project: Index

    def parse_options(self, unit: str) -> ParseOptions:
        """For this file, or another translation unit that is parsed for its sake."""
        options, folders = self.options, self.project.header_folders(unit)
        return ParseOptions(options.include, folders, options.defines, options.compute_capability)

    def shown_path(self, path: str) -> str:
        """Any file's real path, written in the manner of this one's."""
        if path == self.path:
            return self.shown
        try:
            return path if os.path.isabs(self.shown) else os.path.relpath(path)
        except ValueError:  # It is on another drive.
            return path


class Targets:
    def __init__(
        self, paths: Iterable[str], overrides: Overrides, *, heeds_excludes: bool = True
    ) -> None:
        self.by_path: dict[str, Target] = {}
        self.errors: list[FileError] = []
        self._overrides = overrides
        self._settings = SettingsFinder()
        self._projects: dict[tuple[str, tuple[str, ...]], Index] = {}
        for given in paths:
            if os.path.isdir(given):
                for target in self._under(given):
                    self._add(target)
            elif "\0" in given:
                self.errors.append(FileError(given, "not a valid path"))
            elif not (heeds_excludes and self._is_excluded(given)):
                self._add(self._target(given, os.path.dirname(os.path.realpath(given))))

    def _under(self, folder: str) -> Iterator[Target]:
        fallback_root = os.path.realpath(folder)
        for path in find_sources(folder, self._is_excluded, self._note_unreadable):
            is_cuda = path.lower().endswith(CUDA_SUFFIXES)
            if is_cuda or is_header(path):
                target = self._target(path.removeprefix(os.curdir + os.sep), fallback_root)
                if is_cuda or target.project.may_hold_kernels(target.path):
                    yield target

    def _add(self, target: Target) -> None:
        try:
            target.project.sources[target.path] = read_source(target.path)
        except CudalintError as error:
            self.errors.append(FileError(target.shown, str(error)))
        else:
            self.by_path.setdefault(target.path, target)

    def _target(self, shown: str, fallback_root: str) -> Target:
        path = os.path.realpath(shown)
        folder = os.path.dirname(path)
        options = combine(self._settings.for_folder(folder), self._overrides)
        key = find_root(folder, fallback_root, self._settings), options.include
        if key not in self._projects:
            self._projects[key] = Index(*key, is_stubbed)
        return Target(path, shown, options, self._projects[key])

    def _is_excluded(self, path: str) -> bool:
        return is_excluded(path, self._settings)

    def _note_unreadable(self, folder: str, error: OSError) -> None:
        self.errors.append(FileError(folder, (error.strerror or "cannot be read").lower()))


def is_excluded(path: str, settings: SettingsFinder) -> bool:
    folder = os.path.realpath(os.path.dirname(path))
    return settings.for_folder(folder).excludes(os.path.join(folder, os.path.basename(path)))
