namespace filter {
static __constant__ int weights[4];
__constant__ int bias = 7;
namespace {
__device__ int calls = 100;
}
}
static __device__ int unused[2];

struct alignas(16) Matrix {
  int count;
  const int** rows;
};

__global__ void tables(bool is_biased, Matrix matrix, int* out) {
  int i = threadIdx.x;
  for (int row = 0; row < matrix.count; row++) out[i] += filter::weights[i] * matrix.rows[row][i];
  if (is_biased) out[i] += filter::bias;
  atomicAdd(&filter::calls, 1);
}
