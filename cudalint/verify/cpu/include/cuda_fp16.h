// Half precision.
#pragma once

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define CUDALINT_HALF __half
#define CUDALINT_HALF2 __half2
#define CUDALINT_HALF_RAW __half_raw
#define CUDALINT_HALF2_RAW __half2_raw
#define CUDALINT_HALF_OTHER __nv_bfloat16
#define CUDALINT_HALF_FORMAT cudalint::values::binary16
#define CUDALINT_HALF_NAME(before, after) before##half##after
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define CUDALINT_HALF_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUDALINT_HALF_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUDALINT_HALF2_OPERATORS
#endif
#include "cudalint/half_family.h"

CUDALINT_LAZY __half2 __half2half2(__half a) { return {a, a}; }

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
