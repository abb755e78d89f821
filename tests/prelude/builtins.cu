// What needs no #include under nvcc.

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
LAYOUT(char2, 2, 2);
LAYOUT(uchar3, 3, 1);
LAYOUT(uchar4, 4, 4);
LAYOUT(short4, 8, 8);
LAYOUT(int2, 8, 8);
LAYOUT(float3, 12, 4);
LAYOUT(float4, 16, 16);
LAYOUT(double2, 16, 16);
LAYOUT(double3, 24, 8);
LAYOUT(double4_32a, 32, 32);
LAYOUT(dim3, 12, 4);

struct alignas(32) ByValue { char c; };
struct alignas(double2) ByType { char c; };
LAYOUT(ByValue, 32, 32);
LAYOUT(ByType, 16, 16);

// Accidental double precision is found from these types.
#define HAS_TYPE(expression, T) static_assert(std::is_same_v<decltype(expression), T>, #expression)
HAS_TYPE(sqrt(1.0f), float);
HAS_TYPE(sqrt(1), double);
HAS_TYPE(std::exp(1.0f), float);
HAS_TYPE(pow(1.0f, 2.0), double);
HAS_TYPE(pow(1.0f, 2), double);
HAS_TYPE(fmax(1.0f, 0.0f), float);
HAS_TYPE(min(1, 2u), unsigned);
HAS_TYPE(max(1.0f, 2.0), double);
HAS_TYPE(abs(1.0f), float);

static_assert(dim3(4, 2).z == 1);
static_assert(std::numeric_limits<int>::min() == INT_MIN);
static_assert(std::numeric_limits<size_t>::max() == ULONG_MAX);
static_assert(std::max(2, 3) == 3);

constexpr int halve(int n) {
    assert(n % 2 == 0);
    return n / 2;
}
static_assert(halve(8) == 4);

__constant__ float weights[4];
__managed__ unsigned total;

template <int Threads>
__global__ void __launch_bounds__(Threads, 2) intrinsics(float *out, const float4 *in) {
    __shared__ alignas(16) float tile[Threads];
    extern __shared__ __align__(8) unsigned char dynamic[];
    const int i = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
    assert(i >= 0);
    tile[threadIdx.x] = __ldg(in + i).x * weights[i % 4] + __ldcs(out + i);
    __syncthreads();

    float sum = __fmaf_rn(tile[0], __expf(tile[1]), rsqrtf(tile[2]));
    sum += __shfl_down_sync(__activemask(), sum, warpSize / 2);
    unsigned bits = __ballot_sync(~0u, isnan(sum)) ^ __float_as_uint(sum);
    bits = __vadd4(__byte_perm(bits, 0, 0x3210), __popc(bits)) + __dp4a(i, i, 0);
    atomicAdd(&total, __reduce_add_sync(~0u, bits));
    atomicCAS(&total, 0, dynamic[0]);
    __stcs(out + i, __int2float_rn(__vimax3_s32(i, 0, 1)));
    if (clock64() < 0) printf("%d\n", i);
    delete[] new int[2];
}

__global__ void images(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
    float4 texel = tex2D<float4>(texture, 0.5f, 0.5f);
    texel.x += tex1Dfetch<float>(texture, 0) + surf2Dread<float>(surface, 0, 0);
    surf2Dread(&texel, surface, 0, 0, cudaBoundaryModeClamp);
    surf2Dwrite(texel, surface, 0, 0);
}

int main() {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    float *out;
    float4 *in;
    cudaMalloc(&out, 4096);
    cudaMallocManaged((void **)&in, 4096);
    const float ones[4] = {1, 1, 1, 1};
    cudaMemcpyToSymbol(weights, ones, sizeof ones);
    cudaFuncSetAttribute(intrinsics<64>, cudaFuncAttributeMaxDynamicSharedMemorySize, 64);

    intrinsics<64><<<device.multiProcessorCount, dim3(64), 64, stream>>>(out, in);
    void *arguments[] = {&out, &in};
    cudaLaunchKernel((void *)intrinsics<32>, 1, 32, arguments, 0, stream);
    cudaLaunchCooperativeKernel(intrinsics<32>, 1, 32, arguments);
    if (cudaError_t error = cudaGetLastError()) fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return EXIT_SUCCESS;
}
