// The min and max that nvcc declares.
#pragma once

#include <type_traits>

#include "value_support.h"

#define CUDALINT_LESSER(a, b) (a < b ? a : b)
#define CUDALINT_GREATER(a, b) (a > b ? a : b)
#define CUDALINT_MIN_MAX(R, A, B, lesser, greater)                                                 \
  CUDALINT_LAZY R min(A a, B b) { return lesser((R)a, (R)b); }                                     \
  CUDALINT_LAZY R max(A a, B b) { return greater((R)a, (R)b); }
#define CUDALINT_MIN_MAX_MIXED(Wide, Narrow, ...)                                                  \
  CUDALINT_MIN_MAX(Narrow, Narrow, Narrow, __VA_ARGS__)                                            \
  CUDALINT_MIN_MAX(Wide, Wide, Wide, __VA_ARGS__)                                                  \
  CUDALINT_MIN_MAX(Wide, Wide, Narrow, __VA_ARGS__)                                                \
  CUDALINT_MIN_MAX(Wide, Narrow, Wide, __VA_ARGS__)

CUDALINT_MIN_MAX_MIXED(unsigned, int, CUDALINT_LESSER, CUDALINT_GREATER)
CUDALINT_MIN_MAX_MIXED(unsigned long, long, CUDALINT_LESSER, CUDALINT_GREATER)
CUDALINT_MIN_MAX_MIXED(unsigned long long, long long, CUDALINT_LESSER, CUDALINT_GREATER)
CUDALINT_MIN_MAX_MIXED(double, float, __builtin_fmin, __builtin_fmax)

#define CUDALINT_NAMED_MIN_MAX(prefix, T)                                                          \
  CUDALINT_LAZY T prefix##min(T a, T b) { return CUDALINT_LESSER(a, b); }                          \
  CUDALINT_LAZY T prefix##max(T a, T b) { return CUDALINT_GREATER(a, b); }
CUDALINT_NAMED_MIN_MAX(u, unsigned)
CUDALINT_NAMED_MIN_MAX(ll, long long)
CUDALINT_NAMED_MIN_MAX(ull, unsigned long long)

#undef CUDALINT_LESSER
#undef CUDALINT_GREATER
#undef CUDALINT_MIN_MAX
#undef CUDALINT_MIN_MAX_MIXED
#undef CUDALINT_NAMED_MIN_MAX

// Under nvcc these come with <cmath>, but the header that has them is slow to compile. Being
// constrained, they are preferred to the library's if the program includes <algorithm> after all.
namespace std {
template <class Number>
  requires is_arithmetic_v<Number>
CUDALINT_VALUE constexpr const Number &min(const Number &a, const Number &b) {
  return b < a ? b : a;
}
template <class Number>
  requires is_arithmetic_v<Number>
CUDALINT_VALUE constexpr const Number &max(const Number &a, const Number &b) {
  return a < b ? b : a;
}
}  // namespace std
