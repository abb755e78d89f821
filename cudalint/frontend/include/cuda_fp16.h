// Half precision.
#pragma once
#pragma clang system_header

#include "cudalint/half_family.h"

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#pragma clang force_cuda_host_device begin
_CL_HALF_FAMILY(__half, __half2, half)
#pragma clang force_cuda_host_device end

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
