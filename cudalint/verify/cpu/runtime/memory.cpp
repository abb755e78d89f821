#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "report.h"

namespace cudalint {

// See the linker script in `image.py`.
__attribute__((used, section(".cudalint.anchor"))) static char section_anchor = 1;

void* map_lazily(Size bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fail_for_memory();
  return memory;
}

Region* allocate(Size bytes, std::string name, int file, Size file_offset) {
  // Slots are taken in turn, so that a stale pointer finds its slot empty for as long as can be.
  static Size slot = 0;
  for (Size tries = 0; region_by_slot[slot = (slot + 1) % slot_count];)
    if (++tries == slot_count) return nullptr;
  if (bytes > slot_bytes / 2) return nullptr;

  // A negative index has less range than an unsigned one.
  void* wanted = reinterpret_cast<void*>(slots_begin + slot * slot_bytes + slot_bytes / 4);
  const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  if (bytes && mmap(wanted, bytes, PROT_READ | PROT_WRITE, flags, file, file_offset) != wanted)
    return nullptr;

  Region* region = new Region{address_of(wanted), bytes};
  region->name = std::move(name);
  region->shadow.cover(bytes);
  return region_by_slot[slot] = region;
}

void release(Region* region) {
  region_by_slot[(region->begin - slots_begin) / slot_bytes] = nullptr;
  munmap(region->bytes(), region->size);
  region->shadow.release();
  delete region;
}

Region* add_variable(Address begin, Size size, Size reach, Space space, std::string name) {
  Region* region = new Region{begin, size, space};
  region->name = std::move(name);
  region->shadow.cover(size);
  if (space == Space::shared) shared_regions.push_back(region);

  // Variables come in the order of their addresses.
  if (region_by_granule.empty()) variables_begin = begin - reach;
  region_by_granule.resize((begin - reach - variables_begin) / granule_bytes, nullptr);
  region_by_granule.resize((begin + size + reach - variables_begin) / granule_bytes, region);
  return region;
}

// All ones is a NaN in every floating-point format. Bytes that no block has touched keep theirs.
void poison_shared_memory() {
  for (Region* region : shared_regions) std::memset(region->bytes(), 0xff, region->used_end);
}

std::string save_shared_memory() {
  std::string saved;
  for (Region* region : shared_regions) saved.append(region->bytes(), region->size);
  return saved;
}

void restore_shared_memory(const std::string& saved) {
  Size at = 0;
  for (Region* region : shared_regions) at += saved.copy(region->bytes(), region->size, at);
}

}  // namespace cudalint
