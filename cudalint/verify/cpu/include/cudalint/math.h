// CUDA's math library: the standard functions and its additions to them.
#pragma once

#include "min_max.h"
#include "special_functions.h"
#include "standard_math.h"

// The float forms are computed in double, which is within CUDA's error bounds for all of them.
#define CUDALINT_UNARY(name, value)                                                                \
  CUDALINT_LAZY double name(double x) { return value; }                                            \
  CUDALINT_LAZY float name(float x) { return (float)name((double)x); }                             \
  CUDALINT_LAZY float name##f(float x) { return (float)name((double)x); }
CUDALINT_UNARY(rsqrt, 1 / sqrt(x))
CUDALINT_UNARY(rcbrt, 1 / cbrt(x))
CUDALINT_UNARY(sinpi, cudalint::values::sinpi(x))
CUDALINT_UNARY(cospi, cudalint::values::cospi(x))
CUDALINT_UNARY(erfinv, cudalint::values::erfinv(x))
CUDALINT_UNARY(erfcinv, cudalint::values::erfcinv(x))
CUDALINT_UNARY(erfcx, cudalint::values::erfcx(x))
CUDALINT_UNARY(normcdf, (double)(erfcl(-x * sqrtl(0.5L)) / 2))
CUDALINT_UNARY(normcdfinv, 0 - M_SQRT2 * cudalint::values::erfcinv(2 * x))
CUDALINT_UNARY(cyl_bessel_i0, cudalint::values::bessel_i(0, x))
CUDALINT_UNARY(cyl_bessel_i1, cudalint::values::bessel_i(1, x))
#undef CUDALINT_UNARY

template <class Integer>
  requires std::is_integral_v<Integer>
CUDALINT_VALUE double rsqrt(Integer x) {
  return rsqrt((double)x);
}

#define CUDALINT_EXTRAS(T, f)                                                                      \
  CUDALINT_LAZY T fdivide##f(T x, T y) { return x / y; }                                           \
  CUDALINT_LAZY T rhypot##f(T x, T y) { return T(1 / hypot(double(x), double(y))); }               \
  CUDALINT_LAZY T norm4d##f(T x, T y, T z, T w) {                                                  \
    return T(hypot(hypot(double(x), double(y)), hypot(double(z), double(w))));                     \
  }                                                                                                \
  CUDALINT_LAZY T norm3d##f(T x, T y, T z) { return norm4d##f(x, y, z, 0); }                       \
  CUDALINT_LAZY T rnorm4d##f(T x, T y, T z, T w) { return T(1 / norm4d(x, y, z, w)); }             \
  CUDALINT_LAZY T rnorm3d##f(T x, T y, T z) { return rnorm4d##f(x, y, z, 0); }                     \
  CUDALINT_LAZY T norm##f(int count, const T *coordinates) {                                       \
    double length = 0;                                                                             \
    for (int i = 0; i < count; ++i) length = hypot(length, double(coordinates[i]));                \
    return T(length);                                                                              \
  }                                                                                                \
  CUDALINT_LAZY T rnorm##f(int count, const T *coordinates) {                                      \
    return 1 / norm##f(count, coordinates);                                                        \
  }                                                                                                \
  CUDALINT_LAZY void sincospi##f(T x, T *sine, T *cosine) {                                        \
    *sine = sinpi##f(x);                                                                           \
    *cosine = cospi##f(x);                                                                         \
  }
CUDALINT_EXTRAS(double, )
CUDALINT_EXTRAS(float, f)
#undef CUDALINT_EXTRAS

// Float overloads of functions that are not standard C++. They match float alone, so that an
// integer argument still goes to the double form.
#define CUDALINT_FLOAT_ONLY                                                                        \
  template <class Float>                                                                           \
    requires std::is_same_v<Float, float>                                                          \
  CUDALINT_VALUE
CUDALINT_FLOAT_ONLY float exp10(Float x) { return exp10f(x); }
CUDALINT_FLOAT_ONLY float j0(Float x) { return j0f(x); }
CUDALINT_FLOAT_ONLY float j1(Float x) { return j1f(x); }
CUDALINT_FLOAT_ONLY float jn(int order, Float x) { return jnf(order, x); }
CUDALINT_FLOAT_ONLY float y0(Float x) { return y0f(x); }
CUDALINT_FLOAT_ONLY float y1(Float x) { return y1f(x); }
CUDALINT_FLOAT_ONLY float yn(int order, Float x) { return ynf(order, x); }
#undef CUDALINT_FLOAT_ONLY
CUDALINT_LAZY void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
CUDALINT_LAZY void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }

// libstdc++ before version 14 lacks the C names for float in std.
namespace std {
using ::acosf, ::asinf, ::atan2f, ::atanf, ::ceilf, ::cosf, ::coshf, ::expf, ::fabsf, ::floorf,
    ::fmodf, ::frexpf, ::ldexpf, ::log10f, ::logf, ::modff, ::powf, ::sinf, ::sinhf, ::sqrtf,
    ::tanf, ::tanhf;
}
