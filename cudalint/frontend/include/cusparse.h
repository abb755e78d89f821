// cuSPARSE: its handles and the generic API.
#pragma once
#pragma clang system_header

#include <cuComplex.h>
#include <cuda_fp16.h>

#define CUSPARSEAPI

typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseMatDescr *cusparseMatDescr_t;
typedef struct cusparseSpMatDescr *cusparseSpMatDescr_t;
typedef struct cusparseDnMatDescr *cusparseDnMatDescr_t;
typedef struct cusparseDnVecDescr *cusparseDnVecDescr_t;
enum cusparseStatus_t {
  CUSPARSE_STATUS_SUCCESS, CUSPARSE_STATUS_NOT_INITIALIZED, CUSPARSE_STATUS_ALLOC_FAILED,
  CUSPARSE_STATUS_INVALID_VALUE, CUSPARSE_STATUS_ARCH_MISMATCH, CUSPARSE_STATUS_MAPPING_ERROR,
  CUSPARSE_STATUS_EXECUTION_FAILED, CUSPARSE_STATUS_INTERNAL_ERROR,
  CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, CUSPARSE_STATUS_NOT_SUPPORTED
};
enum cusparseOperation_t { CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE };
enum cusparseIndexBase_t { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE };
enum cusparseIndexType_t { CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I };
enum cusparseMatrixType_t { CUSPARSE_MATRIX_TYPE_GENERAL, CUSPARSE_MATRIX_TYPE_SYMMETRIC };
enum cusparseOrder_t { CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW };
enum cusparsePointerMode_t { CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE };
enum cusparseSpMVAlg_t { CUSPARSE_SPMV_ALG_DEFAULT };
enum cusparseSpMMAlg_t { CUSPARSE_SPMM_ALG_DEFAULT };

const char *cusparseGetErrorString(cusparseStatus_t);
cusparseStatus_t cusparseCreate(...), cusparseDestroy(...), cusparseSetStream(...),
    cusparseSetPointerMode(...), cusparseCreateMatDescr(...), cusparseDestroyMatDescr(...),
    cusparseSetMatType(...), cusparseSetMatIndexBase(...), cusparseCreateCsr(...),
    cusparseCreateCoo(...), cusparseCreateDnVec(...), cusparseCreateDnMat(...),
    cusparseDestroySpMat(...), cusparseDestroyDnVec(...), cusparseDestroyDnMat(...),
    cusparseSpMV(...), cusparseSpMV_bufferSize(...), cusparseSpMM(...),
    cusparseSpMM_bufferSize(...);
