// What the runtime tells its parent process, one record a line. `report.py` reads it.
#pragma once

#include <string>

#include "basics.h"

namespace cudalint {

struct Region;

struct Fault {
  const char* kind;
  Site site = 0;
  Site other_site = 0;
  const Region* region = nullptr;
  long long offset = 0;
};

inline int report_file = -1;

void report(const Fault&, const char* format, ...) __attribute__((format(printf, 2, 3)));
// Reports the fault and ends the process.
[[noreturn]] void fail(const Fault&, const char* format, ...) __attribute__((format(printf, 2, 3)));
[[noreturn]] void fail_for_memory();
void report_totals();

std::string describe_thread(unsigned rank, Shape block_index);
std::string describe_running_thread();

}  // namespace cudalint
