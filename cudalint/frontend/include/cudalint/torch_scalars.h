// PyTorch's element types.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>

#pragma clang force_cuda_host_device begin
namespace c10 {

// As in PyTorch, arithmetic with an integer stays small, and with a float or a double widens.
#define _CL_TORCH_OPERATOR(T, op)                                                                  \
  _CL_CONST T operator op(T, T);                                                                   \
  template <class Other> requires(std::is_arithmetic_v<Other>)                                     \
  _CL_CONST std::conditional_t<std::is_integral_v<Other>, T, Other> operator op(T, Other);         \
  template <class Other> requires(std::is_arithmetic_v<Other>)                                     \
  _CL_CONST std::conditional_t<std::is_integral_v<Other>, T, Other> operator op(Other, T);         \
  inline T &operator op##=(T &a, T b) { return a = a op b; }

// As templates, these take no part when the other operand is a plain number.
#define _CL_TORCH_COMPARISON(op)                                                                   \
  template <class T> requires(is_reduced_floating_point_v<T>) _CL_CONST bool operator op(T, T);

#define _CL_TORCH_SMALL_FLOAT(T, Native)                                                           \
  struct __align__(2) T {                                                                          \
    unsigned short x;                                                                              \
    T() = default;                                                                                 \
    struct from_bits_t {};                                                                         \
    static constexpr from_bits_t from_bits() { return {}; }                                        \
    constexpr T(unsigned short bits, from_bits_t) : x(bits) {}                                     \
    _CL_CONST T(float);                                                                            \
    _CL_PURE T(const Native &);                                                                    \
    _CL_PURE operator float() const;                                                               \
    _CL_PURE operator Native() const;                                                              \
  };                                                                                               \
  _CL_CONST T operator-(T);                                                                        \
  _CL_TORCH_OPERATOR(T, +) _CL_TORCH_OPERATOR(T, -)                                                \
  _CL_TORCH_OPERATOR(T, *) _CL_TORCH_OPERATOR(T, /)

_CL_TORCH_SMALL_FLOAT(Half, __half)
_CL_TORCH_SMALL_FLOAT(BFloat16, __nv_bfloat16)

template <class T>
constexpr bool is_reduced_floating_point_v = __is_same(T, Half) || __is_same(T, BFloat16);
_CL_TORCH_COMPARISON(<) _CL_TORCH_COMPARISON(<=) _CL_TORCH_COMPARISON(==)
_CL_TORCH_COMPARISON(>) _CL_TORCH_COMPARISON(>=) _CL_TORCH_COMPARISON(!=)

#define _CL_TORCH_BYTE_FLOAT(T)                                                                    \
  struct T {                                                                                       \
    unsigned char x;                                                                               \
    T() = default;                                                                                 \
    _CL_CONST T(float);                                                                            \
    _CL_PURE operator float() const;                                                               \
  };
_CL_TORCH_BYTE_FLOAT(Float8_e4m3fn)
_CL_TORCH_BYTE_FLOAT(Float8_e5m2)

using thrust::complex;
template <class To, class From> _CL_CONST To convert(From);

#define _CL_TORCH_SCALARS(each)                                                                    \
  each(Byte, uint8_t) each(Char, int8_t) each(Short, int16_t) each(Int, int) each(Long, int64_t)   \
  each(Half, c10::Half) each(Float, float) each(Double, double) each(Bool, bool)                   \
  each(BFloat16, c10::BFloat16) each(ComplexFloat, c10::complex<float>)                            \
  each(ComplexDouble, c10::complex<double>) each(Float8_e4m3fn, c10::Float8_e4m3fn)                \
  each(Float8_e5m2, c10::Float8_e5m2) each(ComplexHalf, c10::complex<c10::Half>)

#define _CL_TORCH_ENUMERATOR(name, T) name,
enum class ScalarType : int8_t { _CL_TORCH_SCALARS(_CL_TORCH_ENUMERATOR) UInt16, UInt32, UInt64 };

namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType Type> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<Type>::type;
}
template <class T> struct CppTypeToScalarType;
#define _CL_TORCH_MAPPING(name, T)                                                                 \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct impl::ScalarTypeToCPPType<k##name> { typedef T type; };                       \
  template <> struct CppTypeToScalarType<T> { static constexpr ScalarType value = k##name; };
_CL_TORCH_SCALARS(_CL_TORCH_MAPPING)

constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble, kI32 = kInt, kI64 = kLong, kU8 = kByte;

}  // namespace c10

namespace at {
using namespace c10;
template <class T> using opmath_type = std::conditional_t<is_reduced_floating_point_v<T>, float, T>;
template <class T, bool OnDevice>
using acc_type = std::conditional_t<std::is_integral_v<T> && !__is_same(T, bool), int64_t,
                                    opmath_type<T>>;
template <class T> _CL_CONST bool _isnan(T);
template <class T> struct numeric_limits {
  _CL_CONST static T lowest(), max(), lower_bound(), upper_bound();
};
}  // namespace at

template <class T> requires requires(T value) { value.x; c10::CppTypeToScalarType<T>::value; }
struct std::numeric_limits<T> {
  static constexpr T min() { return {}; }
  static constexpr T max() { return {}; }
  static constexpr T lowest() { return {}; }
  static constexpr T epsilon() { return {}; }
  static constexpr T infinity() { return {}; }
};
#pragma clang force_cuda_host_device end
