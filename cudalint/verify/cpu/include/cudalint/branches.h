// What `branch_syntax.py` puts around conditions. Only a build that counts branches includes it.
#pragma once

#include <type_traits>

// The runtime looks for this symbol.
extern "C" CUDALINT_UNOBSERVED void cudalint_counts_branches() {}

namespace cudalint {

// The compiler still sees the value, so it drops the same dead code as it otherwise would.
template <class T> CUDALINT_INLINE constexpr T branch_on(T value) {
  if (!__builtin_is_constant_evaluated()) cudalint_branch(Word(value));
  return value;
}

// No loop may look endless, or the code that follows it would be moved up to its `break`.
CUDALINT_INLINE constexpr bool loop_on(bool value) {
  return __builtin_is_constant_evaluated() ? value : value & cudalint_branch(value);
}

// Loops are known by their heads, so two that start together must be kept apart.
CUDALINT_INLINE constexpr bool start_trip() {
  if (!__builtin_is_constant_evaluated()) asm volatile("");
  return false;
}

CUDALINT_INLINE constexpr void only_once() {}

template <class T>
concept Object = __is_class(std::remove_reference_t<T>) || __is_union(std::remove_reference_t<T>);

// By value, since a selector may be a bit-field.
template <class T>
  requires(!Object<T>)
CUDALINT_INLINE constexpr T switch_on(T value) {
  return branch_on(value);
}

// There is no asking which scoped enumeration an object converts to, so that goes uncounted.
template <Object T> CUDALINT_INLINE constexpr decltype(auto) switch_on(T&& object) {
  if constexpr (requires { +static_cast<T&&>(object); })
    return branch_on(+static_cast<T&&>(object));
  else
    return static_cast<T&&>(object);
}

}  // namespace cudalint
