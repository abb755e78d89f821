// cuRAND, cuBLAS and the driver API.

#include <cublas_v2.h>
#include <cuda.h>
#include <curand_kernel.h>

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
LAYOUT(curandState, 48, 8);
LAYOUT(curandStateMRG32k3a, 48, 8);
LAYOUT(curandStatePhilox4_32_10_t, 64, 16);
LAYOUT(curandStateSobol32, 140, 4);
LAYOUT(curandStateScrambledSobol32, 140, 4);
LAYOUT(curandStateSobol64, 536, 8);
LAYOUT(curandStateScrambledSobol64, 536, 8);
LAYOUT(curandStateMtgp32, 4112, 8);
static_assert(sizeof(CUtensorMap) == 128);

__global__ void draw(curandState *states, float *x) {
    curand_init(1234, threadIdx.x, 0, &states[threadIdx.x]);
    curandState state = states[threadIdx.x];
    x[threadIdx.x] = curand_uniform(&state) + curand_normal2(&state).y + curand(&state) % 2;
}

bool run(curandState *states, CUdeviceptr x, float factor) {
    cublasHandle_t handle;
    if (cuInit(0) != CUDA_SUCCESS || cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return false;
    draw<<<1, 32>>>(states, (float *)x);
    return cublasSscal(handle, 32, &factor, (float *)x, 1) == CUBLAS_STATUS_SUCCESS;
}
