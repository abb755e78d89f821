"""The value headers that kernels are compiled against on the CPU, run as C++ programs."""

import shutil
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).parent.parent / "cudalint" / "verify" / "cpu" / "include"
PROGRAMS = Path(__file__).parent / "value_headers"
COMPILERS = [name for name in ("g++", "clang++") if shutil.which(name)]
FLAGS = [
    *("-std=c++20", "-Wall", "-Wextra", "-Werror"),
    *("-I", str(INCLUDE), "-include", "cudalint/values.h"),
]


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", ["math", "intrinsics", "halves", "narrow", "coexistence"])
def test_values(compiler: str, name: str, tmp_path: Path) -> None:
    run(compiler, *FLAGS, "-O1", PROGRAMS / f"{name}.cpp", "-o", tmp_path / name)
    run(tmp_path / name)


@pytest.mark.skipif("g++" not in COMPILERS, reason="the hooks are those that g++ calls")
@pytest.mark.parametrize("level", ["-O0", "-Og"])
def test_an_operand_is_accessed_once_and_whole(level: str, tmp_path: Path) -> None:
    instrumented, program = tmp_path / "accesses.o", tmp_path / "accesses"
    source = PROGRAMS / "accesses.cpp"
    run("g++", *FLAGS, level, "-fsanitize=thread", "-c", source, "-o", instrumented)
    run("g++", instrumented, PROGRAMS / "access_hooks.cpp", "-o", program)
    run(program)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_full_cmath_can_be_asked_for(compiler: str, tmp_path: Path) -> None:
    source = tmp_path / "full.cpp"
    source.write_text("int main() { return std::pair(1, std::legendre(1, 0.5)).second != 0.5; }")
    run(compiler, *FLAGS, "-DCUDALINT_FULL_CMATH", source, "-o", tmp_path / "full")
    run(tmp_path / "full")
