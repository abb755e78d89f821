// What a program may define and include next to the headers.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>

#define __CUDA_NO_HALF_OPERATORS__
#include <cuComplex.h>
#include <cuda_fp16.h>
#include <math.h>
#include <math_constants.h>
#include <vector_functions.h>
#include <vector_types.h>

#include "check.h"

using namespace std;

inline int max(int, int) { return 42; }
inline float rsqrtf(float) { return 42; }
inline int2 min(int2 a, int2 b) { return {min(a.x, b.x), min(a.y, b.y)}; }
inline float lerp(float a, float b, float t) { return 3 * (a + t * (b - a)); }
inline float clamp(float x, float low, float high) { return max(low, min(x, high)); }
inline float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
inline half operator+(const half &, const half &) { return 42; }

int main() {
  CHECK(max(1, 2) == 42 && std::max(1, 2) == 2 && max<long>(1, 2u) == 2 && max({1, 3, 2}) == 3);
  CHECK(rsqrtf(1) == 42 && min(int2{1, 5}, int2{2, 3}).y == 3 && min(2.f, 1.0) == 1);
  CHECK(lerp(0.f, 2.f, 0.5f) == 3 && std::lerp(0.f, 2.f, 0.5f) == 1);
  CHECK(clamp(5.f, 0.f, 1.f) == 1 && int(half(1) + half(1)) == 42);
  CHECK(abs(complex<float>(3, 4)) == 5 && std::sqrtf(4) == 2 && CUDART_PI == M_PI);

  cuComplex a = make_cuComplex(1, 2), b = make_cuComplex(3, 4);
  CHECK((a + b).y == 6 && cuCrealf(cuCmulf(a, b)) == -5 && cuCabsf(b) == 5);
  CHECK_CLOSE(cuCdivf(a, b).x, 0.44f);
  CHECK_CLOSE(cuCdiv({3e300, 0}, {0, 1e300}).y, -3.0);
  return failures;
}
