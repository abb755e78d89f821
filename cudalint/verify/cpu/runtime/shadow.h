// The last accesses to each piece of a region.
#pragma once

#include "basics.h"

namespace cudalint {

enum class Kind {
  read,
  write,
  atomic,
  // A volatile read, a compare-and-swap or the raising of a flag: these are meant to meet atomics.
  signal,
};

// One access. It is all zeros where there has been none.
struct Record {
  Time time : 34;
  Time rank : 10;
  Time kind : 2;
  Time site_number : 18;
};

struct Cell {
  Record write;
  // Accesses of the other kinds: the oldest that is still concurrent, and the newest.
  Record oldest, newest;
};

// Cells come a page at a time, and are as wide as the narrowest access to their page.
class Shadow {
 public:
  static constexpr Size page_bytes = 256;

  struct Cells {
    Cell* first;
    Size width;
  };

  void cover(Size bytes);
  void release();

  // The cells from `offset` on, for a range that stays within one page.
  Cells cells(Size offset, Size bytes) {
    Page& page = pages_[offset / page_bytes];
    const unsigned width_bits = __builtin_ctzll(offset | bytes | widest_cell);
    if (!page.cells || width_bits < page.width_bits) refine(page, width_bits);
    return {reinterpret_cast<Cell*>(Address(page.cells)) + (offset % page_bytes >> page.width_bits),
            Size(1) << page.width_bits};
  }

 private:
  static constexpr Size widest_cell = 16;

  struct Page {
    Address width_bits : 8;
    Address cells : 56;
  };

  static void refine(Page&, unsigned width_bits);

  Page* pages_ = nullptr;
  Size page_count_ = 0;
};

}  // namespace cudalint
