// What the host code of a whole program asks for.
#pragma once

#include "basics.h"

namespace cudalint {

// While this is set, the next basic block to be entered must call `stop_at_kernel_entry`.
inline bool is_identifying_kernel;
[[noreturn]] void stop_at_kernel_entry(void* code);

}  // namespace cudalint
