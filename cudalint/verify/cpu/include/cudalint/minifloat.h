// Encoding and decoding of the floating-point formats of 16 bits and fewer.
#pragma once

#include "rounding.h"

namespace cudalint::values {

// A sign bit, an exponent and a fraction. The codes above `largest` are infinity, if the format
// has one, and then NaNs.
struct Minifloat {
  int exponent_bits, fraction_bits;
  unsigned largest;
  bool has_infinity;
};

constexpr Minifloat binary16{5, 10, 0x7bff, true}, brain16{8, 7, 0x7f7f, true};
constexpr Minifloat e5m2{5, 2, 0x7b, true}, e4m3{4, 3, 0x7e, false};
constexpr Minifloat e3m2{3, 2, 0x1f, false}, e2m3{2, 3, 0x1f, false}, e2m1{2, 1, 0x7, false};

template <Minifloat format> CUDALINT_ROUTINE float decode(unsigned code) {
  constexpr int bias = (1 << (format.exponent_bits - 1)) - 1;
  constexpr unsigned sign = 1u << (format.exponent_bits + format.fraction_bits);
  unsigned magnitude = code & (sign - 1);
  if (magnitude > format.largest) {
    if (!format.has_infinity || magnitude > format.largest + 1)
      return __builtin_bit_cast(float, 0x7fffffff);
    return code & sign ? -HUGE_VALF : HUGE_VALF;
  }
  // With its fields lined up with a float's, the value is off only by the difference in bias.
  constexpr float scale = __builtin_bit_cast(float, (254 - bias) << 23);
  float value = __builtin_bit_cast(float, magnitude << (23 - format.fraction_bits)) * scale;
  return code & sign ? -value : value;
}

// NaN becomes the highest positive code. With `saturate`, nothing else exceeds `largest`.
template <Minifloat format>
CUDALINT_ROUTINE unsigned encode(double x, cudaRoundMode mode, bool saturate = false) {
  constexpr int lowest_exponent = 2 - (1 << (format.exponent_bits - 1));
  constexpr unsigned sign = 1u << (format.exponent_bits + format.fraction_bits);
  if (x != x) return sign - 1;
  auto bits = __builtin_bit_cast(unsigned long long, x);
  bool negative = bits >> 63;
  bool away = mode == (negative ? cudaRoundMinInf : cudaRoundPosInf);
  int exponent = int(bits >> 52 & 0x7ff) - 1023;
  unsigned long long significand = (bits & ((1ull << 52) - 1)) | (x != 0 ? 1ull << 52 : 0);

  int subnormal_by = exponent < lowest_exponent ? lowest_exponent - exponent : 0;
  int dropped = 52 - format.fraction_bits + subnormal_by;
  if (dropped > 63) dropped = 63;
  unsigned long long unit = 1ull << dropped;
  if (mode == cudaRoundNearest) significand += unit / 2 - 1 + (significand >> dropped & 1);
  if (away) significand += unit - 1;
  // The leading bit, and any carry from rounding, add themselves to the exponent field.
  unsigned code = unsigned(significand >> dropped) +
                  ((exponent + subnormal_by - lowest_exponent) << format.fraction_bits);

  if (code > format.largest) {
    bool overflows = !saturate && (mode == cudaRoundNearest || away || __builtin_isinf(x));
    code = format.largest + overflows;  // Infinity, or NaN in a format that has none.
  }
  return negative ? code | sign : code;
}

// The two functions below round to odd: an inexact result gets its last bit set, so that rounding
// it again to a narrow format gives what rounding the exact value would.

template <class Integer> CUDALINT_ROUTINE double integer_to_odd(Integer x) {
  if constexpr (sizeof(Integer) == 8)
    if (::fabs(double(x)) >= 0x1p53 && x & 0x7ff) x = (x & ~Integer(0x7ff)) | 0x800;
  return double(x);
}

// The operands have at most 24 significant bits, so that their product is exact.
CUDALINT_ROUTINE double fma_to_odd(double x, double y, double z) {
  double exact = x * y, total = exact + z, z_part = total - exact;
  double error = (exact - (total - z_part)) + (z - z_part);
  if (!__builtin_isfinite(total) || error == 0 || __builtin_bit_cast(long long, total) & 1)
    return total;
  return ::nextafter(total, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

}  // namespace cudalint::values
