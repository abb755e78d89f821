"""From the paths that a user gives to the files to check, each with its project."""

import os
from collections.abc import Container, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from cudalint.analysis.architectures import nearest_capability
from cudalint.api.options import Options, Overrides, combine
from cudalint.api.report import FileError
from cudalint.errors import CudalintError
from cudalint.frontend.parse import ParseOptions, is_stubbed
from cudalint.project import Index, SettingsFinder, find_root, find_sources
from cudalint.project.database import DatabaseFinder
from cudalint.project.discovery import CUDA_SUFFIXES, is_header
from cudalint.project.ignoring import GitIgnore
from cudalint.project.paths import upwards
from cudalint.source import read_source
from cudalint.source.lexing import WORD


class Target(NamedTuple):
    path: str
    """A real path."""
    shown: str
    """As the user would write it."""
    options: Options
    project: Index

    def parse_options(self, unit: str) -> ParseOptions:
        """For this file, or another translation unit that is parsed for its sake."""
        options, built = self.options, self.project.flags_of(unit)
        named = {each.partition("=")[0] for each in options.defines}
        kernels = options.kernels.items()
        return ParseOptions(
            options.include + built.include,
            self.project.header_folders(unit),
            (*(x for x in built.defines if x.partition("=")[0] not in named), *options.defines),
            options.compute_capability or nearest_capability(built.compute_capability),
            tuple(each for each in built.forced_includes if each != unit),
            built.standard,
            tuple((name, each) for name, kernel in kernels for each in kernel.template_arguments),
        )

    def difference_between_builds(self, unit: str) -> str:
        """What the code can tell apart in the several commands for one unit, if anything."""
        database, project = self.project.database, self.project
        if len(variants := database.variants_of(unit)) < 2:
            return ""
        files = project.reached_from(unit)
        words = {word for path in files for word in WORD.findall(project.sources[path].code)}
        words.update(WORD.findall(os.fsencode(" ".join(_values(variants[0].defines)))))
        for name in sorted(database.varying_macros(unit)):
            if name.encode() in words:
                return f"definition of `{name}`"
        paths = [{*each.include, *each.forced_includes} for each in variants]
        disputed = tuple(os.path.join(x, "") for x in set.union(*paths) - set.intersection(*paths))
        is_used = any(os.path.join(each, "").startswith(disputed) for each in files[1:])
        return "set of headers" if is_used else ""

    def has_fast_math(self, unit: str) -> bool:
        given = self.options.settings.fast_math
        return self.project.flags_of(unit).fast_math if given is None else given

    def shown_path(self, path: str) -> str:
        """Any file's real path, written in the manner of this one's."""
        if path == self.path:
            return self.shown
        try:
            return path if os.path.isabs(self.shown) else os.path.relpath(path)
        except ValueError:  # It is on another drive.
            return path

    def leaves_out(self, path: str) -> bool:
        """Whether another file is excluded, or ignored by git where this one is not."""
        return is_excluded(path, self.project.settings) or (
            self.project.git.ignores(path) and not self.project.git.ignores(self.path)
        )


class Elsewhere:
    """The files whose kernels and launches are not reported through a file that includes them."""

    def __init__(self, target: Target, checked: Container[str]) -> None:
        self._target = target
        self._checked = checked

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str) or path in self._checked:
            return path in self._checked
        target, source = self._target, self._target.project.sources[path]
        if b"__global__" not in source.data and not source.may_launch:
            return False
        own, ours = (
            target.project.settings.for_folder(os.path.dirname(path)),
            target.options.settings,
        )
        has_other_rules = (
            own.path not in ("", ours.path) and own.choice_of_rules != ours.choice_of_rules
        )
        return has_other_rules or target.leaves_out(path)


class Projects:
    """Gives each file its options, and an index that it shares with its neighbours."""

    def __init__(self, overrides: Overrides) -> None:
        self.settings = SettingsFinder()
        self._overrides = overrides
        self._databases = DatabaseFinder()
        self._by_folder: dict[tuple[str, str], tuple[Options, Index]] = {}
        self._indexes: dict[object, Index] = {}

    def target(self, shown: str, fallback_root: str) -> Target:
        path = os.path.realpath(shown)
        place = os.path.dirname(path), fallback_root
        if place not in self._by_folder:
            self._by_folder[place] = self._surroundings(*place)
        return Target(path, shown, *self._by_folder[place])

    def _surroundings(self, folder: str, fallback_root: str) -> tuple[Options, Index]:
        settings = self.settings.for_folder(folder)
        options = combine(settings, self._overrides)
        database = self._databases.for_folder(folder, self._overrides.build or settings.build)
        key = root, _, _ = (
            find_root(folder, fallback_root, self.settings),
            options.include,
            database,
        )
        if key not in self._indexes:
            self._indexes[key] = Index(root, options.include, is_stubbed, database)
        return options, self._indexes[key]


class Targets:
    def __init__(
        self, paths: Iterable[str], overrides: Overrides, *, heeds_excludes: bool = True
    ) -> None:
        self.by_path: dict[str, Target] = {}
        self.errors: list[FileError] = []
        self._projects = Projects(overrides)
        self._real = cache(os.path.realpath)
        for given in paths:
            if os.path.isdir(given):
                for target in self._under(given):
                    self._add(target)
            elif "\0" in given:
                self.errors.append(FileError(given, "not a valid path"))
            elif not (heeds_excludes and is_excluded(given, self._projects.settings)):
                self._add(self._projects.target(given, os.path.dirname(os.path.realpath(given))))

    def _under(self, folder: str) -> Iterator[Target]:
        top = os.path.realpath(folder)
        is_left_out = partial(self._is_left_out, GitIgnore(top))
        for path in find_sources(folder, is_left_out, self._note_unreadable):
            is_cuda = path.lower().endswith(CUDA_SUFFIXES)
            target = self._projects.target(path.removeprefix(os.curdir + os.sep), top)
            if is_cuda or _is_cuda_by_content(target):
                yield target

    def _add(self, target: Target) -> None:
        try:
            target.project.listing.sources[target.path] = read_source(target.path)
        except CudalintError as error:
            self.errors.append(FileError(target.shown, str(error)))
        else:
            target.project.sources.pop(target.path, None)
            self.by_path.setdefault(target.path, target)

    def _is_left_out(self, git: GitIgnore, path: str) -> bool:
        folder = self._real(os.path.dirname(path))
        place = os.path.join(folder, os.path.basename(path))
        is_ignored = git.ignores(place, is_folder=os.path.isdir(place))
        return is_ignored or self._projects.settings.for_folder(folder).excludes(place)

    def _note_unreadable(self, folder: str, error: OSError) -> None:
        self.errors.append(FileError(folder, (error.strerror or "cannot be read").lower()))


def _values(defines: Iterable[str]) -> Iterator[str]:
    return (each.partition("=")[2] for each in defines)


def _is_cuda_by_content(target: Target) -> bool:
    """A header with kernels, or a C++ file with some that the build compiles as CUDA."""
    path, project = target.path, target.project
    return (is_header(path) or path in project.database) and project.may_hold_kernels(path)


def is_excluded(path: str, settings: SettingsFinder) -> bool:
    """By its own settings, or by any that a search of the working folder would meet before."""
    folder, here = os.path.realpath(os.path.dirname(path)), os.path.join(os.getcwd(), "")
    on_the_way = (each for each in upwards(folder) if os.path.join(each, "").startswith(here))
    place = os.path.join(folder, os.path.basename(path))
    return any(settings.for_folder(each).excludes(place) for each in (folder, *on_the_way))
