// cuFFT. Kernels use its element types, and its callbacks are device functions.
#pragma once
#pragma clang system_header

#include <cuComplex.h>

#define _CUFFT_H_
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef cufftComplex (*cufftCallbackLoadC)(void *, size_t, void *, void *);
typedef void (*cufftCallbackStoreC)(void *, size_t, cufftComplex, void *, void *);
typedef enum cufftResult_t {
  CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA, CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR,
  CUFFT_NO_WORKSPACE, CUFFT_NOT_IMPLEMENTED, CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED,
  CUFFT_MISSING_DEPENDENCY, CUFFT_NVRTC_FAILURE, CUFFT_NVJITLINK_FAILURE, CUFFT_NVSHMEM_FAILURE
} cufftResult;
typedef enum cufftType_t {
  CUFFT_R2C, CUFFT_C2R, CUFFT_C2C, CUFFT_D2Z, CUFFT_Z2D, CUFFT_Z2Z
} cufftType;

cufftResult cufftCreate(...), cufftDestroy(...), cufftSetStream(...), cufftPlan1d(...),
    cufftPlan2d(...), cufftPlan3d(...), cufftPlanMany(...), cufftMakePlan1d(...),
    cufftMakePlan2d(...), cufftMakePlan3d(...), cufftMakePlanMany(...), cufftExecC2C(...),
    cufftExecR2C(...), cufftExecC2R(...), cufftExecZ2Z(...), cufftExecD2Z(...), cufftExecZ2D(...);

// cufftXt.h: several GPUs, and callbacks.
struct cudaXtDesc { int nGPUs, GPUs[64]; void *data[64]; size_t size[64]; };
struct cudaLibXtDesc { cudaXtDesc *descriptor; };
enum cufftXtSubFormat { CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE_SHUFFLED };
enum cufftXtCopyType {
  CUFFT_COPY_HOST_TO_DEVICE, CUFFT_COPY_DEVICE_TO_HOST, CUFFT_COPY_DEVICE_TO_DEVICE
};
enum cufftXtCallbackType { CUFFT_CB_LD_COMPLEX, CUFFT_CB_ST_COMPLEX };
cufftResult cufftXtSetGPUs(...), cufftXtMalloc(...), cufftXtFree(...), cufftXtMemcpy(...),
    cufftXtMakePlanMany(...), cufftXtExec(...), cufftXtExecDescriptorC2C(...),
    cufftXtSetCallback(...);
