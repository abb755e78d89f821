#include "report.h"

#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "memory.h"
#include "requests.h"
#include "threads.h"

namespace cudalint {
namespace {

constexpr int status_after_fault = 70;

Address code_at(Site site) { return site ? address_of(__executable_start) + site : 0; }

void write_fault(const Fault& fault, const char* format, va_list arguments) {
  char message[1024];
  vsnprintf(message, sizeof message, format, arguments);
  for (char* each = message; *each; ++each)
    if (*each == '\n') *each = ' ';
  dprintf(report_file, "fault %s %zu %zu %d %lld %s\n", fault.kind, code_at(fault.site),
          code_at(fault.other_site), fault.region ? fault.region->id : unnamed_region, fault.offset,
          message);
}

std::string describe_index(Shape index, Shape extent) {
  if (extent.y == 1 && extent.z == 1) return std::to_string(index.x);
  std::string text = "(" + std::to_string(index.x) + ", " + std::to_string(index.y);
  return text + (extent.z == 1 ? "" : ", " + std::to_string(index.z)) + ")";
}

}  // namespace

void report(const Fault& fault, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_fault(fault, format, arguments);
  va_end(arguments);
}

void fail(const Fault& fault, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_fault(fault, format, arguments);
  va_end(arguments);
  report_totals();
  fflush(stdout);
  _exit(status_after_fault);
}

void fail_for_memory() { fail({"crash"}, "the run needed more memory than its limit"); }

void report_totals() {
  for (const Region* region : named_regions)
    dprintf(report_file, "usage %d %zu %d %d\n", region->id, region->used_end, region->is_written,
            region->has_float_atomics);
  for (const SiteCounts& each : counts_by_site)
    dprintf(report_file, "counts %zu %llu %llu %llu %llu %llu\n", code_at(each.site),
            each.global_requests, each.sectors, each.shared_requests, each.bank_conflicts,
            each.divergent_branches);
}

std::string describe_thread(unsigned rank, Shape block_index) {
  return "thread " + describe_index(index_in(blockDim, rank), blockDim) + " of block " +
         describe_index(block_index, gridDim);
}

std::string describe_running_thread() { return describe_thread(running->rank, blockIdx); }

}  // namespace cudalint
