// Names that a program may define for itself, and that the prelude must leave free.

using namespace std;

typedef unsigned int uint;
typedef unsigned long long uint64_t;
struct half { unsigned short bits; };
struct complex { float re, im; };
int size, count, vector, byte, option;

template <class T>
__host__ __device__ T clamp(T x, T low, T high) { return min(max(x, low), high); }
__host__ __device__ float3 operator+(float3 a, float3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
__host__ __device__ int2 min(int2 a, int2 b) { return make_int2(min(a.x, b.x), min(a.y, b.y)); }
__host__ __device__ float2 fabs(float2 v) { return make_float2(fabs(v.x), fabs(v.y)); }
__device__ complex exp(complex z) { return {expf(z.re) * cosf(z.im), expf(z.re) * sinf(z.im)}; }
__device__ float saturate(float x) { return clamp(x, 0.0f, 1.0f); }

__device__ float atomicMax(float *address, float value) {
    return __int_as_float(atomicMax((int *)address, __float_as_int(value)));
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *address, double value);
#endif

#define max(a, b) ((a) > (b) ? (a) : (b))

__global__ void kernel(float *out, double *sum, float3 *points, complex z) {
    atomicMax(out, saturate(max(exp(z).re, 0)));
    atomicAdd(sum, 1);
    points[0] = points[1] + points[2];
}
