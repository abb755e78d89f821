// Floating-point intrinsics: fast approximations, explicit rounding, and bit casts.
#pragma once

#include "math.h"
#include "rounding.h"

// glibc declares these names without exporting them, so the definitions have to agree with it.
// They are more accurate than the GPU's.
#define CUDALINT_FAST extern "C" CUDALINT_VALUE
CUDALINT_FAST float __sinf(float x) noexcept { return sinf(x); }
CUDALINT_FAST float __cosf(float x) noexcept { return cosf(x); }
CUDALINT_FAST float __tanf(float x) noexcept { return tanf(x); }
CUDALINT_FAST float __tanhf(float x) noexcept { return tanhf(x); }
CUDALINT_FAST float __expf(float x) noexcept { return expf(x); }
CUDALINT_FAST float __exp10f(float x) noexcept { return exp10f(x); }
CUDALINT_FAST float __logf(float x) noexcept { return logf(x); }
CUDALINT_FAST float __log2f(float x) noexcept { return log2f(x); }
CUDALINT_FAST float __log10f(float x) noexcept { return log10f(x); }
// As on the GPU, a negative base gives NaN whatever the exponent.
CUDALINT_FAST float __powf(float x, float y) noexcept { return (float)exp2(y * log2((double)x)); }
CUDALINT_FAST void __sincosf(float x, float *sine, float *cosine) noexcept {
  sincosf(x, sine, cosine);
}
#undef CUDALINT_FAST

// The GPU multiplies by a reciprocal, which it flushes to zero for the largest divisors.
CUDALINT_LAZY float __fdividef(float x, float y) {
  return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y;
}
CUDALINT_LAZY float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
CUDALINT_LAZY float __frsqrt_rn(float x) { return rsqrtf(x); }

namespace cudalint::values {
template <class Real> CUDALINT_ROUTINE Real sum(Real x, Real y) { return x + y; }
template <class Real> CUDALINT_ROUTINE Real difference(Real x, Real y) { return x - y; }
template <class Real> CUDALINT_ROUTINE Real product(Real x, Real y) { return x * y; }
template <class Real> CUDALINT_ROUTINE Real quotient(Real x, Real y) { return x / y; }
template <class Real> CUDALINT_ROUTINE Real reciprocal(Real x) { return 1 / x; }
template <class Real> CUDALINT_ROUTINE Real root(Real x) { return std::sqrt(x); }
template <class Real> CUDALINT_ROUTINE Real fused(Real x, Real y, Real z) {
  return std::fma(x, y, z);
}
// A long double holds every 64-bit integer, so a conversion through it rounds only once.
template <class Real> CUDALINT_ROUTINE Real narrowed(long double x) { return Real(x); }
}  // namespace cudalint::values

#define CUDALINT_ROUNDED(mode, operation, ...)                                                     \
  cudalint::values::rounded(mode, &cudalint::values::operation, __VA_ARGS__)
#define CUDALINT_ARITHMETIC(suffix, mode, T, prefix)                                               \
  CUDALINT_LAZY T prefix##add##suffix(T x, T y) { return CUDALINT_ROUNDED(mode, sum<T>, x, y); }   \
  CUDALINT_LAZY T prefix##sub##suffix(T x, T y) {                                                  \
    return CUDALINT_ROUNDED(mode, difference<T>, x, y);                                            \
  }                                                                                                \
  CUDALINT_LAZY T prefix##mul##suffix(T x, T y) {                                                  \
    return CUDALINT_ROUNDED(mode, product<T>, x, y);                                               \
  }                                                                                                \
  CUDALINT_LAZY T prefix##div##suffix(T x, T y) {                                                  \
    return CUDALINT_ROUNDED(mode, quotient<T>, x, y);                                              \
  }                                                                                                \
  CUDALINT_LAZY T prefix##rcp##suffix(T x) { return CUDALINT_ROUNDED(mode, reciprocal<T>, x); }    \
  CUDALINT_LAZY T prefix##sqrt##suffix(T x) { return CUDALINT_ROUNDED(mode, root<T>, x); }
#define CUDALINT_FUSED(suffix, mode, T, name)                                                      \
  CUDALINT_LAZY T name##suffix(T x, T y, T z) { return CUDALINT_ROUNDED(mode, fused<T>, x, y, z); }
#define CUDALINT_TO_REAL(suffix, mode, From, from, To)                                             \
  CUDALINT_LAZY To __##from##2##To##suffix(From x) {                                               \
    return CUDALINT_ROUNDED(mode, narrowed<To>, (long double)x);                                   \
  }
#define CUDALINT_BOTH_WAYS(suffix, mode, I, integer, T)                                            \
  CUDALINT_TO_REAL(suffix, mode, I, integer, T)                                                    \
  CUDALINT_LAZY I __##T##2##integer##suffix(T x) {                                                 \
    return cudalint::values::to_integer<I>(mode, x);                                               \
  }
#define CUDALINT_CONVERSIONS(I, integer)                                                           \
  CUDALINT_EACH_ROUNDING(CUDALINT_BOTH_WAYS, I, integer, float)                                    \
  CUDALINT_EACH_ROUNDING(CUDALINT_BOTH_WAYS, I, integer, double)

CUDALINT_EACH_ROUNDING(CUDALINT_ARITHMETIC, float, __f)
CUDALINT_EACH_ROUNDING(CUDALINT_ARITHMETIC, double, __d)
CUDALINT_EACH_ROUNDING(CUDALINT_FUSED, float, __fmaf)
CUDALINT_EACH_ROUNDING(CUDALINT_FUSED, float, __fmaf_ieee)
CUDALINT_EACH_ROUNDING(CUDALINT_FUSED, double, __fma)
CUDALINT_EACH_ROUNDING(CUDALINT_TO_REAL, double, double, float)
CUDALINT_CONVERSIONS(int, int)
CUDALINT_CONVERSIONS(unsigned, uint)
CUDALINT_CONVERSIONS(long long, ll)
CUDALINT_CONVERSIONS(unsigned long long, ull)

#undef CUDALINT_ROUNDED
#undef CUDALINT_ARITHMETIC
#undef CUDALINT_FUSED
#undef CUDALINT_TO_REAL
#undef CUDALINT_BOTH_WAYS
#undef CUDALINT_CONVERSIONS

CUDALINT_VALUE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
CUDALINT_VALUE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
CUDALINT_VALUE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
CUDALINT_VALUE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
CUDALINT_VALUE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
CUDALINT_VALUE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
CUDALINT_VALUE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
CUDALINT_VALUE int __double2loint(double x) { return int(__double_as_longlong(x)); }
CUDALINT_VALUE double __hiloint2double(int high, int low) {
  return __longlong_as_double((long long)high << 32 | unsigned(low));
}
