"""What `stage-shared` saves, how large it makes its tiles, and what it assumes."""

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.api.verifying import verify

PRODUCT = """\
static __global__ void k(const float* a, const float* b, float* c, int m, int n, int p) {
    int row = blockIdx.ROW * blockDim.ROW + threadIdx.ROW;
    int column = blockIdx.COLUMN * blockDim.COLUMN + threadIdx.COLUMN;
    if (row < m && column < n) {
        BODY
    }
}
void run(const float* a, const float* b, float* c) {
    int m = 96, n = 96, p = 64;
    k<<<dim3(3, 3), dim3(32, 32)>>>(a, b, c, m, n, p);
}
"""
DOT = "for (int i = 0; i < p; ++i) SUM += a[row * p + i] * b[i * n + column];"
COALESCED = (
    PRODUCT.replace("ROW", "y")
    .replace("COLUMN", "x")
    .replace("BODY", f"float sum = 0; {DOT.replace('SUM', 'sum')} c[row * n + column] = sum;")
)
NAIVE = (
    PRODUCT.replace("ROW", "x")
    .replace("COLUMN", "y")
    .replace("BODY", DOT.replace("SUM", "c[row * n + column]"))
)


def matrix_vector(block="128", arguments="a, x, y", before="", update="sum", element="float"):
    pointers = f"{element}* a, {element}* x, {element}* y"
    return f"""\
static __global__ void k({pointers}, int m, int n) {{
    {before}
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m) return;
    {element} sum = 0;
    for (int i = 0; i < n; ++i) {update} += a[row * n + i] * x[i];
    y[row] += sum;
}}
void run({pointers}, int threads) {{ k<<<2, {block}>>>({arguments}, 250, 200); }}
"""


def sectors_saved(spec):
    [result] = verify("a.cu", apply=spec, device="cpu", with_resources=False).results
    assert result.verdict == "equivalent", result.reason
    run = result.runs[0]
    return run.original.counts.sectors / run.candidate.counts.sectors


def staged(**options):
    return rewrite("a.cu", apply="stage-shared", **options)


@pytest.mark.parametrize(("program", "least"), [(COALESCED, 8), (matrix_vector(), 4)])
def test_it_cuts_sectors(project, program, least):
    project({"a.cu": program})
    assert sectors_saved("stage-shared") >= least


def test_four_rewrites_chain_on_a_naive_product(project):
    project({"a.cu": NAIVE})
    assert sectors_saved("swap-axes+promote-register+stage-shared+coarsen") >= 30


@pytest.mark.parametrize("program", [COALESCED, matrix_vector()])
def test_the_result_has_no_warning_and_nothing_more_to_stage(project, program):
    project({"a.cu": program})
    assert staged(write=True).safety == "safe"
    report = cudalint.check("a.cu")
    assert report.exit_status == 0
    assert "shared-reuse" not in {each.rule for each in report.diagnostics}


@pytest.mark.parametrize(
    ("program", "tile"),
    [
        (matrix_vector(), "float a_tile[128][33]"),
        (matrix_vector(block="512"), "float a_tile[512][17]"),
        (matrix_vector(block="threads"), "float a_tile[1024][9]"),
        (matrix_vector(block="256", element="double"), "double a_tile[256][17]"),
        (matrix_vector(before="__shared__ float s[9000]; s[0] = 1;"), "float a_tile[128][17]"),
    ],
)
def test_a_strip_is_shortened_until_it_fits(project, program, tile):
    project({"a.cu": program})
    assert f"__shared__ {tile};" in staged().diff


def test_it_refuses_when_no_strip_fits(project):
    project({"a.cu": matrix_vector(block="1024", element="double")})
    assert "bytes of shared memory" in staged().refusal.reason


def test_a_block_that_is_not_proved_is_an_assumption_and_a_trap(project):
    project({"a.cu": matrix_vector(block="threads")})
    result = staged(block=64)
    assert "if (blockDim.x > 64) __trap();" in result.diff
    assert "no block has more threads than 64" in result.assumptions[0]


def test_a_store_in_the_loop_is_assumed_not_to_reach_the_tile(project):
    project({"a.cu": matrix_vector(update="y[row]")})
    assert staged().assumptions == ("`a` does not overlap `y`", "`x` does not overlap `y`")


def test_it_refuses_when_the_launch_shows_that_it_does(project):
    project({"a.cu": matrix_vector(update="y[row]", arguments="a, y, y")})
    assert staged().refusal.line == 9
