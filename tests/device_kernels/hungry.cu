__global__ void hungry(float* data, int n) {
  __shared__ float tile[3000];
  float sums[64];
#pragma unroll
  for (int k = 0; k < 64; k++) sums[k] = data[k * n + threadIdx.x];
  tile[threadIdx.x] = sums[0];
  __syncthreads();
  for (int i = 0; i < n; i++) {
#pragma unroll
    for (int k = 0; k < 64; k++) sums[k] = sums[k] * tile[i] + sums[(k + 1) % 64];
  }
#pragma unroll
  for (int k = 0; k < 64; k++) data[k * n + threadIdx.x] = sums[k];
}
