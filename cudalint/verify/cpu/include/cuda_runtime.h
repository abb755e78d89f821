// The runtime API. Every call finishes before it returns, so streams and events order nothing.
#pragma once

#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__

#include "cudalint/host_device.h"
#include "cudalint/host_memory.h"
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

inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaThreadSynchronize() { return cudaSuccess; }
inline cudaError_t cudaDeviceReset() { return cudaSuccess; }
inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }

struct CUstream_st {};
inline cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudalint::answer(stream, new CUstream_st);
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamQuery(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}
inline cudaError_t cudaLaunchHostFunc(cudaStream_t, void (*function)(void*), void* data) {
  function(data);
  return cudaSuccess;
}

// Time on a CPU says nothing about a GPU, so each event is simply a millisecond after the last.
struct CUevent_st {
  long long milliseconds;
};
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned = 0) {
  return cudalint::answer(event, new CUevent_st{});
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return cudaEventCreate(event);
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t = 0) {
  static long long recorded = 0;
  return cudalint::answer(&event->milliseconds, ++recorded);
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return cudalint::answer(milliseconds, stop->milliseconds - start->milliseconds);
}
