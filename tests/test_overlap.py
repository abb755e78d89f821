# ruff: noqa: E501
"""What `require_untouched` makes of the ways to reach an array."""

import pytest

from cudalint import ir
from cudalint.api.choosing import kernels_of, target_of
from cudalint.api.drafting import Draft
from cudalint.api.options import Overrides
from cudalint.rewrites.overlap import require_untouched
from cudalint.rewrites.rewrite import RefusalError

HELPERS = """
#include <cooperative_groups.h>
#define FAST __restrict__
#define TWICE(i) (c[i] + c[i + 1])
struct View { float* data; long size; __device__ float& operator[](int i) { return data[i]; } };
struct Pair { float *first, *second; };
union Pun { float* pointer; long bits; };
__device__ float table[64], other_table[64];
__device__ float* kept;
__constant__ float weights[4];
__device__ void put(float* p, int i) { p[i] = 1; }
__device__ float get(const float* p) { return *p; }
__device__ void set(float& x) { x = 1; }
__device__ void point(float** at, float* to) { *at = to; }
__device__ float* second_of(Pair pair) { return pair.second; }
__device__ void fill(float* p, int n) { if (n) fill(p + 1, n - 1); }
__device__ void put_in(float p[], int i) { (p + 1)[i] = 1; }
__device__ void elsewhere(float**);
"""
PARAMETERS = (
    "float* c, float* a, float* b, float* FAST r, float** rows, Pair pair, int n, float m[][4]"
)
A, BOTH = ["`c` does not overlap `a`"], ["`c` does not overlap `a` or `b`"]
ROWS = "what the pointers in `rows` lead to"
LOADED = [f"`c` does not overlap {ROWS}"]
SAME, UNKNOWN = "also", "cannot be told"

# What follows the `|` is asked about.
CASES = {
    "plain": ("| a[0] = b[1];", BOTH),
    "outside the nodes": ("c[0] = 1; | a[0] = 1;", A),
    "restrict": ("| r[0] = 1;", []),
    "other spaces": ("__shared__ float s[4]; float own[4]; | s[n] = own[n] = weights[n];", []),
    "device array": ("| table[0] = 1;", ["`c` does not overlap `table`"]),
    "each call by itself": ("put(c, 0); | put(a, 0);", A),
    "local pointer": ("float* p = n ? a : b; p += n; | *p = 1;", BOTH),
    "fields": ("Pair own = {c, a}; | second_of(own)[0] = 1;", A),
    "view": ("View in{a, n}, out{c, n}; | in[n] = 1;", A),
    "parameter's field": ("| second_of(pair)[0] = 1;", ["`c` does not overlap `pair.second`"]),
    "loaded": ("float* p = rows[n]; | *p = 1;", LOADED),
    "loaded after a number is stored": ("*a = n; | *rows[n] = 1;", [f"`c` does not overlap `rows` or {ROWS}"]),
    "written as an array": ("| (m + 1)[n][0] = 1;", ["`c` does not overlap `m`"]),
    "a local array for an array": ("float own[4]; | put_in(own, 0);", []),
    "barriers": ("| __syncthreads(); cooperative_groups::this_thread_block().sync();", []),
    "address alone": ("float* p; | p = &c[n] + 1;", []),
    "library": ("float s; | sincosf(*a, &s, b);", BOTH),
    "lambda": ("auto f = [&](int i) { a[i] = 1; }; | f(0);", A),
    "same": ("| c[1] = 1;", SAME),
    "helper": ("| put(c + 1, 0);", SAME),
    "helper that takes an array": ("| put_in(c, 0);", SAME),
    "array parameter assigned": ("m = (float(*)[4])c; | **m++ = 1;", SAME),
    "cached load": ("| *a = __ldg(c);", SAME),
    "cast": ("| reinterpret_cast<float4*>(c)[0].x = 1;", SAME),
    "cast to a reference": ("| (int&)c[0] = 1;", SAME),
    "reference": ("float& x = c[0]; | set(x);", SAME),
    "atomic": ("| atomicAdd(&c[n], 1.f);", SAME),
    "assigned later": ("float* p = a; | for (int i = 0; i < n; ++i) { *p = 1; p = c; }", SAME),
    "parameter assigned": ("a = c; | *a = 1;", SAME),
    "through its address": ("float* p = a; point(&p, c); | *p = 1;", SAME),
    "array of pointers": ("float* both[] = {a, c}; | both[n][0] = 1;", SAME),
    "conditional place": ("| (n ? *a : *c) = 1;", SAME),
    "copied record": ("Pair x = {a, c}, y; y = x; | *y.second = 1;", SAME),
    "method": ("View out{c, n}; | out[0] = 1;", SAME),
    "captured": ("float* p = a; auto f = [&] { p = c; }; f(); | *p = 1;", SAME),
    "published": ("kept = c; | *rows[0] = 1;", SAME),
    "integer": ("| *(float*)((size_t)a + n) = 1;", UNKNOWN),
    "union": ("Pun u; u.pointer = a; u.bits = n; | *u.pointer = 1;", UNKNOWN),
    "shared pointer": ("__shared__ float* p; | *p = 1;", UNKNOWN),
    "copied bytes": ("float* p = a; memcpy(&p, &c, 8); | *p = 1;", UNKNOWN),
    "escaped": ("float* p = a; elsewhere(&p); | *p = 1;", UNKNOWN),
    "assembly": ('float* p = a; asm("mov.b64 %0, %1;" : "=l"(p) : "l"(c)); | *p = 1;', UNKNOWN),
    "recursion": ("| fill(a, n);", UNKNOWN),
}  # fmt: skip

SEPARATE = {
    "two": "K(x, y);",
    "carved": "K(x, x + n);",
    "swapped": "for (int i = 0; i < n; ++i) { K(x, y); float* t = x; x = y; y = t; }",
    "swapped by a call": "for (int i = 0; i < n; ++i) { K(x, y); std::swap(x, y); }",
    "swapped or not": "if (n > 9) std::swap(x, y); K(x, y);",
    "by turns": "float* b[] = {x, y}; for (int i = 0; i < n; ++i) K(b[i % 2], b[1 - i % 2]);",
    "swapped in a nest": "while (n--) for (int i = 0; i < n; ++i) { K(x, y); std::swap(x, y); }",
    "taking turns": "for (int i = 0; i < n; ++i) K(i % 2 ? x : y, i % 2 ? y : x);",
}
SHARED = {
    "twice": "K(x, x);",
    "copy": "float* z = x; K(x + n, &z[n]);",
    "shifted": "K(x, x + 1);",
    "wrapper": "auto run = [](float* p, float* q) { K(p, q); }; run(x, y); run(y, y);",
    "perhaps": "K(x, n > 9 ? x : y);",
    "from the second trip": "float* in = x; for (int i = 0; i < n; ++i) { K(y, in); in = y; }",
    "first trip": "for (int i = 0; i < n; ++i) K(x, x + i * n);",
}


def subjects_of(path):
    target = target_of(str(path), Overrides(None, (), (), (), None, None))
    return {
        each.kernel.name: Draft(target, each.sightings).subject() for each in kernels_of(target)
    }


def answer(subject, array="c", **keywords):
    [body] = subject.bodies
    try:
        return require_untouched(
            subject, array, body.statements[-1:], **{"reads_matter": True, **keywords}
        )
    except RefusalError as refusal:
        return refusal.reason


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    kernels = (
        f"__global__ void k{number}({PARAMETERS}) {{ {code.replace('|', '{')} }} }}\n"
        for number, (code, _) in enumerate(CASES.values())
    )
    path = tmp_path_factory.mktemp("overlap") / "k.cu"
    path.write_text(HELPERS + "".join(kernels))
    return dict(zip(CASES, subjects_of(path).values(), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_accesses(name, subjects):
    found, expected = answer(subjects[name]), CASES[name][1]
    assert expected in found if isinstance(expected, str) else found == expected


def test_reads_may_not_matter(subjects):
    assert answer(subjects["cached load"], reads_matter=False) == A


def test_arrays_of_other_kinds(subjects):
    assert answer(subjects["plain"], "r") == []
    assert "also writes `table`" in answer(subjects["device array"], "table")
    assert "not a pointer parameter" in answer(subjects["plain"], "n")


@pytest.mark.parametrize(("code", "is_excused"), [("c[0]", True), ("TWICE(0)", False)])
def test_a_span_excuses_one_access(code, is_excused, tmp_path):
    (tmp_path / "k.cu").write_text(f"{HELPERS}__global__ void k(float* c) {{ float x = {code}; }}")
    subject = subjects_of(tmp_path / "k.cu")["k"]
    spans = {each.span for each in ir.walk(subject.bodies[0]) if isinstance(each, ir.Subscript)}
    assert (answer(subject, besides=spans) == []) == is_excused


@pytest.mark.parametrize("name", [*SEPARATE, *SHARED])
def test_launches(name, tmp_path):
    code = (SEPARATE | SHARED)[name].replace("K(", "k<<<1, 32>>>(")
    (tmp_path / "k.cu").write_text(
        "#include <utility>\n__global__ void k(float* c, float* a) { a[0] = 1; }\n"
        f"void host(float* x, int n) {{ float* y; cudaMalloc(&y, n); {code} }}"
    )
    found = answer(subjects_of(tmp_path / "k.cu")["k"])
    assert found == A if name in SEPARATE else "one buffer as both `c` and `a`" in found
