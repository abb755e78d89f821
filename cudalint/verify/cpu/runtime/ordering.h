// Which earlier accesses happen before the running thread's next one.
//
// Barriers order everything before them. A fence followed by an atomic publishes what came before
// the fence, and any later atomic acquires all that has been published, whatever its address.
#pragma once

#include "shadow.h"
#include "threads.h"

namespace cudalint {

inline Time now = 1;
// All accesses before this are ordered: they were in an earlier launch, or before a grid barrier.
inline Time grid_synced = 1;

void order_grid_synced();
void order_block_started(Block&);
void order_block_resumed(Block&);
void order_block_synced(Block&);
void order_warps_synced(Block&, unsigned warps);
void order_lanes_synced(Warp&, unsigned mask);
// After each atomic or other signal of the running thread.
void order_signal(bool is_write);

// For an access by the resident block.
inline bool is_ordered_in_block(Record earlier) {
  if (earlier.time < resident->synced || earlier.rank == running->rank) return true;
  const Warp& warp = resident->warp_of(*running);
  if (earlier.time < warp.synced_with_warp[earlier.rank / warp_size]) return true;
  return earlier.rank / warp_size == running->rank / warp_size &&
         (earlier.time < warp.synced ||
          earlier.time < warp.synced_with_lane[running->lane()][earlier.rank % warp_size]);
}

// Quick, and blind to fences and to the block's own accesses from before it last gave way.
inline bool is_plainly_ordered(Record earlier, bool is_shared) {
  if (earlier.time < resident->resumed) return is_shared || earlier.time < grid_synced;
  return is_ordered_in_block(earlier);
}

bool is_ordered_otherwise(Record earlier);
Shape block_running_at(Time);

}  // namespace cudalint
