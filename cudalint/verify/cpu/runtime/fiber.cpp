#include "fiber.h"

#include <sys/mman.h>

#include "report.h"

namespace cudalint {
namespace {

constexpr Size guard_bytes = 64 << 10;
// Each guard splits a mapping, and a process may have only so many.
constexpr Size guarded_fibers = 4096;

void start_context(Fiber& fiber, char* bottom, char* top, void (*entry)());

}  // namespace

Fiber* new_fiber(void (*entry)()) {
  static Size count = 0;
  if (count == 0) {
    void* reserved = mmap(nullptr, stack_bytes * max_fibers, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED) fail_for_memory();
    stacks_begin = address_of(reserved);
  }
  if (count == max_fibers)
    fail({"launch"}, "more than %zu threads would have to be resident at once", max_fibers);

  char* slot = reinterpret_cast<char*>(stacks_begin + count * stack_bytes);
  char* bottom = slot + (count < guarded_fibers ? guard_bytes : 0);
  if (mprotect(bottom, slot + stack_bytes - bottom, PROT_READ | PROT_WRITE)) fail_for_memory();
  // Staggered, or the tops of all stacks would compete for the same cache sets.
  char* top = slot + stack_bytes - count++ % 127 * 448;
  Fiber* fiber = new Fiber;
  start_context(*fiber, bottom, top, entry);
  return fiber;
}

#ifdef CUDALINT_PORTABLE_FIBERS

namespace {
void start_context(Fiber& fiber, char* bottom, char* top, void (*entry)()) {
  getcontext(&fiber.context);
  fiber.context.uc_stack.ss_sp = bottom;
  fiber.context.uc_stack.ss_size = top - bottom;
  fiber.context.uc_link = nullptr;
  makecontext(&fiber.context, entry, 0);
}
}  // namespace

void switch_fiber(Fiber& from, Fiber& to) { swapcontext(&from.context, &to.context); }

#else

// swapcontext also saves the signal mask, and that system call makes it some 30 times slower.
extern "C" void cudalint_switch_stack(void** save_to, void* load);
asm(R"(
  .pushsection .text
  .type cudalint_switch_stack, @function
cudalint_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace {
void start_context(Fiber& fiber, char*, char* top, void (*entry)()) {
  constexpr int saved_registers = 6;
  // The word above `entry` stands for its return address, which aligns the stack as a call would.
  Address* return_address = reinterpret_cast<Address*>(top) - 2;
  *return_address = reinterpret_cast<Address>(entry);
  fiber.stack_pointer = return_address - saved_registers;
}
}  // namespace

void switch_fiber(Fiber& from, Fiber& to) {
  cudalint_switch_stack(&from.stack_pointer, to.stack_pointer);
}

#endif

}  // namespace cudalint
