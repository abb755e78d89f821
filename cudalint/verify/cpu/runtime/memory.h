// The memory that a kernel may touch, and which piece an address was meant for.
#pragma once

#include <string>
#include <vector>

#include "shadow.h"

namespace cudalint {

// In the order of `Space` in `image.py`.
enum class Space { global, shared, constant };

constexpr int unnamed_region = -1;
constexpr int dynamic_shared_region = -2;

struct Region {
  Address begin = 0;
  Size size = 0;
  Space space = Space::global;
  Shadow shadow;
  Size used_end = 0;
  bool is_written = false;
  bool has_float_atomics = false;
  // The number of its buffer in the launch.
  int id = unnamed_region;
  std::string name;

  char* bytes() const { return reinterpret_cast<char*>(begin); }
};

// An allocation lies alone in a slot of address space, wide enough for any 32-bit index.
constexpr Address slots_begin = Address(1) << 44;
constexpr Size slot_bytes = Size(1) << 37;
constexpr Size slot_count = 512;
inline Region* region_by_slot[slot_count];

// Variables lie in the executable, with gaps between them. Each granule belongs to the nearest.
constexpr Size granule_bytes = 64 << 10;
inline Address variables_begin;
inline std::vector<Region*> region_by_granule;

inline std::vector<Region*> named_regions, shared_regions;
inline Region* dynamic_shared;

inline Region* region_near(Address address) {
  if (Size slot = (address - slots_begin) / slot_bytes; slot < slot_count)
    return region_by_slot[slot];
  const Size granule = (address - variables_begin) / granule_bytes;
  return granule < region_by_granule.size() ? region_by_granule[granule] : nullptr;
}

// Maps `file` from `file_offset`, or fresh memory if it is -1. Null if there is no room.
Region* allocate(Size bytes, std::string name, int file = -1, Size file_offset = 0);
void release(Region*);
// `reach` is how far on either side an access is still taken as meant for it.
Region* add_variable(Address begin, Size size, Size reach, Space, std::string name);

void poison_shared_memory();
std::string save_shared_memory();
void restore_shared_memory(const std::string& saved);

}  // namespace cudalint
