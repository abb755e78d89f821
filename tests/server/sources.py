TRANSPOSE = """\
__global__ void transpose(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = out[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    /* é 😀 \f */ out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""
CONFLICT = "tile[threadIdx.x][threadIdx.y]"
LAUNCH = "void run(float* out) { transpose<<<1, dim3(32, 32)>>>(out); }\n"
STRIDED = """\
__global__ void strided(float* a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        a[2 * i] = 0;
    }
}
"""
PRODUCT = """\
__global__ void product(const float* a, const float* b, float* c, int m, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
"""
PRODUCT_LAUNCH = """\
#include "product.cuh"
void run(const float* a, const float* b, float* c, int m, int n) {
    /* 😀 */ product<<<dim3((m + 31) / 32, (n + 15) / 16), dim3(32, 16)>>>(a, b, c, m, n);
}
"""
