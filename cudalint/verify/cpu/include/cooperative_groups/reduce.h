#pragma once

#include "scan.h"

namespace cooperative_groups {

template <class Group, class T, class Combine>
CUDALINT_INLINE T reduce(const Group& group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Combine>
CUDALINT_INLINE T reduce(const thread_block_tile<Size, Parent>& tile, T value, Combine combine) {
  constexpr unsigned width = Size < 32 ? Size : 32;
  for (unsigned step = width / 2; step; step /= 2)
    value = combine(value, thread_block_tile<width>::shfl_xor(value, step));
  for (unsigned step = width; step < Size; step *= 2)
    value = combine(value, tile.shfl_xor(value, step));
  return value;
}

}  // namespace cooperative_groups
