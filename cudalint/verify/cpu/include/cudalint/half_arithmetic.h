// Part of half_family.h: arithmetic, comparisons and math functions. Each is computed in double,
// which has enough spare bits that rounding twice does no harm.

// Each of these defines a scalar function from an expression in x, y and z, and its form for pairs.
#define CUDALINT_UNARY(name, pair_name, value)                                                     \
  CUDALINT_LAZY CUDALINT_HALF name(CUDALINT_HALF a) {                                              \
    double x = CUDALINT_WIDEN(a);                                                                  \
    return CUDALINT_NARROW(value);                                                                 \
  }                                                                                                \
  CUDALINT_LAZY CUDALINT_HALF2 pair_name(CUDALINT_HALF2 a) { return {name(a.x), name(a.y)}; }
#define CUDALINT_BINARY(name, pair_name, value)                                                    \
  CUDALINT_LAZY CUDALINT_HALF name(CUDALINT_HALF a, CUDALINT_HALF b) {                             \
    double x = CUDALINT_WIDEN(a), y = CUDALINT_WIDEN(b);                                           \
    return CUDALINT_NARROW(value);                                                                 \
  }                                                                                                \
  CUDALINT_LAZY CUDALINT_HALF2 pair_name(CUDALINT_HALF2 a, CUDALINT_HALF2 b) {                     \
    return {name(a.x, b.x), name(a.y, b.y)};                                                       \
  }
#define CUDALINT_FUSED(variant, shape)                                                             \
  CUDALINT_LAZY CUDALINT_HALF __hfma##variant(CUDALINT_HALF a, CUDALINT_HALF b, CUDALINT_HALF c) { \
    double x = CUDALINT_WIDEN(a), y = CUDALINT_WIDEN(b), z = CUDALINT_WIDEN(c);                    \
    return CUDALINT_NARROW(shape(cudalint::values::fma_to_odd(x, y, z)));                          \
  }                                                                                                \
  CUDALINT_LAZY CUDALINT_HALF2 __hfma2##variant(CUDALINT_HALF2 a, CUDALINT_HALF2 b,                \
                                                CUDALINT_HALF2 c) {                                \
    return {__hfma##variant(a.x, b.x, c.x), __hfma##variant(a.y, b.y, c.y)};                       \
  }
#define CUDALINT_ARITHMETIC(name, value)                                                           \
  CUDALINT_BINARY(name, name##2, value)                                                            \
  CUDALINT_BINARY(name##_rn, name##2_rn, value)                                                    \
  CUDALINT_BINARY(name##_sat, name##2_sat, cudalint::values::saturated(value))
#define CUDALINT_EXTREME(name, value)                                                              \
  CUDALINT_BINARY(name, name##2, value)                                                            \
  CUDALINT_BINARY(name##_nan, name##2_nan, cudalint::values::unless_nan(value, x, y))
#define CUDALINT_MATH(name, value) CUDALINT_UNARY(h##name, h2##name, value)

CUDALINT_ARITHMETIC(__hadd, x + y)
CUDALINT_ARITHMETIC(__hsub, x - y)
CUDALINT_ARITHMETIC(__hmul, x * y)
CUDALINT_BINARY(__hdiv, __h2div, x / y)
CUDALINT_EXTREME(__hmin, cudalint::values::least(x, y))
CUDALINT_EXTREME(__hmax, cudalint::values::greatest(x, y))
CUDALINT_FUSED(, double)
CUDALINT_FUSED(_sat, cudalint::values::saturated)
CUDALINT_FUSED(_relu, cudalint::values::rectified)
CUDALINT_UNARY(__hneg, __hneg2, -x)
CUDALINT_UNARY(__habs, __habs2, ::fabs(x))

CUDALINT_MATH(sqrt, ::sqrt(x))
CUDALINT_MATH(rsqrt, 1 / ::sqrt(x))
CUDALINT_MATH(rcp, 1 / x)
CUDALINT_MATH(exp, ::exp(x))
CUDALINT_MATH(exp2, ::exp2(x))
CUDALINT_MATH(exp10, ::exp10(x))
CUDALINT_MATH(log, ::log(x))
CUDALINT_MATH(log2, ::log2(x))
CUDALINT_MATH(log10, ::log10(x))
CUDALINT_MATH(sin, ::sin(x))
CUDALINT_MATH(cos, ::cos(x))
CUDALINT_MATH(tanh, ::tanh(x))
CUDALINT_MATH(tanh_approx, ::tanh(x))
CUDALINT_MATH(floor, ::floor(x))
CUDALINT_MATH(ceil, ::ceil(x))
CUDALINT_MATH(trunc, ::trunc(x))
CUDALINT_MATH(rint, ::rint(x))

#undef CUDALINT_UNARY
#undef CUDALINT_BINARY
#undef CUDALINT_FUSED
#undef CUDALINT_ARITHMETIC
#undef CUDALINT_EXTREME
#undef CUDALINT_MATH

// a * b + c, with each pair as a complex number.
CUDALINT_LAZY CUDALINT_HALF2 __hcmadd(CUDALINT_HALF2 a, CUDALINT_HALF2 b, CUDALINT_HALF2 c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define CUDALINT_COMPARISON(op, holds)                                                             \
  CUDALINT_LAZY bool __h##op(CUDALINT_HALF a, CUDALINT_HALF b) {                                   \
    double x = CUDALINT_WIDEN(a), y = CUDALINT_WIDEN(b);                                           \
    return holds;                                                                                  \
  }                                                                                                \
  CUDALINT_LAZY bool __hb##op##2(CUDALINT_HALF2 a, CUDALINT_HALF2 b) {                             \
    return __h##op(a.x, b.x) && __h##op(a.y, b.y);                                                 \
  }                                                                                                \
  CUDALINT_LAZY CUDALINT_HALF2 __h##op##2(CUDALINT_HALF2 a, CUDALINT_HALF2 b) {                    \
    return {CUDALINT_NARROW(__h##op(a.x, b.x)), CUDALINT_NARROW(__h##op(a.y, b.y))};               \
  }                                                                                                \
  CUDALINT_LAZY unsigned __h##op##2_mask(CUDALINT_HALF2 a, CUDALINT_HALF2 b) {                     \
    return __h##op(a.x, b.x) * 0xffffu | __h##op(a.y, b.y) * 0xffff0000u;                          \
  }
// The forms that end in u are unordered: they hold if either operand is NaN.
#define CUDALINT_COMPARISONS(op, holds)                                                            \
  CUDALINT_COMPARISON(op, holds) CUDALINT_COMPARISON(op##u, x != x || y != y || holds)
CUDALINT_COMPARISONS(eq, x == y)
CUDALINT_COMPARISONS(ne, x < y || x > y)
CUDALINT_COMPARISONS(lt, x < y)
CUDALINT_COMPARISONS(le, x <= y)
CUDALINT_COMPARISONS(gt, x > y)
CUDALINT_COMPARISONS(ge, x >= y)
#undef CUDALINT_COMPARISON
#undef CUDALINT_COMPARISONS

CUDALINT_LAZY bool __hisnan(CUDALINT_HALF a) { return __hneu(a, a); }
CUDALINT_LAZY CUDALINT_HALF2 __hisnan2(CUDALINT_HALF2 a) { return __hneu2(a, a); }
CUDALINT_LAZY int __hisinf(CUDALINT_HALF a) {
  double x = CUDALINT_WIDEN(a);
  return (x == HUGE_VAL) - (x == -HUGE_VAL);
}
