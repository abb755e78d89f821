"""`verify --apply`, and `verify` of the fixes that `check` offers."""

import json

import pytest

import cudalint
from cudalint.api.verifying import verify

PRODUCT = """\
__global__ void product(const float* a, const float* b, float* c, int m, int n, int p) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;
    float sum = 0;
    for (int k = 0; k < p; ++k) sum += a[row * p + k] * b[k * n + column];
    c[row * n + column] = sum;
}
"""
LAUNCH = """\
void run(float* a, float* b, float* c, int m, int n, int p) {
    product<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(a, b, c, m, n, p);
}
"""
ADD = """\
__global__ void add(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += 1;
}
"""
ON_THE_CPU = ("--device", "cpu", "--no-resources")


def verified(**options):
    [result] = verify("a.cu", device="cpu", with_resources=False, **options).results
    return result


def test_coarsening_a_guarded_product_by_4_saves_30_percent_of_its_requests(project):
    project({"a.cu": PRODUCT + LAUNCH})
    result = verified(apply="coarsen:factor=4")
    assert (result.verdict, result.spec) == ("equivalent", "coarsen:factor=4")
    run = result.runs[0]
    assert (run.original.block, run.candidate.block) == ((16, 16, 1), (4, 16, 1))
    assert run.candidate.counts.global_requests <= 0.7 * run.original.counts.global_requests


def test_with_no_launch_the_candidates_follows_from_the_originals(project):
    project({"a.cu": ADD})
    result = verified(apply="coarsen:factor=3+coarsen:level=block,stride=2")
    assert result.verdict == "equivalent"
    for run in result.runs:
        assert run.original.block[0] == 3 * run.candidate.block[0]
        assert run.candidate.grid[0] == -(-run.original.grid[0] // 4) * 2


def test_sizes_that_the_added_check_rejects_are_not_run(project):
    launch = "void run(float* x, int n, int threads) { add<<<n / threads + 1, threads>>>(x, n); }"
    project({"a.cu": ADD + launch})
    result = verified(apply="coarsen:factor=4,stride=32")
    assert result.verdict == "equivalent"
    assert all(run.original.block[0] % 128 == 0 for run in result.runs)


def test_a_refused_rewrite_exits_1(project, command):
    project({"a.cu": PRODUCT + LAUNCH})
    status, out, _ = command(
        "verify", "a.cu", "--apply", "coarsen:factor=3", "--format", "json", *ON_THE_CPU
    )
    document = json.loads(out)
    assert (status, document["results"], document["refusals"][0]["line"]) == (1, [], 10)


def test_one_candidate_at_a_time(project):
    project({"a.cu": ADD})
    with pytest.raises(cudalint.CudalintError, match="choose one candidate"):
        verify("a.cu", against="a.cu", apply="coarsen")


def test_with_no_rewrite_named_every_offered_fix_is_in_one_table(project, command):
    project({"a.cu": PRODUCT + ADD + LAUNCH})
    specs = {fix.spec for each in cudalint.check("a.cu").diagnostics for fix in each.fixes}
    status, out, _ = command("verify", "a.cu", *ON_THE_CPU)
    header, *rows = (line.split() for line in out.splitlines())
    assert (status, header[:3]) == (0, ["kernel", "fix", "verdict"])
    assert len(specs) > 1
    assert {tuple(x[:3]) for x in rows[: len(specs)]} == {
        ("product", x, "equivalent") for x in specs
    }
    assert rows[len(specs)] == ["add", "(none;", "against", "itself)", "equivalent"]


def test_a_racy_kernel_with_a_fix_is_still_called_faulty(project, command):
    project({"a.cu": PRODUCT.replace("c[row * n + column] =", "c[column] +=") + LAUNCH})
    status, out, _ = command("verify", "a.cu", "--format", "json", *ON_THE_CPU)
    assert status == 1
    assert [r["verdict"] for r in json.loads(out)["results"] if not r["spec"]] == ["faulty"]


def test_a_rewrite_that_changes_rounding_is_compared_with_a_tolerance(project):
    project({"a.cu": ADD.replace("x[i] += 1", "x[i] = x[i] * 0.1 + 0.7")})
    result = verified(apply="use-float")
    assert (result.verdict, result.tolerances) == ("equivalent", {"x": 1e-4})
    assert verified(apply="use-float", tolerance=0).verdict == "different"


@pytest.mark.parametrize("spec", ["stage-shared", "promote-register"])
def test_parameters_that_are_written_as_arrays_are_pointers(project, spec):
    kernel = """\
__global__ void k(const float rows[][40], const float weights[], float out[64]) {
    auto first = weights + 1;
    out += threadIdx.x;
    for (int i = 0; i < 40; ++i) *out += rows[threadIdx.x][i] * first[i];
}
void run(float (*rows)[40], float* weights, float* out) { k<<<1, 64>>>(rows, weights, out); }
"""
    project({"a.cu": kernel})
    assert verified(apply=spec).verdict == "equivalent"
