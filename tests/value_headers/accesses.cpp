// Built with -fsanitize=thread and linked with access_hooks.cpp: an operand in memory is accessed
// once and as a whole.
#include <cuda_fp8.h>

#include "check.h"

extern "C" void watch(const void *start, size_t size);
extern "C" bool saw(const char *accesses);

struct Memory {
  half h[3];
  half2 pair[2];
  __nv_fp8x4_e4m3 quad;
  float f[2];
} memory;
float4 sink;

#define CHECK_ACCESSES(statement, expected)                                                        \
  watch(&memory, sizeof memory);                                                                   \
  statement;                                                                                       \
  CHECK(saw(expected))

int main() {
  CHECK_ACCESSES(memory.h[0] = memory.h[1] * memory.h[2], "r2 r2 w2 ");
  CHECK_ACCESSES(memory.h[0] += half(1), "r2 w2 ");
  CHECK_ACCESSES(memory.h[0] = 1.5f, "w2 ");
  CHECK_ACCESSES(sink.x = memory.h[0], "r2 ");
  CHECK_ACCESSES(memory.pair[0] = __hneg2(memory.pair[1]), "r4 w4 ");
  CHECK_ACCESSES(sink = float4(memory.quad), "r4 ");
  CHECK_ACCESSES(sincosf(sink.x, &memory.f[0], &memory.f[1]), "w4 w4 ");
  CHECK_ACCESSES(sink.x = modff(sink.y, &memory.f[0]), "w4 ");
  return failures;
}
