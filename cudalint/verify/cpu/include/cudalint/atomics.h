// Templates, so that a user's own overload, such as atomicMax for float, is preferred.
#pragma once

namespace cudalint {

template <class T> using Exactly = typename std::enable_if<true, T>::type;

template <class T, class Update>
CUDALINT_INLINE T update_atomically(T* address, Atomic kind, Update update) {
  T old;
  cudalint_atomic_begin(address, &old, sizeof old, kind);
  const T updated = update(old);
  cudalint_atomic_end(address, &updated, sizeof updated);
  return old;
}

template <class T> CUDALINT_INLINE T atomic_sum(T a, T b) {
  if constexpr (std::is_same_v<T, float2>)
    return {a.x + b.x, a.y + b.y};
  else if constexpr (std::is_same_v<T, float4>)
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  else if constexpr (std::is_arithmetic_v<T>)
    return a + b;
  else if constexpr (sizeof(T) == 2)
    return __hadd(a, b);
  else
    return __hadd2(a, b);
}

}  // namespace cudalint

#define CUDALINT_ATOMIC(name, kind, result)                                                        \
  template <class T> CUDALINT_INLINE T name(T* address, cudalint::Exactly<T> value) {              \
    return cudalint::update_atomically(address, kind, [value](T old) -> T { return result; });     \
  }
#define CUDALINT_ATOMICS(scope)                                                                    \
  CUDALINT_ATOMIC(atomicAdd##scope, CUDALINT_BY_TYPE, cudalint::atomic_sum(old, value))            \
  CUDALINT_ATOMIC(atomicSub##scope, CUDALINT_BY_TYPE, old - value)                                 \
  CUDALINT_ATOMIC(atomicExch##scope, cudalint::Atomic::integer, value)                             \
  CUDALINT_ATOMIC(atomicMin##scope, cudalint::Atomic::integer, value < old ? value : old)          \
  CUDALINT_ATOMIC(atomicMax##scope, cudalint::Atomic::integer, old < value ? value : old)          \
  CUDALINT_ATOMIC(atomicAnd##scope, cudalint::Atomic::integer, (old & value))                      \
  CUDALINT_ATOMIC(atomicOr##scope, cudalint::Atomic::integer, old | value)                         \
  CUDALINT_ATOMIC(atomicXor##scope, cudalint::Atomic::integer, old ^ value)                        \
  CUDALINT_ATOMIC(atomicInc##scope, cudalint::Atomic::integer, old >= value ? 0 : old + 1)         \
  CUDALINT_ATOMIC(atomicDec##scope, cudalint::Atomic::integer,                                     \
                  old == 0 || old > value ? value : old - 1)                                       \
  template <class T>                                                                               \
  CUDALINT_INLINE T atomicCAS##scope(T* address, cudalint::Exactly<T> expected,                    \
                                     cudalint::Exactly<T> value) {                                 \
    return cudalint::update_atomically(address, cudalint::Atomic::compare_and_swap, [=](T old) {   \
      return __builtin_memcmp(&old, &expected, sizeof old) ? old : value;                          \
    });                                                                                            \
  }
#define CUDALINT_BY_TYPE                                                                           \
  (std::is_integral_v<T> ? cudalint::Atomic::integer : cudalint::Atomic::floating)

CUDALINT_ATOMICS()
CUDALINT_ATOMICS(_block)
CUDALINT_ATOMICS(_system)

#undef CUDALINT_BY_TYPE
#undef CUDALINT_ATOMICS
#undef CUDALINT_ATOMIC
