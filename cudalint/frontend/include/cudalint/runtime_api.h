// The runtime API, with the calls that newer toolkits have removed. Where the analysis has no use
// for a call's arguments and their types are obscure, it is declared to take anything.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin

// Clang turns <<<...>>> into a call to one of these, depending on the toolkit that it assumes.
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t = 0);

// Launches. A `Kernel` is a kernel or its address cast to void *.
template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel *, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                             cudaStream_t = 0);
template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel *, dim3 grid, dim3 block, void **arguments,
                                        size_t shared = 0, cudaStream_t = 0);
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *, void (*)(Parameters...),
                               Arguments &&...);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *, void **);
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *);
void cudaGridDependencySynchronize(), cudaTriggerProgrammaticLaunchCompletion();

template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, int);
template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *);
template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel *, cudaFuncCache);
template <class Kernel> cudaError_t cudaFuncSetSharedMemConfig(Kernel *, cudaSharedMemConfig);
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, Kernel, int block, size_t shared);
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *, Kernel, int, size_t, int);
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, Kernel, size_t = 0, int = 0);
template <class Kernel, class Fn>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *, int *, Kernel, Fn, int = 0);
template <class Kernel>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *, Kernel, int, int);

// Errors and devices.
const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
cudaError_t cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize(), cudaDeviceReset(),
    cudaThreadSynchronize(), cudaThreadExit(), cudaProfilerStart(), cudaProfilerStop(),
    cudaGetDevice(int *), cudaSetDevice(int), cudaGetDeviceCount(int *),
    cudaSetDeviceFlags(unsigned), cudaGetDeviceFlags(unsigned *),
    cudaGetDeviceProperties(cudaDeviceProp *, int), cudaChooseDevice(int *, const cudaDeviceProp *),
    cudaDeviceGetAttribute(int *, cudaDeviceAttr, int), cudaDeviceGetPCIBusId(char *, int, int),
    cudaDeviceSetLimit(cudaLimit, size_t), cudaDeviceGetLimit(size_t *, cudaLimit),
    cudaThreadSetLimit(cudaLimit, size_t), cudaThreadSetCacheConfig(cudaFuncCache),
    cudaDeviceSetCacheConfig(cudaFuncCache), cudaDeviceGetCacheConfig(cudaFuncCache *),
    cudaDeviceSetSharedMemConfig(cudaSharedMemConfig), cudaCtxResetPersistingL2Cache(),
    cudaDeviceGetStreamPriorityRange(int *, int *), cudaDeviceCanAccessPeer(int *, int, int),
    cudaDeviceEnablePeerAccess(int, unsigned), cudaDeviceDisablePeerAccess(int),
    cudaDriverGetVersion(int *), cudaRuntimeGetVersion(int *);

// Streams and events.
cudaError_t cudaStreamCreate(cudaStream_t *), cudaStreamCreateWithFlags(cudaStream_t *, unsigned),
    cudaStreamCreateWithPriority(cudaStream_t *, unsigned, int), cudaStreamDestroy(cudaStream_t),
    cudaStreamSynchronize(cudaStream_t), cudaStreamQuery(cudaStream_t),
    cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0),
    cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void *, unsigned),
    cudaStreamAttachMemAsync(cudaStream_t, const void *, size_t = 0, unsigned = 0),
    cudaStreamSetAttribute(cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue *),
    cudaEventCreate(cudaEvent_t *, unsigned = 0), cudaEventCreateWithFlags(cudaEvent_t *, unsigned),
    cudaEventRecord(cudaEvent_t, cudaStream_t = 0), cudaEventSynchronize(cudaEvent_t),
    cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t = 0, unsigned = 0),
    cudaEventQuery(cudaEvent_t), cudaEventDestroy(cudaEvent_t),
    cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);

// Allocation.
template <class T> cudaError_t cudaMalloc(T **, size_t);
template <class T> cudaError_t cudaMallocManaged(T **, size_t, unsigned = cudaMemAttachGlobal);
template <class T> cudaError_t cudaMallocPitch(T **, size_t *pitch, size_t width, size_t height);
template <class T> cudaError_t cudaMallocAsync(T **, size_t, cudaStream_t);
template <class T> cudaError_t cudaMallocAsync(T **, size_t, cudaMemPool_t, cudaStream_t);
template <class T> cudaError_t cudaMallocFromPoolAsync(T **, size_t, cudaMemPool_t, cudaStream_t);
template <class T> cudaError_t cudaMallocHost(T **, size_t, unsigned = 0);
template <class T> cudaError_t cudaHostAlloc(T **, size_t, unsigned);
template <class T> cudaError_t cudaHostGetDevicePointer(T **, void *, unsigned);
cudaError_t cudaMalloc3D(cudaPitchedPtr *, cudaExtent), cudaFree(void *), cudaFreeHost(void *),
    cudaFreeAsync(void *, cudaStream_t), cudaHostRegister(void *, size_t, unsigned),
    cudaHostUnregister(void *), cudaMemGetInfo(size_t *, size_t *),
    cudaPointerGetAttributes(cudaPointerAttributes *, const void *),
    cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t = 0),
    cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t = 0),
    cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int),
    cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation),
    cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int), cudaMemPoolTrimTo(cudaMemPool_t, size_t),
    cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *);

// Copies.
cudaExtent make_cudaExtent(size_t, size_t, size_t);
cudaPos make_cudaPos(size_t, size_t, size_t);
cudaPitchedPtr make_cudaPitchedPtr(void *, size_t, size_t, size_t);
#define _CL_WITH_ASYNC(name, ...)                                                                  \
  cudaError_t name(__VA_ARGS__), name##Async(__VA_ARGS__, cudaStream_t = 0);
_CL_WITH_ASYNC(cudaMemcpy, void *, const void *, size_t, cudaMemcpyKind)
_CL_WITH_ASYNC(cudaMemcpy2D, void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)
_CL_WITH_ASYNC(cudaMemcpy3D, const cudaMemcpy3DParms *)
_CL_WITH_ASYNC(cudaMemcpyPeer, void *, int, const void *, int, size_t)
_CL_WITH_ASYNC(cudaMemset, void *, int, size_t)
_CL_WITH_ASYNC(cudaMemset2D, void *, size_t, int, size_t, size_t)
_CL_WITH_ASYNC(cudaMemset3D, cudaPitchedPtr, int, cudaExtent)
#undef _CL_WITH_ASYNC
template <class T>
cudaError_t cudaMemcpyToSymbol(const T &, const void *, size_t, size_t = 0, cudaMemcpyKind = {});
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *, const T &, size_t, size_t = 0, cudaMemcpyKind = {});
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T &, const void *, size_t, size_t = 0,
                                    cudaMemcpyKind = {}, cudaStream_t = 0);
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void *, const T &, size_t, size_t = 0, cudaMemcpyKind = {},
                                      cudaStream_t = 0);
template <class T> cudaError_t cudaGetSymbolAddress(void **, const T &);
template <class T> cudaError_t cudaGetSymbolSize(size_t *, const T &);

#pragma clang force_cuda_host_device end

// Graphs.
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned);
cudaError_t cudaStreamBeginCapture(...), cudaStreamEndCapture(...), cudaStreamIsCapturing(...),
    cudaStreamGetCaptureInfo(...), cudaGraphCreate(...), cudaGraphClone(...), cudaGraphDestroy(...),
    cudaGraphInstantiate(...), cudaGraphInstantiateWithFlags(...), cudaGraphLaunch(...),
    cudaGraphUpload(...), cudaGraphExecUpdate(...), cudaGraphExecDestroy(...),
    cudaGraphGetNodes(...), cudaGraphAddKernelNode(...), cudaGraphAddMemcpyNode(...),
    cudaGraphAddMemcpyNode1D(...), cudaGraphAddMemsetNode(...), cudaGraphAddHostNode(...),
    cudaGraphAddEmptyNode(...), cudaGraphAddChildGraphNode(...), cudaGraphAddDependencies(...),
    cudaGraphKernelNodeGetParams(...), cudaGraphKernelNodeSetParams(...),
    cudaGraphExecKernelNodeSetParams(...);

// Sharing with other processes and with OpenGL.
cudaError_t cudaIpcGetMemHandle(...), cudaIpcOpenMemHandle(...), cudaIpcCloseMemHandle(...),
    cudaIpcGetEventHandle(...), cudaIpcOpenEventHandle(...);
cudaError_t cudaGraphicsMapResources(...), cudaGraphicsUnmapResources(...),
    cudaGraphicsResourceGetMappedPointer(...), cudaGraphicsSubResourceGetMappedArray(...),
    cudaGraphicsResourceSetMapFlags(...), cudaGraphicsUnregisterResource(...),
    cudaGraphicsGLRegisterBuffer(...), cudaGraphicsGLRegisterImage(...), cudaGLSetGLDevice(...);

// What a launch is rewritten to when its arguments do not parse, so that its shape is not lost.
template <class Kernel> void $(Kernel kernel, dim3 grid, dim3 block);
