// math.h and cmath, with CUDA's additions.
#pragma once
#pragma clang system_header

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define MAXFLOAT 3.40282347e+38F

namespace __cudalint {
// Has a `type` only for built-in numbers, so that a template leaves the user's types alone.
template <class T, bool = __is_arithmetic(T) || __is_enum(T)> struct real {};
template <class T> struct real<T, true> { typedef double type; };
template <class T> using real_t = typename real<T>::type;
}

#pragma clang force_cuda_host_device begin

// As in C++, float arguments select the float overload, while integers and mixed arguments are
// computed as double. Telling these apart is how accidental double precision is found.
#define _CL_UNARY(name)                                                                            \
  _CL_CONST float name##f(float), name(float);                                                     \
  _CL_CONST double name(double);                                                                   \
  template <class T> _CL_CONST __cudalint::real_t<T> name(T);
#define _CL_BINARY(name)                                                                           \
  _CL_CONST float name##f(float, float), name(float, float);                                       \
  _CL_CONST double name(double, double);                                                           \
  template <class T, class U, class = __cudalint::real_t<U>>                                       \
  _CL_CONST __cudalint::real_t<T> name(T, U);
// CUDA's additions have no overload for integers.
#define _CL_EXTRA(name, ...)                                                                       \
  _CL_CONST float name##f(__VA_ARGS__ float), name(__VA_ARGS__ float);                             \
  _CL_CONST double name(__VA_ARGS__ double);
#define _CL_TO_INTEGER(R, name) _CL_CONST R name##f(float), name(double);

_CL_UNARY(sin) _CL_UNARY(cos) _CL_UNARY(tan) _CL_UNARY(asin) _CL_UNARY(acos) _CL_UNARY(atan)
_CL_UNARY(sinh) _CL_UNARY(cosh) _CL_UNARY(tanh) _CL_UNARY(asinh) _CL_UNARY(acosh) _CL_UNARY(atanh)
_CL_UNARY(exp) _CL_UNARY(exp2) _CL_UNARY(expm1) _CL_UNARY(log) _CL_UNARY(log2) _CL_UNARY(log10)
_CL_UNARY(log1p) _CL_UNARY(logb) _CL_UNARY(sqrt) _CL_UNARY(cbrt) _CL_UNARY(fabs)
_CL_UNARY(erf) _CL_UNARY(erfc) _CL_UNARY(tgamma) _CL_UNARY(lgamma)
_CL_UNARY(floor) _CL_UNARY(ceil) _CL_UNARY(trunc) _CL_UNARY(round) _CL_UNARY(rint)
_CL_UNARY(nearbyint) _CL_UNARY(rsqrt) _CL_UNARY(exp10)
_CL_BINARY(pow) _CL_BINARY(atan2) _CL_BINARY(hypot) _CL_BINARY(fmod) _CL_BINARY(remainder)
_CL_BINARY(fmin) _CL_BINARY(fmax) _CL_BINARY(fdim) _CL_BINARY(copysign) _CL_BINARY(nextafter)
_CL_EXTRA(rcbrt) _CL_EXTRA(sinpi) _CL_EXTRA(cospi) _CL_EXTRA(erfinv) _CL_EXTRA(erfcinv)
_CL_EXTRA(erfcx) _CL_EXTRA(normcdf) _CL_EXTRA(normcdfinv)
_CL_EXTRA(cyl_bessel_i0) _CL_EXTRA(cyl_bessel_i1)
_CL_TO_INTEGER(long, lround) _CL_TO_INTEGER(long long, llround) _CL_TO_INTEGER(int, ilogb)
_CL_TO_INTEGER(long, lrint) _CL_TO_INTEGER(long long, llrint)

#undef _CL_UNARY
#undef _CL_BINARY
#undef _CL_EXTRA
#undef _CL_TO_INTEGER

_CL_CONST float fmaf(float, float, float), fma(float, float, float);
_CL_CONST double fma(double, double, double);
template <class T, class U, class V, class = __cudalint::real_t<U>, class = __cudalint::real_t<V>>
_CL_CONST __cudalint::real_t<T> fma(T, U, V);
_CL_CONST float ldexpf(float, int), ldexp(float, int), scalbnf(float, int), scalblnf(float, long);
_CL_CONST double ldexp(double, int), scalbn(double, int), scalbln(double, long);
template <class T> _CL_CONST __cudalint::real_t<T> ldexp(T, int);
_CL_CONST float fdividef(float, float), rhypotf(float, float), nanf(const char *);
_CL_CONST double fdivide(double, double), rhypot(double, double), nan(const char *);
_CL_CONST float norm3df(float, float, float), norm4df(float, float, float, float);
_CL_CONST float rnorm3df(float, float, float), rnorm4df(float, float, float, float);
_CL_CONST double norm3d(double, double, double), norm4d(double, double, double, double);
_CL_CONST double rnorm3d(double, double, double), rnorm4d(double, double, double, double);
_CL_PURE float normf(int, const float *), rnormf(int, const float *);
_CL_PURE double norm(int, const double *), rnorm(int, const double *);
_CL_CONST float j0f(float), j1f(float), jnf(int, float), y0f(float), y1f(float), ynf(int, float);
_CL_CONST double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
_CL_CONST long double fabsl(long double), sqrtl(long double), powl(long double, long double);

void sincosf(float, float *, float *), sincos(float, float *, float *);
void sincospif(float, float *, float *), sincospi(float, float *, float *);
void sincos(double, double *, double *), sincospi(double, double *, double *);
float frexpf(float, int *), frexp(float, int *), modff(float, float *), modf(float, float *);
double frexp(double, int *), modf(double, double *);
float remquof(float, float, int *);
double remquo(double, double, int *);

#define _CL_CLASSIFY(name) template <class T, class = __cudalint::real_t<T>> _CL_CONST bool name(T);
_CL_CLASSIFY(isnan) _CL_CLASSIFY(isinf) _CL_CLASSIFY(isfinite) _CL_CLASSIFY(isnormal)
_CL_CLASSIFY(signbit)
#undef _CL_CLASSIFY
_CL_CONST int __isnanf(float), __isinff(float), __finitef(float), __signbitf(float);
_CL_CONST int __isnan(double), __isinf(double), __finite(double), __signbit(double);

_CL_CONST int abs(int);
_CL_CONST long abs(long), labs(long);
_CL_CONST long long abs(long long), llabs(long long);
_CL_CONST float abs(float);
_CL_CONST double abs(double);

#define _CL_MIN_MAX(R, A, B)                                                                       \
  _CL_REPLACEABLE _CL_CONST R min(A, B);                                                           \
  _CL_REPLACEABLE _CL_CONST R max(A, B);
#define _CL_MIN_MAX_MIXED(Wide, Narrow)                                                            \
  _CL_MIN_MAX(Narrow, Narrow, Narrow) _CL_MIN_MAX(Wide, Wide, Wide)                                \
  _CL_MIN_MAX(Wide, Wide, Narrow) _CL_MIN_MAX(Wide, Narrow, Wide)
_CL_MIN_MAX_MIXED(unsigned, int)
_CL_MIN_MAX_MIXED(unsigned long, long)
_CL_MIN_MAX_MIXED(unsigned long long, long long)
_CL_MIN_MAX_MIXED(double, float)
#undef _CL_MIN_MAX
#undef _CL_MIN_MAX_MIXED
_CL_CONST unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);
_CL_CONST long long llmin(long long, long long), llmax(long long, long long);
_CL_CONST unsigned long long ullmin(unsigned long long, unsigned long long);
_CL_CONST unsigned long long ullmax(unsigned long long, unsigned long long);

#pragma clang force_cuda_host_device end

namespace std {
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh,
    ::atanh, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::logb, ::sqrt, ::cbrt,
    ::fabs, ::erf, ::erfc, ::tgamma, ::lgamma, ::floor, ::ceil, ::trunc, ::round, ::rint,
    ::nearbyint, ::pow, ::atan2, ::hypot, ::fmod, ::remainder, ::fmin, ::fmax, ::fdim, ::copysign,
    ::nextafter, ::lround, ::llround, ::lrint, ::llrint, ::ilogb, ::fma, ::ldexp, ::scalbn, ::frexp,
    ::modf, ::nan, ::nanf, ::isnan, ::isinf, ::isfinite, ::isnormal, ::signbit, ::abs, ::labs,
    ::llabs, ::sinf, ::cosf, ::tanhf, ::expf, ::logf, ::log2f, ::sqrtf, ::powf, ::fabsf, ::floorf,
    ::ceilf, ::roundf, ::fminf, ::fmaxf, ::fmaf, ::erff, ::tanf, ::fmodf, ::atan2f;
}
