// Formats of eight bits and fewer: what the toolkit has in cuda_fp8.h, cuda_fp6.h and cuda_fp4.h.
#pragma once

#include "cudalint/narrow_types.h"

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };
enum __nv_fp4_interpretation_t { __NV_E2M1 };

CUDALINT_LAZY __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturate,
                                                        __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? cudalint::values::E4m3Codec::pack(x, saturate)
                             : cudalint::values::E5m2Codec::pack(x, saturate);
}
CUDALINT_LAZY __nv_fp6_storage_t __nv_cvt_double_to_fp6(double x, __nv_fp6_interpretation_t format,
                                                        cudaRoundMode mode) {
  return format == __NV_E2M3 ? cudalint::values::E2m3Codec::pack(x, true, mode)
                             : cudalint::values::E3m2Codec::pack(x, true, mode);
}
CUDALINT_LAZY __nv_fp4_storage_t __nv_cvt_double_to_fp4(double x, __nv_fp4_interpretation_t,
                                                        cudaRoundMode mode) {
  return cudalint::values::E2m1Codec::pack(x, true, mode);
}
CUDALINT_LAZY __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturate,
                                                         cudaRoundMode mode) {
  return cudalint::values::ScaleCodec::pack(x, saturate, mode);
}

CUDALINT_LAZY __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t code,
                                                 __nv_fp8_interpretation_t format) {
  return __float2half(format == __NV_E4M3 ? cudalint::values::E4m3Codec::unpack(code)
                                          : cudalint::values::E5m2Codec::unpack(code));
}
CUDALINT_LAZY __half_raw __nv_cvt_fp6_to_halfraw(__nv_fp6_storage_t code,
                                                 __nv_fp6_interpretation_t format) {
  return __float2half(format == __NV_E2M3 ? cudalint::values::E2m3Codec::unpack(code)
                                          : cudalint::values::E3m2Codec::unpack(code));
}
CUDALINT_LAZY __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t code,
                                                 __nv_fp4_interpretation_t) {
  return __float2half(cudalint::values::E2m1Codec::unpack(code));
}
CUDALINT_LAZY __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t code) {
  return __float2bfloat16(cudalint::values::ScaleCodec::unpack(code));
}
CUDALINT_LAZY __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t codes) {
  return {__nv_cvt_e8m0_to_bf16raw(codes & 0xff).x, __nv_cvt_e8m0_to_bf16raw(codes >> 8).x};
}

// The other sources go through double. `First` and `Second` are the types of the two options.
#define CUDALINT_SOURCE(one, two, T, T2, to, Two, width, First, Second)                            \
  CUDALINT_LAZY unsigned char __nv_cvt_##one##_to_##to(T x, First first, Second second) {          \
    return __nv_cvt_double_to_##to(cudalint::values::widened(x), first, second);                   \
  }                                                                                                \
  CUDALINT_SOURCE_PAIR(two, T2, to, Two, width, First, Second)
#define CUDALINT_SOURCE_PAIR(two, T2, to, Two, width, First, Second)                               \
  CUDALINT_LAZY Two __nv_cvt_##two##_to_##to##x2(T2 pair, First first, Second second) {            \
    return __nv_cvt_double_to_##to(cudalint::values::widened(pair.x), first, second) |             \
           __nv_cvt_double_to_##to(cudalint::values::widened(pair.y), first, second) << width;     \
  }
// The raw types convert to the types that these take.
#define CUDALINT_SOURCES(bfloat16_pair, ...)                                                       \
  CUDALINT_SOURCE_PAIR(double2, double2, __VA_ARGS__)                                              \
  CUDALINT_SOURCE(float, float2, float, float2, __VA_ARGS__)                                       \
  CUDALINT_SOURCE(halfraw, halfraw2, __half, __half2, __VA_ARGS__)                                 \
  CUDALINT_SOURCE(bfloat16raw, bfloat16_pair, __nv_bfloat16, __nv_bfloat162, __VA_ARGS__)
#define CUDALINT_TO_HALF2(fp, width)                                                               \
  CUDALINT_LAZY __half2_raw __nv_cvt_##fp##x2_to_halfraw2(__nv_##fp##x2_storage_t codes,           \
                                                          __nv_##fp##_interpretation_t format) {   \
    return {__nv_cvt_##fp##_to_halfraw(codes & 0xff, format).x,                                    \
            __nv_cvt_##fp##_to_halfraw(codes >> width, format).x};                                 \
  }

CUDALINT_SOURCES(bfloat16raw2, fp8, __nv_fp8x2_storage_t, 8, __nv_saturation_t,
                 __nv_fp8_interpretation_t)
CUDALINT_SOURCES(bfloat16raw2, fp6, __nv_fp6x2_storage_t, 8, __nv_fp6_interpretation_t,
                 cudaRoundMode)
CUDALINT_SOURCES(bfloat16raw2, fp4, __nv_fp4x2_storage_t, 4, __nv_fp4_interpretation_t,
                 cudaRoundMode)
CUDALINT_SOURCES(bfloat162raw, e8m0, __nv_fp8x2_storage_t, 8, __nv_saturation_t, cudaRoundMode)
CUDALINT_TO_HALF2(fp8, 8)
CUDALINT_TO_HALF2(fp6, 8)
CUDALINT_TO_HALF2(fp4, 4)

#undef CUDALINT_SOURCE
#undef CUDALINT_SOURCE_PAIR
#undef CUDALINT_SOURCES
#undef CUDALINT_TO_HALF2
