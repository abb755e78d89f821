"""`compile_commands.json`: how the project's build compiles each file."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from cudalint.errors import CudalintError
from cudalint.project.flags import Flags, is_nvcc, read_flags, split_command
from cudalint.project.paths import distance, upwards
from cudalint.source import read_text

DATABASE_NAME = "compile_commands.json"
USUAL_PLACES = (DATABASE_NAME, os.path.join("build", DATABASE_NAME))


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
        self._flags: dict[str, Flags | CudalintError] = {}
        self._nearest: dict[str, str | None] = {}
        try:
            self.text = read_text(path) if path else ""
            for file, entry in _entries_in(self.text, path) if self.text.strip() else ():
                self._entries[file].append(entry)
        except CudalintError as error:
            raise CudalintError(f"{path}: {error}") from None

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __bool__(self) -> bool:
        return bool(self._entries)

    def flags_of(self, path: str) -> Flags:
        """A file that is not listed has those of the nearest CUDA file that is."""
        listed = path if path in self else self._nearest_to(path)
        if listed is None:
            return Flags()
        if listed not in self._flags:
            try:
                entries = self._entries[listed]
                # Bear also records the host compiler's runs on nvcc's behalf.
                entry = max(entries, key=lambda each: is_nvcc(each.words))
                self._flags[listed] = read_flags(entry.words, entry.directory)
            except CudalintError as error:
                self._flags[listed] = CudalintError(f"in {self.path}, {error}")
        if isinstance(flags := self._flags[listed], CudalintError):
            raise flags
        return flags

    def forcing(self, header: str) -> list[str]:
        """The CUDA files whose commands include it."""
        return self._forcing.get(header, [])

    @cached_property
    def _forcing(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self._cuda_files:
            with suppress(CudalintError):
                for header in self.flags_of(path).forced_includes:
                    files[header].append(path)
        return files

    def _nearest_to(self, path: str) -> str | None:
        folder = os.path.dirname(path)
        if folder not in self._nearest:
            nearest = min(self._cuda_files, key=lambda each: distance(path, each), default=None)
            self._nearest[folder] = nearest
        return self._nearest[folder]

    @cached_property
    def _cuda_files(self) -> list[str]:
        """A database that was written on another machine names files that are not here."""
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
