import json

import numpy as np
import pytest

from cudalint.api import verifying
from cudalint.verify.device import MissingToolError

SCALE = """__global__ void scale(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * 3.0f;
}
void launch(const float* in, float* out, int size) {
    scale<<<(size + 63) / 64, 64>>>(in, out, size);
}
"""
CPU = ("--device", "cpu", "--no-resources")


@pytest.fixture
def verify(project, command):
    """Compares two texts, and returns the exit status and the JSON of the results."""

    def run(original, candidate=None, *options, files=None):
        project({"a.cu": original, "b.cu": candidate or original, **(files or {})})
        status, output, errors = command(
            "verify", "a.cu", "--against", "b.cu", "--format", "json", *CPU, *options
        )
        assert errors == ""
        return status, *json.loads(output)["results"]

    return run


def test_json_has_the_fixed_fields(verify):
    status, result = verify(SCALE)
    fixed = {
        "kernel": "scale",
        "spec": None,
        "device": "cpu",
        "verdict": "equivalent",
        "speedup": None,
    }
    assert (status, result | fixed) == (0, result)
    assert [run["arguments"]["n"] for run in result["runs"]] == [256, 512, 131, 256, 262145]


def test_a_mismatch_names_the_buffer_the_index_the_values_and_the_count(project, command):
    project({"a.cu": SCALE, "b.cu": SCALE.replace("3.0f", "(i < 7 ? 3.0f : 4.0f)")})
    np.save("in.npy", np.arange(100))
    status, output, _ = command(
        "verify", "a.cu", "--against", "b.cu", "--arg", "n=100", "--arg", "in=in.npy", *CPU
    )
    assert status == 1
    assert output.splitlines()[1:4] == [
        "  `out[7]` is 21.0 in the original and 28.0 in the candidate; 93 of 100 elements differ",
        "  run 1: in=float[100], out=float[100], n=100",
        "         <<<2, 64>>> from a.cu:6 -> <<<2, 64>>> from b.cu:6",
    ]


def test_rounding_needs_a_tolerance(verify):
    rounded = SCALE.replace("in[i] * 3.0f", "in[i] * 0.3f * 10")
    status, result = verify(SCALE, rounded)
    assert (status, result["verdict"]) == (1, "different")
    assert "--tolerance" in result["advice"]
    status, result = verify(SCALE, rounded, "--tolerance", "1e-6")
    assert (status, result["tolerances"]["out"]) == (0, 1e-6)


def test_a_fault_has_its_line(verify):
    status, result = verify(SCALE, SCALE.replace("i < n", "i <= n"))
    assert (status, result["verdict"]) == (1, "faulty")
    assert result["faults"][0]["place"] == {"path": "b.cu", "line": 3}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "if (n < 0) out[i] = 1",
        "if (i < n) out[i] = sqrtf(-1 - fabsf(in[i]))",
        "out[-1 - i] = 0",
    ],
    ids=["nothing", "never", "only-nan", "before-the-start"],
)
def test_an_original_with_no_result_is_inconclusive(verify, body):
    status, result = verify(SCALE.replace("if (i < n) out[i] = in[i] * 3.0f", body))
    assert (status, result["verdict"]) == (2, "inconclusive")


def test_a_race_is_faulty_alone_and_inconclusive_as_an_original(verify):
    racy = SCALE.replace("out[i] =", "out[0] +=")
    _, alone = verify(racy)
    _, compared = verify(racy, SCALE)
    assert (alone["verdict"], compared["verdict"]) == ("faulty", "inconclusive")
    assert alone["faults"][0]["kind"] == compared["faults"][0]["kind"] == "race"


def test_the_launch_fixes_sizes_and_keeps_its_aliasing(verify):
    host = "int main() { float* x; cudaMalloc(&x, 800); launch(x, x, 200); }"
    reread = SCALE.replace("out[i] = in[i] * 3.0f;", "out[i] = in[i] * 2, out[i] += in[i];")
    assert verify(SCALE, reread)[0] == 0
    status, result = verify(SCALE + host, reread + host)
    assert status == 1
    assert result["runs"][0]["arguments"] == {"in": "float[200]", "out": "in", "n": 200}


def test_a_real_allocation_is_never_grown(verify):
    host = (
        "int main() { float *x, *y; cudaMalloc(&x, 400); cudaMalloc(&y, 800); launch(x, y, 200); }"
    )
    _, result = verify(SCALE + host)
    assert (result["verdict"], result["faults"][0]["buffer"]) == ("inconclusive", "in")


def test_every_launch_is_tried(verify):
    again = "void again(float* x, float* y, int n) { scale<<<(n + 31) / 32, 32>>>(x, y, n); }"
    assert verify(SCALE + again, SCALE + again.replace(", 32>>>", ", 16>>>"))[0] == 1


def test_ragged_sizes_are_dropped_where_the_original_assumes_round_ones(verify):
    whole = SCALE.replace("if (i < n) ", "").replace("(size + 63) / 64", "size / 64")
    status, result = verify(whole, SCALE)
    assert status == 0
    assert [run["arguments"]["n"] for run in result["runs"] if run["candidate"] is None] == [259]


HUGE = """#define N (1 << 24)
__global__ void fill(float* out) {
    for (int i = 0; i < 4; ++i) out[blockIdx.x * 4 + i] = blockIdx.x;
}
void launch(float* out) { fill<<<N / 4, 1>>>(out); }
"""


def test_a_fixed_huge_launch_runs_the_first_the_last_and_sampled_blocks(verify):
    status, result = verify(HUGE)
    assert status == 0
    assert 2 < result["runs"][0]["original"]["blocks_run"] < 5000
    assert verify(HUGE, HUGE.replace("= blockIdx.x;", "= min(blockIdx.x, N / 4 - 2);"))[0] == 1


def test_shrinking_does_not_hide_a_fixed_grid_that_falls_short(verify):
    host = "void run(float* x, float* y) { launch(x, y, 1 << 22); }"
    fixed = SCALE.replace("(size + 63) / 64, 64", "1 << 14, 256") + host
    status, result = verify(fixed, fixed.replace("1 << 14, 256", "1 << 15, 128"))
    assert (status, result["runs"][0]["shrunk"]["size"][0]) == (0, 1 << 22)
    assert verify(fixed, fixed.replace("1 << 14, 256", "1 << 14, 128"))[1]["verdict"] == "different"


def test_the_host_decides_what_is_cleared_and_which_pointer_is_which(verify):
    adding = SCALE.replace("out[i] =", "out[i] +=").replace(
        "    scale<<<", "    cudaMemset(out, 0, 4 * size);\n    scale<<<"
    )
    assert verify(adding, adding.replace("out[i] +=", "out[i] = 0 +"))[0] == 0
    assert verify(SCALE, SCALE.replace("(in, out, size)", "(out, out, size)"))[0] == 1


def test_a_launch_that_fails_only_at_the_real_size_is_faulty(verify):
    host = "void run(float* x, float* y) { launch(x, y, 1 << 26); }"
    along_y = SCALE.replace("blockIdx.x", "blockIdx.y").replace(
        "(size + 63) / 64", "dim3(1, size / 64)"
    )
    _, result = verify(SCALE + host, along_y + host)
    assert (result["verdict"], result["faults"][0]["kind"]) == ("faulty", "launch")


def test_a_sample_lines_up_for_sides_with_other_blocks(verify):
    wider = HUGE.replace("blockIdx.x", "(blockIdx.x * 2 + threadIdx.x)").replace(
        "N / 4, 1", "N / 8, 2"
    )
    status, result = verify(HUGE, wider)
    assert (status, result["runs"][0]["candidate"]["blocks_run"] < 5000) == (0, True)


def test_settings_and_options_give_inputs(verify):
    settings = '[kernels.scale]\nblock = 32\ngrid = 2\nargs = { n = 50, in = "2..2[64]" }'
    constant = SCALE.replace("in[i] * 3.0f", "6")
    status, result = verify(SCALE, constant, "--arg", "n=60", files={"cudalint.toml": settings})
    run = result["runs"][0]
    assert (status, run["arguments"]["n"], run["arguments"]["in"]) == (0, 60, "float[64]")
    assert (run["candidate"]["grid"], run["candidate"]["block"]) == ([2, 1, 1], [32, 1, 1])


def test_kernels_are_paired_by_name_or_as_told(verify):
    other = SCALE.replace("scale", "other").replace("launch", "launch_other")
    status, first, second = verify(SCALE + other, SCALE + "__global__ void third() {}")
    assert (status, first["verdict"], second["verdict"]) == (2, "equivalent", "inconclusive")
    assert verify(SCALE + other, None, "--kernel", "scale", "--against-kernel", "other")[0] == 0


def test_each_instantiation_has_a_result(verify):
    text = """enum Mode { ADD, SET };
    template <class T, Mode M> __global__ void k(T* a) {
        a[threadIdx.x] = M == ADD ? a[threadIdx.x] + 1 : 7;
    }
    void launch(int* a, double* b) { k<int, ADD><<<1, 32>>>(a); k<double, SET><<<1, 32>>>(b); }"""
    _, *results = verify(text, text.replace("7", "8"))
    assert [(each["instance"], each["verdict"]) for each in results] == [
        ("k<int, (Mode)0>", "equivalent"),
        ("k<double, (Mode)1>", "different"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kernel", "scal"], "unknown kernel `scal`; did you mean `scale`?"),
        (["--against", "missing.cu"], "missing.cu: no such file or directory"),
        (["--against", "."], "a folder"),
        (["--arg", "n"], "--arg needs NAME=VALUE"),
        (["--arg", "sise=3"], "did you mean `size`?"),
        (["--arg", "n=1.5"], "`n` is an integer"),
        (["--arg", "n=zeros"], "`n` is one `int`"),
        (["--arg", "in=3"], "`in` is an array"),
        (["--arg", "in=9..1"], "cannot read `in=9..1`"),
        (["--arg", "in=a.cu.npy"], "no such file"),
        (["--block", "2048"], "no GPU runs a block"),
        (["--tolerance", "-1"], "--tolerance must be zero or more"),
        (["--min-speedup", "1.1"], "--min-speedup needs a GPU"),
    ],
)
def test_bad_input_gets_one_line(project, command, options, message):
    project({"a.cu": SCALE})
    status, output, errors = command("verify", "a.cu", *CPU, *options)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_the_gpu_is_never_replaced_silently(project, command, monkeypatch):
    def missing():
        raise MissingToolError("pycuda is not installed")

    monkeypatch.setattr(verifying, "GpuDevice", missing)
    project({"a.cu": SCALE})
    assert command("verify", "a.cu", "--device", "gpu") == (
        2,
        "",
        "error: pycuda is not installed\n",
    )
    assert "equivalent on the CPU" in command("verify", "a.cu", "--no-resources")[1]


def test_doctor_says_what_is_missing(command, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CXX", raising=False)
    tools = {
        each["name"]: each for each in json.loads(command("doctor", "--format", "json")[1])["tools"]
    }
    assert (tools["libclang"]["is_found"], tools["C++ compiler"]["is_found"]) == (True, False)
    assert "install" in tools["C++ compiler"]["detail"]
