// The macros and keywords of nvcc 12.8.
#pragma once
#pragma clang system_header

// Portable code must take the branches that it takes under nvcc.
#undef __clang__
#undef __CUDA__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 93
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 12080
#ifndef __CUDA_ARCH_LIST__
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __inline_hint__
#define __grid_constant__
#define __cluster_dims__(...)
#define __maxnreg__(n)
#define __nv_pure__
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

// Clang rejects `__shared__ alignas(16) float tile[32]`, but takes GNU attributes in any order.
namespace __cudalint {
template <class T> __host__ __device__ constexpr auto alignment() { return alignof(T); }
template <auto Bytes> __host__ __device__ constexpr auto alignment() { return Bytes; }
}
#define alignas(...) __attribute__((aligned(::__cudalint::alignment<__VA_ARGS__>())))

// libclang shows the arguments of an annotation, but not those of the real attribute.
#define __launch_bounds__(...) __attribute__((annotate("launch_bounds", __VA_ARGS__)))

// The result depends only on the arguments, or also on what they refer to.
#define _CL_CONST __attribute__((const))
#define _CL_PURE __attribute__((pure))

// For functions that programs often define for themselves. A template neither clashes with a
// plain function of the same signature nor wins against it.
#define _CL_REPLACEABLE template <int = 0>

// The analysis knows this function by name. Without a body it could not be constexpr, and no
// constant expression could contain an assert.
__host__ __device__ constexpr void __cudalint_assert(bool) {}
#define assert(...) __cudalint_assert(static_cast<bool>(__VA_ARGS__))
