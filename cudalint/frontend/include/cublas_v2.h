// cuBLAS and cuBLASLt: enough for the host code around a launch to stay well typed.
#pragma once
#pragma clang system_header

#include <cuComplex.h>
#include <cuda_bf16.h>

#define CUBLAS_API_H_

typedef struct cublasContext *cublasHandle_t;
enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED,
  CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR,
  CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT, CUBLAS_GEMM_DFALT, CUBLAS_GEMM_DEFAULT_TENSOR_OP };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_TF32_TENSOR_OP_MATH };
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_32I
};
typedef cudaDataType cublasDataType_t;

const char *cublasGetStatusString(cublasStatus_t), *cublasGetStatusName(cublasStatus_t);
cublasStatus_t cublasCreate(...), cublasDestroy(...), cublasSetStream(...), cublasGetStream(...),
    cublasSetMathMode(...), cublasSetPointerMode(...), cublasSetWorkspace(...),
    cublasSetVector(...), cublasGetVector(...), cublasSetMatrix(...), cublasGetMatrix(...),
    cublasHgemm(...), cublasGemmEx(...), cublasGemmBatchedEx(...), cublasGemmStridedBatchedEx(...),
    cublasIsamax(...), cublasIdamax(...);

#define _CL_BLAS(name)                                                                             \
  cublasStatus_t cublasS##name(...), cublasD##name(...), cublasC##name(...), cublasZ##name(...);
_CL_BLAS(axpy) _CL_BLAS(copy) _CL_BLAS(dot) _CL_BLAS(nrm2) _CL_BLAS(asum) _CL_BLAS(scal)
_CL_BLAS(swap) _CL_BLAS(gemv) _CL_BLAS(ger) _CL_BLAS(gemm) _CL_BLAS(geam) _CL_BLAS(syrk)
_CL_BLAS(trsm) _CL_BLAS(trsmBatched) _CL_BLAS(gemmBatched) _CL_BLAS(gemmStridedBatched)
_CL_BLAS(getrfBatched) _CL_BLAS(getriBatched)
#undef _CL_BLAS

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t;
struct cublasLtMatmulAlgo_t { uint64_t data[8]; };
struct cublasLtMatmulHeuristicResult_t { cublasLtMatmulAlgo_t algo; size_t workspaceSize; };
enum cublasLtEpilogue_t {
  CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_BIAS,
  CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS,
  CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU,
  CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB
};
enum {
  CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB,
  CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
  CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
};
cublasStatus_t cublasLtCreate(...), cublasLtDestroy(...), cublasLtMatmul(...),
    cublasLtMatmulAlgoGetHeuristic(...);
#define _CL_DESCRIPTOR(name)                                                                       \
  cublasStatus_t name##Create(...), name##Destroy(...), name##SetAttribute(...);
_CL_DESCRIPTOR(cublasLtMatmulDesc) _CL_DESCRIPTOR(cublasLtMatrixLayout)
_CL_DESCRIPTOR(cublasLtMatmulPreference)
#undef _CL_DESCRIPTOR
