"""The text that `use-float`, `simplify-math` and `widen-index` write, and what they refuse."""

import shutil
import subprocess
from pathlib import Path

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.rewrites.expressions import CHANGED_ROUNDING, NO_CLOSE_CALL
from cudalint.verify.nvcc import find_nvcc

RULES = {
    "use-float": "double-promotion",
    "simplify-math": "slow-math",
    "widen-index": "index-overflow",
}
HEAD = """\
#include <cmath>
#include <cstdint>
#include <cuda_fp16.h>
#define K 0.1
#define SUM 0.1 + 0.2
#define THIRD 1.0 / 3.0
#define TWO 2
#define HALF(a) (0.5 * (a))
#define TENTH(a) (0.1 * (a))
#define SQ(a) ((a) * (a))
#define BOTH(a) (r = x * a, d = d * a)
#define PAIR(a, b) a, b
#define SQUARED(a) powf(a, 2)
#define AT(i, j) ((i) * w + (j))
#define EXP(a) exp(a)
#define MAX(a, b) ((a) < (b) ? (b) : (a))
#define AREA (w * h)
#define ROW(i) ((i) * w + (i) % u)
typedef float real;
typedef float other;
struct Body { float mass; };
__device__ float next(int& i) { return ++i; }
__global__ void k(float* p, float x, float y, double d, int i, int w, int h, unsigned u, size_t z,
                  real* q, other o, volatile float* v, __half half, Body b) {
  float r = p[0];
"""
LINE = HEAD.count("\n") + 1


def source(statement):
    return f"{HEAD}  {statement}\n  p[0] = r;\n}}\n"


def result_of(project, name, statement):
    project({"a.cu": source(statement)})
    return rewrite("a.cu", apply=f"{name}:line={LINE}")


# fmt: off
MENDED = {
    "use-float": [
        ("r = x * .1 + 1e-3 - 0x1p-3 * y;", "r = x * .1f + 1e-3f - 0x1p-3f * y;"),
        ("r = x * (1.0 / 3) + 2 * M_PI * y;", "r = x * (1.0f / 3) + (float)(2 * M_PI) * y;"),
        ("r = x * (1.0 - 1e-5);", "r = x * ((float)(1.0 - 1e-5));"),
        ("r = x * K + (SUM) * y;", "r = x * (float)K + ((float)(SUM)) * y;"),
        ("r = SQ(x * 0.1) + HALF(y) * y;", "r = SQ(x * 0.1f) + (float)HALF(y) * y;"),
        ("r = x / THIRD + y;", "r = (float)(x / THIRD) + y;"),
        ("r = x / log(2) * log(2.0);", "r = x / logf(2) * (float)log(2.0);"),
        ("r = x * rsqrt(2.0);", "r = x * rsqrtf(2.0f);"),
        ("r = EXP(x * 0.1);", "r = EXP(x * 0.1f);"),
        ("r = MAX(MAX(x, K), 0.3);", "r = MAX(MAX(x, (float)K), 0.3f);"),
        ("r = SQ(x * M_PI);", "r = SQ(x * (float)M_PI);"),
        ("r = pow(x, i) + max(x, 0.1);", "r = powf(x, i) + max(x, 0.1f);"),
        ("r = std::pow(x, i + 1);", "r = std::pow(x, (float)(i + 1));"),
        ("r = expf(x * 0.1) * 0.3 /* 0.5 */;", "r = expf(x * 0.1f) * 0.3f /* 0.5 */;"),
        ("q[i] = pow(q[w], 7) * 0.1;", "q[i] = pow(q[w], (real)7) * (real)0.1;"),
        ("real a = 1, *c = q; r = *c * 0.1;", "real a = 1, *c = q; r = *c * (real)0.1;"),
        ("auto a = q[i]; r = a * 0.1;", "auto a = q[i]; r = a * (real)0.1;"),
        ("r = [&] { return float(x * 0.1); }();", "r = [&] { return float(x * 0.1f); }();"),
    ],
    "simplify-math": [
        ("r = y / powf(x, 2) - powf(x, 2);", "r = y / (x * x) - x * x;"),
        ("r = y / -powf(x - 1, 2);", "r = y / -((x - 1) * (x - 1));"),
        ("r = y * powf(x, -2);", "r = y * (1.0f / (x * x));"),
        ("r = pow(x, 2);", "r = x * x;"),
        ("r = powf(x, 5) + powf(y, 1.5);", "r = x * x * x * x * x + y * sqrtf(y);"),
        ("d = pow(i, -1.5);", "d = 1.0 / ((double)i * sqrt((double)i));"),
        ("r = powf(next(i), 1.5f);", "const float base = next(i);\n  r = base * sqrtf(base);"),
        (
            "r = powf(powf(i++, 2) + next(w), 2);",
            "const float base = i++;\n  const float base_2 = base * base + next(w);\n"
            "  r = base_2 * base_2;",
        ),
        (
            "r = powf([&] { return powf(i++, 2); }(), 0.5f);",
            "r = sqrtf([&] { const float base = i++; return base * base; }());",
        ),
        ("d = pow(x, 2) + pow(i, 3);", "d = (double)x * x + (double)i * i * i;"),
        ("d = pow(i, -1) + std::pow(d, 0.5);", "d = 1.0 / (double)i + std::sqrt(d);"),
        ("d = pow(2, i + 1);", "d = exp2((double)(i + 1));"),
        ("r = powf(d, 2);", "r = (float)d * (float)d;"),
        ("if (i) r = powf(half, 2);", "if (i) r = (float)half * (float)half;"),
        ("r = powf(SUM + x, 2);", "r = (float)(SUM + x) * (float)(SUM + x);"),
        ("r = SQ(powf(x, 2));", "r = SQ((x * x));"),
        ("r = powf(powf(x, 2), -1);", "r = 1.0f / (x * x);"),
        ("r = powf(next(i), 0.5f);", "r = sqrtf(next(i));"),
        ("r = i ? powf(sinf(x), 2) : 0;", "r = i ? sinf(x) * sinf(x) : 0;"),
        (
            "r = powf(*v, 2) + powf(i++, 2);",
            "const float base = *v;\n  const float base_2 = i++;\n"
            "  r = base * base + base_2 * base_2;",
        ),
    ],
    "widen-index": [
        ("z = (i + 1) * w;", "z = (size_t)(i + 1) * w;"),
        ("z = 65536 * i + w * h;", "z = 65536 * (size_t)i + (size_t)w * h;"),
        ("z = (size_t)(w * h);", "z = (size_t)w * h;"),
        ("z = z / static_cast<int64_t>(w * h);", "z = z / ((int64_t)w * h);"),
        ("z = w * h / 2;", "z = (long long)w * h / 2;"),
        ("z = (u - 1) * w;", "z = ((size_t)u - 1) * w;"),
        ("z = u + i + w * h;", "z = (size_t)u + i + (size_t)w * h;"),
        ("z = AT(i, h);", "z = AT((size_t)i, h);"),
    ],
}
REFUSED = {
    "use-float": [
        ("r = TENTH(x);", "macro's body"),
        ("r = x * y * SUM;", "macro's body"),
        ("BOTH(0.1);", "as a double"),
        ("BOTH(K);", "as a double"),
        ("r = q[i] * 0.1 + o;", "either could be double"),
        ("float expf = x; r = exp(0.1 * expf);", "means something else"),
        ("r = x * 0.1\n#ifdef MORE\n + d\n#endif\n + y;", "`#if`"),
        ("r = x * 1e-60;", "no accidental"),
    ],
    "simplify-math": [
        ("r = powf(x, TWO);", "follow `TWO`"),
        ("r = SQUARED(x);", "macro's body"),
        ("r = SQ(powf(x, TWO));", "follow `TWO`"),
        ("r = powf(PAIR(x, 2));", "both arguments"),
        ("r = powf(x, /* area */ 2);", "comment"),
        ("if (w) r = powf(next(i), 2);", "cannot be repeated"),
        ("r = w && powf(next(i), 2);", "cannot be repeated"),
        ("while (powf(next(i), 2) < 9) {}", "cannot be repeated"),
        ("float a = next(i), c = powf(next(i), 2);", "cannot be repeated"),
        ("switch (w) { case 0: ; r = powf(i++, 2); case 1: ; }", "cannot be repeated"),
    ],
    "widen-index": [
        ("z = AREA;", "macro's body"),
        ("z = ROW(i);", "something else"),
        ("z = u * 2654435761u;", "no product"),
    ],
}
# fmt: on


def flattened(table):
    return [(name, *case) for name, cases in table.items() for case in cases]


@pytest.mark.parametrize(("name", "before", "after"), flattened(MENDED))
def test_what_is_written(project, name, before, after):
    result = result_of(project, name, before)
    assert not result.refusal
    assert result.changes[0].after.decode() == source(after)
    project({"a.cu": source(after)})
    assert cudalint.check("a.cu", select=[RULES[name]]).diagnostics == ()


@pytest.mark.parametrize(("name", "statement", "reason"), flattened(REFUSED))
def test_what_is_refused(project, name, statement, reason):
    assert reason in result_of(project, name, statement).refusal.reason


@pytest.mark.parametrize(
    ("name", "statement", "assumed"),
    [
        ("use-float", "q[i] *= 0.1;", "`real` is float or double"),
        ("use-float", "r = b.mass * 0.1;", "never built as doubles"),
        ("use-float", "if (x > 0.1) r = 0;", NO_CLOSE_CALL),
        ("use-float", "r = x * 0.1;", CHANGED_ROUNDING),
        ("simplify-math", "r = powf(x, 2);", CHANGED_ROUNDING),
        ("simplify-math", "p[(int)floorf(powf(x, 3))] = 0;", NO_CLOSE_CALL),
        ("simplify-math", "r = powf(x, 0.5f);", "-0 or -inf"),
        ("widen-index", "z = u * w;", "not meant to wrap"),
    ],
)
def test_what_is_assumed(project, name, statement, assumed):
    assert assumed in "; ".join(result_of(project, name, statement).assumptions)


def test_widening_a_signed_product_is_safe(project):
    assert result_of(project, "widen-index", "z = w * h;").safety == "safe"


def test_without_a_line_it_mends_what_it_can(project):
    project({"a.cu": source("r = TENTH(x);\n  r *= 0.1;\n  r += 0.3;")})
    result = rewrite("a.cu", apply="use-float")
    assert result.changes[0].after.decode() == source("r = TENTH(x);\n  r *= 0.1f;\n  r += 0.3f;")
    assert f"line {LINE} is left" in result.applied[0].notes[0]


def template(statement, *types):
    launches = "".join(f"template __global__ void k({each}*, size_t*);\n" for each in types)
    return f"template <class T> __global__ void k(T* p, size_t* z) {{ {statement} }}\n{launches}"


@pytest.mark.parametrize(
    ("name", "before", "types", "after"),
    [
        ("use-float", "p[0] = p[1] * 0.1;", ["float", "double"], "p[0] = p[1] * (T)0.1;"),
        ("use-float", "p[0] = p[1] * 0.1;", ["float"], "p[0] = p[1] * (T)0.1;"),
        ("use-float", "p[0] = p[1] * 0.1;", ["float", "int"], None),
        ("simplify-math", "p[0] = pow(p[1], 2);", ["float", "double"], "p[0] = p[1] * p[1];"),
        ("simplify-math", "p[0] = pow(p[1], -1);", ["float", "int"], "p[0] = 1.0 / (double)p[1];"),
        ("widen-index", "*z = p[0] * p[1];", ["int", "short"], "*z = (size_t)p[0] * p[1];"),
        ("widen-index", "*z = p[0] * p[1];", ["int", "float"], None),
    ],
)
def test_a_template_suits_every_instance(project, name, before, types, after):
    project({"a.cu": template(before, *types)})
    texts = [change.after.decode() for change in rewrite("a.cu", apply=name).changes]
    assert texts == ([template(after, *types)] if after else [])


def test_a_template_helper_that_other_code_uses_is_left_alone(project):
    text = """\
template <class T> __device__ T damp(T x) { return x * 0.9; }
__global__ void of_floats(float* p) { *p = damp(*p); }
__global__ void of_integers(int* p) { *p = damp(*p); }
"""
    project({"a.cu": text})
    assert "other code" in rewrite("a.cu", kernel="of_floats", apply="use-float").refusal.reason


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_helper_that_the_host_calls_too_is_named(project, is_shared):
    text = """\
__host__ __device__ float damp(float x) { return x * 0.9; }
__global__ void k(float* p) { *p = damp(*p); }
"""
    project({"a.cu": text + "float expected() { return damp(2); }\n" * is_shared})
    assumed = "; ".join(rewrite("a.cu", apply="use-float").assumptions)
    assert ("other caller of `damp`" in assumed) == is_shared


def with_header(project, helper, header="helper.h"):
    kernel = "__global__ void k(float* p, int n) {\n  *p = f(*p, n);\n}\n"
    project({header: f"\n\n\n{helper}\n", "a.cu": f'#include "{header}"\n{kernel}'})


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("use-float", "x *= 0.1;\nreturn x + 0.3;", "x *= 0.1f;\nreturn x + 0.3f;"),
        ("simplify-math", "return 1 / sqrtf(x);", "return rsqrtf(x);"),
        ("widen-index", "size_t z = n * n; return z;", "size_t z = (size_t)n * n; return z;"),
    ],
)
def test_a_helper_in_a_header_is_mended_from_its_call(project, name, before, after):
    head = "inline __device__ float f(float x, int n)"
    with_header(project, f"{head} {{ {before} }}")
    [found] = cudalint.check("a.cu", select=[RULES[name]]).diagnostics
    assert (found.path, found.line) == ("a.cu", 3)
    assert [each.path for each in found.related] == ["helper.h"]
    rewrite("a.cu", apply=found.fixes[0].spec, write=True)
    assert Path("helper.h").read_text().strip() == f"{head} {{ {after} }}"
    assert cudalint.check("a.cu", select=[RULES[name]]).diagnostics == ()


@pytest.mark.parametrize(
    ("name", "helper", "reason"),
    [
        (
            "simplify-math",
            "__host__ __device__ float f(float x, int) { return 1 / sqrtf(x); }",
            "host compiler",
        ),
        (
            "use-float",
            "template <class T> __device__ T f(T x, int) { return x * 0.9; }",
            "other code",
        ),
    ],
)
def test_what_other_units_may_need_of_a_header_is_kept(project, name, helper, reason):
    with_header(project, helper)
    assert reason in rewrite("a.cu", apply=name).refusal.reason


def test_a_header_in_another_folder_is_not_edited(project):
    helper = "inline __device__ float damp(float x) { return x * 0.9; }\n"
    kernel = '#include "../vendor/damp.h"\n__global__ void k(float* p) { *p = damp(*p); }\n'
    project({"vendor/damp.h": helper, "src/a.cu": kernel})
    assert "outside the kernel's folder" in rewrite("src/a.cu", apply="use-float").refusal.reason


@pytest.mark.skipif(not find_nvcc(), reason="nvcc is not installed")
def test_use_float_leaves_no_fp64(project):
    shutil.copy(Path(__file__).parent.parent / "fixtures/rules/double_promotion.cu", "a.cu")

    def kernels_with_fp64():
        subprocess.run([find_nvcc(), "-ptx", "-w", "--expt-relaxed-constexpr", "a.cu"], check=True)
        entries = Path("a.ptx").read_text().split(".entry ")[1:]
        with_fp64 = [each.partition("(")[0] for each in entries if ".f64" in each.split("\n}")[0]]
        return [name for name in ("literals", "calls") if any(name in each for each in with_fp64)]

    assert kernels_with_fp64() == ["literals", "calls"]
    for kernel in ("literals", "calls"):
        rewrite("a.cu", kernel=kernel, apply="use-float", write=True)
    assert kernels_with_fp64() == []
