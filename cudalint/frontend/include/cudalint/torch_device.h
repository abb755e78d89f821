// PyTorch's helpers for device code.
#pragma once
#pragma clang system_header

#include <tuple>

#pragma clang force_cuda_host_device begin

#define _CL_TORCH_ATOMIC(name, atomic)                                                             \
  template <class T> T name(T *place, __cudalint::same<T> value) { return atomic(place, value); }
_CL_TORCH_ATOMIC(gpuAtomicAdd, atomicAdd)
_CL_TORCH_ATOMIC(gpuAtomicAddNoReturn, atomicAdd)
_CL_TORCH_ATOMIC(gpuAtomicMax, atomicMax)
_CL_TORCH_ATOMIC(gpuAtomicMin, atomicMin)

#define _CL_TORCH_SHUFFLE(name, shuffle)                                                           \
  template <class T> T name(T value, int lane, int width = 32, unsigned mask = ~0u) {              \
    return shuffle(mask, value, lane, width);                                                      \
  }
_CL_TORCH_SHUFFLE(WARP_SHFL, __shfl_sync)
_CL_TORCH_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
_CL_TORCH_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
_CL_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)

template <class T> constexpr T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }

namespace c10::cuda::compat {
using ::abs, ::ceil, ::exp, ::floor, ::log, ::log1p, ::max, ::min, ::pow, ::rsqrt, ::sqrt, ::tanh;
}

namespace at {

struct PhiloxCudaState {
  uint64_t seed, offset;
};

namespace native {
template <class T, class I>
void fastAtomicAdd(T *data, I index, I, __cudalint::same<T> value, bool) {
  atomicAdd(data + index, value);
}
namespace memory {
template <class T, int Count> struct __align__(sizeof(T) * Count) aligned_vector {
  T val[Count];
};
}
}  // namespace native

namespace cuda::philox {
_CL_CONST std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState);
}

namespace cuda::detail {
template <class T, class I> struct TensorInfo {
  T *data;
  I sizes[25], strides[25];
  int dims;
  int collapseDims(int = -1);
};
template <class T, class I, int Rank> struct IndexToOffset {
  static I get(I, const TensorInfo<T, I> &);
};
}  // namespace cuda::detail

}  // namespace at
#pragma clang force_cuda_host_device end

namespace at::cuda::detail {
template <class T, class I> TensorInfo<T, I> getTensorInfo(const Tensor &);
bool canUse32BitIndexMath(const Tensor &);
}
