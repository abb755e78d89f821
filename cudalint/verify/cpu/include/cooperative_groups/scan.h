#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define CUDALINT_OPERATOR(name, result)                                                            \
  template <class T> struct name {                                                                 \
    CUDALINT_INLINE T operator()(T a, T b) const { return result; }                                \
  };
CUDALINT_OPERATOR(plus, a + b)
CUDALINT_OPERATOR(less, b < a ? b : a)
CUDALINT_OPERATOR(greater, a < b ? b : a)
CUDALINT_OPERATOR(bit_and, (a & b))
CUDALINT_OPERATOR(bit_or, a | b)
CUDALINT_OPERATOR(bit_xor, a ^ b)
#undef CUDALINT_OPERATOR

template <class Group, class T, class Combine = plus<T>>
CUDALINT_INLINE T inclusive_scan(const Group& group, T value, Combine combine = {}) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const T before = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = combine(before, value);
  }
  return value;
}

template <class Group, class T, class Combine = plus<T>>
CUDALINT_INLINE T exclusive_scan(const Group& group, T value, Combine combine = {}) {
  const T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? before : T{};
}

}  // namespace cooperative_groups
