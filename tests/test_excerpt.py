"""A kernel is cut out with what it needs, and still builds and keeps its line numbers."""

import pytest

from cudalint.api.verifying import verify

HEADER = """#pragma once
#include <vector>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { float gain; } Setting, *SettingPointer;
#ifdef __cplusplus
}
#endif
#define PASTE(a, b) a##b  /* joins \\
    two names */
namespace lib { inline namespace v1 {
enum { ONE = 1 };
constexpr int twice(int x) { return 2 * x; }
struct Box {
    float value;
    void print() const { missing::print(value); }
    __device__ float get() const;
};
__device__ inline float Box::get() const { return value; }
__device__ inline Box operator+(Box a, Box b) { return {a.value + b.value}; }
__device__ inline float pasted_name(float x) { return x; }
} }
"""
MAIN = """#include "lib/box.h"
#include <lib/box.h>
#include <not_installed.h>
#error not for this platform
using namespace std;
using namespace lib;
std::vector<Unknown> out;
__device__ const float table[] = {
#include "table.inc"
};
#if 0
#include "table.inc"
#endif
void host() {
#pragma unroll
    for (;;) cudaThreadSynchronize(removed_api);
#define LATE 1
}
__global__ void broken() { asm("bad;"); Unknown x; }
template <int N = LATE> __global__ void kernel(float* out, Setting setting);
template <int N> static __device__ float helper(float x) { return x * twice(N) * FROM_COMMAND; }
template <int N> __global__ void kernel(float* out, Setting setting) {
    Box box = Box{table[ONE]} + Box{setting.gain};
    out[threadIdx.x] = PASTE(pasted_, name)(helper<N>(box.get()));
}
int main() { kernel<><<<1, 32>>>((float*)malloc(4), {2}); }
"""


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")],
    ids=["plain", "windows"],
)
def test_host_code_that_does_not_build_is_no_obstacle(project, encode):
    odd = 'b "é"\\.cu'
    faulty = MAIN.replace("out[threadIdx.x]", "out[0]").replace("box.get()", "threadIdx.x")
    files = {"a.cu": MAIN, odd: faulty, "include/lib/box.h": HEADER, "table.inc": "1, 2, 3"}
    project({name: encode(text) for name, text in files.items()})
    options = {
        "kernel": "kernel",
        "defines": ["FROM_COMMAND=2"],
        "device": "cpu",
        "with_resources": False,
    }
    [result] = verify("a.cu", against=odd, **options).results
    assert result.verdict == "faulty", result
    assert (result.faults[0].place.path, result.faults[0].place.line) == (odd, 24)


def test_a_type_that_only_a_template_argument_names_is_kept(project):
    text = """#include <cublas_v2.h>
    struct Pair { __nv_bfloat16 a, b; };
    template <class T> __global__ void copy(const T* in, T* out) { out[threadIdx.x] = in[0]; }
    void launch(Pair* in, Pair* out) { copy<<<1, 32>>>(in, out); }"""
    project({"a.cu": text})
    [result] = verify("a.cu", device="cpu", with_resources=False).results
    assert (result.instance, result.verdict) == ("copy<Pair>", "equivalent")
