"""`compile_commands.json`: how the project's build compiles each file."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, product
from typing import Any, NamedTuple

from cudalint.errors import CudalintError
from cudalint.project.flags import Flags, is_nvcc, macro_name, read_flags, split_command
from cudalint.project.paths import distance, upwards
from cudalint.source import read_text

DATABASE_NAME = "compile_commands.json"
USUAL_PLACES = (DATABASE_NAME, os.path.join("build", DATABASE_NAME))

_FILES_TO_LOOK_FOR = 20


class _Entry(NamedTuple):
    directory: str
    command: str | list[str]

    @property
    def words(self) -> list[str]:
        return split_command(self.command) if isinstance(self.command, str) else self.command


class Database:
    """It is empty with no path, or with the empty file that an interrupted build may leave."""

    def __init__(self, path: str = "") -> None:
        self.path = path
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._variants: dict[str, list[Flags] | CudalintError] = {}
        self._nearest: dict[str, str | None] = {}
        try:
            self.text = read_text(path) if path else ""
            listed = list(_entries_in(self.text, path)) if self.text.strip() else []
        except CudalintError as error:
            raise CudalintError(f"{path}: {error}") from None
        self._moved = _relocation([file for file, _ in listed], path)
        for file, (directory, command) in listed:
            self._entries[self._moved(file)].append(_Entry(self._moved(directory), command))

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __bool__(self) -> bool:
        return bool(self._entries)

    def flags_of(self, path: str) -> Flags:
        """A file that is not listed has those of the nearest CUDA file that is."""
        listed = path if path in self else self._nearest_to(path)
        return self.variants_of(listed)[0] if listed else Flags()

    def variants_of(self, path: str) -> list[Flags]:
        """One for each different way that it is built."""
        if path not in self._variants:
            entries = self._entries.get(path, [])
            try:
                # Bear also records the host compiler's runs on nvcc's behalf.
                entries = [each for each in entries if is_nvcc(each.words)] or entries
                read = (read_flags(each.words, each.directory, self._moved) for each in entries)
                self._variants[path] = list(dict.fromkeys(read))
            except CudalintError as error:
                self._variants[path] = CudalintError(f"in {self.path}, {error}")
        if isinstance(variants := self._variants[path], CudalintError):
            raise variants
        return variants

    def command_count(self, path: str) -> int:
        return len(self._entries.get(path, ()))

    def varying_macros(self, path: str) -> set[str]:
        """Those that its commands do not agree on."""
        defines = [set(each.defines) for each in self.variants_of(path)] or [set()]
        disputed = set.union(*defines) - set.intersection(*defines)
        return set(map(macro_name, disputed))

    @cached_property
    def cuda_flags(self) -> list[tuple[str, Flags]]:
        """Each CUDA file, with each way that it is built."""
        found = []
        for path in self.cuda_files:
            with suppress(CudalintError):
                found += [(path, each) for each in self.variants_of(path)]
        return found

    @cached_property
    def all_folders(self) -> set[str]:
        return {folder for _, flags in self.cuda_flags for folder in flags.include}

    @cached_property
    def all_defines(self) -> list[str]:
        return sorted({define for _, flags in self.cuda_flags for define in flags.defines})

    def forcing(self, header: str) -> list[str]:
        """The CUDA files whose commands include it."""
        return self._forcing.get(header, [])

    @cached_property
    def _forcing(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path, flags in self.cuda_flags:
            for header in flags.forced_includes:
                files[header].append(path)
        return files

    def _nearest_to(self, path: str) -> str | None:
        folder = os.path.dirname(path)
        if folder not in self._nearest:
            nearest = min(self.cuda_files, key=lambda each: distance(path, each), default=None)
            self._nearest[folder] = nearest
        return self._nearest[folder]

    @cached_property
    def cuda_files(self) -> list[str]:
        """Some may have been deleted since it was written."""
        return [each for each in self._entries if each.endswith(".cu") and os.path.exists(each)]


class DatabaseFinder:
    """Finds the database for a folder, reading each once."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        self._read: dict[str, Database] = {}

    def for_folder(self, folder: str, build: str | None) -> Database:
        """`build` is the database, or its folder, if the user named it."""
        if folder not in self._paths and not build:
            self._paths[folder] = next(filter(os.path.isfile, places_above(folder)), "")
        path = os.path.abspath(build) if build else self._paths[folder]
        if build and os.path.isdir(build):
            path = os.path.join(path, DATABASE_NAME)
        if path not in self._read:
            self._read[path] = Database(path)
        return self._read[path]


def places_above(folder: str) -> Iterator[str]:
    """Where its database may be, nearest first. A submodule may be built by the project above."""
    for each in upwards(folder):
        yield from (os.path.join(each, place) for place in USUAL_PLACES)
        if os.path.isdir(os.path.join(each, ".git")):
            return


def _relocation(files: list[str], database: str) -> Callable[[str], str]:
    """Where paths lead now, if it was written in a container or before the project was moved."""
    if any(map(os.path.exists, files)):
        return str
    folder = os.path.dirname(os.path.realpath(database))
    for file in files[:_FILES_TO_LOOK_FOR]:
        for old, new in product(reversed([*upwards(file)][1:-1]), islice(upwards(folder), 3)):
            if os.path.isfile(new + file.removeprefix(old)):
                return partial(_moved, os.path.join(old, ""), os.path.join(new, ""))
    return str


def _moved(old: str, new: str, path: str) -> str:
    folder = os.path.join(path, "")
    return os.path.normpath(new + folder.removeprefix(old)) if folder.startswith(old) else path


def _entries_in(text: str, path: str) -> Iterator[tuple[str, _Entry]]:
    import json  # Its import would show in the time to check a file with no database.

    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CudalintError(f"not valid JSON: {error}") from None
    if not isinstance(document, list):
        raise CudalintError("it must hold a list of commands")
    # A link to the database, as from the root, leaves its relative paths as they were.
    home = os.path.dirname(os.path.realpath(path))
    folders: dict[str, str] = {}
    for number, written in enumerate(document, 1):
        try:
            directory, file, command = _fields(written)
        except CudalintError as error:
            raise CudalintError(f"entry {number} {error}") from None
        directory = os.path.join(home, directory)
        folder, name = os.path.split(os.path.join(directory, file))
        if folder not in folders:
            folders[folder] = os.path.realpath(folder)
        file = os.path.join(folders[folder], name)
        yield os.path.realpath(file) if os.path.islink(file) else file, _Entry(directory, command)


def _fields(written: Any) -> tuple[str, str, str | list[str]]:
    if not isinstance(written, dict):
        raise CudalintError("is not an object")
    directory, file = written.get("directory", ""), written.get("file")
    for key, value in (("directory", directory), ("file", file)):
        if not isinstance(value, str) or "\0" in value:
            raise CudalintError(f"needs a path as its `{key}`")
    command = written.get("arguments") or written.get("command")
    is_list = isinstance(command, list) and all(isinstance(each, str) for each in command)
    if not is_list and not isinstance(command, str):
        raise CudalintError("needs a string as its `command`, or a list of them as its `arguments`")
    return directory, written["file"], written.get("arguments") or written["command"]
