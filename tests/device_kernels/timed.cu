#include <cassert>

__device__ int visits;

// It fails unless `out` and `visits` are restored before every run.
template <int Stride> __global__ void gather(int* out, const int* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(out[i] == -1);
  if (i == 0) assert(visits++ == 0);
  out[i] = in[(long long)i * Stride % n];
}
