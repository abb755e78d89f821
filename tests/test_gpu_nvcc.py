"""Finding nvcc, and what the real one makes of the programs that a real GPU will be given."""

import re
from dataclasses import replace

import device_kernels as kernels
import pytest

from cudalint.verify import nvcc
from cudalint.verify.device import BuildError, MissingToolError
from cudalint.verify.gpu.parameters import parameter_slots

NVCC = nvcc.find_nvcc()
needs_nvcc = pytest.mark.skipif(NVCC is None, reason="nvcc is not installed")


def test_nvcc_is_sought_on_the_path_and_then_in_each_toolkit(tmp_path, monkeypatch):
    paths = [tmp_path / name / "bin" / "nvcc" for name in ("path", "home", "cuda", "usual")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "path" / "bin"))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CUDA_PATH", str(tmp_path / "cuda"))
    monkeypatch.setattr(nvcc, "_USUAL_TOOLKIT", str(tmp_path / "usual"))
    for path in paths:
        assert nvcc.find_nvcc() == str(path)
        assert nvcc.nvcc_version(str(path)) == "unknown"
        path.unlink()
    assert nvcc.find_nvcc() is None
    with pytest.raises(MissingToolError, match="install the CUDA toolkit"):
        nvcc.require_nvcc()


@needs_nvcc
def test_the_version():
    assert re.fullmatch(r"\d+\.\d+\.\d+", nvcc.nvcc_version(NVCC))


@needs_nvcc
@pytest.mark.parametrize(
    ("program", "entry", "slots"),
    [
        (kernels.SCALE, "4blas5scaleIfLi3E", [(0, 1), (8, 8), (16, 8), (24, 8), (32, 2)]),
        (kernels.COORDINATES, "^coordinates$", [(0, 8)]),
        (kernels.REVERSE, "^_Z7reversePii$", [(0, 8), (8, 4)]),
        (kernels.MISBEHAVE, "^_Z9misbehave", [(0, 8), (8, 8), (16, 4), (24, 8)]),
        (kernels.gather(33, 256)[0], "^_Z6gatherILi33E", [(0, 8), (8, 8), (16, 4)]),
        (kernels.program("layouts", "take<Aligned>"), "7Aligned", [(0, 1), (48, 64), (112, 8)]),
        (kernels.program("layouts", "take<Large>"), "5Large", [(0, 1), (1, 20000), (20008, 8)]),
    ],
    ids=lambda value: getattr(value, "kernel", ""),
)
def test_the_entry_and_its_parameters(program, entry, slots):
    cubin = nvcc.compile_cubin(NVCC, program, 90, exact=True)
    assert re.search(entry, cubin.entry)
    assert list(parameter_slots(cubin.image, cubin.entry)) == slots


@needs_nvcc
@pytest.mark.parametrize(
    "program", [kernels.TABLES, kernels.program("layouts", "take<Large>", ("managed",))]
)
def test_each_variable_has_a_symbol_in_the_cubin(program):
    cubin = nvcc.compile_cubin(NVCC, program, 80)
    assert tuple(cubin.symbols) == program.variables
    for name, symbol in cubin.symbols.items():
        assert name.rpartition("::")[2] in symbol
        assert f"\0{symbol}\0".encode() in cubin.image


@needs_nvcc
def test_an_exact_build_ignores_the_flags_that_change_rounding():
    def code(flags, exact):
        program = replace(kernels.program("hungry"), nvcc_flags=flags)
        image = nvcc.compile_cubin(NVCC, program, 90, exact=exact).image
        return image[len(image) // 2 :]  # The first half has the command line in it.

    exact = code((), True)
    assert code(("--use_fast_math", "--fmad", "true", "-ftz=true"), True) == exact
    assert code((), False) != exact


@needs_nvcc
def test_the_flags_of_a_whole_build_still_give_a_cubin_for_this_card():
    flags = "-O3 -std=c++17 -gencode arch=compute_90a,code=sm_90a -arch=sm_80 -rdc=true -c -o a.o"
    flags += " -Xcompiler -fPIC -Xptxas -O2 -Werror all-warnings -lineinfo -lcublas"
    program = replace(kernels.COORDINATES, nvcc_flags=tuple(flags.split()))
    assert "'coordinates' for 'sm_90a'" in nvcc.compile_cubin(NVCC, program, 90).log


@needs_nvcc
@pytest.mark.parametrize(
    ("program", "message"),
    [
        (kernels.BROKEN, 'user/broken.cu:42: error: identifier "missing" is undefined'),
        (kernels.program("reverse", "absent"), 'error: identifier "absent" is undefined'),
        (kernels.program("reverse", flags=("--odd",)), "nvcc fatal : Unknown option '--odd'"),
    ],
    ids=["source", "kernel", "flag"],
)
def test_a_failure_is_its_first_error(program, message):
    with pytest.raises(BuildError) as caught:
        nvcc.compile_cubin(NVCC, program, 90)
    assert str(caught.value) == message
