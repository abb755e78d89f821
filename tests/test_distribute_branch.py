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


def kernel(body, name="k"):
    return f"__global__ void {name}{HEAD}{body}\n    x[i] = v - w;\n}}\n"


def branches(cases):
    texts = (kernel(f"    if (i & 1) {{ {a} }} else {{ {b} }}", k) for k, (a, b) in cases.items())
    return "".join(texts)


def rewritten(project, body):
    project({"a.cu": kernel(body)})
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
        ("for (int j = 0; j < 4; ++j) v += x[j];", "for (int j = 0; j < 8; ++j) v += x[j];"),
    ],
)
def test_a_constant_that_nvcc_needs_is_not_selected(project, first, second):
    text = rewritten(project, f"    if (i & 1) {{ {first} w *= v; }} else {{ {second} w *= v; }}")
    assert first in text
    assert second in text


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ("float& r = x[0]; r += 1; v = sinf(v); r = v;", "is a reference"),
        ("float r[2] = {v, w}; v = sinf(v); w = r[n];", "cannot be made an assignment"),
        ("__shared__ float r; r = v; v = sinf(v); w = r;", "is `__shared__`"),
        ("typedef int r; v = sinf(v);", "`typedef`"),
        ("v = sinf(v); w = __shfl_sync(0xaaaaaaaa, v, 1);", "warp operation"),
        ("v = sinf(v); *(volatile float*)x = v;", "`volatile`"),
        ("v = sinf(v); goto end; end:;", "`goto`"),
        ("\n#ifdef MORE\nw = 1;\n#endif\nv = sinf(v);", "`#if`"),
    ],
)
def test_refusals(project, own, reason):
    project({"a.cu": kernel(f"    if (i & 1) {{ {own} }} else {{ v = sinf(v); }}")})
    assert reason in rewrite("a.cu", apply="distribute-branch").refusal.reason
