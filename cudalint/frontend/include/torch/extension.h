// What PyTorch extensions use of ATen, c10 and pybind11. Every other PyTorch header leads here.
#pragma once
#pragma clang system_header

#include "cudalint/torch_scalars.h"
#include "cudalint/torch_accessors.h"
#include "cudalint/torch_tensor.h"
#include "cudalint/torch_device.h"
#include "cudalint/torch_dispatch.h"

#include <cublas_v2.h>
#include <iostream>
#include <map>
#include <memory>

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 7
#define C10_HOST __host__
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_RESTRICT __restrict__
#define C10_UNUSED
#define TORCH_API
#define C10_WARP_SIZE 32
#define C10_LIKELY(test) (test)
#define C10_UNLIKELY(test) (test)
#define C10_LAUNCH_BOUNDS_0
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)

// Their messages are dropped, since they may be of any type.
#define TORCH_CHECK(test, ...) assert(test)
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) assert((a) == (b))
#define TORCH_CHECK_NE(a, b) assert((a) != (b))
#define TORCH_CHECK_LE(a, b) assert((a) <= (b))
#define TORCH_CHECK_LT(a, b) assert((a) < (b))
#define TORCH_CHECK_GE(a, b) assert((a) >= (b))
#define TORCH_CHECK_GT(a, b) assert((a) > (b))
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define CUDA_KERNEL_ASSERT TORCH_CHECK
#define CUDA_KERNEL_ASSERT_MSG TORCH_CHECK
#define AT_ERROR(...) abort()
#define TORCH_WARN(...) ((void)0)
#define TORCH_WARN_ONCE TORCH_WARN
#define C10_CUDA_CHECK(...) ((void)(__VA_ARGS__))
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

#define CUDA_KERNEL_LOOP_TYPE(i, n, I)                                                             \
  for (I i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

namespace c10::cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
};
struct CUDAGuard {
  template <class... Where> CUDAGuard(const Where &...);
};
typedef CUDAGuard OptionalCUDAGuard, CUDAStreamGuard;
CUDAStream getCurrentCUDAStream(int = -1), getDefaultCUDAStream(int = -1);
int current_device();
}  // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(int);
cublasHandle_t getCurrentCUDABlasHandle();
constexpr int warp_size() { return 32; }
template <class T> constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }
namespace detail {
constexpr int CUDA_NUM_THREADS = 1024;
constexpr int GET_BLOCKS(int64_t n, int64_t threads = 1024) { return (n + threads - 1) / threads; }
}
}  // namespace at::cuda

namespace pybind11 {
struct module_ {
  template <class... Args> module_ &def(Args &&...);
  template <class... Args> module_ &impl(Args &&...);
};
struct arg {
  arg(const char *);
  template <class T> arg &operator=(const T &);
};
typedef module_ module;
}  // namespace pybind11
namespace py = pybind11;

namespace __cudalint {
template <int> struct unique {};
}
#define PYBIND11_MODULE(name, m)                                                                   \
  static void __cudalint_bindings(pybind11::module_ &m, __cudalint::unique<__COUNTER__>)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, m) TORCH_LIBRARY(name, m)
#define TORCH_FN(function) function
