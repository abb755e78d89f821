#include "shadow.h"

#include <sys/mman.h>

namespace cudalint {
namespace {

Cell* new_cells(Size count) {
  constexpr Size pool_cells = 1 << 20;
  static Cell *next, *end;
  if (Size(end - next) < count) {
    next = static_cast<Cell*>(map_lazily(pool_cells * sizeof(Cell)));
    end = next + pool_cells;
    // The pool is used from end to end, and page faults would otherwise be most of a run.
    madvise(next, pool_cells * sizeof(Cell), MADV_HUGEPAGE);
  }
  next += count;
  return next - count;
}

}  // namespace

void Shadow::cover(Size bytes) {
  page_count_ = bytes / page_bytes + 1;
  pages_ = static_cast<Page*>(map_lazily(page_count_ * sizeof(Page)));
}

void Shadow::release() { munmap(pages_, page_count_ * sizeof(Page)); }

__attribute__((noinline)) void Shadow::refine(Page& page, unsigned width_bits) {
  const Size count = page_bytes >> width_bits;
  Cell* fine = new_cells(count);
  if (const Cell* coarse = reinterpret_cast<Cell*>(Address(page.cells)))
    for (Size i = 0; i < count; ++i) fine[i] = coarse[i >> (page.width_bits - width_bits)];
  page = {width_bits, address_of(fine)};
}

}  // namespace cudalint
