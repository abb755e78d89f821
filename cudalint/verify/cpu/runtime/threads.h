// The threads, warps and blocks of the launch in progress.
#pragma once

#include <string>

#include "fiber.h"
#include "requests.h"

// Kernels see these as constants, which they are for any one thread.
extern "C" cudalint::Shape threadIdx, blockIdx, blockDim, gridDim;

namespace cudalint {

enum class Wait : std::uint8_t {
  // Among the lanes of a mask.
  sync_lanes,
  shuffle,
  ballot,
  gather,
  active_lanes,
  // Among whole warps.
  sync_warps,
  meet_warps,
  sync_block,
  sync_grid,
};

constexpr unsigned tracked_calls = 6;

struct Thread {
  unsigned rank;
  // The last site that it passed, and the calls that led there without being inlined.
  Site site;
  Site callers[tracked_calls];
  std::uint16_t call_depth;
  int events_left_in_turn;
  LaneTrace* trace;
  // Null until it starts.
  Fiber* fiber;
  Shape index;

  Wait wait;
  // The mask of lanes or warps that it waits for.
  unsigned mask;
  unsigned source_lane;
  Word value, result;
  Word* gathered;
  const void* offered;

  // See `ordering.h`.
  Time fenced, fenced_for_grid, acquired;
  bool has_unpublished_fence;

  unsigned lane() const { return rank % warp_size; }
};

struct Warp {
  // Masks of lanes. A lane that is alive and neither runnable nor at a barrier is in a warp call.
  unsigned alive, runnable, at_barrier;
  WarpTrace* trace;

  // Accesses before these times are ordered before the warp's, or one lane's, next.
  Time synced;
  Time synced_with_warp[max_block_warps];
  Time synced_with_lane[warp_size][warp_size];
};

struct Block {
  Shape index;
  Word serial;
  unsigned thread_count, warp_count;
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  // While other blocks run.
  std::string saved_shared_memory;
  bool is_at_grid_barrier;

  // Since `resumed`, no other block has run.
  Time resumed, synced, fenced_for_grid, acquired;
  bool has_fence_since_barrier;

  Thread& thread(unsigned warp, unsigned lane) { return threads[warp * warp_size + lane]; }
  Warp& warp_of(const Thread& thread) { return warps[thread.rank / warp_size]; }
};

// Null while host code or the scheduler runs.
inline Thread* running;
inline Block* resident;

inline Shape index_in(Shape extent, Word rank) {
  return {unsigned(rank % extent.x), unsigned(rank / extent.x % extent.y),
          unsigned(rank / extent.x / extent.y)};
}

}  // namespace cudalint
