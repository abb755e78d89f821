// CUDA's vector types, their make_ functions and dim3.
#pragma once

#include "value_support.h"

#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

#define CUDALINT_VECTOR4(name, T, alignment)                                                       \
  struct alignas(alignment) name { T x, y, z, w; };                                                \
  CUDALINT_VALUE constexpr name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }
#define CUDALINT_VECTORS(name, T)                                                                  \
  struct name##1 { T x; };                                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  struct name##3 { T x, y, z; };                                                                   \
  CUDALINT_VALUE constexpr name##1 make_##name##1(T x) { return {x}; }                             \
  CUDALINT_VALUE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                     \
  CUDALINT_VALUE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }             \
  CUDALINT_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
// CUDA 13 spells out the alignment of the widest vectors.
#define CUDALINT_WIDE_VECTORS(name, T)                                                             \
  CUDALINT_VECTORS(name, T)                                                                        \
  CUDALINT_VECTOR4(name##4_16a, T, 16)                                                             \
  CUDALINT_VECTOR4(name##4_32a, T, 32)

CUDALINT_VECTORS(char, signed char)
CUDALINT_VECTORS(uchar, unsigned char)
CUDALINT_VECTORS(short, short)
CUDALINT_VECTORS(ushort, unsigned short)
CUDALINT_VECTORS(int, int)
CUDALINT_VECTORS(uint, unsigned)
CUDALINT_VECTORS(float, float)
CUDALINT_WIDE_VECTORS(long, long)
CUDALINT_WIDE_VECTORS(ulong, unsigned long)
CUDALINT_WIDE_VECTORS(longlong, long long)
CUDALINT_WIDE_VECTORS(ulonglong, unsigned long long)
CUDALINT_WIDE_VECTORS(double, double)

#undef CUDALINT_VECTOR4
#undef CUDALINT_VECTORS
#undef CUDALINT_WIDE_VECTORS

struct dim3 {
  unsigned x, y, z;
  CUDALINT_VALUE constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1)
      : x(vx), y(vy), z(vz) {}
  CUDALINT_VALUE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  CUDALINT_VALUE constexpr operator uint3() const { return {x, y, z}; }
};
