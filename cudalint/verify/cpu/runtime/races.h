// Finds accesses to the same bytes that nothing orders.
#pragma once

#include "memory.h"

namespace cudalint {

template <Kind kind> void check_for_races(Region&, Size offset, Size bytes, Site);

// Hooks come before their access, so whether a write stored the value that another thread had
// written is known only later. Call this before memory can change again.
void settle_write();

}  // namespace cudalint
