#include <cassert>

enum Deed { COPY, ADD, MISALIGN, ASSERT, SPIN };

__global__ void misbehave(float* out, const float* in, Deed deed, long long at) {
  if (deed == COPY) out[at] = in[at];
  if (deed == ADD) out[at] += in[0];
  if (deed == MISALIGN) *reinterpret_cast<float*>(reinterpret_cast<char*>(out) + at) = 1;
  assert(deed != ASSERT);
  if (deed == SPIN)
    while (*static_cast<const volatile float*>(in) != -1) {}
}
