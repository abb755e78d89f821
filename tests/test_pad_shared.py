"""Which padding `pad-shared` chooses, what it assumes, and when it is offered."""

import re

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.api.verifying import verify

TURN = "t[y][x] = a[y * 32 + x]; __syncthreads(); a[y * 32 + x] = t[x][y];"


def program(declaration, body=TURN, launch="1, dim3(32, 32)"):
    return f"""__global__ void k(float* a) {{
    int x = threadIdx.x, y = threadIdx.y;
    __shared__ {declaration};
    {body}
}}
void run(float* a) {{ k<<<{launch}>>>(a); }}
"""


def findings():
    return cudalint.check("a.cu", select=["bank-conflict"]).diagnostics


def test_it_takes_a_tiled_transpose_to_no_conflicts(project):
    project({"a.cu": program("float t[32][32]")})
    [[fix]] = (each.fixes for each in findings())
    assert (fix.spec, fix.safety) == ("pad-shared:array=t", "safe")
    [result] = verify("a.cu", apply=fix.spec, device="cpu", with_resources=False).results
    run = result.runs[0]
    assert result.verdict == "equivalent"
    assert (run.original.counts.bank_conflicts, run.candidate.counts.bank_conflicts) == (32 * 31, 0)


@pytest.mark.parametrize(
    ("declaration", "body", "block", "extent"),
    [
        ("double t[32][32]", TURN, "32, 32", "33"),
        ("short t[32][64]", TURN, "32, 32", "66"),
        ("char t[32][32]", TURN, "32, 32", "36"),
        ("float t[32][30 + 2]", TURN, "32, 32", "30 + 3"),
        ("float t[32][34 - 2]", TURN, "32, 32", "34 - 2 + 1"),
        ("float t[32][1 << 4 + 1]", TURN, "32, 32", "(1 << 4 + 1) + 1"),
        ("float t[32][32]", TURN, "a[0], a[1]", "33"),
        ("float t[32][1 << 5]", TURN, "32, 32", "(1 << 5) + 1"),
        ("float t[32][040]", TURN, "32, 32", "040 + 1"),
        ("float t[32][32]", "a[x] = t[x][y];", "16, 2", "34"),
        ("float t[32][32]", "for (int i = 0; i < 32; ++i) a[x] += t[x][i];", "32", "33"),
        ("float t[32][32]", "a[x] = t[x][0] + t[x][1] + t[x][2] + t[x][3];", "32", "36"),
        ("float t[32][32]", "a[x] = t[x][0] + ((float2*)t[1])[x / 2].y;", "32", "34"),
        ("float t[32][32]", "a[x] = t[x][0] + t[0][x];", "32", "33"),
        ("float t[32][32]", "if (x > 0) a[x] = t[x][0] + t[1][x - 1];", "32", "33"),
        ("float t[32][1000 / 25]", "a[x] = t[x][(int)a[0]];", "32", "1000 / 25 + 1"),
        ("float t[16][16]", TURN, "16, 16", "18"),
        ("volatile float t[32][32]", TURN, "32, 32", "33"),
        ("float t[32][32]", "for (int i = 0; i < (int)a[0]; ++i) a[x] += t[x][i];", "32", "33"),
    ],
)
def test_the_padding_is_the_smallest_that_will_do(project, declaration, body, block, extent):
    project({"a.cu": program(declaration, body, f"1, dim3({block})")})
    result = rewrite("a.cu", apply="pad-shared", write=True)
    assert result.assumptions == ()
    assert re.search(r"\[([^]]*)\];", result.changes[0].after.decode())[1] == extent
    assert not any(each.severity == "warning" or each.fixes for each in findings())


@pytest.mark.parametrize(
    ("declaration", "body", "reason"),
    [
        ("float t[32][33]", TURN, "no access"),
        ("float t[32][32]", TURN + "a[x] += (&t[y][0])[(int)a[0]];", "may run past"),
        ("float t[32][32]", TURN + "a[x] += *(&t[y][0] + 32);", "flat pointer"),
        ("float t[32][32]", TURN + "float& r = t[0][0]; a[x] += (&r)[40];", "runs past"),
        ("float t[32][32]", TURN + "a[x] += t[1][x - 1];", "runs past"),
        ("float t[32][32]", TURN + "memcpy(a, &t[1][0], 256);", "flat pointer"),
        ("float t[32][32]", TURN + "for (float v : t[1]) a[x] += v;", "whole row"),
        ("float t[32][32]", TURN + "auto& all = t; a[x] += all[1][1];", "used whole"),
        ("float t[32][32]", TURN + "a[x] += ((float(*)[32])t)[y][x];", "used whole"),
        ("float t[32][32]", TURN + "a[x] += ((float(*)[32])t[1])[(int)a[0]][x];", "another shape"),
        ("float t[32][32], u[11260]", TURN + "a[x] += u[x];", "48 KB"),
        (
            "float t[32][32]",
            "t[x][0] = 0; for (int i = 0; i < 4096; ++i) a[x] += t[y][i % 8 * 4]"
            " + t[y][i % 8 * 4 + 1] + t[y][i % 8 * 4 + 2] + t[y][i % 8 * 4 + 3];",
            "no padding",
        ),
    ],
)
def test_it_refuses(project, declaration, body, reason):
    project({"a.cu": program(declaration, body)})
    assert reason in rewrite("a.cu", apply="pad-shared:array=t").refusal.reason


def test_dynamic_shared_memory_counts_towards_the_limit(project):
    body = TURN + "extern __shared__ float rest[]; a[x] += rest[x];"
    project({"a.cu": program("float t[32][32]", body, "1, dim3(32, 32), 44 << 10")})
    assert "48 KB" in rewrite("a.cu", apply="pad-shared").refusal.reason
    project({"a.cu": program("float t[32][32]", body, "1, dim3(32, 32), 128")})
    [assumption] = rewrite("a.cu", apply="pad-shared").assumptions
    assert "128 more bytes" in assumption


def test_so_does_any_that_the_kernel_never_names(project):
    project({"a.cu": program("float t[32][32]", launch="1, dim3(32, 32), 44 << 10")})
    assert "48 KB" in rewrite("a.cu", apply="pad-shared").refusal.reason
    project({"a.cu": program("float t[32][32]", launch="1, dim3(32, 32), (int)a[0]")})
    [assumption] = rewrite("a.cu", apply="pad-shared").assumptions
    assert "128 more bytes" in assumption


@pytest.mark.parametrize(
    "element", ["t[zero][n]", "t[1][n * 32 + x]", "t[1][n & 63]", "t[y][blockIdx.x * 32 + x]"]
)
def test_an_index_that_looks_as_if_it_leaves_its_row_is_listed(project, element):
    body = f"{TURN} int zero = 0, n = a[0]; a[x] += {element};"
    project({"a.cu": program("float t[32][32]", body, "2, dim3(32, 32)")})
    assumptions = rewrite("a.cu", apply="pad-shared").assumptions
    assert assumptions == ("no index at line 4 runs past its row of `t`",)


def test_an_array_that_two_kernels_share_is_left_alone(project):
    other = "__global__ void other(float* a) { *a = ((float*)t)[40]; }\n"
    project({"a.cu": "__shared__ float t[32][32];\n" + program("float u[1]") + other})
    assert rewrite("a.cu", kernel="k", apply="pad-shared").refusal.line == 8
    project({"a.cu": "__shared__ float t[32][32];\n" + program("float u[1]")})
    assert "t[32][33]" in rewrite("a.cu", apply="pad-shared").changes[0].after.decode()


def test_a_line_chooses_the_array(project):
    body = "a[x] = t[x][y];\n    a[x] += u[x % 4][y];"
    project({"a.cu": program("float t[32][32], u[32][32]", body)})
    for spec, padded in [("pad-shared", "t"), ("pad-shared:line=5", "u")]:
        after = rewrite("a.cu", apply=spec).changes[0].after.decode()
        assert re.findall(r"(\w)\[32\]\[3[^2]\]", after) == [padded]


FLAT_TURN = "t[y * W + x] = a[y * W + x]; __syncthreads(); a[y * W + x] = t[x * W + y];"


@pytest.mark.parametrize(
    ("extent", "length", "padded_extent", "padded_length"),
    [
        ("1024", "32", "1056", "33"),
        ("32 * 32", "32", "32 * 33", "33"),
        ("W * W", "W", "W * (W + 1)", "(W + 1)"),
    ],
)
def test_a_flat_array_is_padded_in_each_index(
    project, extent, length, padded_extent, padded_length
):
    before = "#define W 32\n" + program(f"float t[{extent}]", FLAT_TURN.replace("W", length))
    project({"a.cu": before})
    assert [fix.spec for each in findings() for fix in each.fixes] == ["pad-shared:array=t"]
    after = rewrite("a.cu", apply="pad-shared", write=True).changes[0].after.decode()
    indices = [padded_extent, f"y * {padded_length} + x", f"x * {padded_length} + y"]
    assert re.findall(r"\bt\[([^]]*)", after) == indices
    assert findings() == ()


def test_a_flat_array_may_be_volatile_and_walked_in_steps_of_the_block(project):
    loop = "for (int i = y; i < 32; i += blockDim.y)"
    body = f"{loop} t[i * 32 + x] = a[i]; __syncthreads(); {loop} a[i * 32 + x] = t[x * 32 + i];"
    project({"a.cu": program("volatile float t[1024]", body, "1, dim3(32, 8)")})
    [result] = verify("a.cu", apply="pad-shared", device="cpu", with_resources=False).results
    assert (result.verdict, result.runs[0].candidate.counts.bank_conflicts) == ("equivalent", 0)


@pytest.mark.parametrize(
    ("more", "block"),
    [
        ("", "dim3(64, 16)"),
        ("", "dim3(32, (int)a[0])"),
        ("a[x] += t[32];", "dim3(32, 32)"),
        ("a[x] += t[y * W + x - 1];", "dim3(32, 32)"),
        ("int i = y * W + x; a[i] += t[i];", "dim3(32, 32)"),
        ("int i = x; i += 5; a[x] += t[y * W + i];", "dim3(32, 32)"),
        ("int i = x; [&] { ++i; }(); a[x] += t[y * W + i];", "dim3(32, 32)"),
        ("for (int i = 0; i <= W; ++i) a[x] += t[y * W + i];", "dim3(32, 32)"),
        ("for (int i = 0; i < W; ++i) { i += 3; a[x] += t[y * W + i]; }", "dim3(32, 32)"),
        ("for (int i = y; i < W; i -= blockDim.y) a[x] += t[y * W + i];", "dim3(32, 32)"),
        ("for (int i = 0; i < W; i += x - 1) a[x] += t[y * W + i];", "dim3(32, 32)"),
        ("for (int i = 0; i < W; i += x + 8) a[x] += t[y * W + i + 7];", "dim3(32, 32)"),
        ("a[x] += t[y * W + blockDim.x];", "dim3(32, 32)"),
        ("a[x] += t[y * W + (x - 9) % W];", "dim3(32, 32)"),
        ("a[x] += (&t[y * W])[40];", "dim3(32, 32)"),
        ("a[x] += t[AT(y, x)];", "dim3(32, 32)"),
        ("a[x] += t[y * ODD];", "dim3(32, 32)"),
        ("for (float v : t) a[x] += v;", "dim3(32, 32)"),
    ],
)
def test_a_flat_array_is_refused_unless_every_column_is_proved(project, more, block):
    macros = "#define W 32\n#define AT(y, x) y * W + x\n#define ODD 32 + 2\n"
    project({"a.cu": macros + program("float t[1024]", FLAT_TURN + more, f"1, {block}")})
    assert rewrite("a.cu", apply="pad-shared").refusal
