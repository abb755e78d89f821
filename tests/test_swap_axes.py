"""When `swap-axes` is offered, what it saves, and how it writes a launch."""

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.api.verifying import verify

INDICES = """\
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;
"""
DOT = "float sum = 0; for (int k = 0; k < p; ++k) sum += a[row * p + k] * b[k * n + column];\n"
PRODUCT = DOT + "c[row * n + column] = sum;"
TRANSPOSE = "c[row * n + column] = a[column * m + row];"
CONFLICTING = """__shared__ float tile[32][32];
tile[threadIdx.y][threadIdx.x] = 1; c[row * n + column] = tile[threadIdx.y][threadIdx.x];"""


def program(body=PRODUCT, block=(32, 32), host=None):
    parameters = "const float* a, const float* b, float* c, int m, int n, int p"
    if host is None and block:
        x, y = block
        host = f"k<<<dim3((m + {x - 1}) / {x}, (n + {y - 1}) / {y}), dim3({x}, {y})>>>(ALL);"
    run = f"void run({parameters}) {{\n{host}\n}}\n".replace("ALL", "a, b, c, m, n, p")
    return f"static __global__ void k({parameters}) {{\n{INDICES}{body}\n}}\n{run if host else ''}"


def is_offered():
    found = cudalint.check("a.cu", select=["uncoalesced-access"]).diagnostics
    return any(fix.spec == "swap-axes" for each in found for fix in each.fixes)


def verified(spec):
    [result] = verify("a.cu", apply=spec, device="cpu", with_resources=False).results
    assert result.verdict == "equivalent", result.reason
    return result.runs


@pytest.mark.parametrize("block", [(32, 32), (16, 16), (32, 8), (16, 32), None])
@pytest.mark.parametrize(
    ("body", "gains"),
    [(PRODUCT, True), (DOT + "c[column * m + row] = sum;", True), (TRANSPOSE, False)],
    ids=["product", "product-with-a-coalesced-store", "transpose"],
)
def test_it_is_offered_where_sectors_fall_and_never_back_again(project, body, gains, block):
    project({"a.cu": program(body, block)})
    assert is_offered() == gains
    rewrite("a.cu", apply="swap-axes", write=True)
    assert not is_offered()


def test_it_is_not_offered_where_it_would_make_bank_conflicts(project):
    project({"a.cu": program(CONFLICTING)})
    assert not is_offered()


def test_it_is_not_offered_where_the_kernel_ignores_y(project):
    kernel = "__global__ void k(float* a, int n) { a[threadIdx.x * n] = 0; }\n"
    project({"a.cu": kernel + "void run(float* a, int n) { k<<<1, dim3(32, 8)>>>(a, n); }"})
    assert not is_offered()


def test_it_cuts_the_sectors_of_a_product_with_rows_along_x_5_fold(project):
    host = "m = 96, n = 64, p = 64; k<<<dim3(m / 32, n / 32), dim3(32, 32)>>>(ALL);"
    project({"a.cu": program(host=host)})
    run = verified("swap-axes")[0]
    assert run.original.counts.sectors >= 5 * run.candidate.counts.sectors > 0


@pytest.mark.parametrize("block", [(16, 4), None])
def test_the_candidates_launch_is_turned_whether_or_not_one_is_written(project, block):
    project({"a.cu": program(block=block)})
    runs = verified("swap-axes")
    assert any(run.original.grid[0] != run.original.grid[1] for run in runs)
    for run in runs:
        assert run.candidate.grid[:2] == run.original.grid[1::-1]
        assert run.candidate.block[:2] == run.original.block[1::-1]


def test_with_no_launch_a_later_rewrite_sees_the_turned_block(project):
    project({"a.cu": program(block=None)})
    for run in verified("swap-axes+coarsen:factor=3"):
        assert run.original.block[1] == 3 * run.candidate.block[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("k<<<dim3(4, n), 64>>>(ALL);", "k<<<dim3(n, 4), dim3(1, 64)>>>(ALL);"),
        ("dim3 g = (4); k<<<g, 1>>>(ALL);", "dim3 g = (4); k<<<dim3(g.y, g.x), 1>>>(ALL);"),
        ("dim3 g{4, 2}; k<<<g, 1>>>(ALL);", "dim3 g{2, 4}; k<<<g, 1>>>(ALL);"),
        ("auto g = dim3(4); k<<<g, 1>>>(ALL);", "auto g = dim3(1, 4); k<<<g, 1>>>(ALL);"),
        ("dim3 s(8, 8); k<<<s, s>>>(ALL);", "dim3 s(8, 8); k<<<s, s>>>(ALL);"),
        ("k<<<(1 << 20) / 32, 1>>>(ALL);", "k<<<dim3(1, (1 << 20) / 32), 1>>>(ALL);"),
    ],
)
def test_a_grid_that_is_proved_to_fit_needs_no_check(project, before, after):
    project({"a.cu": program(host=before)})
    result = rewrite("a.cu", apply="swap-axes")
    assert result.assumptions == ()
    assert f"\n{after}\n".replace("ALL", "a, b, c, m, n, p") in result.changes[0].after.decode()


def test_any_other_grid_is_checked_and_the_limit_is_listed(project):
    project({"a.cu": program()})
    result = rewrite("a.cu", apply="swap-axes")
    assert "if ((m + 31) / 32 > 65535) {" in result.changes[0].after.decode()
    assert ["65,535" in each for each in result.assumptions] == [True]


def test_an_index_that_this_build_drops_is_exchanged_too(project):
    project({"a.cu": "#define LOG(value)\n" + program(PRODUCT + " LOG(gridDim.x);")})
    assert "LOG(gridDim.y)" in rewrite("a.cu", apply="swap-axes").changes[0].after.decode()


def test_the_address_of_one_axis_leads_to_the_others(project):
    project({"a.cu": program("c[row * n + column] = (&threadIdx.x)[p];")})
    assert "address" in rewrite("a.cu", apply="swap-axes").refusal.reason


@pytest.mark.parametrize(
    ("definition", "is_listed"),
    [("#define OWN false", False), ("#ifndef OWN\n#define OWN 0\n#endif", True)],
)
def test_a_helpers_discarded_arm_is_listed_if_a_macro_may_keep_it(project, definition, is_listed):
    helper = "template <int B> __device__ int f() { if constexpr (B) return gridDim.x; return 0; }"
    project({"a.cu": f"{definition}\n{helper}\n" + program("c[row * n + column] = f<OWN>();")})
    result = rewrite("a.cu", apply="swap-axes")
    assert result.changes
    assert any("`f`" in each for each in result.assumptions) == is_listed
