// Turns crashes, endless loops and runaway memory into faults.
#pragma once

#include "basics.h"

namespace cudalint {

void start_watchdog(Word milliseconds, Size memory_bytes);

}  // namespace cudalint
