// Everything that half and bfloat16 have in common. The two differ only in their names. Both
// headers expand these macros, so they stay defined.
#pragma once
#pragma clang system_header

#include <stdint.h>

// T is the scalar type and T2 the pair; `name` is how conversion functions spell T.
#define _CL_HALF_FAMILY(T, T2, name)                                                               \
  _CL_HALF_TYPES(T, T2)                                                                            \
  _CL_HALF_OPERATORS(T) _CL_HALF_OPERATORS(T2)                                                     \
  _CL_HALF_MATH(T, h) _CL_HALF_MATH(T2, h2)                                                        \
  _CL_HALF_ARITHMETIC(T, ) _CL_HALF_ARITHMETIC(T2, 2)                                              \
  _CL_HALF_COMPARISONS(T, T2, ) _CL_HALF_COMPARISONS(T, T2, u)                                     \
  _CL_HALF_CONVERSIONS(T, T2, name)                                                                \
  _CL_CONST T __hdiv(T, T);                                                                        \
  _CL_CONST T2 __h2div(T2, T2), __hcmadd(T2, T2, T2), __hisnan2(T2);                               \
  _CL_CONST int __hisinf(T);                                                                       \
  _CL_CONST bool __hisnan(T);

// One conversion in each direction does the work of the real type's dozen. Mixing T with a
// built-in number in an operator is ambiguous, as it is under nvcc.
#define _CL_HALF_TYPES(T, T2)                                                                      \
  struct __align__(2) T##_raw { unsigned short x; };                                               \
  struct __align__(4) T2##_raw { unsigned short x, y; };                                           \
  struct __align__(2) T {                                                                          \
    T() = default;                                                                                 \
    constexpr T(const T##_raw &raw) : __x(raw.x) {}                                                \
    _CL_CONST T(float);                                                                            \
    _CL_REPLACEABLE void operator=(T other) volatile { __x = other.__x; }                          \
    _CL_PURE operator float() const;                                                               \
    _CL_PURE operator float() const volatile;                                                      \
    _CL_PURE operator T##_raw() const;                                                             \
    unsigned short __x;                                                                            \
  };                                                                                               \
  struct __align__(4) T2 {                                                                         \
    T x, y;                                                                                        \
    T2() = default;                                                                                \
    constexpr T2(const T &x, const T &y) : x(x), y(y) {}                                           \
    _CL_PURE T2(const T2##_raw &);                                                                 \
    _CL_PURE operator T2##_raw() const;                                                            \
  };

// Compound assignments have bodies because they store to memory.
#define _CL_HALF_OPERATOR(T, op)                                                                   \
  _CL_REPLACEABLE _CL_CONST T operator op(T, T);                                                   \
  _CL_REPLACEABLE T &operator op##=(T &a, T b) { return a = a op b; }
#define _CL_HALF_OPERATORS(T)                                                                      \
  _CL_HALF_OPERATOR(T, +) _CL_HALF_OPERATOR(T, -) _CL_HALF_OPERATOR(T, *) _CL_HALF_OPERATOR(T, /)  \
  _CL_CONST T operator+(T), operator-(T);                                                          \
  _CL_CONST bool operator==(T, T), operator!=(T, T), operator<(T, T), operator<=(T, T),            \
      operator>(T, T), operator>=(T, T);                                                           \
  T &operator++(T &), &operator--(T &), operator++(T &, int), operator--(T &, int);

#define _CL_HALF_MATH(T, h)                                                                        \
  _CL_CONST T h##sqrt(T), h##rsqrt(T), h##rcp(T), h##exp(T), h##exp2(T), h##exp10(T), h##log(T),   \
      h##log2(T), h##log10(T), h##sin(T), h##cos(T), h##tanh(T), h##tanh_approx(T), h##floor(T),   \
      h##ceil(T), h##trunc(T), h##rint(T);

#define _CL_HALF_ARITHMETIC(T, n)                                                                  \
  _CL_CONST T __hadd##n(T, T), __hadd##n##_rn(T, T), __hadd##n##_sat(T, T), __hsub##n(T, T),       \
      __hsub##n##_rn(T, T), __hsub##n##_sat(T, T), __hmul##n(T, T), __hmul##n##_rn(T, T),          \
      __hmul##n##_sat(T, T), __hfma##n(T, T, T), __hfma##n##_sat(T, T, T),                         \
      __hfma##n##_relu(T, T, T), __hneg##n(T), __habs##n(T), __hmax##n(T, T),                      \
      __hmax##n##_nan(T, T), __hmin##n(T, T), __hmin##n##_nan(T, T);

#define _CL_HALF_COMPARISON(T, T2, op)                                                             \
  _CL_CONST bool __h##op(T, T), __hb##op##2(T2, T2);                                               \
  _CL_CONST T2 __h##op##2(T2, T2);                                                                 \
  _CL_CONST unsigned __h##op##2_mask(T2, T2);
#define _CL_HALF_COMPARISONS(T, T2, u)                                                             \
  _CL_HALF_COMPARISON(T, T2, eq##u) _CL_HALF_COMPARISON(T, T2, ne##u)                              \
  _CL_HALF_COMPARISON(T, T2, lt##u) _CL_HALF_COMPARISON(T, T2, le##u)                              \
  _CL_HALF_COMPARISON(T, T2, gt##u) _CL_HALF_COMPARISON(T, T2, ge##u)

#define _CL_HALF_ROUNDED(To, function, From)                                                       \
  _CL_CONST To function##_rn(From), function##_rz(From), function##_ru(From), function##_rd(From);
#define _CL_HALF_INTEGER(T, name, I, integer)                                                      \
  _CL_HALF_ROUNDED(T, __##integer##2##name, I) _CL_HALF_ROUNDED(I, __##name##2##integer, T)
#define _CL_HALF_CONVERSIONS(T, T2, name)                                                          \
  _CL_HALF_ROUNDED(T, __float2##name, float)                                                       \
  _CL_HALF_INTEGER(T, name, short, short) _CL_HALF_INTEGER(T, name, unsigned short, ushort)        \
  _CL_HALF_INTEGER(T, name, int, int) _CL_HALF_INTEGER(T, name, unsigned, uint)                    \
  _CL_HALF_INTEGER(T, name, long long, ll) _CL_HALF_INTEGER(T, name, unsigned long long, ull)      \
  _CL_CONST T __float2##name(float), __double2##name(double), __low2##name(T2), __high2##name(T2), \
      __short_as_##name(short), __ushort_as_##name(unsigned short);                                \
  _CL_CONST T2 make_##name##2(T, T), __halves2##name##2(T, T), __##name##2##name##2(T),            \
      __float2##name##2_rn(float), __floats2##name##2_rn(float, float),                            \
      __float22##name##2_rn(float2), __low2##name##2(T2), __high2##name##2(T2),                    \
      __lows2##name##2(T2, T2), __highs2##name##2(T2, T2), __lowhigh2highlow(T2);                  \
  _CL_CONST float __##name##2float(T), __low2float(T2), __high2float(T2);                          \
  _CL_CONST float2 __##name##22float2(T2);                                                         \
  _CL_CONST short __##name##_as_short(T);                                                          \
  _CL_CONST unsigned short __##name##_as_ushort(T);                                                \
  _CL_CONST signed char __##name##2char_rz(T);                                                     \
  _CL_CONST unsigned char __##name##2uchar_rz(T);
