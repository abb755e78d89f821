"""What an nvcc or clang command line says of how its source is read. All else is dropped."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cudalint.errors import CudalintError
from cudalint.source import read_text

DEFINITION = re.compile(r"[A-Za-z_]\w*(\([\w\s,.]*\))?(=[^\0\r\n]*)?")

_SPELLINGS = {
    "include": ("-I", "--include-path", "--include-directory", "-iquote"),
    "system": ("-isystem", "--system-include", "-idirafter"),
    "define": ("-D", "--define-macro"),
    "undefine": ("-U", "--undefine-macro"),
    "force": ("-include", "--include", "--pre-include", "-imacros"),
    "standard": ("-std", "--std"),
    "arch": (
        *("-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"),
        *("--offload-arch", "--cuda-gpu-arch"),
    ),
    "file": ("-optf", "--options-file"),
    "host": ("-Xcompiler", "--compiler-options"),
    # Their values may look like options of ours.
    "other": (
        *("-o", "-MF", "-MT", "-MQ", "-include-pch", "-Xarch_host", "-mllvm", "-Xcudafe", "-Xcicc"),
        *("-Xptxas", "--ptxas-options", "-Xcuda-ptxas", "-Xlinker", "--linker-options"),
        *("-Xnvlink", "--nvlink-options", "-Xfatbin", "-Xarchive", "--archive-options"),
    ),
}
_MEANINGS = {name: meaning for meaning, names in _SPELLINGS.items() for name in names}
_JOINED = re.compile(r"(-[IDU]|-isystem|-iquote|-idirafter|-include|-imacros)(.+)", re.DOTALL)
_NVCC_LISTS = frozenset({"include", "system", "define", "undefine", "force", "file", "host"})
_NVCC_ITEM = re.compile(r'(?:\\,|"[^"]*"|[^,])+')
_MSVC_OPTION = re.compile(r"^/(?=[IDU])")
_FAST_MATH = {
    **dict.fromkeys(("-use_fast_math", "--use_fast_math"), "nvcc"),
    **dict.fromkeys(("-ffast-math", "-Ofast", "-fgpu-approx-transcendentals"), "clang"),
    "-fcuda-approx-transcendentals": "clang",
}
_DRAFT_STANDARDS = {"0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}
_MOST_RESPONSE_FILES = 100


class Flags(NamedTuple):
    include: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    forced_includes: tuple[str, ...] = ()
    """Real paths, or the bare names of headers that were not found."""
    standard: int | None = None
    """Such as 17."""
    compute_capability: int | None = None
    """The newest that is built for."""
    fast_math: bool = False
    response_files: tuple[str, ...] = ()


def read_flags(command: Sequence[str], directory: str, moved: Callable[[str], str] = str) -> Flags:
    """`command` starts with the compiler, and would be run in `directory`.

    `moved` says where a path is now.
    """
    reader = _Reader(directory, moved)
    reader.read(command[1:], as_nvcc=is_nvcc(command))
    return reader.flags()


def macro_name(define: str) -> str:
    return re.split("[=(]", define)[0]


def is_nvcc(command: Sequence[str]) -> bool:
    """It may follow a launcher, such as ccache."""
    return any(os.path.basename(word).lower().startswith("nvcc") for word in command[:2])


def split_command(text: str) -> list[str]:
    if os.name == "nt":
        text = re.sub(r'\\(?!")', r"\\\\", text)
    if not re.search(r"""["'\\]""", text):
        return text.split()
    try:
        return shlex.split(text)
    except ValueError as error:
        raise CudalintError(f"the command cannot be split: {str(error).lower()}") from None


class _Reader:
    def __init__(self, directory: str, moved: Callable[[str], str]) -> None:
        self._directory = directory
        self._moved = moved
        self._values: dict[str, list[str]] = defaultdict(list)
        self._defines: dict[str, str] = {}
        self._fast_math = False

    def read(self, words: Iterable[str], *, as_nvcc: bool, is_for_host: bool = False) -> None:
        rest = (word for word in words if word != "-Xclang" and "\0" not in word)
        for word in rest:
            if word.startswith("@"):
                self.read(self._words_in(word[1:]), as_nvcc=as_nvcc, is_for_host=is_for_host)
            elif word.startswith("-Wp,"):
                self.read(word.split(",")[1:], as_nvcc=False, is_for_host=True)
            elif word in _FAST_MATH and not is_for_host:
                self._fast_math |= _FAST_MATH[word] == ("nvcc" if as_nvcc else "clang")
            elif word == "-fno-fast-math" and not is_for_host:
                self._fast_math &= as_nvcc
            elif option := _option(word, rest):
                meaning, value = option
                is_list = as_nvcc and meaning in _NVCC_LISTS
                for item in _items(value) if is_list else [value]:
                    self._take(meaning, item)

    def flags(self) -> Flags:
        values = self._values
        # The host compiler preprocesses device code too.
        host = (word for each in values.pop("host", ()) for word in split_command(_unquoted(each)))
        self.read([_MSVC_OPTION.sub("-", word) for word in host], as_nvcc=False, is_for_host=True)
        named = (each for each in (*values["include"], *values["system"]) if each.strip("-"))
        folders = tuple(dict.fromkeys(self._path(_unquoted(each)) for each in named))
        capabilities = re.findall(r"(?:sm|compute|lto)_(\d{2,3})", " ".join(values["arch"]))
        return Flags(
            folders,
            tuple(self._defines.values()),
            tuple(self._header(name, folders) for name in values["force"] if name),
            _standard(values["standard"]),
            max(map(int, capabilities), default=None),
            self._fast_math,
            tuple(values["file"]),
        )

    def _take(self, meaning: str, value: str) -> None:
        name = macro_name(value)
        if meaning == "file":
            self.read(self._words_in(value), as_nvcc=True)
        elif meaning == "undefine":
            self._defines.pop(name, None)
        elif meaning != "define":
            self._values[meaning].append(value)
        elif DEFINITION.fullmatch(value) and name != "__CUDA_ARCH__":
            self._defines[name] = value

    def _words_in(self, name: str) -> list[str]:
        self._values["file"].append(path := self._path(name))
        if len(self._values["file"]) > _MOST_RESPONSE_FILES:
            raise CudalintError(f"{path}: response files name one another in a loop")
        try:
            return split_command(read_text(path))
        except CudalintError as error:
            raise CudalintError(f"the response file {path}: {error}") from None

    def _header(self, name: str, folders: Sequence[str]) -> str:
        paths = (os.path.join(folder, self._moved(name)) for folder in (self._directory, *folders))
        return next(map(os.path.realpath, filter(os.path.isfile, paths)), name)

    def _path(self, name: str) -> str:
        return os.path.realpath(os.path.join(self._directory, self._moved(name)))


def _option(word: str, rest: Iterator[str]) -> tuple[str, str] | None:
    """Its meaning and its value, which may be the next word."""
    name, has_value, value = word.partition("=")
    if name in _MEANINGS:
        return _MEANINGS[name], value if has_value else next(rest, "")
    joined = _JOINED.fullmatch(word)
    return (_MEANINGS[joined[1]], joined[2]) if joined else None


def _items(value: str) -> list[str]:
    """nvcc splits at each comma that is neither escaped nor in quotes."""
    return [each.replace("\\,", ",") for each in _NVCC_ITEM.findall(value)]


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(r'"[^"]*"', value) else value


def _standard(names: Sequence[str]) -> int | None:
    years = re.findall(r"\+\+(\w\w)\b", " ".join(names))
    if not years:
        return None
    return int(years[-1]) if years[-1].isdecimal() else _DRAFT_STANDARDS.get(years[-1])
