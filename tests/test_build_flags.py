"""`compile_commands.json`, and the flags in it."""

import json
import os
import shutil
import subprocess

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.api.verifying import verify
from cudalint.project.flags import Flags, read_flags, split_command

STRIDED = "__global__ void k(float* a) { a[STEP * threadIdx.x] = 0; }\n"
SQUARE = "__global__ void k(float* a) { a[threadIdx.x] = POW(a[threadIdx.x], 2); }\n"


def flags(command):
    return read_flags(split_command(command), "/b")


def database(folder, **commands):
    entries = [
        {"directory": str(folder), "file": f"{name}.cu", "command": f"{command} -c {name}.cu"}
        for name, command in commands.items()
    ]
    return json.dumps(entries)


def sectors(*paths, **options):
    report = cudalint.check(paths or ".", **options)
    assert report.errors == ()
    return {each.path: each.metrics["sectors"] for each in report.diagnostics}


@pytest.mark.parametrize(
    ("command", "field", "value"),
    [
        ("nvcc -Ia -I b -I=c --include-path d --include-path=e,f", "include", [*"abcdef"]),
        ("nvcc -isystem=s,t -isystem u --system-include v -Ia", "include", [*"astuv"]),
        ("clang++ -Ia,b -isystems -iquote q -idirafter z", "include", ["a,b", *"qsz"]),
        ("nvcc '-Iwith space' -Xcompiler /Iw", "include", ["with space", "w"]),
        ("nvcc -DA=1,B -D C --define-macro=D=x=y -D=E", "defines", ["A=1", "B", "C", "D=x=y", "E"]),
        (r"""nvcc '-DF=1\,2' '-DS="a,b"'""", "defines", ["F=1,2", 'S="a,b"']),
        ("clang++ -DF=1,2 '-DG(a,b)=a' -Wp,-DH", "defines", ["F=1,2", "G(a,b)=a", "H"]),
        ("ccache /x/nvcc -DA,B -UA -UC -DC -DB=2", "defines", ["B=2", "C"]),
        ("nvcc -Xcompiler=-DA,-O2 --compiler-options '-DB -DC'", "defines", [*"ABC"]),
        (r"""nvcc -Xcompiler '-DS=\"32\"' -Xcompiler -D,T""", "defines", ['S="32"', "T"]),
        ("nvcc -Xcompiler -include,pre.h", "forced_includes", ["pre.h"]),
        ("nvcc -Xptxas -DA -o -DB -Xlinker=-DC -D__CUDA_ARCH__=1 -D1x", "defines", []),
        ("nvcc -include a.h,b.h --pre-include=c.h", "forced_includes", ["a.h", "b.h", "c.h"]),
        ("clang -include-pch p -Xclang -include -Xclang h", "forced_includes", ["h"]),
        ("nvcc -std=c++14 --std c++17", "standard", 17),
        ("clang++ -std=gnu++2a", "standard", 20),
        ("nvcc -arch sm_80", "compute_capability", 80),
        ("nvcc --gpu-architecture=compute_86 --gpu-code=sm_86,sm_89", "compute_capability", 89),
        ("nvcc -gencode code=sm_90a -gencode=arch=compute_75", "compute_capability", 90),
        ("nvcc --generate-code=arch=compute_120,code=[sm_120]", "compute_capability", 120),
        ("clang++ --offload-arch=sm_70 --cuda-gpu-arch=sm_75", "compute_capability", 75),
        ("nvcc -arch=native", "compute_capability", None),
        ("nvcc --use_fast_math", "fast_math", True),
        ("nvcc -Xcompiler -ffast-math -ffast-math", "fast_math", False),
        ("clang++ -ffast-math", "fast_math", True),
        ("clang++ -ffast-math -fno-fast-math", "fast_math", False),
    ],
)  # fmt: skip
def test_each_spelling_is_read(command, field, value):
    if field == "include":
        value = [f"/b/{each}" for each in value]
    assert flags(command) == Flags()._replace(
        **{field: tuple(value) if isinstance(value, list) else value}
    )


def test_nothing_else_is_kept():
    assert flags("clang++ -fplugin=x.so -Xclang -load -Xclang x.so -B. -ccbin g++ -I") == Flags()


def test_response_files_nest_and_are_relative_to_the_commands_folder(project):
    folder = project(
        {
            "a.rsp": "-DA @sub/b.rsp\r\n",
            "sub/b.rsp": '-I"x y" -optf c,d',
            "c": "-DC",
            "d": "-DD".encode("utf-16"),
        }
    )
    found = read_flags(["nvcc", "--options-file", "a.rsp"], str(folder))
    assert (found.defines, found.include) == (("A", "C", "D"), (str(folder / "x y"),))


@pytest.mark.parametrize(
    ("content", "cause"), [({}, "no such file"), ({"x.rsp": "@x.rsp"}, "in a loop")]
)
def test_a_bad_response_file_costs_only_its_own_file(project, tmp_path, content, cause):
    commands = database(tmp_path, a="nvcc @x.rsp", b="nvcc -DSTEP=2")
    project({"compile_commands.json": commands, "a.cu": STRIDED, "b.cu": STRIDED, **content})
    report = cudalint.check()
    [error] = report.errors
    assert (error.path, [each.path for each in report.diagnostics]) == ("a.cu", ["b.cu"])
    assert "x.rsp" in error.message
    assert cause in error.message


@pytest.mark.parametrize("place", ["", "build/"])
def test_each_file_has_its_own_flags(project, tmp_path, place):
    commands = database(tmp_path, a="nvcc -DSTEP=2", b="nvcc -DSTEP=4")
    project({f"{place}compile_commands.json": commands, "a.cu": STRIDED, "b.cu": STRIDED})
    assert sectors() == {"a.cu": 8, "b.cu": 16}
    assert sectors(defines=["STEP=8"]) == {"a.cu": 32, "b.cu": 32}


def test_bears_form_and_its_entries_for_the_host_compiler(project, tmp_path):
    entries = [
        {"directory": str(tmp_path / "src"), "file": "../a.cu", "arguments": arguments}
        for arguments in (["/usr/bin/gcc", "-E", "-DSTEP=1"], ["/bin/nvcc", "-D", "STEP=1 + 1*4"])
    ]
    source = STRIDED.replace("STEP", "(STEP)")
    project({"compile_commands.json": json.dumps(entries), "src/b.c": "", "a.cu": source})
    assert sectors() == {"a.cu": 20}


def test_another_folder_is_named_by_an_option_or_a_setting(project, command, tmp_path):
    commands = database(tmp_path, a="nvcc -DSTEP=2")
    project({"out/x/compile_commands.json": commands, "a.cu": STRIDED})
    assert sectors() == {}
    assert command("check", "-p", "out/x")[0] == 1
    assert command("check", "-p", "out/x/compile_commands.json")[0] == 1
    status, _, errors = command("check", "-p", "out")
    assert (status, errors.endswith("compile_commands.json: no such file or directory\n")) == (
        2,
        True,
    )
    project({"cudalint.toml": 'build = "out/x"'})
    assert sectors() == {"a.cu": 8}


def test_a_header_takes_its_includers_flags(project, tmp_path):
    commands = database(tmp_path, **{"lib/near": "nvcc -DSTEP=4", "app/a": "nvcc -DSTEP=2 -Ilib"})
    files = {"lib/k.cuh": STRIDED, "lib/near.cu": "", "app/a.cu": "#include <k.cuh>\n"}
    project({"compile_commands.json": commands, **files})
    assert sectors("lib/k.cuh") == {"lib/k.cuh": 8}
    project({"lib/unlisted.cu": STRIDED})
    assert sectors("lib/unlisted.cu") == {"lib/unlisted.cu": 16}


def test_include_paths_choose_between_headers_of_one_name(project, tmp_path):
    source = '#include "step.h"\n' + STRIDED
    commands = database(tmp_path, a="nvcc -Itwo", b="nvcc -isystem=four")
    headers = {"two/step.h": "#define STEP 2", "four/step.h": "#define STEP 4"}
    project({"compile_commands.json": commands, "a.cu": source, "b.cu": source, **headers})
    assert sectors() == {"a.cu": 8, "b.cu": 16}


def test_a_cpp_file_that_is_built_as_cuda_is_found(project, tmp_path):
    entry = {"directory": str(tmp_path), "file": "a.cpp", "command": "nvcc -x cu -DSTEP=2 a.cpp"}
    project({"compile_commands.json": json.dumps([entry]), "a.cpp": STRIDED})
    assert sectors() == {"a.cpp": 8}


def test_the_standard_and_the_architecture_reach_the_preprocessor(project, tmp_path):
    source = (
        "#if __cplusplus == 201703L\n#define STEP (__CUDA_ARCH__ / 100 - 5)\n#endif\n" + STRIDED
    )
    commands = database(tmp_path, a="nvcc -std=c++17 -arch=sm_80", b="nvcc -std=c++17 -arch=sm_52")
    project({"compile_commands.json": commands, "a.cu": source, "b.cu": source})
    assert sectors() == {"a.cu": 12, "b.cu": 8}
    project({"cudalint.toml": 'arch = "sm_90"'})
    assert sectors() == {"a.cu": 16, "b.cu": 16}


def test_fast_math_leaves_only_powers_in_double(project, tmp_path):
    fast = "nvcc --use_fast_math"
    commands = database(
        tmp_path, a="nvcc -DPOW=powf", b=f"{fast} -DPOW=powf", c=f"{fast} -DPOW=pow"
    )
    project({"compile_commands.json": commands, "a.cu": SQUARE, "b.cu": SQUARE, "c.cu": SQUARE})
    assert [x.path for x in cudalint.check(select=["slow-math"]).diagnostics] == ["a.cu", "c.cu"]
    project({"cudalint.toml": "fast-math = true"})
    assert [x.path for x in cudalint.check(select=["slow-math"]).diagnostics] == ["c.cu"]


def test_a_forced_include_reaches_rewrite_and_verify(project, tmp_path):
    source = "__global__ void k(real* a) { a[threadIdx.x] *= FACTOR; }\n"
    launch = "void run(real* a) { k<<<1, 64>>>(a); }\n"
    commands = database(tmp_path, a="nvcc -Iinc -include first.h -DFACTOR=3")
    project({"compile_commands.json": commands, "a.cu": source + launch})
    project({"inc/first.h": "typedef float real;"})
    assert rewrite("a.cu", apply="coarsen:factor=2").refusal is None
    [result] = verify("a.cu", apply="coarsen:factor=2", device="cpu", with_resources=False).results
    assert result.verdict == "equivalent"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"file": "a.cu",', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("{}", "it must hold a list of commands"),
        ("[1]", "entry 1 is not an object"),
        ('[{"command": "nvcc"}]', "entry 1 needs a path as its `file`"),
        ('[{"file": "a.cu", "arguments": [1]}]', "entry 1 needs a string as its `command`"),
    ],
    ids=range(6),
)
def test_a_bad_database_is_named(project, text, message):
    project({"compile_commands.json": text, "a.cu": STRIDED})
    with pytest.raises(cudalint.CudalintError, match=rf"compile_commands\.json: {message}"):
        cudalint.check()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_database_as_windows_saves_it(project, tmp_path, encoding):
    text = database(tmp_path, a="nvcc -DSTEP=2").replace(", ", ",\r\n")
    project({"compile_commands.json": text.encode(encoding), "a.cu": STRIDED})
    assert sectors() == {"a.cu": 8}


def test_a_database_from_another_place_is_moved_along(project):
    entry = {
        "directory": "/box/p/build",
        "file": "/box/p/src/a.cu",
        "command": "nvcc @/box/p/a.rsp",
    }
    project({"build/compile_commands.json": json.dumps([entry]), "a.rsp": "-I/box/p/two"})
    headers = {"two/step.h": "#define STEP 2", "src/near/step.h": "#define STEP 4"}
    project({"src/a.cu": "#include <step.h>\n" + STRIDED, **headers})
    assert sectors() == {"src/a.cu": 8}


def test_a_macro_cannot_break_the_prelude(project):
    project({"a.cu": "__global__ void k(real* a) { *a = pow(a[U], 0.3); }"})
    assert cudalint.check(defines=["real=float", "U=1", "T=2"]).kernels[0].status == "analyzed"


FILL = "__global__ void k(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n"
RUN = "__global__ void k(float*);\nvoid run() { k<<<4, SIZE>>>(0); }\n"


def coarsened(path):
    result = rewrite(path, apply="coarsen:factor=4")
    return (
        result.refusal.reason
        if result.refusal
        else b"".join(x.after for x in result.changes).decode()
    )


def test_a_rewrite_refuses_a_kernel_that_a_definition_names(project, tmp_path):
    commands = database(tmp_path, a="nvcc", b="nvcc -DKERNEL=k")
    other = RUN.replace("k<", "KERNEL<").replace("SIZE", "64")
    project({"compile_commands.json": commands, "a.cu": FILL, "b.cu": other})
    assert "`-DKERNEL=k` names the kernel" in coarsened("a.cu")


@pytest.mark.parametrize(("other", "is_refused"), [("-DSIZE=66", True), ("-DSIZE=64 -DX", False)])
def test_a_rewrite_refuses_a_file_that_is_built_in_two_ways(project, tmp_path, other, is_refused):
    entries = [json.loads(database(tmp_path, a=f"nvcc {each}"))[0] for each in ("-DSIZE=64", other)]
    project({"compile_commands.json": json.dumps(entries), "a.cu": FILL + RUN})
    assert ("more than one definition of `SIZE`" in coarsened("a.cu")) == is_refused


def test_a_rewrite_knows_the_macros_of_a_launch_even_outside_the_root(project, tmp_path):
    commands = database(tmp_path, **{"lib/a": "nvcc", "b": "nvcc -DSIZE=128+128"})
    project(
        {"compile_commands.json": commands, "lib/a.cu": FILL, "lib/cudalint.toml": "", "b.cu": RUN}
    )
    assert "(SIZE) / 4" in coarsened("lib/a.cu")


@pytest.mark.parametrize("inclusion", ["#include IMPLEMENTATION", "#include <impl.cuh>"])
def test_a_launch_is_found_through_an_include_that_depends_on_the_flags(
    project, tmp_path, inclusion
):
    options = {x: f"nvcc -I{x} -DSIZE=64 '-DIMPLEMENTATION=\"impl.cuh\"'" for x in "ab"}
    unit = '#include "common.h"\n'
    files = {"a.cu": unit, "b.cu": unit + RUN.partition("\n")[2], "common.h": inclusion}
    project({"compile_commands.json": database(tmp_path, **options), **files})
    project({"a/impl.cuh": "", "b/impl.cuh": FILL})
    assert "void run() {" in coarsened("b/impl.cuh")


CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.25)
project(tiles LANGUAGES CUDA)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CUDA_STANDARD 17)
file(WRITE "${CMAKE_BINARY_DIR}/made here/side.h" "#define SIDE 32\\n")
foreach(name plain padded)
    add_library(${name} OBJECT src/${name}.cu)
    target_include_directories(${name} PRIVATE kernels "${CMAKE_BINARY_DIR}/made here")
    target_include_directories(${name} SYSTEM PRIVATE "${OUTSIDE}"
                               ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    target_compile_options(${name} PRIVATE --expt-relaxed-constexpr -Xcompiler=-Wall,-fPIC)
endforeach()
target_compile_definitions(plain PRIVATE PADDING=0)
target_compile_definitions(padded PRIVATE PADDING=1)
target_compile_options(padded PRIVATE --use_fast_math)
"""
TILED = """#include <cuda_runtime.h>
#include <real.h>
#include "side.h"
#if __CUDA_ARCH__ == 860
__global__ void turn(real* out) {
    __shared__ real tile[SIDE][SIDE + PADDING];
    tile[threadIdx.y][threadIdx.x] = powf(out[threadIdx.x], 2);
    __syncthreads();
    out[threadIdx.y * SIDE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(real* out) { turn<<<1, dim3(SIDE, SIDE)>>>(out); }
#endif
"""


@pytest.mark.skipif(not all(map(shutil.which, ["cmake", "nvcc", "ninja"])), reason="no CMake")
@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_real_cmake_project_needs_no_options(project, generator):
    sources = {"p/src/plain.cu": TILED, "p/src/padded.cu": TILED, "p/kernels/none.h": ""}
    folder = project(
        {"p/CMakeLists.txt": CMAKE_LISTS, "lib/real.h": "using real = float;", **sources}
    )
    os.chdir("p")
    options = [f"-DOUTSIDE={folder / 'lib'}", "-DCMAKE_CUDA_ARCHITECTURES=75;86"]
    subprocess.run(["cmake", "-B", "build", "-G", generator, *options], check=True)
    if generator != "Ninja":
        assert "--options-file" in (folder / "p/build/compile_commands.json").read_text()
    report = cudalint.check()
    assert [(each.path, each.status) for each in report.kernels] == [
        ("src/padded.cu", "analyzed"),
        ("src/plain.cu", "analyzed"),
    ]
    assert [(x.path, x.line, x.rule) for x in report.diagnostics if x.severity != "hint"] == [
        ("src/plain.cu", 7, "slow-math"),
        ("src/plain.cu", 9, "bank-conflict"),
    ]
