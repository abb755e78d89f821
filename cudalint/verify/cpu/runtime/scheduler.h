// Runs a grid: one block at a time, one warp at a time, each lane until it has to wait.
#pragma once

#include "threads.h"

namespace cudalint {

struct Launch {
  Shape grid, block;
  Size shared_bytes;
  ThreadBody body;
  // Null for all of them.
  const std::vector<Shape>* only_blocks = nullptr;
};

inline ThreadBody thread_body;
inline Size max_shared_bytes;

// Why a GPU would refuse the launch's grid or block, or else empty.
std::string shape_error(const Launch&);
void run_grid(const Launch&);

// Gives way to other threads. It returns once the scheduler finds the running one runnable.
void suspend();

// Threads that read flags and change nothing are waiting for a warp or block that has yet to run.
inline bool has_polled, has_changed_memory;

}  // namespace cudalint
