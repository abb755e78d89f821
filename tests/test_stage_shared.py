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


def test_a_strided_store_goes_through_a_tile(project):
    body = "c[column * m + row] = a[row * n + column];"
    project({"a.cu": PRODUCT.replace("ROW", "y").replace("COLUMN", "x").replace("BODY", body)})
    assert staged().safety == "safe"
    assert sectors_saved("stage-shared") >= 4


def test_a_square_block_of_unknown_side_has_at_most_32(project):
    program = COALESCED.replace("dim3(32, 32)", "dim3(side, side)")
    project({"a.cu": program.replace("float* c) {", "float* c, int side) {")})
    assert "if (blockDim.x > 32 || blockDim.y > 32) __trap();" in staged().diff


def line_kernel(body, before="", parameter="const float* in"):
    return f"""\
{before}
static __global__ void k({parameter}, float* out, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    {body}
    out[i] = sum;
}}
void run({parameter}, float* out, int n) {{ k<<<2, 64>>>(in, out, n); }}
"""


SWITCHED_RADIUS = "#ifndef R\n#define R 2\n#endif\n"
SUM = "for (int j = 0; j < n; ++j) sum += in[j];"


def test_a_halo_is_tied_to_a_macro_that_is_worked_out(project):
    before = SWITCHED_RADIUS + "#define WIDTH (2 * R + 1)"
    project({"a.cu": line_kernel("for (int j = 0; j < WIDTH; ++j) sum += in[i + j];", before)})
    assert "static_assert(WIDTH == 5," in staged().diff


def test_a_halo_that_cannot_be_tied_is_an_assumption(project):
    before = SWITCHED_RADIUS + "#define AHEAD(x) ((x) + R)"
    project({"a.cu": line_kernel("sum = in[i] + in[AHEAD(i)];", before)})
    assert "no other -D changes the stencil's shape through `R`" in staged().assumptions


def test_a_type_that_the_tile_cannot_follow_is_an_assumption(project):
    before = "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
    before += "struct Body { real mass; };"
    project({"a.cu": line_kernel(SUM.replace("[j]", "[j].mass"), before, "const Body* in")})
    assert any("is a `float` under every -D" in each for each in staged().assumptions)


@pytest.mark.parametrize(
    ("program", "tile"),
    [
        (line_kernel(SUM, "typedef const float fixed;", "fixed* in"), "float in_tile[64]"),
        (line_kernel(SUM.replace("[j]", "[j \\\n + 1]")), "float in_tile[64]"),
        (
            line_kernel(SUM.replace("[j]", "[0][j]"), "typedef float real;", "const real in[][99]"),
            "real in_tile[64]",
        ),
        (
            f"namespace own {{\n__device__ float2 min(float2);\n{line_kernel(SUM)}}}\n",
            "float in_tile[64]",
        ),
    ],
)
def test_it_copes_with_a_spelling(project, program, tile):
    project({"a.cu": program})
    assert f"__shared__ {tile};" in staged().diff


def test_a_store_by_threads_that_then_leave_assumes_nothing(project):
    body = "if (i == 0) { out[i] = in[i]; return; } sum = in[i - 1] + in[i] + in[i + 1];"
    project({"a.cu": line_kernel(body)})
    assert staged().safety == "safe"


def test_a_store_between_two_reads_is_assumed_not_to_reach_them(project):
    body = "if (i > 0) { out[i] = in[i - 1]; } sum = in[i] + in[i + 1];"
    project({"a.cu": line_kernel(body)})
    assert staged().assumptions == ("`in` does not overlap `out`",)


@pytest.mark.parametrize(
    ("guard", "reuse"),
    [("i < n", [64]), ("threadIdx.x < 16", [16]), ("threadIdx.x < 4", []), ("i == 0", [])],
)
def test_the_hint_counts_the_threads_that_read(project, guard, reuse):
    project({"a.cu": line_kernel(f"if ({guard}) {SUM}")})
    found = cudalint.check("a.cu", select=["shared-reuse"]).diagnostics
    assert [each.metrics["reuse"] for each in found] == reuse
