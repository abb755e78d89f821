// Stacks, and switching between them.
#pragma once

#include "basics.h"

#if !defined(__x86_64__) && !defined(CUDALINT_PORTABLE_FIBERS)
#define CUDALINT_PORTABLE_FIBERS
#endif
#ifdef CUDALINT_PORTABLE_FIBERS
#include <ucontext.h>
#endif

namespace cudalint {

struct Fiber {
#ifdef CUDALINT_PORTABLE_FIBERS
  ucontext_t context;
#else
  void* stack_pointer;
#endif
};

// A GPU thread may have 512 KiB of local memory.
constexpr Size stack_bytes = 640 << 10;
constexpr Size max_fibers = 1 << 18;
inline Address stacks_begin;

inline bool is_on_a_stack(Address address) {
  return address - stacks_begin < stack_bytes * max_fibers;
}

// `entry` starts at the first switch to the fiber, and must never return.
Fiber* new_fiber(void (*entry)());
void switch_fiber(Fiber& from, Fiber& to);

}  // namespace cudalint
