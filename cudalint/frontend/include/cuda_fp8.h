// Formats of eight bits and fewer: cuda_fp8.h, cuda_fp6.h and cuda_fp4.h.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t, __nv_fp6_storage_t, __nv_fp4_storage_t,
    __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp8x2_storage_t, __nv_fp6x2_storage_t, __nv_fp4x4_storage_t;
typedef unsigned __nv_fp8x4_storage_t, __nv_fp6x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_fp4_interpretation_t { __NV_E2M1 };

#pragma clang force_cuda_host_device begin

// These are for storage only: all that they do is convert, and only explicitly.
#define _CL_PACKED(width, format)                                                                  \
  struct __nv_##width##_##format {                                                                 \
    __nv_##width##_storage_t __x;                                                                  \
    __nv_##width##_##format() = default;                                                           \
    template <class... From> _CL_CONST explicit __nv_##width##_##format(From...);                  \
    template <class To> _CL_PURE explicit operator To() const;                                     \
  };
#define _CL_FORMAT(fp, format)                                                                     \
  _CL_PACKED(fp, format) _CL_PACKED(fp##x2, format) _CL_PACKED(fp##x4, format)
_CL_FORMAT(fp8, e4m3) _CL_FORMAT(fp8, e5m2) _CL_FORMAT(fp8, e8m0)
_CL_FORMAT(fp6, e2m3) _CL_FORMAT(fp6, e3m2) _CL_FORMAT(fp4, e2m1)
#undef _CL_FORMAT
#undef _CL_PACKED

// After the value come its format, saturation or rounding mode.
#define _CL_CONVERT(To, name, From)                                                                \
  template <class... How> _CL_CONST To __nv_cvt_##name(From, How...);
#define _CL_NARROW(fp, One, Two)                                                                   \
  _CL_CONVERT(One, float_to_##fp, float) _CL_CONVERT(Two, float2_to_##fp##x2, float2)              \
  _CL_CONVERT(One, double_to_##fp, double) _CL_CONVERT(Two, double2_to_##fp##x2, double2)          \
  _CL_CONVERT(One, halfraw_to_##fp, __half_raw)                                                    \
  _CL_CONVERT(Two, halfraw2_to_##fp##x2, __half2_raw)                                              \
  _CL_CONVERT(One, bfloat16raw_to_##fp, __nv_bfloat16_raw)                                         \
  _CL_CONVERT(Two, bfloat16raw2_to_##fp##x2, __nv_bfloat162_raw)                                   \
  _CL_CONVERT(__half_raw, fp##_to_halfraw, One) _CL_CONVERT(__half2_raw, fp##x2_to_halfraw2, Two)
_CL_NARROW(fp8, __nv_fp8_storage_t, __nv_fp8x2_storage_t)
_CL_NARROW(fp4, __nv_fp4_storage_t, __nv_fp4x2_storage_t)
#undef _CL_NARROW
#undef _CL_CONVERT
_CL_CONST __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float, __nv_saturation_t, cudaRoundMode);
_CL_CONST __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t);

#pragma clang force_cuda_host_device end
