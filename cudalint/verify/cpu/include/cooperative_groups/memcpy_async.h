// The group shares out the copy and makes it at once. Waiting for it only synchronises the group.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class T>
CUDALINT_INLINE void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
  const size_t alignment = uintptr_t(to) | uintptr_t(from) | bytes | 16;
  const size_t piece = (alignment & -alignment) < 4 ? 1 : alignment & -alignment;
  char* to_bytes = reinterpret_cast<char*>(to);
  const char* from_bytes = reinterpret_cast<const char*>(from);
  for (size_t at = group.thread_rank() * piece; at < bytes; at += group.size() * piece) {
    if (piece == 1)
      to_bytes[at] = from_bytes[at];
    else
      cudalint_copy_aligned(to_bytes + at, from_bytes + at, piece, 0);
  }
}

template <class Group, class T>
CUDALINT_INLINE void memcpy_async(const Group& group, T* to, size_t to_count, const T* from,
                                  size_t from_count) {
  memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(T));
}

template <class Group> CUDALINT_INLINE void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> CUDALINT_INLINE void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
