#include "host_calls.h"

#include <unwind.h>

#include <csetjmp>
#include <map>

#include "memory.h"
#include "report.h"
#include "scheduler.h"

namespace cudalint {
namespace {

std::map<const void*, Size> allowed_shared_bytes;
std::jmp_buf before_kernel;
const void* entered_kernel;

// A launch is a closure, so only running it as far as the kernel's first instruction names that.
const void* kernel_of(ThreadBody body) {
  entered_kernel = nullptr;
  is_identifying_kernel = true;
  if (!setjmp(before_kernel)) body.run(body.closure);
  is_identifying_kernel = false;
  return entered_kernel;
}

Size shared_bytes_allowed_for(ThreadBody body) {
  if (allowed_shared_bytes.empty()) return default_shared_bytes;
  return cudalint_allowed_shared_bytes(kernel_of(body));
}

}  // namespace

void stop_at_kernel_entry(void* code) {
  entered_kernel = _Unwind_FindEnclosingFunction(code);
  std::longjmp(before_kernel, 1);
}

extern "C" {

Refusal cudalint_launch(Shape grid, Shape block, Size shared_bytes, ThreadBody body) {
  const Site site = CUDALINT_CALLER;
  if (running) fail({"launch", site}, "the CPU device does not support launches from a kernel");
  const Launch launch{grid, block, shared_bytes, body};
  if (const std::string error = shape_error(launch); !error.empty()) {
    report({"launch", site}, "%s", error.c_str());
    return Refusal::shape;
  }
  if (const Size allowed = shared_bytes_allowed_for(body); shared_bytes > allowed) {
    report({"launch", site},
           "the block has %zu bytes of dynamic shared memory, and the limit is %zu", shared_bytes,
           allowed);
    return Refusal::shared_memory;
  }
  run_grid(launch);
  return Refusal::none;
}

Size cudalint_max_shared_bytes() { return max_shared_bytes; }

void cudalint_allow_shared_bytes(const void* kernel, Size bytes) {
  allowed_shared_bytes[kernel] = bytes;
}

Size cudalint_allowed_shared_bytes(const void* kernel) {
  const auto found = allowed_shared_bytes.find(kernel);
  return found == allowed_shared_bytes.end() ? default_shared_bytes : found->second;
}

Word cudalint_work_done() {
  Word work = warp_steps;
  for (const SiteCounts& each : counts_by_site)
    work += each.global_requests + each.sectors + each.shared_requests + each.bank_conflicts;
  return work;
}

void* cudalint_allocation_of(const void* pointer, Size* bytes) {
  const Region* region = region_near(address_of(pointer));
  if (!region || address_of(pointer) - region->begin >= region->size) return nullptr;
  *bytes = region->size;
  return region->bytes();
}

void* cudalint_allocate(Size bytes) {
  static int count = 0;
  const Region* region = allocate(bytes, "allocation " + std::to_string(++count));
  return region ? region->bytes() : nullptr;
}

bool cudalint_release(void* pointer) {
  Region* region = region_near(address_of(pointer));
  if (!region || region->bytes() != pointer || region->begin < slots_begin) return false;
  release(region);
  return true;
}

bool cudalint_check_range(const void* pointer, Size bytes, bool must_be_device_memory) {
  const Region* region = region_near(address_of(pointer));
  if (!region) {
    if (!must_be_device_memory) return pointer;
    report({"out-of-bounds", CUDALINT_CALLER},
           "host code passes an address that is not device memory");
    return false;
  }
  const Size offset = address_of(pointer) - region->begin;
  if (offset < region->size && bytes <= region->size - offset) return true;
  report({"out-of-bounds", CUDALINT_CALLER},
         "host code copies or sets %zu bytes at offset %td of %s, which has %zu bytes", bytes,
         std::ptrdiff_t(offset), region->name.c_str(), region->size);
  return false;
}
}

}  // namespace cudalint
