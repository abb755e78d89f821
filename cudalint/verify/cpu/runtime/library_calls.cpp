// The C library as kernels see it. `build.py` redirects the user's calls, and only those, to here.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "access.h"
#include "report.h"
#include "threads.h"

namespace cudalint {
namespace {

constexpr Size device_heap_bytes = 1 << 30;
Region* device_heap;

template <Kind kind> void observe_bytes(const void* pointer, Size bytes, Site site) {
  const Address address = address_of(pointer);
  const Size piece = last_misaligned.is_of(address, bytes)
                         ? last_misaligned.alignment
                         : Size(1) << __builtin_ctzll(address | bytes | 16);
  if (bytes) observe<kind, kind == Kind::write>(address, bytes, piece, site);
}

template <class T> T* written(T* pointer, Site site) {
  observe_bytes<Kind::write>(pointer, sizeof(T), site);
  return pointer;
}

// Nothing is reused, and only the end of the heap is a bound.
void* allocate_in_kernel(Size bytes) {
  if (!device_heap) {
    device_heap = allocate(device_heap_bytes, "the device heap");
    if (!device_heap) fail_for_memory();
    device_heap->size = 0;
  }
  const Size offset = (device_heap->size + 15) / 16 * 16;
  if (bytes > device_heap_bytes - offset) return nullptr;
  device_heap->size = offset + bytes;
  return device_heap->bytes() + offset;
}

}  // namespace

extern "C" {

void* cudalint_memmove(void* to, const void* from, Size bytes) {
  observe_bytes<Kind::read>(from, bytes, CUDALINT_CALLER);
  observe_bytes<Kind::write>(to, bytes, CUDALINT_CALLER);
  return std::memmove(to, from, bytes);
}

void* cudalint_memset(void* to, int value, Size bytes) {
  observe_bytes<Kind::write>(to, bytes, CUDALINT_CALLER);
  return std::memset(to, value, bytes);
}

#define CUDALINT_MATH_WITH_POINTERS(T, f)                                                          \
  void cudalint_sincos##f(T x, T* sine, T* cosine) {                                               \
    *written(sine, CUDALINT_CALLER) = std::sin(x);                                                 \
    *written(cosine, CUDALINT_CALLER) = std::cos(x);                                               \
  }                                                                                                \
  T cudalint_frexp##f(T x, int* power) { return std::frexp(x, written(power, CUDALINT_CALLER)); }  \
  T cudalint_modf##f(T x, T* whole) { return std::modf(x, written(whole, CUDALINT_CALLER)); }      \
  T cudalint_remquo##f(T x, T y, int* quotient) {                                                  \
    return std::remquo(x, y, written(quotient, CUDALINT_CALLER));                                  \
  }
CUDALINT_MATH_WITH_POINTERS(float, f)
CUDALINT_MATH_WITH_POINTERS(double, )

void* cudalint_malloc(Size bytes) {
  return running ? allocate_in_kernel(bytes) : std::malloc(bytes);
}

void cudalint_free(void* pointer) {
  if (!running) std::free(pointer);
}

void* cudalint_new(Size bytes) { return running ? allocate_in_kernel(bytes) : operator new(bytes); }

void cudalint_delete(void* pointer) {
  if (!running) operator delete(pointer);
}

#define CUDALINT_ALIAS(result, name, target, ...)                                                  \
  result name(__VA_ARGS__) __attribute__((alias(#target)));
CUDALINT_ALIAS(void*, cudalint_memcpy, cudalint_memmove, void*, const void*, Size)
// Clang copies every struct with these.
CUDALINT_ALIAS(void*, __tsan_memcpy, cudalint_memmove, void*, const void*, Size)
CUDALINT_ALIAS(void*, __tsan_memmove, cudalint_memmove, void*, const void*, Size)
CUDALINT_ALIAS(void*, __tsan_memset, cudalint_memset, void*, int, Size)
CUDALINT_ALIAS(void*, cudalint_new_array, cudalint_new, Size)
CUDALINT_ALIAS(void, cudalint_delete_array, cudalint_delete, void*)
CUDALINT_ALIAS(void, cudalint_delete_sized, cudalint_delete, void*)
CUDALINT_ALIAS(void, cudalint_delete_array_sized, cudalint_delete, void*)

void cudalint_assert_fail(const char* condition, const char*, unsigned, const char*) {
  fail({"assertion", CUDALINT_CALLER}, "`%s` is false in %s", condition,
       running ? describe_running_thread().c_str() : "host code");
}

void cudalint_trap() {
  fail({"assertion", CUDALINT_CALLER}, "%s traps",
       running ? describe_running_thread().c_str() : "host code");
}

// It advances by a fixed step, so that runs repeat and loops that wait on it end.
long long cudalint_clock() {
  static long long cycles = 0;
  return cycles += 1000;
}

clock_t cudalint_library_clock() { return running ? cudalint_clock() : clock(); }
}

}  // namespace cudalint
