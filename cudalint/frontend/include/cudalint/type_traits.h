// Type traits, nearly all of them one line over a clang built-in.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin
namespace std {

template <class T, T Value> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class...> using void_t = void;
template <class T> T &&declval() noexcept;
constexpr bool is_constant_evaluated() { return __builtin_is_constant_evaluated(); }

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;
template <bool, class T, class> struct conditional { typedef T type; };
template <class T, class U> struct conditional<false, T, U> { typedef U type; };
template <bool If, class T, class U> using conditional_t = typename conditional<If, T, U>::type;

#define _CL_TEST(name, ...)                                                                        \
  template <class T> struct name : bool_constant<(__VA_ARGS__)> {};                                \
  template <class T> constexpr bool name##_v = name<T>::value;
#define _CL_BUILTIN(name) _CL_TEST(name, __##name(T))
_CL_BUILTIN(is_void) _CL_BUILTIN(is_integral) _CL_BUILTIN(is_floating_point)
_CL_BUILTIN(is_arithmetic) _CL_BUILTIN(is_signed) _CL_BUILTIN(is_unsigned) _CL_BUILTIN(is_scalar)
_CL_BUILTIN(is_fundamental) _CL_BUILTIN(is_pointer) _CL_BUILTIN(is_array) _CL_BUILTIN(is_enum)
_CL_BUILTIN(is_class) _CL_BUILTIN(is_union) _CL_BUILTIN(is_function) _CL_BUILTIN(is_reference)
_CL_BUILTIN(is_lvalue_reference) _CL_BUILTIN(is_rvalue_reference) _CL_BUILTIN(is_const)
_CL_BUILTIN(is_volatile) _CL_BUILTIN(is_empty) _CL_BUILTIN(is_pod) _CL_BUILTIN(is_trivial)
_CL_BUILTIN(is_trivially_copyable) _CL_BUILTIN(is_trivially_destructible)
_CL_BUILTIN(is_standard_layout)
_CL_TEST(is_null_pointer, __is_same(__remove_cv(T), nullptr_t))
_CL_TEST(is_default_constructible, __is_constructible(T))
_CL_TEST(is_copy_constructible, __is_constructible(T, const T &))
_CL_TEST(is_move_constructible, __is_constructible(T, T &&))
_CL_TEST(negation, !T::value)
#undef _CL_BUILTIN
#undef _CL_TEST

#define _CL_RELATION(name)                                                                         \
  template <class T, class U> struct name : bool_constant<__##name(T, U)> {};                      \
  template <class T, class U> constexpr bool name##_v = __##name(T, U);
_CL_RELATION(is_same) _CL_RELATION(is_base_of) _CL_RELATION(is_convertible)
_CL_RELATION(is_assignable)
#undef _CL_RELATION

#define _CL_VARIADIC(name, ...)                                                                    \
  template <class... T> struct name : bool_constant<(__VA_ARGS__)> {};                             \
  template <class... T> constexpr bool name##_v = name<T...>::value;
_CL_VARIADIC(conjunction, T::value && ...) _CL_VARIADIC(disjunction, T::value || ...)
_CL_VARIADIC(is_constructible, __is_constructible(T...))
#undef _CL_VARIADIC

#define _CL_TRANSFORM(name, result)                                                                \
  template <class T> struct name { using type = result; };                                         \
  template <class T> using name##_t = typename name<T>::type;
#define _CL_BUILTIN(name) _CL_TRANSFORM(name, __##name(T))
_CL_BUILTIN(remove_const) _CL_BUILTIN(remove_volatile) _CL_BUILTIN(remove_cv)
_CL_BUILTIN(remove_cvref) _CL_BUILTIN(remove_pointer) _CL_BUILTIN(remove_extent)
_CL_BUILTIN(remove_all_extents) _CL_BUILTIN(add_pointer) _CL_BUILTIN(add_lvalue_reference)
_CL_BUILTIN(add_rvalue_reference) _CL_BUILTIN(decay) _CL_BUILTIN(make_signed)
_CL_BUILTIN(make_unsigned) _CL_BUILTIN(underlying_type)
_CL_TRANSFORM(remove_reference, __remove_reference_t(T))
_CL_TRANSFORM(add_const, const T) _CL_TRANSFORM(add_volatile, volatile T)
_CL_TRANSFORM(type_identity, T)
#undef _CL_BUILTIN
#undef _CL_TRANSFORM

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class T, unsigned Axis = 0>
struct extent : integral_constant<size_t, __array_extent(T, Axis)> {};
template <class T, unsigned Axis = 0> constexpr size_t extent_v = __array_extent(T, Axis);
template <size_t Size, size_t Align = 16> struct aligned_storage {
  struct type { alignas(Align) unsigned char bytes[Size]; };
};
template <size_t Size, size_t Align = 16>
using aligned_storage_t = typename aligned_storage<Size, Align>::type;

template <class T, class...> struct common_type : decay<T> {};
template <class T, class U, class... Rest>
struct common_type<T, U, Rest...>
    : common_type<decltype(true ? declval<T>() : declval<U>()), Rest...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

template <class Fn, class... Args>
using invoke_result_t = decltype(declval<Fn>()(declval<Args>()...));
template <class Fn, class... Args> struct invoke_result {
  typedef invoke_result_t<Fn, Args...> type;
};
template <class Fn, class... Args>
constexpr bool is_invocable_v = requires { declval<Fn>()(declval<Args>()...); };
template <class> struct result_of;
template <class Fn, class... Args> struct result_of<Fn(Args...)> : invoke_result<Fn, Args...> {};
template <class Call> using result_of_t = typename result_of<Call>::type;

}  // namespace std
#pragma clang force_cuda_host_device end
