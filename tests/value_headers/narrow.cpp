// The formats of eight bits and fewer.
#include <cuda_fp8.h>

#include "check.h"

static_assert(sizeof(__nv_fp8_e4m3) == 1 && alignof(__nv_fp8x4_e5m2) == 4);
static_assert(!std::is_convertible_v<float, __nv_fp8_e4m3>);

int main() {
  CHECK(__nv_fp8_e4m3(1).__x == 0x38 && __nv_fp8_e5m2(half(-1)).__x == 0xbc);
  CHECK(float(__nv_fp8_e4m3(1e9f)) == 448 && float(__nv_fp8_e5m2(INFINITY)) == 57344);
  CHECK(int(__nv_fp8_e4m3(17.0)) == 16 && float(__nv_fp8_e4m3(0x1p-9)) == 0x1p-9f);
  CHECK(__nv_cvt_float_to_fp8(-1e9f, __NV_NOSAT, __NV_E4M3) == 0xff);
  CHECK(__nv_cvt_float_to_fp8(1e9f, __NV_NOSAT, __NV_E5M2) == 0x7c);
  CHECK(__nv_cvt_float2_to_fp8x2({1, 2}, __NV_SATFINITE, __NV_E4M3) == 0x4038);
  CHECK(__nv_cvt_halfraw_to_fp8(__half_raw{0x3c00}, __NV_NOSAT, __NV_E5M2) == 0x3c);
  CHECK(__nv_cvt_fp8x2_to_halfraw2(0x4038, __NV_E4M3).y == 0x4000);
  CHECK(float4(__nv_fp8x4_e4m3(make_float4(1, 2, 3, 4))).w == 4);
  CHECK(half2(__nv_fp8x2_e5m2(half2(1, 2))) == half2(1, 2));
  CHECK(float(__nv_fp8_e8m0(-3.f)) == 4 && __nv_cvt_e8m0_to_bf16raw(0).x == 0x40);
  CHECK(__nv_fp4x2_e2m1(make_float2(0.5f, -100)).__x == 0xf1 && float(__nv_fp6_e3m2(99)) == 28);
  return failures;
}
