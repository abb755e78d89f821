// cuRAND's host API.
#pragma once
#pragma clang system_header

#define CURAND_H_

typedef struct curandGenerator_st *curandGenerator_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
typedef enum curandStatus {
  CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH, CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE, CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH, CURAND_STATUS_INTERNAL_ERROR
} curandStatus_t;
typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A,
  CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10,
  CURAND_RNG_QUASI_DEFAULT, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64
} curandRngType_t;
enum curandOrdering_t { CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_QUASI_DEFAULT };
enum curandDirectionVectorSet_t {
  CURAND_DIRECTION_VECTORS_32_JOEKUO6, CURAND_DIRECTION_VECTORS_64_JOEKUO6
};

curandStatus_t curandCreateGenerator(...), curandCreateGeneratorHost(...),
    curandDestroyGenerator(...), curandSetStream(...), curandSetPseudoRandomGeneratorSeed(...),
    curandSetGeneratorOffset(...), curandSetGeneratorOrdering(...),
    curandSetQuasiRandomGeneratorDimensions(...), curandGenerate(...), curandGenerateUniform(...),
    curandGenerateUniformDouble(...), curandGenerateNormal(...), curandGenerateNormalDouble(...),
    curandGenerateLogNormal(...), curandGeneratePoisson(...), curandGetDirectionVectors32(...),
    curandGetDirectionVectors64(...);
