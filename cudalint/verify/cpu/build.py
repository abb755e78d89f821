"""Compiles CUDA text into an executable that reports its accesses to the runtime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalint.verify.cpu import image, rewrite
from cudalint.verify.cpu.alignment import vector_sites
from cudalint.verify.cpu.branch_syntax import branch_edits
from cudalint.verify.cpu.elf import Elf
from cudalint.verify.cpu.errors import build_error
from cudalint.verify.cpu.launch_syntax import launch_edits
from cudalint.verify.cpu.places import Places, user_paths
from cudalint.verify.cpu.toolchain import INCLUDE_FOLDER, Toolchain, run_tool

_OBSERVED_FUNCTIONS = (
    *("memcpy", "memmove", "memset", "malloc", "free"),
    *("sincos", "sincosf", "frexp", "frexpf", "modf", "modff", "remquo", "remquof"),
)
_REDIRECTED_CALLS = {
    **{name: f"cudalint_{name}" for name in _OBSERVED_FUNCTIONS},
    "clock": "cudalint_library_clock",
    "__assert_fail": "cudalint_assert_fail",
    "_Znwm": "cudalint_new",
    "_Znam": "cudalint_new_array",
    "_ZdlPv": "cudalint_delete",
    "_ZdaPv": "cudalint_delete_array",
    "_ZdlPvm": "cudalint_delete_sized",
    "_ZdaPvm": "cudalint_delete_array_sized",
}
# The runtime must not be linked to the user's instrumented copy of a template that both use.
_PRIVATE_SYMBOLS = ("--remove-section=.group", "--wildcard", "-G", "main", "-G", "cudalint_*")
_LINK_FLAGS = ("-no-pie", "-pthread", "-Wl,--emit-relocs")


@dataclass(frozen=True)
class Binary:
    path: Path
    compute_capability: int
    variables: Sequence[image.Variable]
    vector_sites: Sequence[int]
    places: Places


def build(
    toolchain: Toolchain,
    source: Path,
    folder: Path,
    compute_capability: int,
    options: Sequence[str],
    *,
    counts_branches: bool = False,
) -> Binary:
    """`options` are for the preprocessor. Everything is written to `folder`."""
    preprocessing = [
        f"-D__CUDA_ARCH__={compute_capability * 10}",
        f"-DCUDALINT_CONSTANT_ALIGNMENT={image.CONSTANT_ALIGNMENT}",
        *("-U_FORTIFY_SOURCE", "-isystem", str(INCLUDE_FOLDER)),
        *("-include", "cudalint/prelude.h"),
        *(("-include", "cudalint/branches.h") if counts_branches else ()),
        *(*options, "-x", "c++", _as_operand(source)),
    ]
    paths = _compile(toolchain, preprocessing, folder, counts_branches)
    compiled = Elf(folder / "program.o")
    symbols = image.own_symbols(compiled)
    (folder / "layout.ld").write_bytes(os.fsencode(image.linker_script(symbols)))
    renames = [f"--redefine-sym={old}={new}" for old, new in _REDIRECTED_CALLS.items()]
    link = [*_LINK_FLAGS, "-T", "layout.ld", str(toolchain.runtime()), "program.o"]
    for command in (
        [toolchain.objcopy, *renames, *_PRIVATE_SYMBOLS, "program.o"],
        [toolchain.compiler, *link, "-o", "program"],
    ):
        if (result := run_tool(command, folder)).returncode:
            # The linker joins relative paths to the folder of the build.
            raise build_error(result.stderr.replace(os.fsencode(folder) + b"/", b""), paths)

    path = folder / "program"
    linked, places = Elf(path), Places(toolchain, path, paths)
    variables = image.placed_variables(symbols, linked)
    sites = vector_sites(compiled, linked, places)
    return Binary(path, compute_capability, variables, sites, places)


def _as_operand(path: Path) -> str:
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def _compile(
    toolchain: Toolchain, preprocessing: Sequence[str], folder: Path, counts_branches: bool
) -> frozenset[str]:
    """Writes `program.o`, and returns the paths of the user's files."""
    compiler = [toolchain.compiler, *toolchain.flags.language]
    result = run_tool([*compiler, "-E", *preprocessing], Path())
    text = rewrite.with_plain_line_markers(result.stdout)
    paths = user_paths(text)
    if not result.returncode:
        code = rewrite.code_only(text)
        edits = [
            *rewrite.shared_memory_edits(code),
            *rewrite.noinline_edits(code),
            *launch_edits(code),
            *(branch_edits(text, code) if counts_branches else ()),
        ]
        (folder / "program.ii").write_bytes(rewrite.apply_edits(text, edits))
        compiler += toolchain.flags.branch_counting if counts_branches else ()
        result = run_tool([*compiler, *toolchain.flags.instrumentation, "-c", "program.ii"], folder)
    if result.returncode:
        raise build_error(result.stderr, paths)
    return paths
