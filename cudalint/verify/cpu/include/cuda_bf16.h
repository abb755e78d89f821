// The bfloat16 format.
#pragma once

#include "cuda_fp16.h"

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define CUDALINT_HALF __nv_bfloat16
#define CUDALINT_HALF2 __nv_bfloat162
#define CUDALINT_HALF_RAW __nv_bfloat16_raw
#define CUDALINT_HALF2_RAW __nv_bfloat162_raw
#define CUDALINT_HALF_OTHER __half
#define CUDALINT_HALF_FORMAT cudalint::values::brain16
#define CUDALINT_HALF_NAME(before, after) before##bfloat16##after
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define CUDALINT_HALF_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define CUDALINT_HALF_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define CUDALINT_HALF2_OPERATORS
#endif
#include "cudalint/half_family.h"

CUDALINT_LAZY __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

#ifndef __CUDA_NO_HALF_CONVERSIONS__
CUDALINT_VALUE __half::__half(__nv_bfloat16 other) : __half(__bfloat162float(other)) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
CUDALINT_VALUE __nv_bfloat16::__nv_bfloat16(__half other) : __nv_bfloat16(__half2float(other)) {}
#endif

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
