// What a selector may meet. Only the CPU device can build this.
// Usage: situations NAME
#include "harness.h"

__global__ void counting(unsigned* bins) {
  atomicAdd(&bins[(blockIdx.x * blockDim.x + threadIdx.x) % 61], blockIdx.x);
}

void launch(unsigned* bins, int blocks, cudaStream_t stream = 0) {
  counting<<<blocks, 32, 0, stream>>>(bins);
}

int main(int, char** words) {
  const auto is = [=](const char* name) { return !strcmp(words[1], name); };
  unsigned* bins = device_array<unsigned>(61, scrambled);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  if (is("sizes"))
    for (int blocks : {100, 127, 128, 3}) launch(bins, blocks);
  if (is("devices")) {
    cudalint::device_count = 2;
    for (int device : {0, 1, 0}) {
      cudaSetDevice(device);
      launch(bins, 100);
    }
  }
  if (is("threads"))
    for (int turn = 0; turn < 2; ++turn) std::thread(launch, bins, 100, stream).join();
  if (is("capture")) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch(bins, 100, stream);
    cudaStreamEndCapture(stream, &graph);
    launch(bins, 100, stream);
  }
  if (is("no memory")) {
    cudalint::largest_allocation = 0;
    launch(bins, 100);
  }
  if (is("error")) {
    cudaSetDevice(9);
    launch(bins, 100);
  }
  print_digest(bins, 61);
  return 0;
}
