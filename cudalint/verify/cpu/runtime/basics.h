#pragma once

#include <cstdint>

#include "cudalint/runtime_calls.h"

// Bounds of the executable, from the linker.
extern "C" char __executable_start[], etext[], _end[];

namespace cudalint {

using Address = std::uintptr_t;
// A place in the executable's code, as an offset from its start. Zero is nowhere.
using Site = std::uint32_t;
// Advances at every synchronisation, so that comparing times says what is ordered.
using Time = std::uint64_t;

constexpr unsigned warp_size = 32;
constexpr unsigned max_block_threads = 1024;
constexpr unsigned max_block_warps = max_block_threads / warp_size;
constexpr unsigned all_lanes = ~0u;

inline Address address_of(const volatile void* pointer) { return Address(pointer); }
inline Site site_at(Address code) { return Site(code - address_of(__executable_start)); }
#define CUDALINT_CALLER ::cudalint::site_at(::cudalint::address_of(__builtin_return_address(0)))

inline unsigned lowest(unsigned mask) { return __builtin_ctz(mask); }

template <class Visit> void for_each_bit(unsigned mask, Visit visit) {
  for (; mask; mask &= mask - 1) visit(lowest(mask));
}

// Zeroed memory that costs nothing until it is touched.
void* map_lazily(Size bytes);

// One zeroed `T` for every site.
template <class T> T* table_by_site() {
  return static_cast<T*>(map_lazily(site_at(address_of(etext)) * sizeof(T)));
}

}  // namespace cudalint
