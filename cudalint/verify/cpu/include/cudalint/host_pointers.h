// Which allocation a pointer is into, from the runtime and from the two driver calls that say so.
#pragma once

#include "host_device.h"

namespace cudalint {

inline int address_range(Word* base, size_t* bytes, Word pointer) {
  *base = (Word)cudalint_allocation_of((const void*)pointer, bytes);
  return *base ? cudaSuccess : cudaErrorInvalidValue;
}

inline int pointer_attribute(void* value, int attribute, Word pointer) {
  constexpr int range_size = 12;
  Word base;
  return attribute == range_size ? address_range(&base, (size_t*)value, pointer)
                                 : cudaErrorInvalidValue;
}

}  // namespace cudalint

// Every allocation passes for memory of the current device, even one that is managed or pinned.
inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* pointer) {
  size_t bytes;
  if (!cudalint_allocation_of(pointer, &bytes))
    return cudalint::answer(found, cudaPointerAttributes{cudaMemoryTypeUnregistered, -2});
  return cudalint::answer(
      found, cudaPointerAttributes{cudaMemoryTypeDevice, cudalint::current_device, (void*)pointer});
}

inline cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                                    unsigned long long) {
  *function = nullptr;
  if (!__builtin_strcmp(name, "cuMemGetAddressRange")) *function = (void*)cudalint::address_range;
  if (!__builtin_strcmp(name, "cuPointerGetAttribute"))
    *function = (void*)cudalint::pointer_attribute;
  return cudaSuccess;
}
