"""The host compiler and binutils, and the runtime that they build once."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cudalint.verify.cpu.flags import CLANG, GCC, Flags
from cudalint.verify.device import BuildError, MissingToolError

INCLUDE_FOLDER = Path(__file__).parent / "include"
_RUNTIME_FOLDER = Path(__file__).parent / "runtime"
_RUNTIME_FLAGS = ("-std=gnu++17", "-O2", "-fno-pie", "-fno-strict-aliasing", "-fcf-protection=none")
_runtime_lock = threading.Lock()


def find_compiler() -> str | None:
    names = (os.environ.get("CXX"), "g++", "c++", "clang++")
    return next((path for name in names if name and (path := shutil.which(name))), None)


def run_tool(
    command: Sequence[str | Path], folder: Path, text: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    # Messages are parsed, so they must not be translated.
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, cwd=folder, input=text, capture_output=True, env=environment)


class Toolchain:
    def __init__(self, *, portable_fibers: bool = False) -> None:
        if sys.platform != "linux":
            raise MissingToolError("the CPU device needs Linux; on Windows, install WSL")
        compiler = find_compiler()
        if compiler is None:
            raise MissingToolError("the CPU device needs a C++ compiler: install g++, or set CXX")
        self.compiler = os.path.abspath(compiler)
        self.objcopy = self._binary_tool("objcopy")
        self.addr2line = self._binary_tool("addr2line")
        self._runtime_flags = (
            *_RUNTIME_FLAGS,
            *(["-DCUDALINT_PORTABLE_FIBERS"] if portable_fibers else []),
        )

    @cached_property
    def version(self) -> str:
        printed = run_tool([self.compiler, "--version"], Path()).stdout
        return printed.decode(errors="replace").partition("\n")[0]

    @property
    def flags(self) -> Flags:
        return CLANG if "clang" in self.version else GCC

    def runtime(self) -> Path:
        """The object file, from the cache if its sources and the compiler are unchanged."""
        with _runtime_lock:
            path = _cache_folder() / f"runtime-{self._runtime_hash}.o"
            if not path.exists():
                self._compile_runtime(path)
            return path

    @cached_property
    def _runtime_hash(self) -> str:
        digest = hashlib.sha256(repr((self.compiler, self.version, self._runtime_flags)).encode())
        for path in (
            *sorted(_RUNTIME_FOLDER.iterdir()),
            INCLUDE_FOLDER / "cudalint/runtime_calls.h",
        ):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:24]

    def _compile_runtime(self, path: Path) -> None:
        # Other processes may be doing the same, so the file appears whole or not at all.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            source = _RUNTIME_FOLDER / "runtime.cpp"
            command = [
                self.compiler,
                *self._runtime_flags,
                f"-I{INCLUDE_FOLDER}",
                "-c",
                str(source),
            ]
            result = run_tool([*command, "-o", path.name], Path(folder))
            if result.returncode:
                cause = re.search(r"error: .*|$", result.stderr.decode(errors="replace"))
                raise BuildError(
                    f"{self.compiler} cannot build the CPU device's runtime ({cause and cause[0]})"
                )
            os.replace(Path(folder, path.name), path)

    def _binary_tool(self, name: str) -> str:
        """A compiler from conda keeps its own beside it, under its own prefix."""
        beside = re.sub(r"(g|c|clang)\+\+[^/]*$", name, self.compiler)
        path = (beside != self.compiler and shutil.which(beside)) or shutil.which(name)
        if not path:
            raise MissingToolError(f"the CPU device needs `{name}`: install binutils")
        return os.path.abspath(path)


def _cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for folder in (Path(home, "cudalint"), Path(tempfile.gettempdir(), f"cudalint-{os.getuid()}")):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # What is cached gets run, so nobody else may have put it there.
            if folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder.absolute()
        except OSError:
            continue
    raise BuildError("there is no folder to keep the CPU device's runtime in: set XDG_CACHE_HOME")
