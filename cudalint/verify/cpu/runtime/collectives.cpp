#include "collectives.h"

#include <algorithm>

#include "ordering.h"
#include "report.h"
#include "scheduler.h"

namespace cudalint {
namespace {

Word wait_at(Site site, Wait wait, unsigned mask, Word value = 0) {
  Thread& thread = *running;
  Warp& warp = resident->warp_of(thread);
  const unsigned self = 1u << thread.lane();
  if (wait >= Wait::sync_warps)
    warp.at_barrier |= self;
  else if (!(mask & self))
    fail({"barrier", site}, "%s is not in the mask 0x%08x of its own warp call",
         describe_running_thread().c_str(), mask);
  thread.site = site;
  thread.wait = wait;
  thread.mask = mask;
  thread.value = value;
  warp.runnable &= ~self;
  suspend();
  return thread.result;
}

unsigned tile_of_warps(unsigned count) {
  return all_lanes >> (max_block_warps - count) << (running->rank / warp_size / count * count);
}

template <class Test> unsigned lanes_where(const Thread* threads, unsigned lanes, Test test) {
  unsigned found = 0;
  for_each_bit(lanes, [&](unsigned lane) { found |= unsigned(test(threads[lane])) << lane; });
  return found;
}

bool is_at_same_place(const Thread& a, const Thread& b) {
  const unsigned depth = std::min<unsigned>(a.call_depth, tracked_calls);
  return a.site == b.site && a.call_depth == b.call_depth &&
         std::equal(a.callers, a.callers + depth, b.callers);
}

void complete_warp_call(Warp& warp, Thread* threads, unsigned lanes) {
  const Thread& first = threads[lowest(lanes)];
  Word result = lanes;
  if (first.wait == Wait::sync_lanes) order_lanes_synced(warp, first.mask);
  if (first.wait == Wait::ballot)
    result = lanes_where(threads, lanes, [](const Thread& each) { return each.value != 0; });

  for_each_bit(lanes, [&](unsigned lane) {
    Thread& thread = threads[lane];
    thread.result = result;
    if (thread.wait == Wait::shuffle)
      thread.result = lanes >> thread.source_lane & 1 ? threads[thread.source_lane].value : 0;
    if (thread.wait == Wait::gather)
      for_each_bit(lanes, [&](unsigned other) { thread.gathered[other] = threads[other].value; });
  });
  warp.runnable |= lanes;
}

// Calls `visit` for each thread that is alive in `warps`.
template <class Visit> void for_each_thread(Block& block, unsigned warps, Visit visit) {
  for_each_bit(warps & all_lanes >> (max_block_warps - block.warp_count), [&](unsigned number) {
    for_each_bit(block.warps[number].alive,
                 [&](unsigned lane) { visit(block.thread(number, lane)); });
  });
}

[[noreturn]] void fail_for_different_barriers(const Thread& a, Shape a_block, const Thread& b,
                                              Shape b_block) {
  // Within one function that was not inlined, it is the calls that differ.
  Site a_site = a.site, b_site = b.site;
  for (unsigned depth = std::min<unsigned>({a.call_depth, b.call_depth, tracked_calls});
       a_site == b_site && depth--;) {
    a_site = a.callers[depth];
    b_site = b.callers[depth];
  }
  fail({"barrier", a_site, b_site}, "%s and %s wait at different barriers",
       describe_thread(a.rank, a_block).c_str(), describe_thread(b.rank, b_block).c_str());
}

void release_warps(Block& block, unsigned warps, Word result) {
  for_each_thread(block, warps, [&](Thread& thread) { thread.result = result; });
  for (unsigned number = 0; number < block.warp_count; ++number)
    if (Warp& warp = block.warps[number]; warps >> number & 1) {
      warp.runnable = warp.alive;
      warp.at_barrier = 0;
    }
}

// Completes the barrier at which `first` waits, if all its other threads are there too.
bool complete_barrier(Block& block, const Thread& first) {
  bool is_same_barrier = true;
  const Thread* elsewhere = nullptr;
  Word arrived = 0, votes = 0;
  for_each_thread(block, first.mask, [&](const Thread& thread) {
    is_same_barrier &= thread.wait == first.wait && thread.mask == first.mask;
    if (!elsewhere && !is_at_same_place(thread, first)) elsewhere = &thread;
    arrived += 1;
    votes += thread.value;
  });
  if (!is_same_barrier) return false;
  if (elsewhere && first.wait >= Wait::sync_block)
    fail_for_different_barriers(first, block.index, *elsewhere, block.index);

  if (first.wait == Wait::sync_grid) {
    block.is_at_grid_barrier = true;
    return false;
  }
  if (first.wait == Wait::sync_block) order_block_synced(block);
  if (first.wait == Wait::sync_warps) order_warps_synced(block, first.mask);
  release_warps(block, first.mask, arrived << 32 | votes);
  return true;
}

const Thread& first_alive(Block& block) {
  unsigned number = 0;
  while (!block.warps[number].alive) ++number;
  return block.thread(number, lowest(block.warps[number].alive));
}

}  // namespace

void complete_warp_calls(Block& block, unsigned warp_number) {
  Warp& warp = block.warps[warp_number];
  Thread* threads = &block.thread(warp_number, 0);
  const Thread* furthest_behind = nullptr;
  const unsigned waiting = warp.alive & ~warp.runnable & ~warp.at_barrier;
  const unsigned interrupted = warp.runnable;

  for (unsigned left = waiting; left;) {
    const Thread& first = threads[lowest(left)];
    if (first.wait == Wait::active_lanes) {
      if (!furthest_behind || first.site < furthest_behind->site) furthest_behind = &first;
      left &= left - 1;
      continue;
    }
    const unsigned lanes = lanes_where(threads, left, [&](const Thread& each) {
      return each.wait == first.wait && each.mask == first.mask;
    });
    if (lanes == (first.mask & warp.alive)) complete_warp_call(warp, threads, lanes);
    left &= ~lanes;
  }

  // Lanes that can still run may yet join them, unless they spin until these have gone on.
  if (furthest_behind && (!warp.runnable || (interrupted && has_polled)))
    complete_warp_call(warp, threads, lanes_where(threads, waiting, [&](const Thread& each) {
                         return is_at_same_place(each, *furthest_behind);
                       }));
}

bool complete_barriers(Block& block) {
  unsigned busy = 0;
  for (unsigned number = 0; number < block.warp_count; ++number)
    busy |= unsigned(block.warps[number].alive != block.warps[number].at_barrier) << number;

  bool has_released = false;
  for (unsigned number = 0; number < block.warp_count; ++number) {
    const Warp& warp = block.warps[number];
    if (!warp.at_barrier) continue;
    const Thread& first = block.thread(number, lowest(warp.at_barrier));
    if (first.mask & busy || !complete_barrier(block, first)) continue;
    has_released = true;
    busy |= first.mask;
  }
  return has_released;
}

void complete_grid_barrier(const std::vector<Block*>& blocks) {
  const Thread& first = first_alive(*blocks[0]);
  for (Block* block : blocks) {
    if (const Thread& other = first_alive(*block); !is_at_same_place(first, other))
      fail_for_different_barriers(first, blocks[0]->index, other, block->index);
    block->is_at_grid_barrier = false;
    release_warps(*block, all_lanes, 0);
  }
  order_grid_synced();
}

void fail_for_deadlock(Block& block) {
  const Thread* stuck = &first_alive(block);
  for_each_thread(block, all_lanes, [&](const Thread& thread) {
    if (thread.wait < Wait::sync_warps && stuck->wait >= Wait::sync_warps) stuck = &thread;
  });
  auto is_elsewhere = [&](const Thread& each) {
    return each.wait != stuck->wait || each.mask != stuck->mask;
  };

  const Thread* absent = nullptr;
  if (stuck->wait >= Wait::sync_warps) {
    for_each_thread(block, stuck->mask, [&](const Thread& thread) {
      if (!absent && is_elsewhere(thread)) absent = &thread;
    });
    fail_for_different_barriers(*stuck, block.index, *absent, block.index);
  }
  const Thread* lanes = stuck - stuck->lane();
  absent =
      lanes + lowest(lanes_where(lanes, stuck->mask & block.warp_of(*stuck).alive, is_elsewhere));
  fail({"barrier", stuck->site, absent->site},
       "%s waits in a warp call with the mask 0x%08x for %s, which waits elsewhere",
       describe_thread(stuck->rank, block.index).c_str(), stuck->mask,
       describe_thread(absent->rank, block.index).c_str());
}

extern "C" {

unsigned cudalint_thread_rank() { return running->rank; }

int cudalint_sync_block(int predicate, Vote vote) {
  const Word result = wait_at(CUDALINT_CALLER, Wait::sync_block, all_lanes, predicate != 0);
  const unsigned arrived = result >> 32, votes = unsigned(result);
  return vote == Vote::count ? votes : vote == Vote::all ? votes == arrived : votes != 0;
}

void cudalint_sync_warps(unsigned count) {
  wait_at(CUDALINT_CALLER, Wait::sync_warps, tile_of_warps(count));
}

void cudalint_meet_warps(unsigned count) {
  wait_at(CUDALINT_CALLER, Wait::meet_warps, tile_of_warps(count));
}

void cudalint_sync_grid() { wait_at(CUDALINT_CALLER, Wait::sync_grid, all_lanes); }

void cudalint_sync_lanes(unsigned mask) { wait_at(CUDALINT_CALLER, Wait::sync_lanes, mask); }

Word cudalint_shuffle(unsigned mask, Word value, unsigned source_lane) {
  running->source_lane = source_lane % warp_size;
  return wait_at(CUDALINT_CALLER, Wait::shuffle, mask, value);
}

unsigned cudalint_ballot(unsigned mask, bool predicate) {
  return wait_at(CUDALINT_CALLER, Wait::ballot, mask, predicate);
}

unsigned cudalint_gather(unsigned mask, Word value, Word values[warp_size]) {
  running->gathered = values;
  return wait_at(CUDALINT_CALLER, Wait::gather, mask, value);
}

unsigned cudalint_active_lanes() { return wait_at(CUDALINT_CALLER, Wait::active_lanes, all_lanes); }

void cudalint_offer(const void* value) { running->offered = value; }

const void* cudalint_offered_by(unsigned rank) {
  return (rank < resident->thread_count ? resident->threads[rank] : *running).offered;
}
}

}  // namespace cudalint
