// What a selector may meet. Only the CPU device can build this, after interruptions.h.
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
  unsigned* bins = device_array<unsigned>(62, scrambled);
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
  // Another thread launches once the first has its snapshot, and goes ahead or starts to wait.
  if (is("overlap")) {
    static bool has_launched;
    pthread_t other;
    at_next_event = [&] {
      const auto second = [](void* same_bins) -> void* {
        pthread_mutex_lock(&baton);
        launch(static_cast<unsigned*>(same_bins), 100);
        has_launched = true;
        pthread_cond_signal(&handed_over);
        pthread_mutex_unlock(&baton);
        return nullptr;
      };
      pthread_mutex_lock(&baton);
      pthread_create(&other, nullptr, second, bins);
      hand_over();
    };
    launch(bins, 100);
    meanwhile();
    while (!has_launched) hand_over();
    pthread_join(other, nullptr);
  }
  // A word that the kernel leaves alone changes after the snapshot, and again before the end.
  if (is("neighbour")) {
    at_next_event = [&] {
      cudaMemset(bins + 61, 1, sizeof *bins);
      at_next_event = [&] { at_next_event = [&] { cudaMemset(bins + 61, 2, sizeof *bins); }; };
    };
    launch(bins, 100);
    while (at_next_event) meanwhile();
  }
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
  print_digest(bins, 62);
  return 0;
}
