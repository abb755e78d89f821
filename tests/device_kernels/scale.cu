namespace blas {
template <class T, int Offset>
static __global__ void scale(char sign, T* out, const T* in, double factor, short n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += sign * T(factor) * in[i] + Offset;
}
}
