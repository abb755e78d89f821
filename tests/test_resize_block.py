"""What ties a kernel to its block's size from outside its indices, and how a launch is written."""

import pytest

from cudalint.api.rewriting import rewrite

INDEX = "blockIdx.x * blockDim.x + threadIdx.x"
LARGER = "resize-block:style=larger"
CLUSTERS = "#if __CUDA_ARCH__ >= 9000\n__cluster_dims__(4, 1, 1)\n#endif"
OVERLOAD = "__global__ void k(float* a) { a[threadIdx.x] = 1; }\n"
SWITCH = "switch (int t = threadIdx.x; t) { case 0: a[0] = 1; }"


@pytest.fixture
def resized(project):
    def run(spec="resize-block", before="", name="k", body="", host="k<<<4, 128>>>(a);"):
        kernel = f"__global__ void {name}(int* a) {{ a[{INDEX}] += 1; {body} }}"
        project({"a.cu": f"{before}\n{kernel}\nvoid run(int* a, int n) {{\n{host}\n}}\n"})
        return rewrite("a.cu", kernel="k", apply=spec)

    return run


def either(name, first, second):
    return f"#ifdef OTHER\ntypedef {first} {name};\n#else\ntypedef {second} {name};\n#endif"


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"body": f"atomicAdd_block(a + ({INDEX}) / 128, 1);"}, "`atomicAdd_block`"),
        ({"body": "__threadfence_block();"}, "`__threadfence_block`"),
        ({"body": SWITCH}, "`switch`"),
        ({"body": SWITCH, "spec": "coarsen"}, "`switch`"),
        ({"before": f"#define CHOOSE {SWITCH}", "body": "CHOOSE"}, "`switch`"),
        (
            {
                "before": "#include <tuple>",
                "body": "*a = std::apply([](int) { return threadIdx.x; }, std::make_tuple(1));",
            },
            "`apply`",
        ),
        ({"before": CLUSTERS}, "`__cluster_dims__`"),
        ({"before": CLUSTERS, "spec": "swap-axes"}, "`__cluster_dims__`"),
        ({"before": "#ifdef B\n__launch_bounds__(128)\n#endif", "spec": LARGER}, "bounds"),
        ({"before": "__global__ void k(int*) __launch_bounds__(128);", "spec": LARGER}, "bounds"),
        ({"name": "__attribute__((launch_bounds(128))) k", "spec": LARGER}, "bounds"),
        ({"host": "k<<<4, 1024>>>(a);", "spec": LARGER}, "2048 threads"),
        ({"host": "cudaLaunchCooperativeKernel((void*)k, n, 1024, 0, 0, 0);"}, "cooperative"),
        ({"host": "k<<<[&] { k<<<2, 64>>>(a); return 4; }(), 128>>>(a);"}, "inside another"),
    ],
)
def test_it_is_refused(resized, parts, reason):
    assert reason in resized(**parts).refusal.reason


@pytest.mark.parametrize(
    ("parts", "assumed"),
    [
        ({"before": either("T", "short", "int"), "body": f"a[(T){INDEX}] += 1;"}, ["type `T`"]),
        ({"before": "#ifndef T\n#define T int\n#endif", "body": f"a[(T){INDEX}] += 1;"}, ["`T`"]),
        ({"before": either("T", "short", "int"), "body": f"a[(size_t){INDEX}] += (T)1;"}, []),
        ({"body": "switch (*a) { case 0: for (;;) break; }"}, []),
        (
            {
                "before": OVERLOAD + either("T", "float", "int"),
                "host": "k<<<4, 128>>>((T*)a);",
                "spec": "resize-block:line=7",
            },
            ["another overload"],
        ),
    ],
)
def test_what_it_assumes(resized, parts, assumed):
    result = resized(**parts)
    assert result.changes
    assert all(x in y for x, y in zip(assumed, result.assumptions, strict=True))


@pytest.mark.parametrize(
    ("name", "host", "head"),
    [
        ("k", "k<<<4, 128>>>(a);", "void k("),
        ("k", "k<<<4, n>>>(a);", "void __launch_bounds__(1024) k("),
        ("k", "k<<<4, 64>>>(a); k<<<4, 1024>>>(a);", "void __launch_bounds__(1024) k("),
        ("(k)", "k<<<4, 256>>>(a);", "void __launch_bounds__(1024) (k)("),
    ],
)
def test_blocks_that_may_grow_large_get_bounds(resized, name, host, head):
    [change] = resized(LARGER, name=name, host=host).changes
    assert head in change.after.decode()


def test_it_hides_no_name_that_a_macro_uses(project, resized):
    project({"a.h": "extern int* grid_shape;\n#define SHAPE grid_shape\n"})
    result = resized(before='#include "a.h"', host="k<<<4, 128>>>(SHAPE);")
    assert "k<<<grid_shape_2, block_shape>>>(SHAPE);" in result.diff
