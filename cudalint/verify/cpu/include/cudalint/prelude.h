// What nvcc gives every .cu file before its first line. Every build pays for what is included here.
#pragma once

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __NVCC__ 1
#define CUDART_VERSION 13000

// With every call inlined, each access and barrier has an address of its own in the code. The
// compiler would also not report a struct that is passed or returned straight from memory.
#define __global__ __attribute__((flatten))
#define __device__
#define __host__
#define __managed__
// `rewrite.py` deals with these two.
#define __shared__ __shared__
#define __noinline__ __noinline__
// `image.py` knows constant memory by this alignment.
#define __constant__ __attribute__((aligned(CUDALINT_CONSTANT_ALIGNMENT)))
#define __grid_constant__
#define __forceinline__ inline
#define __inline_hint__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define __assume(condition) ((void)0)
#define CUDALINT_INLINE inline __attribute__((always_inline))
// Each compiler ignores the other's way of turning coverage off.
#define CUDALINT_UNOBSERVED                                                                        \
  __attribute__((no_sanitize("thread", "alignment", "coverage"), no_sanitize_coverage))

#include <assert.h>
#include <stdio.h>
#include <time.h>

#include "runtime_calls.h"
#include "value_support.h"
// A call that the runtime is not told of must not report its blocks, or it would look like a loop.
#undef CUDALINT_ROUTINE
#define CUDALINT_ROUTINE inline CUDALINT_UNOBSERVED
#include "values.h"

extern "C" const uint3 threadIdx, blockIdx;
extern "C" const dim3 blockDim, gridDim;
constexpr int warpSize = 32;

#include "atomics.h"
#include "host_types.h"
#include "loads.h"
#include "warp.h"

CUDALINT_INLINE int __syncthreads_count(int predicate) {
  return cudalint_sync_block(predicate, cudalint::Vote::count);
}
CUDALINT_INLINE int __syncthreads_and(int predicate) {
  return cudalint_sync_block(predicate, cudalint::Vote::all);
}
CUDALINT_INLINE int __syncthreads_or(int predicate) {
  return cudalint_sync_block(predicate, cudalint::Vote::any);
}
CUDALINT_INLINE void __syncthreads() { __syncthreads_count(0); }

CUDALINT_INLINE void __threadfence_block() { cudalint_fence(false); }
CUDALINT_INLINE void __threadfence() { cudalint_fence(true); }
CUDALINT_INLINE void __threadfence_system() { cudalint_fence(true); }

[[noreturn]] CUDALINT_INLINE void __trap() { cudalint_trap(); }
[[noreturn]] CUDALINT_INLINE void __brkpt() { cudalint_trap(); }
CUDALINT_INLINE void __nanosleep(unsigned) {}
CUDALINT_INLINE void __prof_trigger(int) {}
CUDALINT_INLINE long long clock64() { return cudalint_clock(); }

// Launches never overlap here, so there is nothing to wait for.
CUDALINT_INLINE void cudaGridDependencySynchronize() {}
CUDALINT_INLINE void cudaTriggerProgrammaticLaunchCompletion() {}
