"""What ties a kernel to its launch's shape from outside its own text stops any change to that."""

import pytest

from cudalint.api.rewriting import rewrite

OWN = "struct P { int x; __device__ P() : x(threadIdx.x) {} };"
LESS = "struct F { __device__ bool operator()(int, int) const { return threadIdx.x; } };"
SPECS = ["swap-axes", "coarsen"]


def rewritten(project, spec, before, body=""):
    kernel = f"__global__ void k(int* a) {{ {body} a[threadIdx.x] += 1; }}"
    launch = "void run(int* a) { k<<<2, 64>>>(a); }"
    project({"a.cu": f"#include <algorithm>\n{before}\n{kernel}\n{launch}\n"})
    return rewrite("a.cu", kernel="k", apply=spec)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(
    ("before", "body", "reason"),
    [
        (OWN + "struct Q : P {};", "Q q; a[q.x] = 0;", "`Q`"),
        (OWN + "struct Q { P p; __device__ Q() {} };", "Q q; a[q.p.x] = 0;", "`Q`"),
        ("struct P { int x = threadIdx.x; }; struct Q { P p; };", "Q q; a[q.p.x] = 0;", "`Q`"),
        (
            "__device__ int id() { return threadIdx.x; }"
            "struct P { int x = id(); }; struct Q { P p; };",
            "Q q; a[q.p.x] = 0;",
            "`Q`",
        ),
        (LESS, "a[std::max(1, 2, F())] = 0;", "threadIdx"),
        (LESS, "a[threadIdx.x] = *std::max_element(a + 64, a + 66, F());", "`max_element`"),
        ("__global__ void __cluster_dims__(2, 1, 1) k(int* a);", "", "__cluster_dims__"),
        ("#define PAIRED __cluster_dims__(2, 1, 1)\nPAIRED", "", "__cluster_dims__"),
    ],
)
def test_it_is_refused(project, spec, before, body, reason):
    assert reason in rewritten(project, spec, before, body).refusal.reason


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("const int N = 2; struct P { int x = N; }; struct Q { P p; };", "Q q; a += q.p.x;"),
        ("__global__ void __cluster_dims__(2, 1, 1) other() {}", ""),
    ],
)
def test_a_near_miss_is_not(project, spec, before, body):
    assert rewritten(project, spec, before, body).changes
