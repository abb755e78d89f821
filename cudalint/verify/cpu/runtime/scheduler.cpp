#include "scheduler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "collectives.h"
#include "memory.h"
#include "ordering.h"
#include "races.h"
#include "report.h"

cudalint::Shape threadIdx, blockIdx, blockDim, gridDim;

namespace cudalint {
namespace {

// Short enough for a warp's traces to stay in the cache.
constexpr int events_in_turn = 1024;
constexpr int turns_in_a_row = 64;
// After these, a block that only polls is taken to be waiting for another.
constexpr int idle_rounds_in_a_row = 16;
// A lane this far ahead of the rest is counted without waiting for them.
constexpr Size longest_trace = 1 << 18;

template <class T> class Pool {
 public:
  template <class Make> T* take(Make make) {
    if (idle_.empty()) return make();
    T* item = idle_.back();
    idle_.pop_back();
    return item;
  }
  void give_back(T* item) { idle_.push_back(item); }

 private:
  std::vector<T*> idle_;
};

Pool<Fiber> fiber_pool;
Pool<WarpTrace> trace_pool;
Fiber scheduler_fiber;

// The warp that has the turn, and its lanes that have yet to take theirs.
Warp* turn_warp;
Thread* turn_threads;
unsigned turn_lanes;

void enter_next_lane() {
  const unsigned lane = lowest(turn_lanes);
  turn_lanes &= turn_lanes - 1;
  running = &turn_threads[lane];
  running->trace = &turn_warp->trace->lanes[lane];
  running->events_left_in_turn = events_in_turn;
  threadIdx = running->index;
}

void run_threads();

// Fibers pass the turn straight to one another, and the last passes it to the scheduler.
void pass_turn(Fiber& from) {
  if (!turn_lanes) {
    running = nullptr;
    return switch_fiber(from, scheduler_fiber);
  }
  enter_next_lane();
  if (!running->fiber) running->fiber = fiber_pool.take([] { return new_fiber(run_threads); });
  if (running->fiber != &from) switch_fiber(from, *running->fiber);
}

// A thread that never waits hands its fiber to the next, with no switch at all.
void run_threads() {
  for (;;) {
    Thread& thread = *running;
    thread.site = thread.call_depth = 0;
    thread_body.run(thread_body.closure);
    settle_write();
    turn_warp->alive &= ~(1u << thread.lane());
    turn_warp->runnable &= ~(1u << thread.lane());
    Fiber& fiber = *thread.fiber;
    thread.fiber = nullptr;
    fiber_pool.give_back(&fiber);
    pass_turn(fiber);
  }
}

void count_turn(Warp& warp) {
  unsigned unfinished = warp.alive & ~warp.at_barrier;
  if (unfinished)
    for (const LaneTrace& lane : warp.trace->lanes)
      if (lane.size() > longest_trace) unfinished = 0;
  count_requests(*warp.trace, unfinished);
  if (!unfinished) {
    trace_pool.give_back(warp.trace);
    warp.trace = nullptr;
  }
}

void run_warp(Block& block, unsigned number) {
  Warp& warp = block.warps[number];
  turn_warp = &warp;
  turn_threads = &block.thread(number, 0);
  for (int turn = 0; warp.runnable && turn < turns_in_a_row; ++turn) {
    if (!warp.trace) warp.trace = trace_pool.take([] { return new WarpTrace; });
    turn_lanes = warp.runnable;
    pass_turn(scheduler_fiber);
    const bool was_interrupted = warp.runnable;
    complete_warp_calls(block, number);
    count_turn(warp);
    if (was_interrupted && has_polled) return;
  }
}

// Returns whether it finished; otherwise it waits for other blocks.
bool run_block(Block& block) {
  resident = &block;
  blockIdx = block.index;
  order_block_resumed(block);
  for (int idle_rounds = 0;;) {
    has_polled = has_changed_memory = false;
    unsigned alive = 0, runnable = 0;
    for (unsigned number = 0; number < block.warp_count; ++number) {
      run_warp(block, number);
      alive |= block.warps[number].alive;
      runnable |= block.warps[number].runnable;
    }
    if (!alive) return true;
    const bool has_released = complete_barriers(block);
    if (!has_released && !runnable && !block.is_at_grid_barrier) fail_for_deadlock(block);
    idle_rounds = has_polled && !has_changed_memory ? idle_rounds + 1 : 0;
    if (block.is_at_grid_barrier || idle_rounds == idle_rounds_in_a_row) {
      block.saved_shared_memory = save_shared_memory();
      return false;
    }
  }
}

Block* new_block() {
  Block* block = new Block{};
  block->thread_count = blockDim.x * blockDim.y * blockDim.z;
  block->warp_count = (block->thread_count + warp_size - 1) / warp_size;
  block->threads.resize(block->thread_count);
  block->warps.resize(block->warp_count);
  for (unsigned rank = 0; rank < block->thread_count; ++rank) {
    block->threads[rank].rank = rank;
    block->threads[rank].index = index_in(blockDim, rank);
  }
  return block;
}

void start_block(Block& block, Shape index) {
  block.index = index;
  for (unsigned number = 0; number < block.warp_count; ++number) {
    const unsigned lanes = std::min(warp_size, block.thread_count - number * warp_size);
    block.warps[number].alive = block.warps[number].runnable = all_lanes >> (warp_size - lanes);
  }
  warp_steps += block.warp_count;
  order_block_started(block);
  poison_shared_memory();
}

void finish_waiting_blocks(std::vector<Block*> waiting) {
  while (!waiting.empty()) {
    if (std::all_of(waiting.begin(), waiting.end(), [](Block* b) { return b->is_at_grid_barrier; }))
      complete_grid_barrier(waiting);
    std::vector<Block*> still_waiting;
    for (Block* block : waiting) {
      if (!block->is_at_grid_barrier) restore_shared_memory(block->saved_shared_memory);
      if (!block->is_at_grid_barrier && run_block(*block))
        delete block;
      else
        still_waiting.push_back(block);
    }
    waiting.swap(still_waiting);
  }
}

}  // namespace

void suspend() {
  settle_write();
  pass_turn(*running->fiber);
}

std::string shape_error(const Launch& launch) {
  const Shape grid = launch.grid, block = launch.block;
  if (!grid.x || !grid.y || !grid.z) return "the grid is empty";
  if (!block.x || !block.y || !block.z) return "the block is empty";
  if (grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535)
    return "the grid exceeds (2147483647, 65535, 65535)";
  if (block.x > max_block_threads || block.y > max_block_threads || block.z > 64)
    return "the block exceeds (1024, 1024, 64)";
  if (const unsigned threads = block.x * block.y * block.z; threads > max_block_threads)
    return "the block has " + std::to_string(threads) + " threads, and the limit is 1024";
  return "";
}

void run_grid(const Launch& launch) {
  gridDim = launch.grid;
  blockDim = launch.block;
  thread_body = launch.body;
  dynamic_shared->size = launch.shared_bytes;
  for (Region* region : shared_regions) std::memset(region->bytes(), 0xff, region->size);
  order_grid_synced();

  const auto* only = launch.only_blocks;
  const Word count = only ? only->size() : Word(gridDim.x) * gridDim.y * gridDim.z;
  std::vector<Block*> waiting;
  Block* block = nullptr;
  for (Word i = 0; i < count; ++i) {
    if (!block) block = new_block();
    start_block(*block, only ? (*only)[i] : index_in(gridDim, i));
    if (!run_block(*block)) waiting.push_back(std::exchange(block, nullptr));
  }
  delete block;
  finish_waiting_blocks(std::move(waiting));
  resident = nullptr;
}

}  // namespace cudalint
