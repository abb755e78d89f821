// Allocation and copies. Asynchronous calls finish before they return.
#pragma once

#include "launch.h"

namespace cudalint {

// A program may lower it, to see how it copes with an allocation that fails.
inline size_t largest_allocation = ~size_t(0);

CUDALINT_INLINE cudaError_t allocate(void** pointer, size_t bytes) {
  *pointer = bytes && bytes <= largest_allocation ? cudalint_allocate(bytes) : nullptr;
  return remembered(*pointer || !bytes ? cudaSuccess : cudaErrorMemoryAllocation);
}

template <class T> char* symbol_bytes(const T& symbol) {
  return (char*)__builtin_addressof(symbol);
}

}  // namespace cudalint

#define CUDALINT_ALLOCATOR(name, ...)                                                              \
  template <class T> CUDALINT_INLINE cudaError_t name(T** pointer, size_t bytes, ##__VA_ARGS__) {  \
    return cudalint::allocate((void**)pointer, bytes);                                             \
  }
CUDALINT_ALLOCATOR(cudaMalloc)
CUDALINT_ALLOCATOR(cudaMallocAsync, cudaStream_t)
CUDALINT_ALLOCATOR(cudaMallocManaged, unsigned = cudaMemAttachGlobal)
CUDALINT_ALLOCATOR(cudaMallocHost, unsigned = 0)
CUDALINT_ALLOCATOR(cudaHostAlloc, unsigned)
#undef CUDALINT_ALLOCATOR

template <class T>
CUDALINT_INLINE cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width,
                                            size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(pointer, *pitch * height);
}

template <class T> cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned) {
  *device = static_cast<T*>(host);
  return cudaSuccess;
}

inline cudaError_t cudaFree(void* pointer) {
  return cudalint::remembered(!pointer || cudalint_release(pointer) ? cudaSuccess
                                                                    : cudaErrorInvalidValue);
}
inline cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }
inline cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }

CUDALINT_INLINE cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from,
                                         size_t from_pitch, size_t width, size_t height,
                                         cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDefault) cudalint::catch_up();
  if (!width || !height) return cudaSuccess;
  if (width > to_pitch || width > from_pitch)
    return cudalint::remembered(cudaErrorInvalidPitchValue);
  const bool is_to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool is_from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (!cudalint_check_range(to, (height - 1) * to_pitch + width, is_to_device) ||
      !cudalint_check_range(from, (height - 1) * from_pitch + width, is_from_device))
    return cudalint::remembered(cudaErrorInvalidValue);
  for (size_t row = 0; row < height; ++row)
    memmove((char*)to + row * to_pitch, (const char*)from + row * from_pitch, width);
  return cudaSuccess;
}

CUDALINT_INLINE cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width,
                                         size_t height) {
  if (!width || !height) return cudaSuccess;
  if (!cudalint_check_range(to, (height - 1) * pitch + width, true))
    return cudalint::remembered(cudaErrorInvalidValue);
  for (size_t row = 0; row < height; ++row) memset((char*)to + row * pitch, value, width);
  return cudaSuccess;
}

CUDALINT_INLINE cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

CUDALINT_INLINE cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return cudaMemset2D(to, bytes, value, bytes, 1);
}

CUDALINT_INLINE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                            cudaMemcpyKind kind, cudaStream_t = 0) {
  return cudaMemcpy(to, from, bytes, kind);
}

CUDALINT_INLINE cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                              size_t from_pitch, size_t width, size_t height,
                                              cudaMemcpyKind kind, cudaStream_t = 0) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

CUDALINT_INLINE cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t = 0) {
  return cudaMemset(to, value, bytes);
}

template <class T>
CUDALINT_INLINE cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes,
                                               size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                               cudaStream_t = 0) {
  return cudaMemcpy(cudalint::symbol_bytes(symbol) + offset, from, bytes, kind);
}
#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol

template <class T>
CUDALINT_INLINE cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes,
                                                 size_t offset = 0,
                                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                 cudaStream_t = 0) {
  return cudaMemcpy(to, cudalint::symbol_bytes(symbol) + offset, bytes, kind);
}
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol

template <class T> cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  *address = cudalint::symbol_bytes(symbol);
  return cudaSuccess;
}

template <class T> cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  *bytes = sizeof symbol;
  return cudaSuccess;
}
