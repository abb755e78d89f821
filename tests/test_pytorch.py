"""Extensions for PyTorch, with no PyTorch installed."""

import cudalint
from cudalint.api.rewriting import rewrite

EXTENSION = """#include <torch/extension.h>
template <typename scalar_t>
using Matrix = torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits>;

template <typename scalar_t> __global__ void by_row(Matrix<scalar_t> x) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < x.size(0)) x[row][blockIdx.y] = 1;
}
template <typename scalar_t> __global__ void by_column(Matrix<scalar_t> x) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column < x.size(1)) x[blockIdx.y][column] = 1;
}
template <typename scalar_t> __global__ void turn(scalar_t* out) {
    __shared__ scalar_t tile[32][32];
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void forward(torch::Tensor x) {
    const dim3 grid((x.size(0) + 255) / 256, x.size(1));
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "forward", ([&] {
        auto matrix = x.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>();
        by_row<scalar_t><<<grid, 256>>>(matrix);
        by_column<scalar_t><<<grid, 256>>>(matrix);
        turn<scalar_t><<<1, dim3(32, 32)>>>(x.data_ptr<scalar_t>());
    }));
}
"""
SUM = """#include <torch/extension.h>
template <typename scalar_t> __global__ void sum(const scalar_t* a, scalar_t* b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) for (int k = 0; k < n; ++k) b[i] += a[k * n + i];
}
void forward(torch::Tensor x, torch::Tensor y) {
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "sum", [&] {
        sum<scalar_t><<<8, 256>>>(x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), x.size(0));
    });
}
"""


def test_dispatched_kernels_are_analysed_with_their_types_and_blocks(project):
    project({"a.cu": EXTENSION})
    report = cudalint.check()
    assert [each.status for each in report.kernels] == ["analyzed"] * 3
    strided, conflict = report.diagnostics
    assert (strided.instance, strided.block.shape) == ("by_row<c10::Half>", (256, 1, 1))
    assert strided.message == (
        "writing `x` takes 32 sectors a request where 2 would do: "
        "lanes are `2*x.strides[-2]` bytes apart"
    )
    assert "the tensor is contiguous in its last dimension" in strided.assumptions
    assert (conflict.instance, conflict.metrics) == ("turn<float>", {"ways": 32})


def test_one_tensor_given_twice_is_seen_to_overlap(project):
    project({"apart.cu": SUM, "same/a.cu": SUM.replace("y.data_ptr", "x.data_ptr")})
    assert rewrite("apart.cu", apply="add-restrict").refusal is None
    assert rewrite("same/a.cu", apply="add-restrict").refusal is not None


def test_any_of_its_headers_will_do_and_accessors_do_not_stop_a_rewrite(project):
    project({"a.cu": EXTENSION.replace("torch/extension.h", "ATen/native/cuda/Loops.cuh")})
    assert rewrite("a.cu", kernel="turn", apply="pad-shared").refusal is None
    assert "library call" not in str(rewrite("a.cu", kernel="by_column", apply="coarsen").refusal)
