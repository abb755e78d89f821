// Kernels that are declared, written and launched in less usual ways.
#include <cooperative_groups.h>

#include "harness.h"

// The header must add nothing to `std` that this would clash with.
namespace std {}
using namespace std;
constexpr int array = 3;

#define GLOBAL_INDEX (blockIdx.x * blockDim.x + threadIdx.x)

constexpr int blocks = 37, threads = 32, n = blocks * threads;

__device__ unsigned own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned all_threads() { return gridDim.x * blockDim.x; }
__device__ unsigned or_own_block(unsigned block = blockIdx.x) { return block; }

__global__ void in_helper(unsigned* out) { out[own_index()] += gridDim.x + blockIdx.x; }

__global__ void striding(unsigned* out, int count) {
  for (int i = own_index(); i < count; i += all_threads()) out[i] += i;
}

__global__ void in_lambda(unsigned* out) {
  auto block = [] { return blockIdx.x; };
  out[GLOBAL_INDEX] += block();
}

__global__ void in_group(unsigned* out) {
  out[GLOBAL_INDEX] += cooperative_groups::this_thread_block().group_index().x;
}

__global__ void in_default(unsigned* out) { out[GLOBAL_INDEX] += or_own_block(); }

__global__ void qualified(unsigned* out) { out[GLOBAL_INDEX] += ::blockIdx.x; }

namespace inner {

template <class T, int step = 3> __global__ void generic(T* __restrict__ out, T extra = 5);

inline void ahead(unsigned* out) { generic<<<blocks, threads>>>(out); }

template <class T, int step>
__global__ void __launch_bounds__(64) generic(T* __restrict__ const out, T extra) {
  out[GLOBAL_INDEX] += step * extra + gridDim.x;
}

}  // namespace inner

static __global__ void scale(float* out, float scale) { out[GLOBAL_INDEX] *= scale; }
static __global__ void scale(unsigned* out, int /* unused */, const unsigned scale) {
  out[GLOBAL_INDEX] = out[GLOBAL_INDEX] * scale + blockIdx.x;
}

template <class... Terms> __global__ void summing(unsigned* out, Terms... terms) {
  out[GLOBAL_INDEX] += (terms + ...);
}

// The C library has functions of this name.
__global__ void round(unsigned* out) { out[GLOBAL_INDEX] &= ~unsigned(array); }

// It reads through one pointer what it wrote through the other.
__global__ void aliased(unsigned* out, const unsigned* in) {
  out[GLOBAL_INDEX] += 1;
  out[GLOBAL_INDEX] += in[GLOBAL_INDEX];
}

__global__ void roomy(unsigned* out, int last) {
  extern __shared__ unsigned room[];
  room[last - threadIdx.x] = out[GLOBAL_INDEX];
  __syncthreads();
  for (int i = 0; i < last % threads; ++i) out[GLOBAL_INDEX] += room[last - i];
}

int main(int, char**) {
  unsigned* out = device_array<unsigned>(3 * n, scrambled);
  int calls = 0;
  in_helper<<<blocks, threads>>>(out);
  striding<<<blocks, threads>>>(out, 3 * n - 5);
  in_lambda<<<blocks, threads, 0, 0>>>(out);
  in_group<<<dim3(blocks), threads>>>(out);
  in_default<<<blocks, threads>>>(out);
  qualified <<< blocks, threads >>> (out);
  inner::ahead(out);
  inner::generic<unsigned, 7><<<blocks, threads>>>(
      out, 11);
  scale<<<blocks, threads>>>(device_floats(n, 1), 2);
  if (!calls) scale<<<blocks - calls++, threads>>>(out, 0, ++calls);
  summing<<<blocks, threads>>>(out, 1, 2u, 'a');
  round<<<blocks, threads>>>(out + n);
  aliased<<<blocks, threads>>>(out + n + 3, out + n + 3);
  cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  roomy<<<blocks, threads, 60000>>>(out, 14999);
  printf("%d ", calls);
  print_digest(out, 3 * n);
  return 0;
}
