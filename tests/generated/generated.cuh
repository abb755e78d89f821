// What every random program may use.
#pragma once

#include "digest.h"

// Unparenthesised on purpose: an argument that a rewrite changes must keep its meaning.
#define MIX(a, b) a * 31u + b
#define TWICE(a) a * 2u
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define FOLD(target, value) target = target * 33u + (value)
#define SWAP(a, b) do { unsigned held = a; a = b; b = held; } while (0)
// These name the kernel's own variables.
#define INPUT(index) in[(index) % n]
#define SALTED(value) ((value) ^ gid)
#define LANE threadIdx.x

struct Pair {
  unsigned low, high;
  __device__ unsigned sum() const { return low + high; }
  __device__ void push(unsigned value) { high = low; low = value; }
};

__device__ inline unsigned scramble(unsigned value) { return (value ^ value >> 7) * 2654435761u; }
template <class T> __device__ T smaller(const T& a, const T& b) { return b < a ? b : a; }
__device__ inline unsigned fetch(const unsigned* from, int count, int index) {
  if (index < 0 || index >= count) return 7;
  return from[index];
}
__device__ inline void absorb(unsigned& into, unsigned value) { into = into * 17u + value; }
__device__ inline unsigned draw(unsigned* state) { return *state = *state * 69069u + 1u; }
__device__ inline void tally(unsigned* bins) { atomicAdd(bins + 3, 1u); }
__device__ inline void advance(int& counter) { ++counter; }
__device__ inline void wait_for_block() { __syncthreads(); }
__device__ inline unsigned own_column() { return threadIdx.x; }

__global__ void bystander(unsigned* bins) {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0)
    atomicAdd(bins, blockDim.x + 100 * blockDim.y + 10000 * blockDim.z + blockIdx.x);
}

struct Buffers {
  // Of `out`, a thread has two words for itself, one for each axis that it leads, and one for mail.
  static constexpr int words_per_thread = 9, bin_count = 12;
  int threads, strided_count;
  unsigned *in, *rare, *out, *bins, *strided;
  float* sums;

  Buffers(int threads, int n, int m)
      : threads(threads), strided_count(n * 23), in(filled<unsigned>(n, 1)),
        rare(filled<unsigned>(m, 2)), out(filled<unsigned>(threads * words_per_thread, 3)),
        bins(filled<unsigned>(bin_count, 4)), strided(filled<unsigned>(strided_count, 5)),
        sums(filled<float>(threads, 6)) {}

  void print() const {
    report("out", out, threads * words_per_thread);
    report("bins", bins, bin_count);
    report("strided", strided, strided_count);
    report("sums", sums, threads);
  }
};
