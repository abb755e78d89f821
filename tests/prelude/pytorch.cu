#include <ATen/ceil_div.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

#define CHECK_INPUT(x) TORCH_CHECK(x.device().is_cuda() && x.is_contiguous(), #x " is unfit")
#define DISPATCH_SMALL(type, name, ...)                                                \
    AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(at::ScalarType::Half, __VA_ARGS__) \
                                   AT_DISPATCH_CASE(at::kBFloat16, __VA_ARGS__))

template <typename scalar_t>
__global__ void gate(const scalar_t* x, scalar_t* y, scalar_t* total, scalar_t slope, int n) {
    using wide_t = at::acc_type<scalar_t, true>;
    CUDA_KERNEL_LOOP(i, n) {
        const wide_t wide = static_cast<wide_t>(x[i]);
        scalar_t value = x[i] > 0 ? x[i] : x[i] * slope;
        value += 2 * x[i] - static_cast<scalar_t>(0.5) + exp(-wide) / (1.0 + exp(-x[i]));
        y[i] = x[i] < slope || x[i] == 1.0f ? max(value, slope) : fmaxf(value, 0.f);
        gpuAtomicAdd(total + i, value);
    }
}

template <typename scalar_t, typename index_t>
__global__ void pick(torch::PackedTensorAccessor32<scalar_t, 3, torch::RestrictPtrTraits> x,
                     const at::PackedTensorAccessor64<index_t, 1> which) {
    auto plane = x[blockIdx.x];
    if (threadIdx.x < x.size(2)) plane[0][threadIdx.x] += plane[which[blockIdx.x]][threadIdx.x];
}

template <typename scalar_t>
__global__ void norm(at::cuda::detail::TensorInfo<scalar_t, int> x) {
    const int at = at::cuda::detail::IndexToOffset<scalar_t, int, -1>::get(threadIdx.x, x);
    float most = at::_isnan(x.data[at]) ? at::numeric_limits<float>::lower_bound() : 1.0f;
    most = c10::cuda::compat::max(WARP_SHFL_DOWN(most, 16), c10::convert<float>(x.data[0]));
    constexpr auto largest = std::numeric_limits<c10::Float8_e4m3fn>::max();
    at::native::fastAtomicAdd(x.data, at, 64, scalar_t(most * largest), true);
}

std::vector<torch::Tensor> forward(torch::Tensor x, const at::Tensor& which, double slope,
                                   c10::optional<at::Tensor> bias) {
    CHECK_INPUT(x);
    AT_ASSERTM(x.dtype() == torch::kFloat32 || x.scalar_type() == at::ScalarType::Half, "type");
    TORCH_CHECK(x.sizes() == which.sizes() && x.type().is_cuda());
    const at::cuda::OptionalCUDAGuard guard(device_of(x));
    const int n = x.numel(), rows = x.sizes()[0];
    auto y = torch::empty_like(x.contiguous().view({rows, -1}));
    auto total = at::zeros({rows, x.size(1)}, x.options().dtype(at::kFloat)) * 2;
    auto spare = torch::empty(x.sizes(), torch::dtype(torch::kInt32).device(x.device()));
    cudaStream_t stream = at::cuda::getCurrentCUDAStream();
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.type(), "gate", ([&] {
        gate<scalar_t><<<at::ceil_div(n, 256), 256, 0, stream>>>(
            x.data<scalar_t>(), y.data_ptr<scalar_t>(),
            bias.has_value() ? bias->data_ptr<scalar_t>() : nullptr, slope, n);
    }));
    DISPATCH_SMALL(x.scalar_type(), "gate", [&] {
        gate<<<1, 64>>>(x.const_data_ptr<scalar_t>(), (scalar_t*)y.data_ptr(),
                        total.mutable_data_ptr<scalar_t>(), scalar_t(slope), n);
    });
    AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "pick", [&] {
        AT_DISPATCH_INDEX_TYPES(which.scalar_type(), "pick", [&] {
            pick<scalar_t, index_t><<<rows, 128>>>(
                x.packed_accessor32<scalar_t, 3, torch::RestrictPtrTraits>(),
                which.packed_accessor64<index_t, 1>());
        });
    });
    AT_DISPATCH_V2(x.scalar_type(), "norm", AT_WRAP([&] {
        norm<scalar_t><<<1, 32, 0, stream>>>(at::cuda::detail::getTensorInfo<scalar_t, int>(x));
    }), AT_EXPAND(AT_FLOATING_TYPES), at::kHalf, at::kBFloat16);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return {y, total.sum({0}, true)};
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward, py::arg("slope") = 1); }
TORCH_LIBRARY(own, m) { m.def("forward(Tensor x) -> Tensor[]"); }
TORCH_LIBRARY_IMPL(own, CUDA, m) { m.impl("forward", TORCH_FN(forward)); }
