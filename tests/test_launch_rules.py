"""What the rules on launches say, and how options and other files bear on them."""

import cudalint

KERNEL = "__global__ void k(float* x) { x[threadIdx.x] = 0; }\n"
OPT_IN = "cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, 150000);"


def launching(configuration, before=""):
    return (
        f"{KERNEL}void run(float* x, int major) {{\n    {before} k<<<{configuration}>>>(x);\n}}\n"
    )


def errors(path="a.cu", **options):
    return cudalint.check(path, select=["invalid-launch"], **options).diagnostics


def test_a_swap_is_named_only_if_the_grid_would_make_a_good_block(project):
    project({"a.cu": launching("256, 4096"), "b.cu": launching("3, 4096")})
    [swapped], [large] = errors("a.cu"), errors("b.cu")
    assert "wrong way round" in swapped.label
    assert "wrong way round" not in large.label


def test_the_size_of_a_type_counts_only_if_the_type_is_known(project):
    body = launching("1, threads", "const int threads = 8192 / sizeof(real);")
    project({"a.cu": "typedef float real;\n" + body, "b.cu": "typedef Missing real;\n" + body})
    assert [each.path for each in errors(".")] == ["a.cu"]


def test_the_kernel_is_a_related_place(project, command):
    project({"a.cu": launching("1, 2048")})
    status, output, _ = command("check", "a.cu")
    assert status == 1
    assert "--> a.cu:3:6" in output
    assert "= `k` is defined at a.cu:1" in output


def test_the_limit_after_an_opt_in_is_that_of_the_architecture(project):
    project({"a.cu": launching("1, 32, 150000", OPT_IN.format("k"))})
    assert errors(arch="sm_80") == ()
    assert [each.metrics["limit"] for each in errors(arch="sm_86")] == [99 * 1024]


def test_a_launch_under_a_test_may_be_for_another_architecture(project):
    project({"a.cu": launching("1, 32, 150000", OPT_IN.format("k") + " if (major == 9)")})
    assert errors(arch="sm_86") == ()


def test_an_opt_in_through_a_helper_in_another_file_counts(project):
    helper = f"void allow(const void* kernel) {{ {OPT_IN.format('kernel')} }}"
    project({"a.cu": launching("1, 32, 65536"), "allow.cpp": helper})
    assert errors() == ()


def test_an_opt_in_of_another_program_does_not(project):
    other = launching("1, 32, 65536", OPT_IN.format("k"))
    project({"a.cu": launching("1, 32, 65536"), "b.cu": other})
    assert [each.path for each in errors(".")] == ["a.cu"]


def test_a_launch_in_a_header_that_is_not_given_is_reported_once(project):
    wrapper = KERNEL + "inline void run(float* x, int threads) { k<<<1, threads>>>(x); }\n"
    caller = '#include "k.cuh"\nvoid go(float* x) { run(x, 2048); }\n'
    project({"k.cuh": wrapper, "a.cu": caller, "b.cu": caller})
    for paths in (["a.cu", "b.cu"], "k.cuh", "."):
        assert [(each.path, each.line) for each in errors(paths)] == [("k.cuh", 2)]
