"""Compiles CUDA text into an executable that reports its accesses to the runtime."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalint.verify.cpu import image
from cudalint.verify.cpu.elf import Elf
from cudalint.verify.cpu.errors import build_error
from cudalint.verify.cpu.launch_syntax import launch_edits
from cudalint.verify.cpu.places import Places, user_paths
from cudalint.verify.cpu.rewrite import apply_edits, code_only, shared_memory_edits
from cudalint.verify.cpu.toolchain import INCLUDE_FOLDER, Toolchain, run_tool

_LANGUAGE_FLAGS = (
    *("-w", "-fpermissive", "-Wno-narrowing", "-fdiagnostics-color=never", "-fno-pie"),
    *("-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv", "-fsigned-char", "-fno-math-errno"),
    # This inlines, but leaves accesses and branches as the source has them, and in its order.
    *("-Og", "-fno-tree-fre", "-fno-reorder-blocks", "-fno-thread-jumps", "-fno-tree-sink"),
)
_INSTRUMENTATION_FLAGS = (
    *("-fsanitize=thread,alignment", "--param=tsan-distinguish-volatile=1"),
    *(
        "-fsanitize-coverage=trace-pc",
        "-gdwarf-4",
        "-g1",
        "-fdata-sections",
        "-fno-threadsafe-statics",
    ),
    *("-fno-stack-protector", "-fstack-clash-protection", "-fmax-errors=8", "-pipe"),
)
_REDIRECTED_CALLS = {
    "memcpy": "cudalint_memcpy",
    "memmove": "cudalint_memmove",
    "memset": "cudalint_memset",
    "malloc": "cudalint_malloc",
    "free": "cudalint_free",
    "clock": "cudalint_library_clock",
    "__assert_fail": "cudalint_assert_fail",
    "_Znwm": "cudalint_new",
    "_Znam": "cudalint_new_array",
    "_ZdlPv": "cudalint_delete",
    "_ZdaPv": "cudalint_delete_array",
    "_ZdlPvm": "cudalint_delete_sized",
    "_ZdaPvm": "cudalint_delete_array_sized",
}
_NEEDS_CPP20 = re.compile(rb"std=c\+\+2[0a]|C\+\+20")


@dataclass(frozen=True)
class Binary:
    path: Path
    compute_capability: int
    variables: Sequence[image.Variable]
    places: Places


def build(
    toolchain: Toolchain,
    source: Path,
    folder: Path,
    compute_capability: int,
    options: Sequence[str],
) -> Binary:
    """`options` are for the preprocessor. Everything is written to `folder`."""
    preprocessing = [
        f"-D__CUDA_ARCH__={compute_capability * 10}",
        f"-DCUDALINT_CONSTANT_ALIGNMENT={image.CONSTANT_ALIGNMENT}",
        *("-U_FORTIFY_SOURCE", "-ftrack-macro-expansion=0", "-isystem", str(INCLUDE_FOLDER)),
        *("-include", "cudalint/prelude.h", *options, "-x", "c++", _as_operand(source)),
    ]
    paths = _compile(toolchain, preprocessing, folder, "gnu++17")
    symbols = image.own_symbols(Elf(folder / "program.o"))
    (folder / "layout.ld").write_bytes(os.fsencode(image.linker_script(symbols)))
    renames = [f"--redefine-sym={old}={new}" for old, new in _REDIRECTED_CALLS.items()]
    link = ["-no-pie", "-pthread", "-T", "layout.ld", str(toolchain.runtime()), "program.o"]
    for command in (
        [toolchain.objcopy, *renames, "program.o"],
        [toolchain.compiler, *link, "-o", "program"],
    ):
        if (result := run_tool(command, folder)).returncode:
            raise build_error(result.stderr, paths)

    path = folder / "program"
    variables = image.placed_variables(symbols, Elf(path))
    return Binary(path, compute_capability, variables, Places(toolchain, path, paths))


def _as_operand(path: Path) -> str:
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def _compile(
    toolchain: Toolchain, preprocessing: Sequence[str], folder: Path, standard: str
) -> frozenset[str]:
    """Writes `program.o`, and returns the paths of the user's files."""
    compiler = [toolchain.compiler, f"-std={standard}", *_LANGUAGE_FLAGS]
    result = run_tool([*compiler, "-E", *preprocessing], Path())
    paths = user_paths(result.stdout)
    if not result.returncode:
        code = code_only(result.stdout)
        text = apply_edits(result.stdout, [*shared_memory_edits(code), *launch_edits(code)])
        (folder / "program.ii").write_bytes(text)
        result = run_tool([*compiler, *_INSTRUMENTATION_FLAGS, "-c", "program.ii"], folder)
    if not result.returncode:
        return paths
    if standard == "gnu++17" and _NEEDS_CPP20.search(result.stderr):
        return _compile(toolchain, preprocessing, folder, "gnu++20")
    raise build_error(result.stderr, paths)
