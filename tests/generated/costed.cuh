// What the kernels of `costed_kernels.py` share. They may race, since only addresses matter.
struct Particle { float x, y, z; };
struct Span { int first, step; };

#define PARAMETERS float *f, const int *data, char *bytes, double *wide, float4 *quads, \
    Particle *particles, int n, int m
#define ARGUMENTS f, data, bytes, wide, quads, particles, n, m

__shared__ float tile[2048];
__shared__ double wide_tile[2048];
__shared__ float4 quad_tile[1024];
__shared__ char byte_tile[4096];

__device__ int clamped(int value, int low, int high) {
    if (value < low) return low;
    return value > high ? high : value;
}
__device__ void bump(int &value, int by) { value += by; }
__device__ float &element(float *array, int at) { return array[at]; }
__device__ int nth(Span span, int k) { return span.first + span.step * k; }
__device__ int first_multiple(int from, int of) {
    for (int k = 0; k < 8; k++)
        if ((from + k) % of == 0) return k;
    return -1;
}
