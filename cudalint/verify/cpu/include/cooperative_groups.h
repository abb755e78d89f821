// The kinds of cooperative group, and the ways to get one.
#pragma once

namespace cooperative_groups {

// Any group, with its kind erased.
class thread_group {
 public:
  enum class Span { lanes, warps, block, grid };

  CUDALINT_INLINE thread_group(Span span, cudalint::Word rank, cudalint::Word size,
                               unsigned lanes = 0)
      : span_(span), lanes_(lanes), rank_(rank), size_(size) {}
  CUDALINT_INLINE unsigned long long thread_rank() const { return rank_; }
  CUDALINT_INLINE unsigned long long size() const { return size_; }
  CUDALINT_INLINE unsigned long long num_threads() const { return size_; }
  CUDALINT_INLINE void sync() const {
    if (span_ == Span::lanes) __syncwarp(lanes_);
    if (span_ == Span::warps) cudalint_sync_warps(size_ / 32);
    if (span_ == Span::block) __syncthreads();
    if (span_ == Span::grid) cudalint_sync_grid();
  }
  // The mask of a group that lies within a warp, and otherwise zero.
  CUDALINT_INLINE unsigned lanes() const { return lanes_; }

 private:
  Span span_;
  unsigned lanes_;
  cudalint::Word rank_, size_;
};

class thread_block : public thread_group {
 public:
  CUDALINT_INLINE thread_block() : thread_group(Span::block, thread_rank(), size()) {}
  static CUDALINT_INLINE unsigned thread_rank() { return cudalint_thread_rank(); }
  static CUDALINT_INLINE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static CUDALINT_INLINE unsigned num_threads() { return size(); }
  static CUDALINT_INLINE dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static CUDALINT_INLINE dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static CUDALINT_INLINE dim3 group_dim() { return blockDim; }
  static CUDALINT_INLINE dim3 dim_threads() { return blockDim; }
  static CUDALINT_INLINE void sync() { __syncthreads(); }
};

class grid_group : public thread_group {
 public:
  CUDALINT_INLINE grid_group() : thread_group(Span::grid, thread_rank(), size()) {}
  static CUDALINT_INLINE unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static CUDALINT_INLINE unsigned long long num_blocks() {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z;
  }
  static CUDALINT_INLINE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static CUDALINT_INLINE unsigned long long size() { return num_blocks() * thread_block::size(); }
  static CUDALINT_INLINE unsigned long long num_threads() { return size(); }
  static CUDALINT_INLINE dim3 block_index() { return thread_block::group_index(); }
  static CUDALINT_INLINE dim3 group_dim() { return gridDim; }
  static CUDALINT_INLINE dim3 dim_blocks() { return gridDim; }
  static CUDALINT_INLINE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static CUDALINT_INLINE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static CUDALINT_INLINE bool is_valid() { return true; }
  static CUDALINT_INLINE void sync() { cudalint_sync_grid(); }
};

// Any lanes of a warp, ranked in the order of the lanes.
class coalesced_group : public thread_group {
 public:
  CUDALINT_INLINE explicit coalesced_group(unsigned lanes, unsigned index = 0, unsigned count = 1)
      : thread_group(Span::lanes, __builtin_popcount(lanes & ((1u << cudalint::lane()) - 1)),
                     __builtin_popcount(lanes), lanes),
        index_(index),
        count_(count) {}
  CUDALINT_INLINE unsigned thread_rank() const { return thread_group::thread_rank(); }
  CUDALINT_INLINE unsigned size() const { return thread_group::size(); }
  CUDALINT_INLINE unsigned num_threads() const { return size(); }
  CUDALINT_INLINE unsigned meta_group_rank() const { return index_; }
  CUDALINT_INLINE unsigned meta_group_size() const { return count_; }
  CUDALINT_INLINE void sync() const { __syncwarp(lanes()); }

  template <class T> CUDALINT_INLINE T shfl(T value, unsigned rank) const {
    unsigned from_rank = lanes();
    for (unsigned skipped = rank % size(); skipped; --skipped) from_rank &= from_rank - 1;
    return cudalint::shuffle(lanes(), value, __builtin_ctz(from_rank));
  }
  template <class T> CUDALINT_INLINE T shfl_up(T value, unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class T> CUDALINT_INLINE T shfl_down(T value, unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }
  CUDALINT_INLINE int any(int predicate) const { return __any_sync(lanes(), predicate); }
  CUDALINT_INLINE int all(int predicate) const { return __all_sync(lanes(), predicate); }
  CUDALINT_INLINE unsigned ballot(int predicate) const {
    return ranks_of(__ballot_sync(lanes(), predicate));
  }
  template <class T> CUDALINT_INLINE unsigned match_any(T value) const {
    return ranks_of(__match_any_sync(lanes(), value));
  }
  template <class T> CUDALINT_INLINE unsigned match_all(T value, int& are_equal) const {
    return ranks_of(__match_all_sync(lanes(), value, &are_equal));
  }

 private:
  CUDALINT_INLINE unsigned ranks_of(unsigned some_lanes) const {
    unsigned ranks = 0, rank_bit = 1;
    for (unsigned left = lanes(); left; left &= left - 1, rank_bit <<= 1)
      if (some_lanes & left & -left) ranks |= rank_bit;
    return ranks;
  }

  unsigned index_, count_;
};

}  // namespace cooperative_groups

namespace cudalint {

// The lanes of the running thread's tile, for a size that is a power of two up to 32.
CUDALINT_INLINE unsigned tile_lanes(unsigned size) {
  return ~0u >> (32 - size) << (lane() & -size);
}

}  // namespace cudalint

namespace cooperative_groups {

// A tile remembers its place in the group that it was cut from, which may itself be a tile.
template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {
  static_assert(Size && Size <= 1024 && !(Size & (Size - 1)), "a tile's size is a power of two");
  static constexpr bool is_in_warp = Size <= 32;

 public:
  CUDALINT_INLINE thread_block_tile(unsigned index, unsigned count)
      : thread_group(is_in_warp ? Span::lanes : Span::warps, thread_rank(), Size, lanes()),
        index_(index),
        count_(count) {}
  template <class Other>
  CUDALINT_INLINE thread_block_tile(const thread_block_tile<Size, Other>& tile)
      : thread_block_tile(tile.meta_group_rank(), tile.meta_group_size()) {}
  CUDALINT_INLINE operator coalesced_group() const {
    return coalesced_group(lanes(), index_, count_);
  }

  static CUDALINT_INLINE unsigned thread_rank() { return cudalint_thread_rank() % Size; }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static CUDALINT_INLINE unsigned lanes() { return is_in_warp ? cudalint::tile_lanes(Size) : 0; }
  CUDALINT_INLINE unsigned meta_group_rank() const { return index_; }
  CUDALINT_INLINE unsigned meta_group_size() const { return count_; }
  static CUDALINT_INLINE void sync() {
    is_in_warp ? __syncwarp(lanes()) : cudalint_sync_warps(Size / 32);
  }

  template <class T> static CUDALINT_INLINE T shfl(T value, unsigned rank) {
    const unsigned source = cudalint_thread_rank() - thread_rank() + rank % Size;
    if constexpr (is_in_warp) {
      return cudalint::shuffle(lanes(), value, source);
    } else {
      cudalint_offer(&value);
      cudalint_meet_warps(Size / 32);
      const T result = *static_cast<const T*>(cudalint_offered_by(source));
      cudalint_meet_warps(Size / 32);
      return result;
    }
  }
  template <class T> static CUDALINT_INLINE T shfl_up(T value, unsigned delta) {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class T> static CUDALINT_INLINE T shfl_down(T value, unsigned delta) {
    return shfl(value, thread_rank() + (delta < Size - thread_rank() ? delta : 0));
  }
  template <class T> static CUDALINT_INLINE T shfl_xor(T value, unsigned mask) {
    return shfl(value, thread_rank() ^ (mask < Size ? mask : 0));
  }
  static CUDALINT_INLINE int any(int predicate) {
    int found = __any_sync(is_in_warp ? lanes() : ~0u, predicate);
    for (unsigned step = 32; step < Size; step *= 2) found |= shfl_xor(found, step);
    return found;
  }
  static CUDALINT_INLINE int all(int predicate) { return !any(!predicate); }
  static CUDALINT_INLINE unsigned ballot(int predicate) {
    return ranks_of(__ballot_sync(lanes(), predicate));
  }
  template <class T> static CUDALINT_INLINE unsigned match_any(T value) {
    return ranks_of(__match_any_sync(lanes(), value));
  }
  template <class T> static CUDALINT_INLINE unsigned match_all(T value, int& are_equal) {
    return ranks_of(__match_all_sync(lanes(), value, &are_equal));
  }

 private:
  static CUDALINT_INLINE unsigned ranks_of(unsigned some_lanes) {
    static_assert(is_in_warp, "a tile of several warps has no masks");
    return some_lanes >> (cudalint::lane() & -Size);
  }

  unsigned index_, count_;
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

CUDALINT_INLINE thread_block this_thread_block() { return {}; }
template <unsigned Size> CUDALINT_INLINE thread_block this_thread_block(block_tile_memory<Size>&) {
  return {};
}
CUDALINT_INLINE grid_group this_grid() { return {}; }
CUDALINT_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
CUDALINT_INLINE thread_block_tile<1> this_thread() {
  return {thread_block::thread_rank(), thread_block::size()};
}

template <unsigned Size, class Parent>
CUDALINT_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

CUDALINT_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned index = parent.thread_rank() / size;
  unsigned lanes = 0, rank = 0;
  for (unsigned left = parent.lanes(); left; left &= left - 1)
    if (rank++ / size == index) lanes |= left & -left;
  return coalesced_group(lanes, index, (parent.size() + size - 1) / size);
}

CUDALINT_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size > 32) return {thread_group::Span::warps, parent.thread_rank() % size, size};
  if (parent.lanes()) return tiled_partition(coalesced_group(parent.lanes()), size);
  return coalesced_group(cudalint::tile_lanes(size));
}

template <class Group, class Label>
CUDALINT_INLINE coalesced_group labeled_partition(const Group& parent, Label label) {
  return coalesced_group(__match_any_sync(parent.lanes(), label));
}

template <class Group>
CUDALINT_INLINE coalesced_group binary_partition(const Group& parent, bool side) {
  const unsigned lanes = __match_any_sync(parent.lanes(), side);
  return coalesced_group(lanes, side, 2);
}

template <class Group> CUDALINT_INLINE void sync(const Group& group) { group.sync(); }
template <class Group> CUDALINT_INLINE void synchronize(const Group& group) { group.sync(); }
template <class Group> CUDALINT_INLINE auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group> CUDALINT_INLINE auto group_size(const Group& group) { return group.size(); }

template <class Group, class Function, class... Arguments>
CUDALINT_INLINE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}

template <class Group, class Function, class... Arguments>
CUDALINT_INLINE auto invoke_one_broadcast(const Group& group, Function&& function,
                                          Arguments&&... arguments) {
  std::decay_t<decltype(function(arguments...))> result{};
  if (group.thread_rank() == 0) result = function(arguments...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
