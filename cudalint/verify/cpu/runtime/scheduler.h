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

inline int compute_capability;
inline Size max_shared_bytes;

// Why a GPU would refuse the launch, or else empty.
std::string launch_error(const Launch&, Size static_shared_bytes);
void run_grid(const Launch&);

// Gives way to other threads. It returns once the scheduler finds the running one runnable.
void suspend();

// Threads that read flags and change nothing are waiting for a warp or block that has yet to run.
inline bool has_polled, has_changed_memory;

}  // namespace cudalint
