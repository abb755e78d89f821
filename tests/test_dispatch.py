"""`cudalint dispatch` as a command: what it chooses, writes and refuses. Nothing here is run."""

import json
import shutil
from pathlib import Path

import pytest
from dispatch.building import FIXTURES

from cudalint import check
from cudalint.api.dispatching import dispatch
from cudalint.api.rewriting import rewrite
from cudalint.errors import CudalintError
from cudalint.search.dispatch.support import HEADER
from cudalint.source.changes import save

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"


def program(body="a[i] += 1;", before="", parameters="float* a", launch="k<<<n, 64>>>(a);"):
    """`body` is on line 4."""
    return (
        f"{before}\n__global__ void k({parameters}) {{\n    {INDEX}\n    {body}\n}}\n\n"
        f"void run({parameters}, int n) {{\n    {launch}\n}}\n"
    )


@pytest.fixture
def dispatched(project):
    def run(text, variants="coarsen", **options):
        project({"cudalint.toml": "", **(text if isinstance(text, dict) else {"a.cu": text})})
        return dispatch("a.cu", kernel="k", variants=variants, **options)

    return run


def texts(result):
    return {Path(each.path).name: each.after.decode() for each in result.changes}


@pytest.mark.parametrize(
    ("name", "mode", "flow"),
    [
        ("product", "productive", "async"),
        ("sparse", "hybrid", "async"),
        ("histogram", "swap", "sync"),
    ],
)
def test_the_mode_suits_the_kernel(name, mode, flow, project, command):
    folder = project({"cudalint.toml": ""})
    shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
    status, output, _ = command("dispatch", f"{name}.cu", "--variant=coarsen", "--format=json")
    result = json.loads(output)
    assert (status, result["mode"], result["flow"], result["launches"]) == (0, mode, flow, 1)
    assert f"--- /dev/null\n+++ {HEADER}\n" in result["diff"]
    assert not (folder / HEADER).exists()


@pytest.mark.parametrize(
    ("body", "mode"),
    [
        ("for (int j = i; j < 1000000; j += gridDim.x * blockDim.x) a[j] += 1;", "productive"),
        ("for (int j = 0; j < i; ++j) a[i] += j;", "hybrid"),
        ("while (a[i] > 1) a[i] /= 2;", "hybrid"),
        ('while (a[i] > 1) a[i] /= 2; printf("%d", i);', "productive"),
    ],
)
def test_uneven_work_takes_a_sandbox_if_it_can(body, mode, dispatched):
    assert dispatched(program(body, launch="k<<<500, 64>>>(a);")).mode == mode


def test_there_are_variants_even_where_the_cost_model_offers_none(dispatched):
    loop = "for (int j = 0; j < a[0]; ++j) a[i] += __shfl_sync(~0u, a[i], j);"
    result = dispatched(program(f"{loop} __syncthreads();"), variants=())
    assert [each.spec for each in result.variants] == ["", "unroll"]
    refusal = dispatched(program("a[i] = __syncthreads_or(i);"), variants=()).refusal
    assert refusal.reason.startswith("no variant was found")


def test_default_variants_differ_in_kind_and_keep_the_rounding(dispatched):
    result = dispatched(program("a[i] = a[i] * 0.1 + pow(a[i], 2);"), variants=())
    specs = [each.spec for each in result.variants[1:]]
    assert sorted("level=block" in each for each in specs) == [False, True]
    assert all(step.spec.startswith("coarsen") for x in result.variants for step in x.applied)


@pytest.mark.parametrize(
    ("options", "line", "reason"),
    [
        ({"body": "while (atomicAdd(a, 0) < 1) {}"}, 4, "may wait for another thread"),
        ({"body": "int v; do { v = __ldcg(a); } while (!v);"}, 4, "may wait"),
        ({"body": "int v; do { v = __ldcv(a); } while (!v);"}, 4, "may wait"),
        ({"body": "int v; do { __threadfence(); v = *a; } while (!v);"}, 4, "may wait"),
        (
            {
                "before": "#include <cooperative_groups.h>",
                "body": "cooperative_groups::this_grid().sync();",
            },
            4,
            "an operation on the whole grid",
        ),
        (
            {
                "before": "#include <cuda/atomic>",
                "body": "while (cuda::atomic_ref<float>(*a).load() < 1) {}",
            },
            4,
            "may involve other threads",
        ),
        ({"body": 'asm("mov.u32 %0, %ctaid.x;" : "=r"(i)); a[i] = 1;'}, 4, "could do anything"),
        ({"body": "static int calls; atomicAdd(&calls, 1);"}, 4, "its own `calls`"),
        ({"body": 'printf("%s", __func__);'}, 4, "`__func__` would differ"),
        ({"before": "#define productive 1"}, 1, "would change the selector's text"),
        ({"launch": "auto p = k; p<<<n, 64>>>(a);"}, 8, "used as a pointer"),
        ({"launch": "void* v[] = {&a}; cudaLaunchKernel(k, n, 64, v);"}, 8, "array of pointers"),
        ({"launch": "k<<<n, 63>>>(a);"}, 8, "not a multiple of 2"),
        (
            {"before": "struct B { int x[1020]; };", "parameters": "B a", "body": ""},
            2,
            "pass 4,096 bytes",
        ),
    ],
)
def test_refusals(options, line, reason, dispatched):
    result = dispatched(program(**options), write=True)
    assert (result.exit_status, result.refusal.line, result.changes) == (1, line, ())
    assert reason in result.refusal.reason
    assert (Path("a.cu").read_text(), Path(HEADER).exists()) == (program(**options), False)


@pytest.mark.parametrize(
    ("before", "parameters", "body", "reason"),
    [
        ("", "float** a", "a[i][0] = 1;", "which is not copied"),
        ("__device__ int seen[9];", "float* a", "seen[i] = 1;", "written by name"),
        ("", "float* a", 'printf("%f", a[i]);', "once for each variant"),
        ("", "float* a", "a[i] = (size_t)a;", "depends on an address"),
        ("struct R { float *p, *end; };", "R a", "if (a.p + i < a.end) a.p[i] = 1;", "an address"),
        ("struct N { N* next; };", "N* a", "a[i].next = a;", "may store a pointer"),
        (
            "class V { float* p; public: __device__ float& at(int i) { return p[i]; } };",
            "V a",
            "a.at(i) = 1;",
            "cannot name the pointer",
        ),
    ],
)
def test_a_sandbox_must_hold_every_effect(before, parameters, body, reason, dispatched):
    refusal = dispatched(program(body, before, parameters), mode="hybrid").refusal
    assert (refusal.line, reason in refusal.reason) == (4, True), refusal


def test_a_pointer_before_its_allocation_rules_out_a_sandbox(dispatched):
    refusal = dispatched(program(launch="k<<<n, 64>>>(a - 1);"), mode="swap").refusal
    assert (refusal.line, "before its allocation" in refusal.reason) == (8, True)


def test_vectors_go_in_a_sandbox(dispatched):
    result = dispatched(program("a[i] = make_float4(1, 2, 3, 4);", "", "float4* a"), mode="hybrid")
    assert "{cd::writes(a)}" in texts(result)["a.cu"]


def test_swap_is_only_synchronous(dispatched):
    assert "no asynchronous" in dispatched(program(), mode="swap", flow="async").refusal.reason
    assert dispatched(program("atomicAdd(a, i);"), flow="async").mode == "hybrid"


def test_a_variant_may_not_change_a_helper(dispatched):
    helper = "__device__ float f(float x) { return x * 0.1; }"
    refusal = dispatched(program("a[i] = f(a[i]);", helper), "use-float").refusal
    assert (refusal.spec, "outside the kernel" in refusal.reason) == ("use-float", True)


def test_conditions_of_rewrites_are_tested_by_the_selector(dispatched):
    body = "if (threadIdx.y < 2) a[i] += __shfl_sync(~0u, a[i], 0);"
    text = program(
        f"if (blockIdx.x * 2 + threadIdx.y > 9) return; {body}", launch="k<<<9, n>>>(a);"
    )
    result = dispatched(text, "coarsen:level=block")
    assert "cd::block_multiple_of('x', 32)" in texts(result)["a.cu"]
    assert len(result.assumptions) == 2
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)
    result = dispatch("product.cu", variants="stage-shared")
    assert "cd::block_at_most('y', 16)" in texts(result)["product.cu"]


def test_other_files_device_code_and_a_second_run(dispatched):
    files = {
        "a.cu": '#include "api/k.h"\n' + program(launch=""),
        "api/k.h": "#pragma once\n\n__global__ void k(float* a = nullptr);  // Adds one.\n",
        "main.cu": '#include "api/k.h"\nvoid host(int n) { k<<<n, 64>>>(); }\n'
        "__global__ void parent(float* a) { k<<<9, 64>>>(a); }\n",
    }
    result = dispatched(files, write=True)
    after = texts(result)
    assert after["k.h"] == (
        f'#pragma once\n#include "../{HEADER}"\n\n'
        "__global__ void k(float* a = nullptr);  // Adds one.\n"
        "#ifdef __CUDACC__\n"
        "void dispatch_k(cudalint_dispatch::Launch launch, float* a = nullptr);\n"
        "#endif\n"
    )
    assert after["main.cu"] == files["main.cu"].replace("k<<<n, 64>>>()", "dispatch_k({n, 64})")
    assert "main.cu:3 still runs the original" in result.notes[0]
    assert dispatch("a.cu", variants="coarsen").changes == ()
    assert {each.name for each in check("a.cu").kernels} == {"k", "k_variant_0", "k_variant_1"}
    assert not check(HEADER).kernels

    Path("a.cu").write_text(after["a.cu"].replace("a[i] += 1", "a[i] += 2", 1))
    again = texts(dispatch("a.cu", variants="coarsen"))
    assert again == {"a.cu": after["a.cu"].replace("a[i] += 1", "a[i] += 2")}


def test_copies_are_linked_as_a_prototype_says(dispatched):
    after = texts(dispatched(program(before="static __global__ void k(float*);")))["a.cu"]
    assert after.count("static __global__ void k_variant_") == 2
    assert after.count("static void dispatch_k(") == 2
    files = {
        "a.cu": 'extern "C" {\n#include "k.h"\n}\n' + program(),
        "k.h": "__global__ void k(float*);\n",
    }
    assert 'extern "C++" void dispatch_k(' in texts(dispatched(files))["k.h"]


def test_a_second_run_is_not_misled_by_names(project):
    """The header has an `add`, and the project a `dispatch_add`."""
    other = "void dispatch_add(int);\nvoid f() { dispatch_add(1 + 1); }\n"
    text = program().replace("k(", "add(").replace("k<<<", "add<<<")
    project({"cudalint.toml": "", "a.cu": text, "b.cu": other})
    assert dispatch("a.cu", variants="coarsen", write=True).selector == "dispatch_add_2"
    again = dispatch("a.cu", variants="coarsen")
    assert (again.refusal, again.changes) == (None, ())


def test_the_copies_are_neither_reported_on_nor_rewritten(dispatched):
    result = dispatched(program("a[i * 32] = 1;"), write=True)
    assert {each.kernel for each in check().diagnostics} == {"k"}
    refusal = rewrite("a.cu", kernel=result.variants[0].kernel, apply="add-restrict").refusal
    assert refusal.reason.startswith("`dispatch` wrote it")


def test_a_second_run_refuses_a_call_that_it_cannot_read(dispatched):
    text = texts(dispatched(program(), write=True))["a.cu"].replace("{n, 64}", "shape_for(n)")
    refusal = dispatched(text).refusal
    assert "shape_for" in text.splitlines()[refusal.line - 1]


def test_a_shape_is_evaluated_before_the_arguments(dispatched):
    result = dispatched(program(launch="k<<<n, 64>>>(a + n++);"), write=True)
    expected = "const cudalint_dispatch::Launch launch{n, 64};\n    dispatch_k(launch, a + n++);"
    assert expected in texts(result)["a.cu"]
    assert dispatch("a.cu", variants="coarsen").changes == ()
    result = dispatched(program(before="float* next();", launch="k<<<n, 64>>>(next());"))
    assert "dispatch_k({n, 64}, next());" in texts(result)["a.cu"]


def test_the_header_comes_before_macros_that_would_change_it(dispatched):
    files = {"a.cu": program(), "main.cu": '#define size 9\n#include "a.cu"\n'}
    assert texts(dispatched(files))["main.cu"] == f'#include "{HEADER}"\n' + files["main.cu"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_encodings_and_line_ends_survive(encoding, dispatched):
    text = program("a[i] += 1;  // caf\xe9").replace("\n", "\r\n")
    dispatched({"a.cu": text.encode(encoding)}, write=True)
    after = Path("a.cu").read_bytes().decode(encoding)
    assert (after.count("caf\xe9"), after.count("\n")) == (3, after.count("\r\n"))
    assert dispatch("a.cu", variants="coarsen").changes == ()


def test_no_other_header_or_newer_text_is_overwritten(dispatched):
    result = dispatched(program())
    Path("a.cu").write_text("// newer")
    with pytest.raises(CudalintError, match="changed after it was read"):
        save(result.changes)
    assert not Path(HEADER).exists()
    with pytest.raises(CudalintError, match="not the header"):
        dispatched({"a.cu": program(), HEADER: "// mine"}, write=True)
    with pytest.raises(CudalintError, match="nothing was written"):
        save(result.changes)
    assert (Path("a.cu").read_text(), Path(HEADER).read_text()) == (program(), "// mine")
