// Reads one case a line, and prints how many blocks the toolkit's own calculator fits.
#include <cuda_occupancy.h>

#include <cstdio>

int main() {
  int capability, most_shared, most_threads, threads, registers, shared, barriers;
  while (std::scanf("%d %d %d %d %d %d %d", &capability, &most_shared, &most_threads, &threads,
                    &registers, &shared, &barriers) == 7) {
    cudaOccDeviceProp card;
    card.computeMajor = capability / 10;
    card.computeMinor = capability % 10;
    card.maxThreadsPerBlock = 1024;
    card.maxThreadsPerMultiprocessor = most_threads;
    card.regsPerBlock = card.regsPerMultiprocessor = 65536;
    card.warpSize = 32;
    card.numSms = 1;
    card.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
    card.sharedMemPerBlock = 48 * 1024;
    card.sharedMemPerBlockOptin = most_shared;
    card.sharedMemPerMultiprocessor = most_shared + card.reservedSharedMemPerBlock;

    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.numBlockBarriers = barriers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = most_shared;

    cudaOccDeviceState state;
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state, threads, shared))
      return 1;
    std::printf("%d\n", result.activeBlocksPerMultiprocessor);
  }
}
