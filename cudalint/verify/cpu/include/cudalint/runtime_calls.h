// What compiled kernels call in the runtime. Each call's return address is its place in the source.
#pragma once

namespace cudalint {

using Size = decltype(sizeof 0);
using Word = unsigned long long;

enum class Atomic { integer, floating, compare_and_swap };
enum class Vote { count, all, any };
enum class Refusal { none, shape, shared_memory };

// What a block may have unless its kernel asks for more.
constexpr Size default_shared_bytes = 48 << 10;

struct Shape {
  unsigned x, y, z;
};

// What one thread of a launch runs.
struct ThreadBody {
  void (*run)(void* closure);
  void* closure;
  Size closure_bytes;
};

}  // namespace cudalint

extern "C" {
extern char cudalint_dynamic_shared[] __attribute__((aligned(1024)));

unsigned cudalint_thread_rank() __attribute__((const));
int cudalint_sync_block(int predicate, cudalint::Vote);
void cudalint_sync_warps(unsigned warps_in_tile);
void cudalint_sync_grid();
void cudalint_sync_lanes(unsigned mask);
cudalint::Word cudalint_shuffle(unsigned mask, cudalint::Word value, unsigned source_lane);
unsigned cudalint_ballot(unsigned mask, bool predicate);
// Fills the entries of `values` for the lanes that took part, and returns their mask.
unsigned cudalint_gather(unsigned mask, cudalint::Word value, cudalint::Word values[32]);
unsigned cudalint_active_lanes();
// How the threads in a tile of several warps exchange values.
void cudalint_offer(const void* value);
const void* cudalint_offered_by(unsigned rank);
// Like cudalint_sync_warps, but it orders no memory accesses.
void cudalint_meet_warps(unsigned warps_in_tile);

// No other thread runs between these two.
void cudalint_atomic_begin(void* address, void* old_value, cudalint::Size, cudalint::Atomic);
void cudalint_atomic_end(void* address, const void* new_value, cudalint::Size);
void cudalint_fence(bool reaches_other_blocks);
void cudalint_copy_aligned(void* to, const void* from, cudalint::Size, cudalint::Size zero_fill);

// Records the value of a condition or selector, and returns whether it is other than zero.
bool cudalint_branch(cudalint::Word value);

[[noreturn]] void cudalint_trap();
long long cudalint_clock();

// For host code.
cudalint::Refusal cudalint_launch(cudalint::Shape grid, cudalint::Shape block,
                                  cudalint::Size shared_bytes, cudalint::ThreadBody);
cudalint::Size cudalint_max_shared_bytes();
void cudalint_allow_shared_bytes(const void* kernel, cudalint::Size);
cudalint::Size cudalint_allowed_shared_bytes(const void* kernel);
// By all launches so far: one for each warp, request, sector, bank conflict and trip of a loop.
cudalint::Word cudalint_work_done();
// The start of the allocation or variable that holds the address, or null.
void* cudalint_allocation_of(const void*, cudalint::Size* bytes);
void* cudalint_allocate(cudalint::Size);
bool cudalint_release(void*);
bool cudalint_check_range(const void*, cudalint::Size, bool must_be_device_memory);
}
