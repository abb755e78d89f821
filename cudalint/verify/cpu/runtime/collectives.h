// Barriers and warp calls. Threads arrive and wait; the scheduler completes them between turns.
#pragma once

#include "threads.h"

namespace cudalint {

void complete_warp_calls(Block&, unsigned warp_number);
// Returns whether any thread may go on.
bool complete_barriers(Block&);
void complete_grid_barrier(const std::vector<Block*>&);
[[noreturn]] void fail_for_deadlock(Block&);

}  // namespace cudalint
