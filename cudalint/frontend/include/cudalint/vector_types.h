// Vector types, dim3 and the built-in variables.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin

#define _CL_VECTORS(name, T)                                                                       \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
  constexpr name##1 make_##name##1(T x) { return {x}; }                                            \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                    \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                            \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
_CL_VECTORS(char, signed char)
_CL_VECTORS(uchar, unsigned char)
_CL_VECTORS(short, short)
_CL_VECTORS(ushort, unsigned short)
_CL_VECTORS(int, int)
_CL_VECTORS(uint, unsigned)
_CL_VECTORS(long, long)
_CL_VECTORS(ulong, unsigned long)
_CL_VECTORS(longlong, long long)
_CL_VECTORS(ulonglong, unsigned long long)
_CL_VECTORS(float, float)
_CL_VECTORS(double, double)
#undef _CL_VECTORS

// CUDA 13 spells out the alignment of the widest vectors.
#define _CL_WIDE(name, T)                                                                          \
  typedef name##4 name##4_16a;                                                                     \
  struct __align__(32) name##4_32a { T x, y, z, w; };
_CL_WIDE(long, long) _CL_WIDE(ulong, unsigned long) _CL_WIDE(longlong, long long)
_CL_WIDE(ulonglong, unsigned long long) _CL_WIDE(double, double)
#undef _CL_WIDE

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#pragma clang force_cuda_host_device end

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr int warpSize = 32;
