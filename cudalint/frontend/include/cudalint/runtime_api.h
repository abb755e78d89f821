// The runtime API.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
template <class T> cudaError_t cudaMalloc(T **, size_t);
cudaError_t cudaFree(void *), cudaDeviceSynchronize(), cudaGetLastError();
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
#pragma clang force_cuda_host_device end
