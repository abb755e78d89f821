#include "access.h"

#include <cstring>
#include <utility>

#include "ordering.h"
#include "races.h"
#include "report.h"
#include "scheduler.h"

namespace cudalint {
namespace {

[[noreturn]] __attribute__((noinline)) void fail_for_bounds(const Region* region, Address address,
                                                            Size bytes, bool is_write, Site site) {
  const std::string thread = describe_running_thread();
  const char* verb = is_write ? "writes" : "reads";
  if (!region)
    fail({"out-of-bounds", site}, "%s %s %zu bytes at address 0x%zx, which is not device memory",
         thread.c_str(), verb, bytes, address);
  const long long offset = address - region->begin;
  fail({"out-of-bounds", site, 0, region, offset},
       "%s %s %zu bytes at offset %lld of %s, which has %zu bytes", thread.c_str(), verb, bytes,
       offset, region->name.c_str(), region->size);
}

// String literals, virtual tables, the built-in variables and the launch's arguments.
bool is_untracked(Address address) {
  return (address >= address_of(__executable_start) && address < address_of(_end)) ||
         address - address_of(thread_body.closure) < thread_body.closure_bytes;
}

}  // namespace

template <Kind kind, bool is_write>
__attribute__((always_inline)) inline Region* observe(Address address, Size bytes, Size piece,
                                                      Site site) {
  if (is_on_a_stack(address) || !running) return nullptr;
  Region* region = region_near(address);
  if (!region && is_untracked(address)) return nullptr;
  const Size offset = region ? address - region->begin : 0;
  if (!region || offset >= region->size || bytes > region->size - offset)
    fail_for_bounds(region, address, bytes, is_write, site);

  if (address & (piece - 1)) require_alignment(address, piece, site);

  Thread& thread = *running;
  thread.site = site;
  if (offset + bytes > region->used_end) region->used_end = offset + bytes;
  if (is_write) {
    settle_write();
    region->is_written = true;
    if (kind == Kind::write) has_changed_memory = true;
  }
  if (region->space == Space::constant) return region;

  check_for_races<kind>(*region, offset, bytes, site);
  const auto event =
      region->space == Space::shared ? EventKind::shared_access : EventKind::global_access;
  for (Size done = 0; done < bytes; done += piece) {
    thread.trace->add({{site, thread.call_depth, std::uint8_t(piece), event}, address + done});
    thread.events_left_in_turn -= 1;
  }
  return region;
}

void observe_volatile_read(Address address, Size bytes, Site site) {
  if (!observe<Kind::signal, false>(address, bytes, bytes, site)) return;
  has_polled = true;
  order_signal(false);
}

// Straight after a fence, a volatile write to global memory raises a flag for other blocks.
void observe_volatile_write(Address address, Size bytes, Site site) {
  const Region* region = running ? region_near(address) : nullptr;
  if (region && region->space == Space::global && running->has_unpublished_fence &&
      running->fenced_for_grid > resident->serial) {
    observe<Kind::signal, true>(address, bytes, bytes, site);
    has_changed_memory = true;
    order_signal(true);
  } else {
    observe<Kind::write, true>(address, bytes, bytes, site);
  }
}

void observe_atomic(Address address, Size bytes, Atomic atomic, Site site) {
  // A compare-and-swap loop starts from a plain read, and checks for itself that it was current.
  Region* region = atomic == Atomic::compare_and_swap
                       ? observe<Kind::signal, true>(address, bytes, bytes, site)
                       : observe<Kind::atomic, true>(address, bytes, bytes, site);
  if (!region) return;
  region->has_float_atomics |= atomic == Atomic::floating;
  has_polled = true;
  order_signal(true);
}

__attribute__((noinline)) void require_alignment(Address address, Size alignment, Site site) {
  const Region* region = running && address % alignment ? region_near(address) : nullptr;
  if (!region) return;
  const long long offset = address - region->begin;
  fail({"misaligned", site, 0, region, offset},
       "%s accesses offset %lld of %s, which is not a multiple of %zu",
       describe_running_thread().c_str(), offset, region->name.c_str(), alignment);
}

namespace {
int events_left_before_atomic;
}

extern "C" {

void cudalint_atomic_begin(void* address, void* old_value, Size bytes, Atomic atomic) {
  observe_atomic(address_of(address), bytes, atomic, CUDALINT_CALLER);
  std::memcpy(old_value, address, bytes);
  if (running) events_left_before_atomic = std::exchange(running->events_left_in_turn, INT32_MAX);
}

void cudalint_atomic_end(void* address, const void* new_value, Size bytes) {
  has_changed_memory |= std::memcmp(address, new_value, bytes) != 0;
  std::memcpy(address, new_value, bytes);
  if (running) running->events_left_in_turn = events_left_before_atomic;
}

void cudalint_copy_aligned(void* to, const void* from, Size bytes, Size zero_fill) {
  const Site site = CUDALINT_CALLER;
  const Size copied = bytes - zero_fill;
  if (zero_fill > bytes || (bytes != 4 && bytes != 8 && bytes != 16))
    fail({"crash", site}, "%s starts an asynchronous copy of %zu bytes, %zu of them zeros",
         describe_running_thread().c_str(), bytes, zero_fill);
  if (copied) observe<Kind::read, false>(address_of(from), copied, bytes, site);
  observe<Kind::write, true>(address_of(to), bytes, bytes, site);
  std::memmove(to, from, copied);
  std::memset(static_cast<char*>(to) + copied, 0, zero_fill);
}
}

}  // namespace cudalint
