// A template for `long_file.py`. The second of its parts is repeated, with a number for each `_N`.
#include <cuda_runtime.h>
#include <stdio.h>

#define TILE 32

// ---
__device__ float damped_N(float value, float weight) {
    const float limit = 4 * weight;
    return value > limit ? limit : value;
}

// A tiled product, whose result is transposed on the way out.
__global__ void product_N(const float* a, const float* b, float* c, int m, int n, int p) {
    __shared__ float left[TILE][TILE];
    __shared__ float right[TILE][TILE];
    __shared__ float result[TILE][TILE];

    const int tx = threadIdx.x;
    const int ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty;
    const int column = blockIdx.x * TILE + tx;
    const bool has_row = row < m;
    const bool has_column = column < n;

    float sum = 0;
    float lost = 0;
    for (int start = 0; start < p; start += TILE) {
        // Elements beyond an edge count as zero.
        if (has_row && start + tx < p) {
            left[ty][tx] = a[row * p + start + tx];
        } else {
            left[ty][tx] = 0;
        }
        if (has_column && start + ty < p) {
            right[ty][tx] = b[(start + ty) * n + column];
        } else {
            right[ty][tx] = 0;
        }
        __syncthreads();

        // Compensated summation.
        for (int k = 0; k < TILE; ++k) {
            const float term = left[ty][k] * right[k][tx] - lost;
            const float total = sum + term;
            lost = (total - sum) - term;
            sum = total;
        }
        __syncthreads();
    }

    // The activation.
    const float cube = sum * sum * sum;
    const float inner = 0.7978845f * (sum + 0.044715f * cube);
    float value = 0.5f * sum * (1 + tanhf(inner));
    if (value < -6) {
        value = -6;
    }
    value = damped_N(value, 8);

    result[ty][tx] = value;
    __syncthreads();

    const int out_row = blockIdx.x * TILE + ty;
    const int out_column = blockIdx.y * TILE + tx;
    if (out_row < n && out_column < m) {
        c[out_row * m + out_column] = result[tx][ty];
    }
}

// Smooths each row, and scales it to a mean of zero and a variance of one.
__global__ void normalise_N(const float* in, float* out, float* moments, int width, float floor) {
    __shared__ float sums[256];
    __shared__ float squares[256];

    const int lane = threadIdx.x;
    const float* row = in + blockIdx.x * width;
    float* result = out + blockIdx.x * width;

    float sum = 0;
    float square = 0;
    for (int i = lane; i < width; i += blockDim.x) {
        float value = 2 * row[i];
        if (i > 0) {
            value += row[i - 1];
        }
        if (i + 1 < width) {
            value += row[i + 1];
        }
        value = value / 4;
        result[i] = value;
        sum += value;
        square += value * value;
    }
    sums[lane] = sum;
    squares[lane] = square;
    __syncthreads();

    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (lane < half) {
            sums[lane] += sums[lane + half];
            squares[lane] += squares[lane + half];
        }
        __syncthreads();
    }

    const float mean = sums[0] / width;
    float variance = squares[0] / width - mean * mean;
    if (variance < floor) {
        variance = floor;
    }
    const float scale = 1.0 / sqrt(variance + 1e-5);

    // Pairs are written apart, for the next stage.
    for (int i = lane; 2 * i + 1 < width; i += blockDim.x) {
        const float even = result[2 * i];
        const float shifted = even - mean;
        result[2 * i] = damped_N(shifted * scale, 2);
    }

    if (lane == 0) {
        moments[2 * blockIdx.x] = mean;
        moments[2 * blockIdx.x + 1] = variance;
    }
}

static void report_N(const char* stage) {
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess) {
        printf("%s: %s\n", stage, cudaGetErrorString(status));
    }
}

// Multiplies two square matrices, and prints how long that took.
void multiply_N(const float* a, const float* b, float* c, int n) {
    cudaEvent_t start;
    cudaEvent_t stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    const dim3 block(TILE, TILE);
    const dim3 grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);
    cudaEventRecord(start);
    product_N<<<grid, block>>>(a, b, c, n, n, n);
    cudaEventRecord(stop);
    report_N("product");

    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    printf("product: %f ms\n", milliseconds);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
}

// Normalises the rows of `in`, and prints the moments of the first.
void rescale_N(const float* in, float* out, int n) {
    float* moments = nullptr;
    const size_t bytes = 2 * sizeof(float) * n;
    if (cudaMalloc(&moments, bytes) != cudaSuccess) {
        printf("out of memory\n");
        return;
    }

    const int threads = 256;
    normalise_N<<<n, threads>>>(in, out, moments, n, 1e-6f);
    report_N("normalise");

    float first[2];
    cudaMemcpy(first, moments, sizeof(first), cudaMemcpyDeviceToHost);
    printf("mean %f, variance %f\n", first[0], first[1]);
    cudaFree(moments);
}

// One round of both stages.
void run_N(float* a, float* b, float* c, int n) {
    if (n <= 0) {
        return;
    }
    multiply_N(a, b, c, n);
    rescale_N(c, a, n);

    // The next round starts from a clean result.
    const size_t bytes = sizeof(float) * n * n;
    cudaMemset(c, 0, bytes);
    report_N("clearing");
}

// The product again, with the operands exchanged.
void mirror_N(float* a, float* b, float* c, int n) {
    const size_t bytes = sizeof(float) * n * n;
    float* spare = nullptr;
    if (cudaMalloc(&spare, bytes) != cudaSuccess) {
        return;
    }
    cudaMemcpy(spare, c, bytes, cudaMemcpyDeviceToDevice);
    report_N("copying");

    multiply_N(b, a, c, n);

    cudaMemcpy(a, spare, bytes, cudaMemcpyDeviceToDevice);
    cudaFree(spare);
    report_N("restoring");
}

// ---
int main() {
    const int n = 1000;
    float *a, *b, *c;
    cudaMalloc(&a, sizeof(float) * n * n);
    cudaMalloc(&b, sizeof(float) * n * n);
    cudaMalloc(&c, sizeof(float) * n * n);
CALLS
// ---
    return 0;
}
