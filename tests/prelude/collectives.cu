// Cooperative groups, CUB and libcu++.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

static_assert(alignof(cuda::std::complex<float>) == 8 && sizeof(cuda::atomic<int>) == 4);

__device__ void wait_for(cg::thread_group group) { group.sync(); }

__global__ void groups(int *x) {
    __shared__ int tile[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto quad = cg::tiled_partition<4>(warp);
    cg::memcpy_async(block, tile, x, sizeof tile);
    cg::wait(block);
    int sum = cg::reduce(warp, tile[block.thread_rank()], cg::plus<int>());
    sum += cg::inclusive_scan(quad, sum) + cg::coalesced_threads().shfl(sum, 0);
    wait_for(block);
    wait_for(cg::tiled_partition(block, 8));
    cg::sync(cg::this_grid());
    x[cg::this_grid().thread_rank() + warp.meta_group_rank()] = sum;
}

template <int Threads> __global__ void blocks(float *x) {
    using Load = cub::BlockLoad<float, Threads, 4, cub::BLOCK_LOAD_TRANSPOSE>;
    using Reduce = cub::BlockReduce<float, Threads>;
    using Scan = cub::BlockScan<float, Threads>;
    __shared__ union {
        typename Load::TempStorage load;
        typename Reduce::TempStorage reduce;
        typename Scan::TempStorage scan;
    } storage;
    float items[4];
    Load(storage.load).Load(x, items);
    Scan(storage.scan).ExclusiveSum(items, items);
    x[0] = Reduce(storage.reduce).Reduce(items[0], cuda::maximum<>());
}

__global__ void asynchronous(float *x, int *counter) {
    __shared__ float tile[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    init(&barrier, block.size());
    cuda::memcpy_async(tile, x, cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();

    auto pipeline = cuda::make_pipeline(block, &state);
    pipeline.producer_acquire();
    cuda::memcpy_async(block, tile, x, sizeof tile, pipeline);
    pipeline.producer_commit();
    __pipeline_memcpy_async(tile, x, 4);
    __pipeline_wait_prior(0);

    cuda::atomic_ref<int, cuda::thread_scope_device> count(*counter);
    count.fetch_add(1, cuda::std::memory_order_relaxed);
    cuda::std::array<float, 2> two = {1, cuda::std::numeric_limits<float>::max()};
    auto [index, weight] = cuda::std::make_tuple(1, two[0]);
    cuda::std::complex<float> z(weight, 1);
    x[index] = cuda::std::abs(2.0f * z * z) + cuda::std::sqrt(weight);
}

void run(float *x, void *scratch, size_t bytes) {
    blocks<128><<<1, 128>>>(x);
    cub::DeviceReduce::Sum(scratch, bytes, x, x, 128);
}
