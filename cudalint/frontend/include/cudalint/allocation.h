// Read after the prelude, and never precompiled with it: clang would crash on a later `delete`.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin
void *operator new(size_t, void *) noexcept;
void *operator new[](size_t, void *) noexcept;
#pragma clang force_cuda_host_device end

// Clang declares these for the host by itself.
__device__ void *operator new(size_t), *operator new[](size_t);
__device__ void operator delete(void *) noexcept, operator delete[](void *) noexcept;
