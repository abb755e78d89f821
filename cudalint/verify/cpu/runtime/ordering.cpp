#include "ordering.h"

#include <algorithm>
#include <unordered_map>

namespace cudalint {
namespace {

// A stretch of time in which one block ran.
struct Stint {
  Time begin;
  Word serial;
  Shape index;
};

struct Published {
  Time for_block, for_grid;
};

std::vector<Stint> stints;
// By `publisher`.
std::unordered_map<Word, Published> published;
constexpr unsigned whole_block = max_block_threads;

Word publisher(Word serial, unsigned rank) { return serial * (whole_block + 1) + rank; }

const Stint& stint_at(Time time) {
  return std::partition_point(stints.begin(), stints.end(),
                              [&](const Stint& each) { return each.begin <= time; })[-1];
}

Published published_by(Word serial, unsigned rank) {
  const auto found = published.find(publisher(serial, rank));
  return found == published.end() ? Published{} : found->second;
}

void publish(unsigned rank, Time for_block, Time for_grid) {
  Published& entry = published[publisher(resident->serial, rank)];
  entry = {std::max(entry.for_block, for_block), std::max(entry.for_grid, for_grid)};
}

// A fence also covers what other lanes did before they synchronised with this one.
void publish_fenced_accesses(const Thread& thread) {
  publish(thread.rank, thread.fenced, thread.fenced_for_grid);
  const Warp& warp = resident->warp_of(thread);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Time synced = std::max(warp.synced, warp.synced_with_lane[thread.lane()][lane]);
    if (synced > resident->synced)
      publish(thread.rank - thread.lane() + lane, std::min(synced, thread.fenced),
              std::min(synced, thread.fenced_for_grid));
  }
}

void share_acquisitions(Thread* threads, unsigned lanes) {
  Time acquired = 0;
  for_each_bit(lanes,
               [&](unsigned lane) { acquired = std::max(acquired, threads[lane].acquired); });
  for_each_bit(lanes, [&](unsigned lane) { threads[lane].acquired = acquired; });
}

}  // namespace

void order_grid_synced() {
  grid_synced = ++now;
  stints.clear();
  published.clear();
}

// Times left over from the block that last used this one's threads are too early to matter.
void order_block_started(Block& block) {
  block.serial = block.synced = ++now;
  block.fenced_for_grid = block.acquired = 0;
  block.has_fence_since_barrier = false;
}

void order_block_resumed(Block& block) {
  block.resumed = ++now;
  stints.push_back({now, block.serial, block.index});
}

void order_block_synced(Block& block) {
  block.synced = ++now;
  if (block.has_fence_since_barrier) block.fenced_for_grid = now;
  block.has_fence_since_barrier = false;
  if (published.empty()) return;
  for (const Thread& thread : block.threads)
    if (thread.acquired > block.serial) block.acquired = std::max(block.acquired, thread.acquired);
}

void order_warps_synced(Block& block, unsigned warps) {
  ++now;
  for (unsigned number = 0; number < block.warp_count; ++number)
    if (warps >> number & 1)
      for_each_bit(warps,
                   [&](unsigned other) { block.warps[number].synced_with_warp[other] = now; });
}

void order_lanes_synced(Warp& warp, unsigned mask) {
  ++now;
  if (!published.empty())
    share_acquisitions(&resident->thread(&warp - resident->warps.data(), 0), mask & warp.alive);
  if (mask == all_lanes) {
    warp.synced = now;
    return;
  }
  Time joined[warp_size] = {};
  for_each_bit(mask, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      joined[other] = std::max(joined[other], warp.synced_with_lane[lane][other]);
    joined[lane] = now;
  });
  for_each_bit(mask,
               [&](unsigned lane) { std::copy_n(joined, warp_size, warp.synced_with_lane[lane]); });
}

void order_signal(bool is_write) {
  Thread& thread = *running;
  if (is_write && thread.has_unpublished_fence && thread.fenced > resident->serial) {
    publish_fenced_accesses(thread);
    thread.has_unpublished_fence = false;
  }
  if (is_write && resident->fenced_for_grid) publish(whole_block, 0, resident->fenced_for_grid);
  if (!published.empty()) thread.acquired = ++now;
}

bool is_ordered_otherwise(Record earlier) {
  const Word serial = stint_at(earlier.time).serial;
  const bool is_own_block = serial == resident->serial;
  if (is_own_block && is_ordered_in_block(earlier)) return true;

  const Time acquired = running->acquired > resident->serial ? running->acquired : 0;
  if (earlier.time >= std::max(acquired, resident->acquired)) return false;
  if (Kind(earlier.kind) == Kind::atomic || Kind(earlier.kind) == Kind::signal) return true;
  const Published by_thread = published_by(serial, earlier.rank);
  if (is_own_block) return earlier.time < by_thread.for_block;
  return earlier.time < std::max(by_thread.for_grid, published_by(serial, whole_block).for_grid);
}

Shape block_running_at(Time time) { return stint_at(time).index; }

extern "C" void cudalint_fence(bool reaches_other_blocks) {
  if (!running) return;
  running->fenced = ++now;
  running->has_unpublished_fence = true;
  if (!reaches_other_blocks) return;
  running->fenced_for_grid = now;
  resident->fenced_for_grid = resident->synced;
  resident->has_fence_since_barrier = true;
}

}  // namespace cudalint
