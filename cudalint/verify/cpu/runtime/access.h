// Everything that is checked and recorded for one access by the running thread.
#pragma once

#include "memory.h"

namespace cudalint {

// Whether the type that is accessed there is aligned to 16 bytes. See `alignment.py`.
inline bool* const is_vector_site = table_by_site<bool>();

// The last pointer that the compiler found misaligned for its type, just before the access.
inline struct {
  Address address = 0;
  Size alignment = 1;

  bool is_of(Address start, Size bytes) const { return start == address && bytes % alignment == 0; }
} last_misaligned;

// The GPU would move `piece` bytes with each instruction. Returns null for private memory.
template <Kind kind, bool is_write> Region* observe(Address, Size bytes, Size piece, Site);

void observe_volatile_read(Address, Size bytes, Site);
void observe_volatile_write(Address, Size bytes, Site);
void observe_atomic(Address, Size bytes, Atomic, Site);
void require_alignment(Address, Size alignment, Site);

}  // namespace cudalint
