// The formats of eight bits and fewer, as codes.
#pragma once

#include "minifloat.h"

namespace cudalint::values {

// A codec says how many bits a value takes up when packed, and how its constructors round.
template <Minifloat format, int packed_bits> struct MinifloatCodec {
  static constexpr int width = packed_bits;
  static CUDALINT_VALUE unsigned pack(double x, bool saturate = true,
                                      cudaRoundMode mode = cudaRoundNearest) {
    return encode<format>(x, mode, saturate);
  }
  static CUDALINT_VALUE float unpack(unsigned code) { return decode<format>(code); }
};

// E8M0 holds a scale: a power of two with no sign, no zero and no infinity.
struct ScaleCodec {
  static constexpr int width = 8;
  static constexpr unsigned not_a_number = 0xff, largest = 0xfe;

  static CUDALINT_ROUTINE unsigned pack(double x, bool saturate = true,
                                        cudaRoundMode mode = cudaRoundPosInf) {
    if (x != x) return not_a_number;
    x = ::fabs(x);
    if (x <= 0x1p-127) return 0;
    if (x >= 0x1p128) return saturate ? largest : not_a_number;
    int exponent = ::ilogb(x);
    unsigned code = exponent + 127 + (mode == cudaRoundPosInf && x > ::ldexp(1.0, exponent));
    return saturate && code > largest ? largest : code;
  }

  static CUDALINT_ROUTINE float unpack(unsigned code) {
    code &= 0xff;
    return code == not_a_number ? __builtin_bit_cast(float, 0x7fffffff)
                                : ::ldexpf(1, int(code) - 127);
  }
};

using E4m3Codec = MinifloatCodec<e4m3, 8>;
using E5m2Codec = MinifloatCodec<e5m2, 8>;
using E2m3Codec = MinifloatCodec<e2m3, 8>;
using E3m2Codec = MinifloatCodec<e3m2, 8>;
using E2m1Codec = MinifloatCodec<e2m1, 4>;

}  // namespace cudalint::values
