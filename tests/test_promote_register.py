# ruff: noqa: E501
import pytest
from loop_cases import changed_results, kernel, outcome, refused, rewritten

import cudalint

SPEC = "promote-register"
LOOP = "for (int k = 0; k < t; ++k)"
# Thread 0 makes no trip. `far` is out of bounds for it, and `pair` is thread 1's element.
SETUP = "int far = t ? t : 1 << 20, pair = t ? t : 1;\nout[t] = 3 * t;\n__syncthreads();\n"
SHOWN = "\n__syncthreads();\ns += out[t];"

CASES = {
    "guarded": f"{LOOP} out[far] += in[k];",
    "no store": f"{LOOP} out[pair] = out[pair] * 3 + in[k];  // a remark",
    "seeded": "out[t] = 5;  // start\nint k;\nfor (k = 0; k < t; k++) {\n  out[t] += in[k];\n}",
    "scaled": f"out[t] *= one + 2;\n{LOOP} out[t] -= in[k];",
    "scaled by a macro": f"#define B one + 2\n---\nout[t] *= B;\n{LOOP} out[t] ^= in[k];",
    "seed of another element": f"int i = t;\nout[i] = 5;\ni = far;\n{LOOP} out[i] += in[k];",
    "conditional seed": f"if (t) out[far] = 5;\n{LOOP} out[far] += in[k];",
    "pointer": f"unsigned* p = out + far;\n{LOOP} {{ (*p)++; s += in[k]; }}",
    "reference": f"unsigned& r = out[t];\n{LOOP} r += in[k];",
    "conditional": "for (int k = 0; k < 9; ++k)\n  if (k < t) out[far] += in[k];\n  else ++s;",
    "lazy read": f"{LOOP}\n  if (k > 1 && in[k] > out[far])\n    out[far] = in[k];",
    "maximum": f"{LOOP} {{\n  if (in[k] > out[far]) out[far] = in[k];\n}}",
    "macro argument": f"#define MAX(a, b) ((a) > (b) ? (a) : (b))\n---\n{LOOP} out[far] = MAX(out[far], in[k]);",
    "macro element": f"#define AT(i) out[i]\n---\n{LOOP} AT(far) += in[k];",
    "macro head": f"#define WHEN(x) if (x)\n---\n{LOOP} WHEN(k % 2) out[t] += in[k];",
    "break first": "for (int k = 0; k < 40; ++k) {\n  if (k >= t) break;\n  out[far] += in[k];\n}",
    "break last": f"{LOOP} {{ out[far] += in[k]; if (in[k] > 80) break; }}",
    "continue": "for (int k = 0; k < 9; ++k) { if (k >= t) continue; out[pair] += in[k]; }",
    "counter read later": "int k = 77;\nfor (k = 5; k < t; ++k) out[far] += in[k];\ns += k;",
    "mixed signs": "for (unsigned k = 0; k < t - 1 && k < 9; ++k) out[t] += in[k];",
    "wide counter": "for (size_t k = 2; k < t; ++k) out[far] += in[k];",
    "two counters": "for (int k = 0, j = t - 1; k <= j; ++k, --j) out[far] += in[k] * j;",
    "while": "int k = t;\nwhile (k > 0) {\n  out[far] += in[--k];\n}",
    "impure test": "int k = t;\nwhile (k--) out[far] += in[k];",
    "do": "int k = 0;\ndo out[t] += in[k]; while (++k < t);",
    "test of itself": "while (out[t] < 50) out[t] += in[3] + 1;",
    "nest": f"for (int j = 0; j < 3 * one; ++j)\n  {LOOP}\n    out[far] += in[k + j];",
    "loose nest": f"for (int j = 0; j < 3; ++j) {{\n  s *= 3;\n  {LOOP} out[far] += in[k];\n}}",
    "triangle": f"{LOOP} for (int j = 0; j < k; ++j) out[far] += in[j];",
    "barrier outside": f"for (int j = 0; j < 3; ++j) {{\n  {LOOP} out[far] += in[k];\n  __syncthreads();\n}}",
    "dangling else": f"if (t % 4 == 0)\n  {LOOP} out[far] += in[k];\nelse\n  s = 9;",
    "unbraced": "if (t % 2) for (int k = 0; k < 8; ++k) out[t] += in[k];",
    "in a switch": "switch (t % 2) { case 0: for (int k = 0; k < 8; ++k) out[t] += in[k]; default: ++s; }",
    "switch inside": f"{LOOP} switch (k % 3) {{ case 1: out[far] += in[k]; break; default: ++s; }}",
    "pragma": f"\n#pragma unroll 2\n{LOOP} out[far] += in[k];",
    "index inside": f"{LOOP} {{\n  const int at = far * one;  // where\n  out[at] += in[k];\n}}",
    "loaded index": f"{LOOP} out[far + in[0]] += in[k];",
    "neighbours": f"if (t < 16) {{ {LOOP} {{ out[2 * far] += in[k]; out[2 * far + 1] += out[2 * far]; }} }}",
    "fields": f"uint2* v = (uint2*)out;\nif (t < 16) {{\n  v[t].x = 1;\n  v[t].y = v[t].x;\n  {LOOP} {{ v[t].x += in[k]; v[t].y *= v[t].x; }}\n}}",
    "operator": f"__device__ void operator+=(uint2& a, int b) {{ a.x += b; a.y ^= b; }}\n---\nif (t < 16) {LOOP} ((uint2*)out)[far] += in[k];",
    "by reference": f"__device__ unsigned up(const unsigned& a) {{ return a + 1; }}\n---\n{LOOP} out[far] = up(out[far]) + in[k];",
    "brackets": f"{LOOP} out[far * one] = out[(far * (one))] + in[k];",
    "type hidden": f"typedef unsigned T;\nT* p = out;\n{{ using T = char;\n{LOOP} p[far] += in[k]; }}",
    "row": f"typedef unsigned Row[32];\nRow& r = *(Row*)out;\n{LOOP} r[t] += in[k];",
    "name taken": f"int sum = 2;\n{LOOP} out[far] += in[k] * sum;",
    "shuffle": "for (int k = 0; k < 5; ++k) out[t] += __shfl_xor_sync(~0u, in[k + t], 1);",
}  # fmt: skip
RETURNS = f"out[t] = 2;\n{LOOP} {{\n  if (in[k] > 90) return;\n  out[t] += in[k];\n}}\ns += out[t];"

REFUSED = {
    "another index": (f"{LOOP} out[t] += out[k];", "same element"),
    "helper": (f"__device__ int f(unsigned* p) {{ return *p; }}\n---\n{LOOP} out[t] += f(out);", "same element"),
    "lambda": (f"auto f = [&] {{ return out[t]; }};\n{LOOP} out[t] += f();", "same element"),
    "beside a reference": (f"__device__ int f(unsigned& x) {{ return (&x)[1]; }}\n---\n{LOOP} out[t] += f(out[t]);", "same element"),
    "address": (f"unsigned* p;\n{LOOP} {{ out[t] += in[k]; p = &out[t]; }}", "address"),
    "kept reference": (f"__device__ void f(unsigned& x, unsigned*& p) {{ p = &x; }}\n---\nunsigned* p;\n{LOOP} {{ out[t] += in[k]; f(out[t], p); }}", "address"),
    "moving": (f"int i = 0;\n{LOOP} {{ out[i] += in[k]; ++i; }}", "may change"),
    "moved by a pointer": (f"int i = 0, *p = &i;\n{LOOP} {{ out[i] += in[k]; ++*p; }}", "may change"),
    "moved by a lambda": (f"int i = 0;\nauto f = [&] {{ ++i; }};\n{LOOP} {{ out[i] += in[k]; f(); }}", "may change"),
    "rebound": (f"{LOOP} {{ unsigned& r = out[k]; r += in[k]; }}", "may change"),
    "perhaps a local": (f"unsigned* p = t ? out : &s;\n{LOOP} *p += s;", "no loop"),
    "barrier": ("for (int k = 0; k < 9; ++k) { out[t] += in[k]; __syncwarp(); }", "__syncwarp"),
    "fence": (f"{LOOP} {{ out[t] += in[k]; __threadfence(); }}", "__threadfence"),
    "lock": (f"__device__ int lock;\n---\n{LOOP} {{ while (atomicExch(&lock, 1)); out[0] += in[k]; lock = 0; }}", "atomicExch"),
    "volatile": (f"{LOOP} out[t] += *(volatile const int*)in;", "volatile"),
    "macro body": (f"#define ADD(x) out[t] += x\n---\n{LOOP} ADD(in[k]);", "macro"),
    "open macro": (f"#define OLD out[t] +\n---\n{LOOP} out[t] = OLD in[k];", "macro"),
    "macro statement": (f"#define ODD if (k % 2)\n---\n{LOOP} ODD out[t] += in[k];", "macro"),
    "constant inside": (f"const int d = 0;\n{LOOP} {{ const int d = 1; out[t + d] += in[k]; }}", "`d`"),
    "enumerator inside": (f"enum {{ D }};\n{LOOP} {{ enum {{ D = 1 }}; out[t + D] += in[k]; }}", "`D`"),
    "type inside": (f"typedef int I;\n{LOOP} {{ typedef bool I; out[(I)t] += in[k]; }}", "`I`"),
    "array parameter": (f"__device__ int f(unsigned p[]) {{ return p[0]; }}\n---\n{LOOP} out[t] += f(out);", "same element"),
    "early launch": (f"{LOOP} {{ out[t] += in[k]; cudaTriggerProgrammaticLaunchCompletion(); }}", "cudaTrigger"),
    "goto": (f"{LOOP} {{ out[t] += in[k]; if (k > 3) goto done; }}\ndone:;", "goto"),
    "conditional code": (f"{LOOP} {{\nout[t] += in[k];\n#ifdef X\ns += out[t];\n#endif\n}}", "#if"),
    "discarded code": (f"{LOOP} {{ out[t] += in[k]; if constexpr (false) s += in[0]; }}", "constexpr"),
    "assembly": (f'{LOOP} {{ out[t] += in[k]; asm("exit;"); }}', "assembly"),
}  # fmt: skip


def framed(case):
    before, line, body = case.rpartition("---\n")
    return kernel(before + line + SETUP + body + SHOWN)


def test_results_are_kept_and_no_other_memory_is_touched(tmp_path):
    texts = {name: framed(case) for name, case in CASES.items()} | {"return": kernel(RETURNS)}
    pairs = {name: (text, rewritten(tmp_path, text, SPEC)) for name, text in texts.items()}
    assert changed_results(tmp_path, pairs) == []
    for name, (_, after) in pairs.items():
        (tmp_path / "k.cu").write_text(after)
        assert not cudalint.check(tmp_path / "k.cu", select=["global-accumulator"]).diagnostics, (
            name
        )


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name, tmp_path):
    case, words = REFUSED[name]
    assert words in refused(tmp_path, kernel(case), SPEC)[0]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("seeded", ["unsigned sum = 5;  // start", "out[t] = sum;"]),
        ("scaled", ["unsigned sum = out[t] * (one + 2);"]),
        ("nest", ["if (0 < 3 * one && 0 < t) {", "for (int j = 0; j < 3 * one; ++j)"]),
        ("fields", ["unsigned int sum_x = 1;", "v[t].y = product_y;"]),
    ],
)
def test_the_code_is_plain(name, lines, tmp_path):
    text = rewritten(tmp_path, framed(CASES[name]), SPEC)
    assert set(lines) <= {line.strip() for line in text.splitlines()}


TEMPLATE = """\
template <class T> __global__ void k(T* {0}c, const T* a, int n) {{
  c[threadIdx.x] = 0;
  for (int i = 0; i < n; ++i) c[threadIdx.x] += a[i];
}}
void host(float* x, double* y, double* z) {{
  k<<<1, 32>>>(x, x + 99, 5);
  k<<<1, 32>>>(y, {1}, 5);
}}
"""


def test_overlap_is_assumed_away_unless_restrict_settles_it(tmp_path):
    result = outcome(tmp_path, TEMPLATE.format("", "z"), SPEC)
    assert result.assumptions == ("`c` does not overlap `a`",)
    assert b"T sum = 0;" in result.changes[0].after
    assert outcome(tmp_path, TEMPLATE.format("__restrict__ ", "z"), SPEC).safety == "safe"
    assert "one buffer" in refused(tmp_path, TEMPLATE.format("", "y"), SPEC)[0]


@pytest.mark.parametrize("check", ["assert(t < 9);", "if (t > 9) __trap();"])
def test_no_load_comes_before_a_check(check, tmp_path):
    after = rewritten(tmp_path, kernel(f"{LOOP} {{ {check} out[t] += in[k]; }}"), SPEC)
    assert after.index(check) < after.index("out[t]")


@pytest.mark.parametrize(("gap", "is_assumed"), [("32", False), ("N", True)])
def test_a_named_distance_is_an_assumption(gap, is_assumed, tmp_path):
    text = kernel(f"#define N 32\n---\n{LOOP} {{ out[t] += in[k]; out[t + {gap}] += k; }}")
    assumptions = outcome(tmp_path, text, SPEC).assumptions
    assert any("different elements" in each for each in assumptions) == is_assumed


def test_a_type_that_is_not_written_out_is_an_assumption(tmp_path):
    text = (
        "#ifndef REAL\n#define REAL float\n#endif\nstruct Matrix { REAL* e; };\n"
        f"__global__ void k(Matrix c, int* in, int t) {{ {LOOP} if (in[k]) c.e[t] += in[k]; }}"
    )
    assert "`c.e[t]` has type `float` under every -D" in outcome(tmp_path, text, SPEC).assumptions


def test_an_array_can_be_named(tmp_path):
    text = kernel(f"__device__ int d[32];\n---\n{LOOP} {{ out[t] += in[k]; d[t] += k; }}")
    after = rewritten(tmp_path, text, f"{SPEC}:array=d")
    assert "{ out[t] += in[k]; sum += k; }" in after
