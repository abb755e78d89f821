struct alignas(64) Aligned { char bytes[64]; };
struct Large { char bytes[20000]; };
__device__ __managed__ int managed;

template <class T> __global__ void take(char index, T value, int* out) {
  *out = value.bytes[index] + managed;
}

// As library headers do, this leaves another kernel in the cubin.
template __global__ void take<Large>(char, Large, int*);
