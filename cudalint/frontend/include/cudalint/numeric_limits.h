// std::numeric_limits.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin
namespace std {

template <class T> struct __integer_limits {
  static constexpr bool is_specialized = __is_integral(T), is_integer = __is_integral(T),
                        is_signed = __is_signed(T), has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = 8 * sizeof(T) - is_signed, digits10 = digits * 3 / 10;
  static constexpr T max() { return T(~0ULL >> (64 - digits)); }
  static constexpr T min() { return T(is_signed ? ~0ULL << (digits % 64) : 0); }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return T(); }
  static constexpr T infinity() { return T(); }
  static constexpr T quiet_NaN() { return T(); }
};
template <class T> struct numeric_limits : __integer_limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define _CL_LIMITS(T, prefix)                                                                      \
  template <> struct numeric_limits<T> {                                                           \
    static constexpr bool is_specialized = true, is_integer = false, is_signed = true,             \
                          is_iec559 = true, has_infinity = true, has_quiet_NaN = true;             \
    static constexpr int digits = prefix##MANT_DIG__, digits10 = prefix##DIG__,                    \
                         max_digits10 = prefix##DECIMAL_DIG__, min_exponent = prefix##MIN_EXP__,   \
                         max_exponent = prefix##MAX_EXP__;                                         \
    static constexpr T min() { return prefix##MIN__; }                                             \
    static constexpr T max() { return prefix##MAX__; }                                             \
    static constexpr T lowest() { return -prefix##MAX__; }                                         \
    static constexpr T epsilon() { return prefix##EPSILON__; }                                     \
    static constexpr T denorm_min() { return prefix##DENORM_MIN__; }                               \
    static constexpr T infinity() { return INFINITY; }                                             \
    static constexpr T quiet_NaN() { return NAN; }                                                 \
    static constexpr T signaling_NaN() { return NAN; }                                             \
  };
_CL_LIMITS(float, __FLT_) _CL_LIMITS(double, __DBL_)
#undef _CL_LIMITS

}  // namespace std
#pragma clang force_cuda_host_device end
