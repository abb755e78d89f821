// Each thread adds a number that depends on its place, and on the size of the whole grid.
// Usage: geometry GRID_X GRID_Y GRID_Z BLOCK_X BLOCK_Y
#include "harness.h"

__global__ void geometry(unsigned* out) {
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned i = (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[i] += blockIdx.x + 100 * blockIdx.y + 10000 * blockIdx.z + gridDim.z + threadIdx.x;
}

int main(int, char** words) {
  const dim3 grid(atoi(words[1]), atoi(words[2]), atoi(words[3]));
  const dim3 block(atoi(words[4]), atoi(words[5]));
  const int n = grid.x * grid.y * grid.z * block.x * block.y;
  unsigned* out = device_array<unsigned>(n, scrambled);
  for (int pass = 0; pass < 2; ++pass) geometry<<<grid, block>>>(out);
  print_digest(out, n);
  return 0;
}
