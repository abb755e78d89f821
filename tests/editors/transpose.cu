// The comments before the tile and its read differ in length in UTF-8, UTF-16 and code points.
__global__ void transpose(float* out, const float* in, int n) {
    /* 🧱 é */ __shared__ float tile[32][32];
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 32 + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = in[y * n + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x;
    y = blockIdx.x * 32 + threadIdx.y;
    /* 🚀 é */ out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}

void launch(float* out, const float* in, int n) {
    transpose<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(out, in, n);
}
