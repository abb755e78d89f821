// The calls that the compiler's sanitizer and coverage options put in a kernel.
#include <algorithm>
#include <utility>

#include "access.h"
#include "host_calls.h"
#include "scheduler.h"

namespace cudalint {
namespace {

// What -fsanitize=alignment passes.
struct AlignmentCheck {
  const char* path;
  unsigned line, column;
  const void* type;
  unsigned char log_alignment;
};

// The size of each instruction that a GPU would use for an access.
template <Size bytes> Size piece_of_value(Address address, Site site) {
  // Such as a pair of doubles, which the compiler does not tell from a float4.
  return bytes == 16 && address % 16 && !is_vector_site[site] ? 8 : bytes;
}

// The compiler says only that it is oddly sized or loosely aligned. Most such are made of words.
Size piece_of_struct(Address address, Size bytes, Site site) {
  if (last_misaligned.is_of(address, bytes)) return last_misaligned.alignment;
  if (bytes % 16 == 0 && is_vector_site[site] && address % 16 == 0) return 16;
  return Size(1) << __builtin_ctzll(address | bytes | (bytes == 2 || bytes == 4 ? bytes / 2 : 4));
}

template <Kind kind, Size bytes> void observe_value(const void* pointer, Site site) {
  const Address address = address_of(pointer);
  observe<kind, kind == Kind::write>(address, bytes, piece_of_value<bytes>(address, site), site);
}

template <Kind kind> void observe_struct(const void* pointer, Size bytes, Site site) {
  const Address address = address_of(pointer);
  observe<kind, kind == Kind::write>(address, bytes, piece_of_struct(address, bytes, site), site);
}

template <class T, class Update> T update_atomically(T* address, Site site, Update update) {
  observe_atomic(address_of(address), sizeof(T), Atomic::integer, site);
  has_changed_memory = true;
  // Host code may have real threads.
  T old = __atomic_load_n(address, __ATOMIC_SEQ_CST);
  while (!__atomic_compare_exchange_n(address, &old, T(update(old)), false, __ATOMIC_SEQ_CST,
                                      __ATOMIC_SEQ_CST)) {
  }
  return old;
}

template <class T> bool compare_and_swap(T* address, T* expected, T desired, Site site) {
  observe_atomic(address_of(address), sizeof(T), Atomic::compare_and_swap, site);
  return __atomic_compare_exchange_n(address, expected, desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

}  // namespace

extern "C" {

// Null unless the program includes `branches.h`.
__attribute__((weak)) void cudalint_counts_branches();

// It takes nothing from the lane's turn, so that threads interleave as they do without it.
bool cudalint_branch(Word value) {
  if (Thread* thread = running) {
    thread->site = CUDALINT_CALLER;
    thread->trace->add({{thread->site, thread->call_depth, 0, EventKind::branch}, value});
  }
  return value != 0;
}

void __tsan_init() {}

#define CUDALINT_ACCESS_HOOKS(bytes)                                                               \
  __attribute__((flatten)) void __tsan_read##bytes(void* address) {                                \
    observe_value<Kind::read, bytes>(address, CUDALINT_CALLER);                                    \
  }                                                                                                \
  __attribute__((flatten)) void __tsan_write##bytes(void* address) {                               \
    observe_value<Kind::write, bytes>(address, CUDALINT_CALLER);                                   \
  }                                                                                                \
  void __tsan_volatile_read##bytes(void* address) {                                                \
    observe_volatile_read(address_of(address), bytes, CUDALINT_CALLER);                            \
  }                                                                                                \
  void __tsan_volatile_write##bytes(void* address) {                                               \
    observe_volatile_write(address_of(address), bytes, CUDALINT_CALLER);                           \
  }
CUDALINT_ACCESS_HOOKS(1)
CUDALINT_ACCESS_HOOKS(2)
CUDALINT_ACCESS_HOOKS(4)
CUDALINT_ACCESS_HOOKS(8)
CUDALINT_ACCESS_HOOKS(16)

void __tsan_read_range(void* address, Size bytes) {
  observe_struct<Kind::read>(address, bytes, CUDALINT_CALLER);
}

void __tsan_write_range(void* address, Size bytes) {
  observe_struct<Kind::write>(address, bytes, CUDALINT_CALLER);
}

// Clang's forms of the two above.
#define CUDALINT_UNALIGNED_HOOKS(bytes)                                                            \
  void __tsan_unaligned_read##bytes(void* address) {                                               \
    observe_struct<Kind::read>(address, bytes, CUDALINT_CALLER);                                   \
  }                                                                                                \
  void __tsan_unaligned_write##bytes(void* address) {                                              \
    observe_struct<Kind::write>(address, bytes, CUDALINT_CALLER);                                  \
  }
CUDALINT_UNALIGNED_HOOKS(2)
CUDALINT_UNALIGNED_HOOKS(4)
CUDALINT_UNALIGNED_HOOKS(8)
CUDALINT_UNALIGNED_HOOKS(16)

void __tsan_vptr_read(void* address) {
  observe_value<Kind::read, sizeof(void*)>(address, CUDALINT_CALLER);
}

void __tsan_vptr_update(void* address, void*) {
  observe_value<Kind::write, sizeof(void*)>(address, CUDALINT_CALLER);
}

#define CUDALINT_UPDATE_HOOK(bits, name, result)                                                   \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* address,                   \
                                                   std::uint##bits##_t value, int) {               \
    return update_atomically(address, CUDALINT_CALLER,                                             \
                             [=]([[maybe_unused]] auto old) { return result; });                   \
  }
#define CUDALINT_SWAP_HOOK(bits, strength)                                                         \
  bool __tsan_atomic##bits##_compare_exchange_##strength(std::uint##bits##_t* address,             \
                                                         std::uint##bits##_t* expected,            \
                                                         std::uint##bits##_t desired, int, int) {  \
    return compare_and_swap(address, expected, desired, CUDALINT_CALLER);                          \
  }
#define CUDALINT_ATOMIC_HOOKS(bits)                                                                \
  std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* address, int) {        \
    observe_volatile_read(address_of(address), bits / 8, CUDALINT_CALLER);                         \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                             \
  }                                                                                                \
  CUDALINT_UPDATE_HOOK(bits, store, value)                                                         \
  CUDALINT_UPDATE_HOOK(bits, exchange, value)                                                      \
  CUDALINT_UPDATE_HOOK(bits, fetch_add, old + value)                                               \
  CUDALINT_UPDATE_HOOK(bits, fetch_sub, old - value)                                               \
  CUDALINT_UPDATE_HOOK(bits, fetch_and, (old & value))                                             \
  CUDALINT_UPDATE_HOOK(bits, fetch_or, old | value)                                                \
  CUDALINT_UPDATE_HOOK(bits, fetch_xor, old ^ value)                                               \
  CUDALINT_SWAP_HOOK(bits, strong)                                                                 \
  CUDALINT_SWAP_HOOK(bits, weak)
CUDALINT_ATOMIC_HOOKS(8)
CUDALINT_ATOMIC_HOOKS(16)
CUDALINT_ATOMIC_HOOKS(32)
CUDALINT_ATOMIC_HOOKS(64)

void __tsan_atomic_thread_fence(int) { cudalint_fence(true); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_func_entry(void* caller) {
  if (!running) return;
  Thread& thread = *running;
  // Lanes then enter a function together only if they come from the same call.
  if (cudalint_counts_branches)
    thread.trace->add({{site_at(address_of(caller)), thread.call_depth, 0, EventKind::call}, 0});
  if (thread.call_depth < tracked_calls)
    thread.callers[thread.call_depth] = site_at(address_of(caller));
  thread.call_depth += 1;
  // This call comes before the first block of the function.
  thread.site = CUDALINT_CALLER;
}

void __tsan_func_exit() {
  if (!running) return;
  Thread& thread = *running;
  thread.call_depth -= 1;
  thread.site = thread.call_depth < tracked_calls ? thread.callers[thread.call_depth] : 0;
}

// Called at the top of every basic block. Only a step backwards matters: it repeats a loop.
void __sanitizer_cov_trace_pc() {
  if (!running) {
    if (is_identifying_kernel) stop_at_kernel_entry(__builtin_return_address(0));
    return;
  }
  Thread& thread = *running;
  const Site site = CUDALINT_CALLER, previous = std::exchange(thread.site, site);
  if (site > previous) return;
  if (previous > loop_end[site]) loop_end[site] = previous;
  thread.trace->add({{site, thread.call_depth, 0, EventKind::loop_repeats}, 0});
  if (--thread.events_left_in_turn <= 0) suspend();
}

void __ubsan_handle_builtin_unreachable(void*) { cudalint_trap(); }

// GCC may test a pointer before adding a constant to it, so this alone is not a fault.
void __ubsan_handle_type_mismatch_v1(const AlignmentCheck* check, void* pointer) {
  last_misaligned = {address_of(pointer), std::min(Size(1) << check->log_alignment, Size(16))};
}
}

}  // namespace cudalint
