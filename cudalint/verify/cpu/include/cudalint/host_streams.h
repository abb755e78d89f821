// Streams and events. Work is done at once, but the host learns of that only when it waits or asks.
#pragma once

#include "host_device.h"

struct CUstream_st {
  bool is_capturing = false;
};

struct CUevent_st {
  cudalint::Word serial, work_done;
};

namespace cudalint {

// Null for a default stream.
inline CUstream_st* created(cudaStream_t stream) {
  return stream == cudaStreamLegacy || stream == cudaStreamPerThread ? nullptr : stream;
}

}  // namespace cudalint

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
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudalint::catch_up(); }
inline cudaError_t cudaStreamQuery(cudaStream_t) { return cudalint::catch_up(); }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}
inline cudaError_t cudaLaunchHostFunc(cudaStream_t, void (*function)(void*), void* data) {
  function(data);
  return cudaSuccess;
}

// Only the status is kept. What is captured runs at once, and there is no graph to launch.
inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (!cudalint::created(stream)) return cudalint::remembered(cudaErrorInvalidValue);
  return cudalint::answer(&stream->is_capturing, true);
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (!cudalint::created(stream)) return cudalint::remembered(cudaErrorInvalidValue);
  stream->is_capturing = false;
  return cudalint::answer(graph, nullptr);
}
inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const bool is_capturing = cudalint::created(stream) && stream->is_capturing;
  return cudalint::answer(
      status, is_capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
}
inline cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  static cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  return cudalint::answer(mode, std::exchange(current, *mode));
}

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
  return cudalint::answer(event, CUevent_st{++cudalint::events_recorded, cudalint_work_done()});
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->serial > cudalint::events_seen) cudalint::events_seen = event->serial;
  return cudaSuccess;
}

// An event that the host has not waited for is not ready the first time that it asks.
inline cudaError_t cudaEventQuery(cudaEvent_t event) {
  const bool is_ready = event->serial <= cudalint::events_seen;
  cudaEventSynchronize(event);
  return is_ready ? cudaSuccess : cudaErrorNotReady;
}

// Time on a CPU says nothing about a GPU, so this is a nanosecond for each event and unit of work.
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  const long long units = stop->serial + stop->work_done - start->serial - start->work_done;
  return cudalint::answer(milliseconds, units * 1e-6);
}
