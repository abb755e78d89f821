"""Running clang on one file, against cudalint's own headers."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from ctypes import c_char_p
from functools import cache, cached_property
from typing import NamedTuple, Self

from cudalint.errors import CudalintError
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import Cursor, Location
from cudalint.frontend.precompiling import precompile, precompiled
from cudalint.source import Span

INCLUDE_FOLDER = os.path.join(os.path.dirname(os.path.realpath(__file__)), "include")

_FLAGS = (
    *("-x", "cuda", "--cuda-host-only", "--target=x86_64-unknown-linux-gnu", "-std=c++20"),
    *("-nocudainc", "-nocudalib", "-nostdinc", "--cuda-path=/nonexistent", "-fgpu-rdc"),
    # An error limit stops template instantiation, and spell checking rebinds unknown names.
    *("-ferror-limit=0", "-Wno-everything", "-fno-spell-checking"),
    *("-ftemplate-backtrace-limit=0", "-fbracket-depth=2048"),
    *("-I", INCLUDE_FOLDER),
)
_PRELUDE = os.path.join(INCLUDE_FOLDER, "prelude.h")
_ALLOCATION = os.path.join(INCLUDE_FOLDER, "cudalint", "allocation.h")
_DEFINES = os.path.join(INCLUDE_FOLDER, "cudalint", "defines.h")
"""The user's come after the prelude, where `-Dreal=float` cannot break it."""
_VERSIONS = {98: 199711, 3: 199711, 11: 201103, 14: 201402, 17: 201703}
_LIBRARY_MARKS = (
    *("crt/host_defines.h", "../crt/host_defines.h"),  # The toolkit, and the CCCL within it.
    *("c10/macros/Macros.h", "torch/all.h"),
    "gnu/libc-version.h",
    "gnu-versions.h",
)
_KEEP_GOING = 0x200
_TO_BE_SAVED = 0x2 | 0x10
_ERROR = 3


class ParseOptions(NamedTuple):
    include_folders: tuple[str, ...] = ()
    fallback_folders: tuple[str, ...] = ()
    """Searched last: where the project's own headers were found."""
    defines: tuple[str, ...] = ()
    compute_capability: int = 90
    forced_includes: tuple[str, ...] = ()
    standard: int | None = None
    instantiations: tuple[tuple[str, str], ...] = ()
    """Kernels' names, each with template arguments to read it with, besides those in the code."""


_started: dict[tuple[str, ParseOptions], Callable[[], int | None]] = {}


class ParseError(NamedTuple):
    span: Span
    message: str
    instantiated_from: tuple[Span, ...]


class Parse:
    """A parsed translation unit. Its cursors are valid until it is closed."""

    def __init__(self, path: str, options: ParseOptions, overlays: Mapping[str, bytes]) -> None:
        """`overlays` are read in place of the files that they name."""
        early = _started.pop((path, options), None)
        unit = early() if early else None
        if overlays or not unit:
            unit = _run_clang(path, options, overlays)
        if not unit:
            # Where libclang's own crash recovery is on, this is all that a crash leaves.
            raise CudalintError("the parser crashed on this file, or could not read it")
        self._unit = unit
        self.root: Cursor = clang.unit_cursor(self._unit)
        self._paths: dict[int | None, str] = {None: ""}
        self._window = (0, 0, "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        clang.dispose_unit(self._unit)

    @cached_property
    def user_files(self) -> frozenset[str]:
        return frozenset(path for _, path in self.inclusions if not is_library_path(path))

    @cached_property
    def inclusions(self) -> list[tuple[Span, str]]:
        return [
            (Span(self._path(includer), offset, offset), self._path(file))
            for file, (includer, offset) in clang.inclusions(self._unit)
        ]

    @cached_property
    def errors(self) -> list[ParseError]:
        return [
            ParseError(
                self.point(clang.diagnostic_location(error)),
                clang.diagnostic_message(error),
                tuple(
                    self.point(clang.diagnostic_location(note))
                    for note in _members(clang.diagnostic_notes(error))
                    if clang.diagnostic_message(note).startswith("in instantiation of")
                ),
            )
            for error in _members(clang.diagnostic_set(self._unit))
            if clang.diagnostic_severity(error) >= _ERROR
        ]

    def point(self, where: Location) -> Span:
        file, offset = clang.resolve(where)
        return Span(self._path(file), offset, offset)

    def cursor_at(self, place: Span) -> Cursor:
        """The innermost node there."""
        file = clang.file_named(self._unit, os.fsencode(place.path))
        found: Cursor = clang.cursor_at(
            self._unit, clang.location_at(self._unit, file, place.start)
        )
        return found

    def span(self, cursor: Cursor) -> Span:
        extent = clang.extent(cursor)
        # Outside macros a raw location is its file's base plus an offset. Remembering the stretch
        # last resolved saves most calls into libclang.
        base, limit, path = self._window
        if base <= extent.start <= extent.end <= limit:
            return Span(path, extent.start - base, extent.end - base)
        first = Location(extent.manager, extent.options, extent.start)
        last = Location(extent.manager, extent.options, extent.end)
        (file, start), (end_file, end) = clang.resolve(first), clang.resolve(last)
        if file != end_file or end < start:
            file, start = clang.resolve(first, into_arguments=False)
            end = max(start, end) if file == end_file else start
        elif file and extent.end < clang.MACRO_BIT and extent.end - extent.start == end - start:
            self._window = (extent.start - start, extent.end, self._path(file))
        return Span(self._path(file), start, end)

    def _path(self, file: int | None) -> str:
        if file not in self._paths:
            name = clang.file_name(file)
            self._paths[file] = name if is_library_path(name) else os.path.realpath(name)
        return self._paths[file]


def start_parsing(path: str, options: ParseOptions) -> None:
    """Runs clang on another thread, for the next `Parse` of the same file to pick up."""
    units: list[int | None] = []
    thread = threading.Thread(target=lambda: units.append(_run_clang(path, options, {})))
    thread.start()

    def finish() -> int | None:
        thread.join()
        return units[0]

    _started[path, options] = finish


def prepare_for_many(options: ParseOptions) -> None:
    """Makes later parses for the same architecture quicker, in this process and in its forks."""
    flags = _prelude_flags(options)
    whole = [*flags, "-include", _PRELUDE]
    precompile(flags, lambda path: _parsed(path, whole, {path: b""}, _TO_BE_SAVED))


def definitions(defines: Iterable[str]) -> str:
    """As directives. A blank line after each absorbs any final backslash."""
    parts = (each.partition("=") for each in defines)
    return "".join(f"#define {name} {value if is_set else 1}\n\n" for name, is_set, value in parts)


def is_library_path(path: str) -> bool:
    return path.startswith(INCLUDE_FOLDER)


@cache
def is_stubbed(header: str) -> bool:
    """Whether cudalint has its own version of `#include <header>`, or of a folder of headers."""
    if os.path.isabs(header):
        return any(os.path.isfile(os.path.join(header, mark)) for mark in _LIBRARY_MARKS)
    path = os.path.join(INCLUDE_FOLDER, header)
    return path in _aliases() or os.path.isfile(path)


def parse_errors(path: str) -> list[str]:
    """Clang's complaints about a file. They are never findings; this serves to test the prelude."""
    with Parse(path, ParseOptions(), {}) as parse:
        return [f"{error.span.path}@{error.span.start}: {error.message}" for error in parse.errors]


def _run_clang(path: str, options: ParseOptions, overlays: Mapping[str, bytes]) -> int | None:
    texts = {**_aliases(), _DEFINES: os.fsencode(definitions(options.defines)), **overlays}
    return _parsed(path, _flags(options), texts, _KEEP_GOING)


def _parsed(path: str, words: list[str], texts: Mapping[str, bytes], mode: int) -> int | None:
    flags = list(map(os.fsencode, words))
    files = [clang.UnsavedFile(os.fsencode(name), data, len(data)) for name, data in texts.items()]
    unit: int | None = clang.parse(
        _index(),
        os.fsencode(path),
        (c_char_p * len(flags))(*flags),
        len(flags),
        (clang.UnsavedFile * len(files))(*files),
        len(files),
        mode,
    )
    return unit


@cache
def _index() -> int:
    # Only with its first argument set does an index list instantiations at the top level.
    index: int = clang.create_index(1, 0)
    return index


def _prelude_flags(options: ParseOptions) -> list[str]:
    flags = [*_FLAGS, f"-D__CUDA_ARCH__={options.compute_capability * 10}"]
    return flags + _standard_flags(options.standard)


def _flags(options: ParseOptions) -> list[str]:
    flags = _prelude_flags(options)
    if ready := precompiled(flags):
        flags += ["-Xclang", "-include-pch", "-Xclang", ready, "-Xclang", "-fno-validate-pch"]
    else:
        flags += ["-include", _PRELUDE]
    flags += [f"--include={header}" for header in (_ALLOCATION, _DEFINES, *options.forced_includes)]
    for folder in options.include_folders:
        if not is_stubbed(folder):
            # In quotes, the user's own "math.h" comes before the stub of that name.
            flags += [f"-iquote{folder}", f"-I{folder}"]
    return flags + [f"-I{folder}" for folder in options.fallback_folders]


def _standard_flags(standard: int | None) -> list[str]:
    """The prelude needs C++20, so for an older standard only what code can test is changed."""
    if standard in _VERSIONS:
        return ["-U__cplusplus", f"-D__cplusplus={_VERSIONS[standard]}L", "-fno-char8_t"]
    return ["-std=c++23"] if standard and standard > 20 else []


def _members(diagnostics: int) -> list[int]:
    return [clang.diagnostic(diagnostics, n) for n in range(clang.diagnostic_count(diagnostics))]


@cache
def _aliases() -> dict[str, bytes]:
    """The headers that only forward to another, by path."""
    with open(os.path.join(INCLUDE_FOLDER, "aliases.txt"), encoding="utf-8") as file:
        rows = [row for line in file if (row := line.partition("#")[0].split())]
    return {
        os.path.join(INCLUDE_FOLDER, name): b"".join(
            f"#include <{target}>\n".encode() for target in targets if target != "-"
        )
        for name, *targets in rows
    }
