"""What `distribute-branch` writes, and where it is offered. `common_arms.cu` runs its results."""

import pytest
from test_machine_code import compiled

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.verify.nvcc import find_nvcc

HEAD = """(float* x, int n) {
    int i = threadIdx.x;
    float v = x[i], w = x[i + 256];
"""
OWN = "x[i + 512] = tanhf(v) * w;", "x[i + 768] = erff(v) + w;"
GAINING = {
    "sine_first": ("v = sinf(v);" + OWN[0], "v = sinf(v);" + OWN[1]),
    "loop_last": tuple(f"{own} for (int j = 0; j < n; ++j) v = v * w + x[j];" for own in OWN),
    "logarithm_last": tuple(f"{own} v = logf(v);" for own in OWN),
    "operands": ("v = expf(v) * 2;", "v = expf(w) * 3;"),
    "targets": ("v = powf(v, w);", "w = powf(w, v);"),
}
NOT_GAINING = {
    "hoisted": tuple(f"v = expf(v); {own}" for own in OWN),
    "slight": tuple(f"{own} v = v * w;" for own in OWN),
}

HELPERS = """struct Pair { float at[2]; };
constexpr int SIZES[] = {2, 3};
__host__ __device__ constexpr int twice(int k) { return 2 * k; }
__device__ float bump(float& v) { return sinf(++v); }
__device__ float weight(float*) { return 1; }
__device__ float weight(const float*) { return 2; }
"""


def kernel(body, name="k"):
    return f"__global__ void {name}{HEAD}{body}\n    x[i] = v - w;\n}}\n"


def branches(cases):
    texts = (kernel(f"    if (i & 1) {{ {a} }} else {{ {b} }}", k) for k, (a, b) in cases.items())
    return "".join(texts)


def rewritten(project, body, before=""):
    project({"a.cu": before + kernel(body)})
    result = rewrite("a.cu", apply="distribute-branch")
    assert result.refusal is None
    return result.changes[0].after.decode()


def fixes():
    found = cudalint.check("a.cu", select=["divergent-branch"], block=256).diagnostics
    return {each.kernel: each.fixes for each in found}


def test_it_is_not_offered_for_what_nvcc_does_or_what_gains_little(project):
    project({"a.cu": branches(NOT_GAINING)})
    assert fixes() == dict.fromkeys(NOT_GAINING, ())


@pytest.mark.skipif(not find_nvcc(), reason="nvcc is not installed")
def test_what_is_offered_is_safe_and_shortens_the_machine_code_and_is_not_offered_again(project):
    project({"a.cu": branches(GAINING), "before.cu": branches(GAINING)})
    for name in GAINING:
        [fix] = fixes()[name]
        assert fix.safety == "safe"
        rewrite("a.cu", kernel=name, apply=fix.spec, write=True)
    assert not any(fixes().values())
    before, after = compiled("before.cu"), compiled("a.cu")
    for name in GAINING:
        section = f".text._Z{len(name)}{name}"
        [old], [new] = before.contents_of_sections(section), after.contents_of_sections(section)
        assert old != new, name
        assert len(new) <= len(old), name


def test_a_condition_that_is_used_once_gets_no_name(project):
    text = rewritten(project, "    if (x[0] > 0) { v = sinf(v); } else { w += v; v = sinf(v); }")
    assert text == kernel("    if (!(x[0] > 0)) {\n        w += v;\n    }\n    v = sinf(v);")


def test_every_comment_is_kept_once(project):
    comments = [f"/* {letter} */" for letter in "abcdefghijk"]
    body = """    if {} (i {} & 1) {} {{ {} float t {} = expf(v); v = sinf(t {}); {} }}
    else {} {{ {} v = sinf({} w); {} }}""".format(*comments)
    text = rewritten(project, body)
    assert [text.count(each) for each in comments] == [1] * len(comments)


def test_line_ends_and_tabs_are_kept(project):
    body = "    if (i & 1) {\n        v = sinf(v);\n    } else {\n        v = sinf(w);\n    }"
    merged = "    const bool taken = i & 1;\n    v = sinf(taken ? v : w);"
    before, after = (kernel(e).replace("    ", "\t").replace("\n", "\r\n") for e in (body, merged))
    project({"a.cu": before})
    assert rewrite("a.cu", apply="distribute-branch").changes[0].after.decode() == after


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("v = powf(v, 2.0f);", "v = powf(v, 3.0f);"),
        ("v /= 2.0f;", "v /= 3.0f;"),
        ("{ float2 p = {1, sinf(v)}; v = p.x; }", "{ float2 p = {2, sinf(v)}; v = p.x; }"),
        ("own[0] = v;", "own[1] = v;"),
        ("v = v + bump(v);", "v = w + bump(v);"),
        ("for (int j = 0; j < 4; ++j) v += x[j];", "for (int j = 0; j < 8; ++j) v += x[j];"),
    ],
)
def test_an_operand_that_must_stay_as_it_is_is_not_selected(project, first, second):
    body = f"    float own[2]; if (i & 1) {{ {first} w *= v; }} else {{ {second} w *= v; }}"
    text = rewritten(project, body, HELPERS)
    assert first in text
    assert second in text


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ("float& r = x[0]; r += 1; v = sinf(v); r = v;", "is a reference"),
        ("float r[2] = {v, w}; v = sinf(v); w = r[n];", "cannot be made an assignment"),
        ("__shared__ float r; r = v; v = sinf(v); w = r;", "is `__shared__`"),
        ("const Pair r = *(Pair*)x; v = sinf(v); w = weight(r.at);", "another overload"),
        ("const float r = v; v = sinf(v); w = [&] { return weight(&r); }();", "another overload"),
        ("const int a = 2; const int r = a * 2; v = sinf(v); float t[r];", "is a constant"),
        ("const int r = twice(2); v = sinf(v); float t[r];", "is a constant"),
        ("const int r = SIZES[1]; v = sinf(v); float t[r];", "is a constant"),
        ("constexpr float r = twice(2); v = sinf(v); float t[(int)r];", "is a constant"),
        ("v = sinf(v); w = __builtin_offsetof(Pair, at);", "offsetof`"),
        ("typedef int r; v = sinf(v);", "`typedef`"),
        ("v = sinf(v); w = __shfl_sync(0xaaaaaaaa, v, 1);", "warp operation"),
        ("v = sinf(v); *(volatile float*)x = v;", "`volatile`"),
        ("v = sinf(v); goto end; end:;", "`goto`"),
        ("\n#ifdef MORE\nw = 1;\n#endif\nv = sinf(v);", "`#if`"),
    ],
)
def test_refusals(project, own, reason):
    project({"a.cu": HELPERS + kernel(f"    if (i & 1) {{ {own} }} else {{ v = sinf(v); }}")})
    assert reason in rewrite("a.cu", apply="distribute-branch").refusal.reason


def test_an_initialiser_does_not_become_an_overloaded_assignment(project):
    odd = "struct Odd { float v; template <class T> __device__ void operator=(T&&) { v = 1; } };"
    body = "    Odd a{v}; if (i & 1) { Odd r = a; v = sinf(v); w = r.v; } else { v = sinf(v); }"
    project({"a.cu": odd + kernel(body)})
    assert "`operator=`" in rewrite("a.cu", apply="distribute-branch").refusal.reason


@pytest.mark.parametrize(
    ("own", "assumption"),
    [
        ("T kept = &v;", "a constructor or a destructor"),
        ("v = atomicAdd((int*)x, 1);", "reach their atomics"),
        ("atomicAdd(x, v);", "reach their atomics"),
        ("float kept = v; atomicAdd((int*)x, (int)kept);", None),
    ],
)
def test_assumptions(project, own, assumption):
    helper = f"""template <class T> __device__ void step(float* x, float& v, int i) {{
        if (i & 1) {{ {own} v = sinf(v); }} else {{ v = sinf(v); }}
    }}
    """
    project({"a.cu": helper + kernel("    step<float*>(x, v, i);")})
    result = rewrite("a.cu", apply="distribute-branch")
    assert result.refusal is None
    assert [assumption in each for each in result.assumptions] == [True] * bool(assumption)
