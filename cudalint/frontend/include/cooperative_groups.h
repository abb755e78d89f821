// Cooperative groups, spelled out in terms of the built-in variables and barriers so that the
// analysis sees through them.
#pragma once
#pragma clang system_header

#include <stdint.h>

#pragma clang force_cuda_host_device begin
namespace cooperative_groups {

// The barrier of a tile of several warps.
void __sync_wide_tile();

// Any group, with its kind erased.
class thread_group {
public:
  thread_group(unsigned long long rank, unsigned long long size, bool spans_block)
      : rank_(rank), size_(size), spans_block_(spans_block) {}
  unsigned long long thread_rank() const { return rank_; }
  unsigned long long size() const { return size_; }
  unsigned long long num_threads() const { return size_; }
  void sync() const {
    if (spans_block_)
      __syncthreads();
    else if (size_ > 32)
      __sync_wide_tile();
    else
      __syncwarp();
  }

private:
  unsigned long long rank_, size_;
  bool spans_block_;
};

class thread_block : public thread_group {
public:
  struct arrival_token {};
  thread_block() : thread_group(thread_rank(), size(), true) {}
  static unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static dim3 dim_threads() { return group_dim(); }
  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token &&) { __syncthreads(); }
};

class grid_group : public thread_group {
public:
  struct arrival_token {};
  grid_group() : thread_group(thread_rank(), size(), true) {}
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static dim3 dim_blocks() { return group_dim(); }
  static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  _CL_CONST static unsigned long long cluster_rank(), num_clusters();
  _CL_CONST static dim3 cluster_index(), dim_clusters();
  _CL_CONST static bool is_valid();
  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token &&) { __syncthreads(); }
};

class multi_grid_group : public thread_group {
public:
  multi_grid_group() : thread_group(thread_rank(), size(), true) {}
  _CL_CONST static unsigned grid_rank(), num_grids();
  static unsigned long long thread_rank() {
    return grid_rank() * grid_group::size() + grid_group::thread_rank();
  }
  static unsigned long long size() { return num_grids() * grid_group::size(); }
  _CL_CONST static bool is_valid();
  static void sync() { __syncthreads(); }
};

class cluster_group : public thread_group {
public:
  struct arrival_token {};
  cluster_group() : thread_group(thread_rank(), size(), true) {}
  _CL_CONST static unsigned block_rank(), num_blocks();
  _CL_CONST static dim3 block_index(), dim_blocks(), dim_threads();
  static dim3 thread_index();
  static unsigned thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static unsigned size() { return num_blocks() * thread_block::size(); }
  static unsigned num_threads() { return size(); }
  template <class T> static T *map_shared_rank(T *address, int rank);
  static unsigned query_shared_rank(const void *address);
  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token && = {}) { __syncthreads(); }
};

// What tiles and coalesced groups have in common.
class __warp_group : public thread_group {
public:
  __warp_group(unsigned rank, unsigned size) : thread_group(rank, size, false) {}
  static void sync() { __syncwarp(); }
  template <class T> T shfl(T value, int lane) const { return __shfl_sync(~0u, value, lane); }
  template <class T> T shfl_up(T value, int by) const { return __shfl_up_sync(~0u, value, by); }
  template <class T> T shfl_down(T value, int by) const { return __shfl_down_sync(~0u, value, by); }
  template <class T> T shfl_xor(T value, int by) const { return __shfl_xor_sync(~0u, value, by); }
  int any(int predicate) const { return __any_sync(~0u, predicate); }
  int all(int predicate) const { return __all_sync(~0u, predicate); }
  unsigned ballot(int predicate) const { return __ballot_sync(~0u, predicate); }
  template <class T> unsigned match_any(T value) const;
  template <class T> unsigned match_all(T value, int &all_equal) const;
};

// Which lanes belong to it is decided at run time.
class coalesced_group : public __warp_group {
public:
  coalesced_group() : __warp_group(thread_rank(), size()) {}
  static unsigned thread_rank(), size(), num_threads(), meta_group_rank(), meta_group_size();
};

// A tile remembers its place in the group that it was cut from, which may itself be a tile.
template <unsigned Size, class Parent = void> class thread_block_tile : public __warp_group {
public:
  thread_block_tile(unsigned index, unsigned count)
      : __warp_group(thread_rank(), Size), index_(index), count_(count) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other> &tile)
      : __warp_group(thread_rank(), Size), index_(tile.meta_group_rank()),
        count_(tile.meta_group_size()) {}
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static void sync() { Size > 32 ? __sync_wide_tile() : __syncwarp(); }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  unsigned meta_group_rank() const { return index_; }
  unsigned meta_group_size() const { return count_; }

private:
  unsigned index_, count_;
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

inline thread_block this_thread_block() { return thread_block(); }
template <unsigned Size> thread_block this_thread_block(block_tile_memory<Size> &) {
  return thread_block();
}
inline grid_group this_grid() { return grid_group(); }
inline multi_grid_group this_multi_grid() { return multi_grid_group(); }
inline cluster_group this_cluster() { return cluster_group(); }
inline coalesced_group coalesced_threads() { return coalesced_group(); }
inline thread_block_tile<1> this_thread() {
  return thread_block_tile<1>(thread_block::thread_rank(), thread_block::size());
}

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent.thread_rank() / Size,
                                         (parent.size() + Size - 1) / Size);
}
inline thread_group tiled_partition(const thread_group &parent, unsigned size) {
  return thread_group(parent.thread_rank() % size, size, false);
}
inline coalesced_group tiled_partition(const coalesced_group &, unsigned) { return {}; }
template <class Label> coalesced_group labeled_partition(const __warp_group &, Label) { return {}; }
inline coalesced_group binary_partition(const __warp_group &, bool) { return {}; }

template <class Group> void sync(const Group &group) { group.sync(); }
template <class Group> void synchronize(const Group &group) { group.sync(); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

template <class Group, class Fn, class... Args>
void invoke_one(const Group &group, Fn &&function, Args &&...args) {
  if (group.thread_rank() == 0) function(args...);
}
template <class Group, class Fn, class... Args>
auto invoke_one_broadcast(const Group &, Fn &&function, Args &&...args)
    -> decltype(function(args...));

// cooperative_groups/reduce.h and scan.h.
#define _CL_OPERATOR(name, result)                                                                 \
  template <class T> struct name {                                                                 \
    T operator()(T a, T b) const { return result; }                                                \
  };
_CL_OPERATOR(plus, a + b) _CL_OPERATOR(less, b < a ? b : a) _CL_OPERATOR(greater, a < b ? b : a)
_CL_OPERATOR(bit_and, a & b) _CL_OPERATOR(bit_or, a | b) _CL_OPERATOR(bit_xor, a ^ b)
#undef _CL_OPERATOR
template <class Group, class T, class Op> T reduce(const Group &, T value, Op);
template <class Group, class To, class T, class Op>
void reduce_update_async(const Group &, To &&destination, T value, Op);
template <class Group, class To, class T, class Op>
void reduce_store_async(const Group &, To &&destination, T value, Op);
template <class Group, class T, class... Op> T inclusive_scan(const Group &, T value, Op...);
template <class Group, class T, class... Op> T exclusive_scan(const Group &, T value, Op...);
template <class Group, class To, class T, class... Op>
T inclusive_scan_update(const Group &, To &&total, T value, Op...);
template <class Group, class To, class T, class... Op>
T exclusive_scan_update(const Group &, To &&total, T value, Op...);

// cooperative_groups/memcpy_async.h. Waiting for a copy also synchronises the group.
template <class Group, class T, class Size>
void memcpy_async(const Group &, T *to, const T *from, Size bytes);
template <class Group, class T, class ToCount, class FromCount>
void memcpy_async(const Group &, T *to, ToCount, const T *from, FromCount);
template <class Group> void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> void wait_prior(const Group &group) { group.sync(); }

// Where tiles wider than a warp lived before CUDA 12.
namespace experimental {
using cooperative_groups::this_thread_block, cooperative_groups::tiled_partition;
template <unsigned Bytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
}

}  // namespace cooperative_groups
#pragma clang force_cuda_host_device end
