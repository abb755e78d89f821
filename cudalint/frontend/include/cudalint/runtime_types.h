// Types of the runtime API.
#pragma once
#pragma clang system_header

enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
