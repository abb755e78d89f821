// The driver API, as far as code that also launches with <<<...>>> tends to use it.
#pragma once
#pragma clang system_header

#include <stdint.h>

#define CUDA_VERSION 12080
#define CUDAAPI

typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject, CUmemGenericAllocationHandle;
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUarray_st *CUarray;
typedef cudaFunction_t CUfunction;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef cudaUUID_t CUuuid;

typedef enum cudaError_enum {
  CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_NOT_INITIALIZED,
  CUDA_ERROR_NO_DEVICE, CUDA_ERROR_NOT_READY, CUDA_ERROR_UNKNOWN
} CUresult;
enum CUdevice_attribute {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
};

// Hopper's tensor memory accelerator takes one of these as a kernel parameter.
struct alignas(64) CUtensorMap { cuuint64_t opaque[16]; };
enum CUtensorMapDataType {
  CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
  CU_TENSOR_MAP_DATA_TYPE_INT32, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT64, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
};
enum CUtensorMapInterleave { CU_TENSOR_MAP_INTERLEAVE_NONE };
enum CUtensorMapSwizzle {
  CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B,
  CU_TENSOR_MAP_SWIZZLE_128B
};
enum CUtensorMapL2promotion {
  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_64B,
  CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B
};
enum CUtensorMapFloatOOBfill { CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE };

CUresult cuInit(...), cuGetErrorName(...), cuGetErrorString(...), cuDriverGetVersion(...),
    cuDeviceGet(...), cuDeviceGetCount(...), cuDeviceGetName(...), cuDeviceGetAttribute(...),
    cuDeviceTotalMem(...), cuDevicePrimaryCtxRetain(...), cuCtxCreate(...), cuCtxDestroy(...),
    cuCtxGetCurrent(...), cuCtxSetCurrent(...), cuCtxPushCurrent(...), cuCtxPopCurrent(...),
    cuCtxGetDevice(...), cuCtxSynchronize(...), cuModuleLoad(...), cuModuleLoadData(...),
    cuModuleUnload(...), cuModuleGetFunction(...), cuLaunchKernel(...), cuMemAlloc(...),
    cuMemFree(...), cuMemGetInfo(...), cuMemcpyHtoD(...), cuMemcpyDtoH(...), cuMemcpyDtoD(...),
    cuMemsetD8(...), cuMemsetD32(...), cuStreamCreate(...), cuStreamSynchronize(...),
    cuStreamDestroy(...), cuTensorMapEncodeTiled(...);
