// Profiler annotations, which sit between launches.
#pragma once
#pragma clang system_header

#include <stdint.h>

typedef uint64_t nvtxRangeId_t;
int nvtxRangePush(const char *), nvtxRangePushA(const char *), nvtxRangePop();
nvtxRangeId_t nvtxRangeStartA(const char *);
void nvtxRangeEnd(nvtxRangeId_t), nvtxMarkA(const char *), nvtxNameCudaStreamA(...),
    nvtxNameCudaEventA(...);
