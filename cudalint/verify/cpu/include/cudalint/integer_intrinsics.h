// Integer intrinsics: partial products, averages, bit manipulation and packed dot products.
#pragma once

#include "vector_types.h"

namespace cudalint::values {

CUDALINT_VALUE unsigned long long joined(unsigned low, unsigned high) {
  return (unsigned long long)high << 32 | low;
}

CUDALINT_ROUTINE unsigned long long reversed(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}

// Adds to `total` the product of each lane of `a` with the byte of `b` that has the same index.
template <class Lane, class Byte>
CUDALINT_ROUTINE unsigned dot(unsigned a, unsigned b, unsigned total) {
  for (unsigned i = 0; i < 4 / sizeof(Lane); ++i)
    total += Lane(a >> 8 * sizeof(Lane) * i) * Byte(b >> 8 * i);
  return total;
}

}  // namespace cudalint::values

// Arithmetic that may overflow is done unsigned or in 64 bits, as it wraps on the GPU.
CUDALINT_LAZY int __mul24(int x, int y) { return int((long long)(x << 8 >> 8) * (y << 8 >> 8)); }
CUDALINT_LAZY unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
CUDALINT_LAZY int __mulhi(int x, int y) { return int((long long)x * y >> 32); }
CUDALINT_LAZY unsigned __umulhi(unsigned x, unsigned y) {
  return unsigned((unsigned long long)x * y >> 32);
}
CUDALINT_LAZY long long __mul64hi(long long x, long long y) {
  return (long long)((__int128_t)x * y >> 64);
}
CUDALINT_LAZY unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned long long)((__uint128_t)x * y >> 64);
}
CUDALINT_LAZY int __hadd(int x, int y) { return int((0ll + x + y) >> 1); }
CUDALINT_LAZY int __rhadd(int x, int y) { return int((1ll + x + y) >> 1); }
CUDALINT_LAZY unsigned __uhadd(unsigned x, unsigned y) { return unsigned((0ll + x + y) >> 1); }
CUDALINT_LAZY unsigned __urhadd(unsigned x, unsigned y) { return unsigned((1ll + x + y) >> 1); }
CUDALINT_LAZY unsigned __sad(int x, int y, unsigned total) {
  return total + (x > y ? unsigned(x) - unsigned(y) : unsigned(y) - unsigned(x));
}
CUDALINT_LAZY unsigned __usad(unsigned x, unsigned y, unsigned total) {
  return total + (x > y ? x - y : y - x);
}

CUDALINT_LAZY int __clz(int x) { return x ? __builtin_clz(x) : 32; }
CUDALINT_LAZY int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
CUDALINT_LAZY int __ffs(int x) { return __builtin_ffs(x); }
CUDALINT_LAZY int __ffsll(long long x) { return __builtin_ffsll(x); }
CUDALINT_LAZY int __popc(unsigned x) { return __builtin_popcount(x); }
CUDALINT_LAZY int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
CUDALINT_LAZY unsigned __brev(unsigned x) { return unsigned(cudalint::values::reversed(x) >> 32); }
CUDALINT_LAZY unsigned long long __brevll(unsigned long long x) {
  return cudalint::values::reversed(x);
}

CUDALINT_LAZY unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned long long bytes = cudalint::values::joined(x, y);
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

// The position of the offset-th set bit, counting from `base`: downwards if offset is negative.
CUDALINT_LAZY unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && mask >> base & 1 ? base : ~0u;
  int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step)
    if (mask >> position & 1 && (offset -= step) == 0) return position;
  return ~0u;
}

CUDALINT_LAZY unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return unsigned(cudalint::values::joined(low, high) << (shift < 32 ? shift : 32) >> 32);
}
CUDALINT_LAZY unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return unsigned(cudalint::values::joined(low, high) >> (shift < 32 ? shift : 32));
}
CUDALINT_LAZY unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
CUDALINT_LAZY unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

#define CUDALINT_DOT(name, skip, T, Lane, Lanes, Byte, Bytes)                                      \
  CUDALINT_LAZY T name(T a, T b, T total) {                                                        \
    return cudalint::values::dot<Lane, Byte>(a, b >> skip, total);                                 \
  }                                                                                                \
  CUDALINT_LAZY T name(Lanes a, Bytes b, T total) {                                                \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), total);                        \
  }
CUDALINT_DOT(__dp4a, 0, int, signed char, char4, signed char, char4)
CUDALINT_DOT(__dp4a, 0, unsigned, unsigned char, uchar4, unsigned char, uchar4)
CUDALINT_DOT(__dp2a_lo, 0, int, short, short2, signed char, char4)
CUDALINT_DOT(__dp2a_lo, 0, unsigned, unsigned short, ushort2, unsigned char, uchar4)
CUDALINT_DOT(__dp2a_hi, 16, int, short, short2, signed char, char4)
CUDALINT_DOT(__dp2a_hi, 16, unsigned, unsigned short, ushort2, unsigned char, uchar4)
#undef CUDALINT_DOT
