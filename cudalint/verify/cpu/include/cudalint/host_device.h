// Questions about the device. It is a small one, so that grids sized to fill it stay small too.
#pragma once

#include "launch.h"

namespace cudalint {

// A program may raise the count, to see how it copes with several. They all share one memory.
inline int device_count = 1, current_device = 0;

inline cudaError_t require_device(int device) {
  return remembered(device < 0 || device >= device_count ? cudaErrorInvalidDevice : cudaSuccess);
}

inline cudaDeviceProp device_properties() {
  cudaDeviceProp device{"cudalint CPU device"};
  device.totalGlobalMem = size_t(4) << 30;
  device.totalConstMem = 64 << 10;
  device.sharedMemPerBlock = default_shared_bytes;
  device.sharedMemPerBlockOptin = cudalint_max_shared_bytes();
  device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin + 1024;
  device.major = __CUDA_ARCH__ / 100;
  device.minor = __CUDA_ARCH__ / 10 % 10;
  device.multiProcessorCount = 4;
  device.warpSize = 32;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = 1024;
  device.maxThreadsDim[2] = 64;
  device.maxThreadsPerMultiProcessor = 2048;
  device.maxBlocksPerMultiProcessor = 32;
  device.maxGridSize[0] = INT_MAX;
  device.maxGridSize[1] = device.maxGridSize[2] = 65535;
  device.clockRate = device.memoryClockRate = 1'000'000;
  device.memoryBusWidth = 128;
  device.l2CacheSize = 1 << 20;
  device.asyncEngineCount = device.canMapHostMemory = device.concurrentKernels = 1;
  device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess = 1;
  device.cooperativeLaunch = 1;
  return device;
}

// Negative for one that does not exist.
inline int device_attribute(cudaDeviceAttr attribute) {
  const cudaDeviceProp device = device_properties();
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return device.sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return device.totalConstMem;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrComputeMode: return device.computeMode;
    case cudaDevAttrClockRate: return device.clockRate;
    case cudaDevAttrIntegrated: return device.integrated;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.sharedMemPerMultiprocessor;
    case cudaDevAttrCooperativeLaunch: return device.cooperativeLaunch;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.sharedMemPerBlockOptin;
  }
  return -1;
}

template <class T, class Value> cudaError_t answer(T* to, Value value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace cudalint

inline cudaError_t cudaGetDeviceCount(int* count) {
  return cudalint::answer(count, cudalint::device_count);
}
inline cudaError_t cudaGetDevice(int* device) {
  return cudalint::answer(device, cudalint::current_device);
}
inline cudaError_t cudaSetDevice(int device) {
  const cudaError_t error = cudalint::require_device(device);
  return error ? error : cudalint::answer(&cudalint::current_device, device);
}
inline cudaError_t cudaRuntimeGetVersion(int* version) {
  return cudalint::answer(version, CUDART_VERSION);
}
inline cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = cudalint::device_properties();
  return cudalint::require_device(device);
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  *value = cudalint::device_attribute(attribute);
  return *value < 0 ? cudalint::remembered(cudaErrorInvalidValue)
                    : cudalint::require_device(device);
}

inline cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return cudalint::answer(free, *total = cudalint::device_properties().totalGlobalMem);
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (size_t(value) > cudalint_max_shared_bytes())
    return cudalint::remembered(cudaErrorInvalidValue);
  cudalint_allow_shared_bytes((const void*)kernel, value);
  return cudaSuccess;
}

// Registers, static shared memory and `__launch_bounds__` are not known.
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  *attributes = {};
  attributes->maxThreadsPerBlock = cudalint::device_properties().maxThreadsPerBlock;
  attributes->maxDynamicSharedSizeBytes = cudalint_allowed_shared_bytes((const void*)kernel);
  return cudaSuccess;
}

template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel*, cudaFuncCache) {
  return cudaSuccess;
}
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }

// Registers and static shared memory are not known, so only threads and dynamic memory limit it.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int threads,
                                                          size_t shared_bytes) {
  if (threads <= 0) return cudalint::remembered(cudaErrorInvalidValue);
  const cudaDeviceProp device = cudalint::device_properties();
  if (threads > device.maxThreadsPerBlock) return cudalint::answer(blocks, 0);
  const int by_threads = device.maxThreadsPerMultiProcessor / ((threads + 31) / 32 * 32);
  const int by_memory = device.sharedMemPerMultiprocessor / (shared_bytes + 1024);
  return cudalint::answer(blocks,
                          min(device.maxBlocksPerMultiProcessor, min(by_threads, by_memory)));
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel,
                                               size_t shared_bytes = 0, int max_threads = 0) {
  const cudaDeviceProp device = cudalint::device_properties();
  *threads =
      max_threads > 0 ? min(max_threads, device.maxThreadsPerBlock) : device.maxThreadsPerBlock;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes);
  return cudalint::answer(blocks, *blocks * device.multiProcessorCount);
}
