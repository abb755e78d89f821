// The runtime API. Every call finishes before it returns, so streams and events order nothing.
#pragma once

#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__

#include "cudalint/host_device.h"
#include "cudalint/host_memory.h"
#include "cudalint/host_pointers.h"
#include "cudalint/host_streams.h"
#include "cudalint/launch.h"

inline cudaError_t cudaPeekAtLastError() { return cudalint::last_error; }
inline cudaError_t cudaGetLastError() { return std::exchange(cudalint::last_error, cudaSuccess); }

inline const char* cudaGetErrorName(cudaError_t error) {
#define CUDALINT_NAME(name, value, text)                                                           \
  if (error == name) return #name;
  CUDALINT_ERRORS(CUDALINT_NAME)
#undef CUDALINT_NAME
  return "unrecognized error code";
}

inline const char* cudaGetErrorString(cudaError_t error) {
#define CUDALINT_TEXT(name, value, text)                                                           \
  if (error == name) return text;
  CUDALINT_ERRORS(CUDALINT_TEXT)
#undef CUDALINT_TEXT
  return cudaGetErrorName(error);
}

inline cudaError_t cudaDeviceSynchronize() { return cudalint::catch_up(); }
inline cudaError_t cudaThreadSynchronize() { return cudalint::catch_up(); }
inline cudaError_t cudaDeviceReset() { return cudaSuccess; }
inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
