"""Finding nvcc, and compiling a program with it to a cubin."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

from cudalint.verify.device import BuildError, MissingToolError, Program

_USUAL_TOOLKIT = "/usr/local/cuda"
_COMPILE_SECONDS = 300

# The user's flags were written for a whole build; these would make it something other than one
# loadable cubin for one card.
_OUTPUT_SWITCHES = frozenset(
    {"-c", "--compile", "-dc", "--device-c", "-dw", "--device-w", "-dlto", "--dlink-time-opt"}
    | {"-dlink", "--device-link", "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin"}
    | {"-lib", "--lib", "-shared", "--shared", "-run", "--run"}
)
_OUTPUT_OPTIONS = frozenset(
    {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"}
    | {"-o", "--output-file", "-rdc", "--relocatable-device-code", "-x", "--x"}
    | {"-Werror", "--Werror"}  # With its host code gone, a clean file has unused names.
)
_ROUNDING_SWITCHES = frozenset({"-use_fast_math", "--use_fast_math"})
_ROUNDING_OPTIONS = frozenset(
    dashes + name for dashes in ("-", "--") for name in ("fmad", "ftz", "prec-div", "prec-sqrt")
)

_ENTRY_PROBE = re.compile(r"(\bcudalint_entry\b) = ([\w$]+)")
_PTX_VARIABLE = re.compile(r"^(?:\.\w+ )?\.(?:global|const) [^=;\[]* ([\w$]+) ?[=;\[]", re.M)
_PTX_VARIABLE_PROBE = re.compile(r"\.entry cudalint_variable_(\d+)\((.*?)^}", re.M | re.S)


@dataclass(frozen=True)
class Cubin:
    image: bytes
    entry: str
    """The kernel's mangled name."""
    symbols: Mapping[str, str]
    """The mangled name of each of `Program.variables` that has storage."""
    log: str
    """What `ptxas -v` said."""


def find_nvcc() -> str | None:
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), _USUAL_TOOLKIT)
    folders = [None, *(os.path.join(toolkit, "bin") for toolkit in toolkits if toolkit)]
    found = (shutil.which("nvcc", path=folder) for folder in folders)
    return next((os.path.abspath(path) for path in found if path), None)


def require_nvcc() -> str:
    if path := find_nvcc():
        return path
    raise MissingToolError(
        "nvcc was not found; install the CUDA toolkit, and put nvcc on PATH or set CUDA_HOME"
    )


def nvcc_version(path: str) -> str:
    """Such as `13.0.88`, or `unknown` if it will not say."""
    with suppress(BuildError, MissingToolError):
        if found := re.search(r"\bV(\d+(?:\.\d+)+)", _run([path, "--version"])):
            return found[1]
    return "unknown"


def compile_cubin(
    nvcc: str,
    program: Program,
    compute_capability: int,
    *,
    exact: bool = False,
    deadline: float = inf,
) -> Cubin:
    """With the user's flags; `exact` drops those that change rounding, and adds -fmad=false."""
    command = [nvcc, *_flags(program, compute_capability, exact)]
    with tempfile.TemporaryDirectory(prefix="cudalint-") as folder:
        source, ptx, cubin = (Path(folder, f"kernel.{kind}") for kind in ("cu", "ptx", "cubin"))
        source.write_bytes(program.text + _probes(program))
        _run([*command, "-ptx", "-o", str(ptx), str(source)], deadline)
        assembly = ptx.read_text(encoding="latin-1")
        entry = _ENTRY_PROBE.search(assembly)
        if entry is None or f".entry {entry[2]}" not in assembly:
            raise BuildError(f"`{program.kernel}` is not the definition of a kernel")
        # Left in, the probe would make the driver relocate a kernel's address.
        ptx.write_text(_ENTRY_PROBE.sub(r"\1", assembly), encoding="latin-1")
        log = _run([*command, "-cubin", "-Xptxas", "-v", "-o", str(cubin), str(ptx)], deadline)
        return Cubin(cubin.read_bytes(), entry[2], _symbols(program, assembly), log)


def _probes(program: Program) -> bytes:
    """Uses of the kernel and the variables, which instantiate them and show their mangled names."""
    lines = ["", "", '#line 1 "<cudalint>"', f"__device__ auto cudalint_entry = &{program.kernel};"]
    # A managed variable's address is not a constant, so these cannot be initializers too.
    lines += (
        f'extern "C" __global__ void cudalint_variable_{number}'
        f"(const volatile void** cudalint_address) {{ *cudalint_address = &{name}; }}"
        for number, name in enumerate(program.variables)
    )
    return "\n".join([*lines, ""]).encode()


def _symbols(program: Program, assembly: str) -> dict[str, str]:
    declared = set(_PTX_VARIABLE.findall(assembly))
    return {
        program.variables[int(number)]: word
        for number, body in _PTX_VARIABLE_PROBE.findall(assembly)
        for word in re.findall(r"(?<![.%\w$])[\w$]+", body)
        if word in declared
    }


def _flags(program: Program, compute_capability: int, exact: bool) -> list[str]:
    own = _without(program.nvcc_flags, _OUTPUT_SWITCHES, _OUTPUT_OPTIONS)
    if exact:
        own = [*_without(own, _ROUNDING_SWITCHES, _ROUNDING_OPTIONS), "-fmad=false"]
    # Instructions such as wgmma exist only for `sm_90a` and its kin.
    variant = re.search(rf"_{compute_capability}([af])\b", " ".join(program.nvcc_flags))
    has_standard = any(flag.partition("=")[0] in ("-std", "--std") for flag in own)
    return [
        f"-arch=sm_{compute_capability}{variant[1] if variant else ''}",
        *([] if has_standard else ["-std=c++20"]),
        "--expt-relaxed-constexpr",
        "--extended-lambda",
        *(f"-I{folder}" for folder in program.include_folders),
        *own,
    ]


def _without(
    flags: Sequence[str], switches: Collection[str], options: Collection[str]
) -> list[str]:
    kept = []
    remaining = iter(flags)
    for flag in remaining:
        if flag.startswith("-X") and "=" not in flag:
            kept += [flag, next(remaining, "")]  # The next word is another tool's.
        elif flag in options:
            next(remaining, None)
        elif flag not in switches and flag.partition("=")[0] not in options:
            kept.append(flag)
    return kept


def _run(command: Sequence[str], deadline: float = inf) -> str:
    seconds = max(min(_COMPILE_SECONDS, deadline - time.monotonic()), 0)
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise MissingToolError(
            f"{command[0]} does not run ({error.strerror}); install the CUDA toolkit again"
        ) from None
    with process:
        try:
            output, _ = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise BuildError(f"nvcc did not finish in {seconds:.3g} seconds") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # nvcc's work is done by its children.
    if process.returncode:
        raise BuildError(_first_error(output) or f"nvcc failed with status {process.returncode}")
    return output


def _first_error(output: str) -> str:
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip()]
    # Warnings quote the source, which may well have something called `error`.
    is_error = re.compile(r"(: |^nvcc |^ptxas |; )(fatal|(catastrophic )?error)( error| #\S+)? ?:")
    line = next(filter(is_error.search, lines), lines[-1] if lines else "")
    line = re.sub(r"^ptxas .*kernel\.ptx, line \d+;", "ptxas", line)
    return re.sub(r"^<cudalint>\(\d+\): ", "", re.sub(r"^([^<].*?)\((\d+)\): ", r"\1:\2: ", line))
