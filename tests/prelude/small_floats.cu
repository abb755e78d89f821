// Half, bfloat16, fp8, tensor cores and complex numbers.

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <math_constants.h>
#include <mma.h>

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
LAYOUT(half, 2, 2);
LAYOUT(half2, 4, 4);
LAYOUT(nv_bfloat16, 2, 2);
LAYOUT(nv_bfloat162, 4, 4);
LAYOUT(__nv_fp8_e4m3, 1, 1);
LAYOUT(__nv_fp8x2_e5m2, 2, 2);
LAYOUT(__nv_fp8x4_e4m3, 4, 4);
LAYOUT(cuComplex, 8, 8);
LAYOUT(cuDoubleComplex, 16, 16);

template <class T> __global__ void scalars(T *x, volatile T *flag) {
    __shared__ T tile[32];
    T value = 0;
    value = 1.5;
    value += x[0] * T(2) - (T)0.5f;
    tile[0] = value > x[1] ? hexp(value) : -__hfma(value, value, value);
    x[int(value)] = __shfl_xor_sync(~0u, tile[1], 1);
    *flag = value;
    atomicAdd(x, float(value) * CUDART_PI_F);
}
template __global__ void scalars(half *, volatile half *);
template __global__ void scalars(nv_bfloat16 *, volatile nv_bfloat16 *);

__global__ void pairs(half2 *x, nv_bfloat162 *y, __nv_fp8_e4m3 *z, cuComplex *w) {
    half2 pair = {0.0f, 1.0f};
    x[0] = __hfma2(x[0], pair, __floats2half2_rn(1, 2)) + h2exp(make_half2(x[1].x, pair.y));
    y[0] = __float22bfloat162_rn(__half22float2(x[0]));
    z[0] = __nv_fp8_e4m3(float(z[1]) + __low2float(y[0]));
    x[1].x = __nv_cvt_fp8_to_halfraw(z[0].__x, __NV_E4M3);
    w[0] = cuCmulf(w[0], make_cuComplex(cuCabsf(w[1]), 0));
}

__global__ void product(const half *a, const half *b, float *c) {
    using namespace nvcuda;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    static_assert(sizeof left == 32 && sizeof sum == 32);
    wmma::fill_fragment(sum, 0.0f);
    wmma::load_matrix_sync(left, a, 16);
    wmma::load_matrix_sync(right, b, 16);
    wmma::mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; ++i) sum.x[i] *= 2;
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}
