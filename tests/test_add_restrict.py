import pytest
from loop_cases import outcome, refused, rewritten

from cudalint.api.rewriting import rewrite

SPEC = "add-restrict"
COPY = "c[t] = a[t];"
HELPERS = """\
__device__ void swap(float*& x, float*& y) { float* z = x; x = y; y = z; }
__device__ float agreed(float x) { __syncthreads(); return x; }
"""
REFUSED = {
    f"a = c; {COPY}": "another array",
    f"swap(a, c); {COPY}": "another array",
    f"float*& p = a; p = c; {COPY}": "another array",
    f"if (a != c) {COPY}": "one array",
    f"{COPY} __syncthreads(); a[t] = c[t + 1];": "across this barrier",
    f"{COPY} __syncwarp(); a[t + 32] = c[t + 1];": "across this barrier",
    "float x = agreed(1) + c[t + 1]; c[t] = agreed(x);": "across this barrier",
    "for (int i = 1; i < n; i *= 2) { __syncthreads(); c[t] += c[t + i]; }": "across this barrier",
    f"{COPY} __threadfence();": "__threadfence",
    f"cudaGridDependencySynchronize(); {COPY}": "cudaGridDependencySynchronize",
    f"while (atomicAdd(a, 0) == 0); {COPY}": "may wait",
    "((volatile float*)c)[t] = a[t];": "volatile",
    "*(float*)((size_t)c + n) = a[t];": "cannot be told",
}
QUALIFIED = {
    f"a += n; c = &c[n]; {COPY}": "ca",
    "float x = a[t]; __syncthreads(); c[t] = c[t] + a[t + 1] + x;": "ca",
    "c[t] = agreed(a[t]);": "ca",
    "c[t] = __shfl_xor_sync(~0u, c[t + 32] + a[t], 1);": "ca",
    f"for (int i = 0; i < n; ++i, t += 32) {{ {COPY} __syncthreads(); }}": "a",
    f"{COPY} __syncthreads(); c[t] *= 2;": "a",
}


def kernel(body):
    return (
        f"{HELPERS}__global__ void k(float* c, float* a, int n) {{ int t = threadIdx.x; {body} }}"
    )


@pytest.mark.parametrize("body", REFUSED)
def test_refusals(body, tmp_path):
    assert REFUSED[body] in refused(tmp_path, kernel(body), SPEC)[0]


@pytest.mark.parametrize("body", QUALIFIED)
def test_which_pointers_get_it(body, tmp_path):
    result = outcome(tmp_path, kernel(body), SPEC)
    text = result.changes[0].after.decode()
    assert "".join(name for name in "ca" if f"__restrict__ {name}" in text) == QUALIFIED[body]
    assert result.assumptions == ("`c` does not overlap `a`",)


def test_spellings(tmp_path):
    head = (
        "typedef float* Out;\n__global__ void k(Out c, const float *a, float*const b, float d[], "
    )
    body = "float (*f)[4], int* __restrict e, float* g = 0) { *c = *a + *b + *d + **f + *e + *g; }"
    assert (
        "(Out __restrict__ c, const float *__restrict__ a, float*const __restrict__ b, float d[], "
        "float (*f)[4], int* __restrict e, float* __restrict__ g = 0)"
    ) in rewritten(tmp_path, head + body, SPEC)


def test_aliases_that_cannot_take_it(tmp_path):
    types = "typedef float Row[4]; typedef void (*Hook)();\n"
    text = types + "__global__ void k(Row r, Hook h, float* c) { *c = r[1]; }"
    result = outcome(tmp_path, text, SPEC)
    assert b"(Row r, Hook h, float* __restrict__ c)" in result.changes[0].after
    assert result.assumptions == ("`c` does not overlap `r`",)


@pytest.mark.parametrize(
    ("call", "is_refused"),
    [
        ("k<<<1, 1>>>(x, x)", True),
        ("k<<<1, 1>>>(v.data(), v.data())", True),
        ("run(v.data() + 1, v.data() + 1)", True),
        ("run(x, v.data())", False),
        ("run(fresh(), fresh())", False),
        ("run_on_a_copy(x, x)", False),
    ],
)
def test_an_argument_that_is_written_twice(call, is_refused, tmp_path):
    text = f"""{kernel(COPY).replace(", int n", "")}
    struct Vector {{ float* data(); }};
    float* fresh();
    void run(float* p, float* q) {{ k<<<1, 1>>>(p, q); }}
    void run_on_a_copy(float* p, float* q) {{ q = fresh(); k<<<1, 1>>>(p, q); }}
    struct Layer {{ float* x; Vector v; void step() {{ {call}; }} }};
    """
    refusal = outcome(tmp_path, text, SPEC).refusal
    assert bool(refusal and "one buffer" in refusal.reason) == is_refused


def test_inputs_may_be_one_buffer(tmp_path):
    text = (
        "__global__ void k(float* c, float* a, float* b) {{ *c = *a + *b; }}\n"
        "void add(float* c, float* a, float* b) {{ k<<<1, 1>>>(c, a, b); }}\n"
        "void host(float* x, float* y) {{ add(x, y, y); {} }}"
    )
    assert outcome(tmp_path, text.format(""), SPEC).assumptions
    assert "both `c` and `b`" in refused(tmp_path, text.format("add(x, y, x);"), SPEC)[0]


def test_prototypes_and_launches_in_other_files(project):
    host = '#include "k.h"\nvoid host(float* x, float* y) {{ k<<<1, 1>>>(x, {}); }}\n'
    project(
        {
            "k.h": "__global__ void k(float*, const float* input);\n",
            "k.cu": '#include "k.h"\n__global__ void k(float* c, const float* a) { *c = *a; }\n',
            "main.cu": host.format("x"),
        }
    )
    assert rewrite("k.cu", apply=SPEC).refusal.path == "main.cu"
    project({"main.cu": host.format("y")})
    _, header = rewrite("k.cu", apply=SPEC).changes
    assert b"k(float* __restrict__, const float* __restrict__ input);" in header.after


def test_wrappers_are_followed_through_other_files(project):
    host = '#include "k.h"\nvoid host(float* x, float* y) {{ outer(x, {}); }}\n'
    project(
        {
            "k.h": "void inner(float*, float*), outer(float*, float*);\n",
            "k.cu": "__global__ void k(float* c, float* a) { *c = *a; }\n"
            "void inner(float* c, float* a) { k<<<1, 1>>>(c, a); }\n",
            "layer.cu": '#include "k.h"\nvoid outer(float* c, float* a) { inner(c, a); }\n',
            "main.cpp": host.format("x"),
        }
    )
    assert "as `outer` reaches it" in rewrite("k.cu", apply=SPEC).refusal.reason
    project({"main.cpp": host.format("y")})
    assert rewrite("k.cu", apply=SPEC).refusal is None
