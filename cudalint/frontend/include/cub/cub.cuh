// CUB. Its collectives are opaque: each returns an unknown value and may write what it is given.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <cuda/std/utility>
#include <cuda_bf16.h>
#include <float.h>
#include <iostream>

#define CUB_VERSION 200700
#define CCCL_MAJOR_VERSION 2
#define CCCL_MINOR_VERSION 7
#define CUB_PTX_WARP_THREADS 32
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CubDebug(error) (error)
#define CubDebugExit(error) (void)(error)

#pragma clang force_cuda_host_device begin
namespace cub {

struct NullType {};
template <int Value> struct Int2Type { enum { VALUE = Value }; };
template <class Key, class Value> struct KeyValuePair {
  Key key;
  Value value;
  KeyValuePair() = default;
  KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
};
template <class T> struct DoubleBuffer {
  T *d_buffers[2];
  int selector;
  DoubleBuffer(T * = nullptr, T * = nullptr);
  T *Current(), *Alternate();
};

typedef std::plus<> Sum;
typedef std::minus<> Difference;
typedef std::equal_to<> Equality;
typedef std::not_equal_to<> Inequality;
typedef cuda::minimum<> Min;
typedef cuda::maximum<> Max;
struct ArgMin { template <class T> _CL_PURE T operator()(const T &, const T &) const; };
struct ArgMax { template <class T> _CL_PURE T operator()(const T &, const T &) const; };

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };
#define _CL_ALGORITHMS(Direction, WAY)                                                             \
  enum Block##Direction##Algorithm {                                                               \
    BLOCK_##WAY##_DIRECT, BLOCK_##WAY##_STRIPED, BLOCK_##WAY##_VECTORIZE, BLOCK_##WAY##_TRANSPOSE, \
    BLOCK_##WAY##_WARP_TRANSPOSE, BLOCK_##WAY##_WARP_TRANSPOSE_TIMESLICED                          \
  };                                                                                               \
  enum Warp##Direction##Algorithm {                                                                \
    WARP_##WAY##_DIRECT, WARP_##WAY##_STRIPED, WARP_##WAY##_VECTORIZE, WARP_##WAY##_TRANSPOSE      \
  };
_CL_ALGORITHMS(Load, LOAD) _CL_ALGORITHMS(Store, STORE)
#undef _CL_ALGORITHMS
enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG };
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT };

// The real size of the storage depends on the algorithm, and is not modelled.
#define _CL_COLLECTIVE(name)                                                                       \
  struct TempStorage { alignas(16) char __bytes[16]; };                                            \
  name();                                                                                          \
  name(TempStorage &);
#define _CL_CALL(Result, name) template <class... Args> Result name(Args &&...);
#define _CL_SCANS                                                                                  \
  _CL_CALL(void, InclusiveSum) _CL_CALL(void, InclusiveScan)                                       \
  _CL_CALL(void, ExclusiveSum) _CL_CALL(void, ExclusiveScan)

template <class T, auto... Shape> struct BlockReduce {
  _CL_COLLECTIVE(BlockReduce) _CL_CALL(T, Sum) _CL_CALL(T, Reduce)
};
template <class T, auto... Shape> struct WarpReduce {
  _CL_COLLECTIVE(WarpReduce) _CL_CALL(T, Sum) _CL_CALL(T, Reduce)
  _CL_CALL(T, HeadSegmentedSum) _CL_CALL(T, TailSegmentedSum)
  _CL_CALL(T, HeadSegmentedReduce) _CL_CALL(T, TailSegmentedReduce)
};
template <class T, auto... Shape> struct BlockScan { _CL_COLLECTIVE(BlockScan) _CL_SCANS };
template <class T, auto... Shape> struct WarpScan {
  _CL_COLLECTIVE(WarpScan) _CL_SCANS _CL_CALL(void, Scan) _CL_CALL(T, Broadcast)
};
template <class T, auto... Shape> struct BlockLoad {
  _CL_COLLECTIVE(BlockLoad) _CL_CALL(void, Load)
};
template <class T, auto... Shape> struct WarpLoad { _CL_COLLECTIVE(WarpLoad) _CL_CALL(void, Load) };
template <class T, auto... Shape> struct BlockStore {
  _CL_COLLECTIVE(BlockStore) _CL_CALL(void, Store)
};
template <class T, auto... Shape> struct WarpStore {
  _CL_COLLECTIVE(WarpStore) _CL_CALL(void, Store)
};
template <class T, auto... Shape> struct BlockExchange {
  _CL_COLLECTIVE(BlockExchange) _CL_CALL(void, StripedToBlocked) _CL_CALL(void, BlockedToStriped)
  _CL_CALL(void, WarpStripedToBlocked) _CL_CALL(void, BlockedToWarpStriped)
  _CL_CALL(void, ScatterToBlocked) _CL_CALL(void, ScatterToStriped)
};
template <class T, auto... Shape> struct BlockDiscontinuity {
  _CL_COLLECTIVE(BlockDiscontinuity) _CL_CALL(void, FlagHeads) _CL_CALL(void, FlagTails)
  _CL_CALL(void, FlagHeadsAndTails)
};
template <class T, auto... Shape> struct BlockAdjacentDifference {
  _CL_COLLECTIVE(BlockAdjacentDifference) _CL_CALL(void, SubtractLeft) _CL_CALL(void, SubtractRight)
};
template <class T, auto... Shape> struct BlockHistogram {
  _CL_COLLECTIVE(BlockHistogram) _CL_CALL(void, InitHistogram) _CL_CALL(void, Histogram)
  _CL_CALL(void, Composite)
};
template <class Key, int Threads, int Items, class Value = NullType, auto... Tuning>
struct BlockRadixSort {
  _CL_COLLECTIVE(BlockRadixSort) _CL_CALL(void, Sort) _CL_CALL(void, SortDescending)
  _CL_CALL(void, SortBlockedToStriped) _CL_CALL(void, SortDescendingBlockedToStriped)
};
template <class Key, int Threads, int Items, class Value = NullType, auto... Shape>
struct BlockMergeSort {
  _CL_COLLECTIVE(BlockMergeSort) _CL_CALL(void, Sort) _CL_CALL(void, StableSort)
};
template <class Key, int Items, int Threads = 32, class Value = NullType> struct WarpMergeSort {
  _CL_COLLECTIVE(WarpMergeSort) _CL_CALL(void, Sort) _CL_CALL(void, StableSort)
};

_CL_CALL(void, LoadDirectBlocked) _CL_CALL(void, StoreDirectBlocked)
template <int Threads, class... Args> void LoadDirectStriped(Args &&...);
template <int Threads, class... Args> void StoreDirectStriped(Args &&...);
template <CacheLoadModifier, class T> T ThreadLoad(const T *p) { return *p; }
template <CacheStoreModifier, class T, class U> void ThreadStore(T *p, U value) { *p = value; }
template <int Width, class T> T ShuffleIndex(T, int lane, unsigned mask);
template <int Width, class T> T ShuffleUp(T, int by, int first, unsigned mask);
template <int Width, class T> T ShuffleDown(T, int by, int last, unsigned mask);
unsigned LaneId(), WarpId();

#define _CL_DEVICE(name) _CL_CALL(static cudaError_t, name)
#define _CL_REDUCTIONS                                                                             \
  _CL_DEVICE(Reduce) _CL_DEVICE(Sum) _CL_DEVICE(Min) _CL_DEVICE(Max) _CL_DEVICE(ArgMin)            \
  _CL_DEVICE(ArgMax)
struct DeviceReduce { _CL_REDUCTIONS _CL_DEVICE(ReduceByKey) _CL_DEVICE(TransformReduce) };
struct DeviceSegmentedReduce { _CL_REDUCTIONS };
struct DeviceScan {
  _CL_DEVICE(InclusiveSum) _CL_DEVICE(InclusiveScan) _CL_DEVICE(ExclusiveSum)
  _CL_DEVICE(ExclusiveScan)
};
struct DeviceRadixSort {
  _CL_DEVICE(SortKeys) _CL_DEVICE(SortKeysDescending) _CL_DEVICE(SortPairs)
  _CL_DEVICE(SortPairsDescending)
};
typedef DeviceRadixSort DeviceSegmentedRadixSort, DeviceSegmentedSort, DeviceMergeSort;
struct DeviceSelect { _CL_DEVICE(If) _CL_DEVICE(Flagged) _CL_DEVICE(Unique) };
typedef DeviceSelect DevicePartition;
struct DeviceHistogram { _CL_DEVICE(HistogramEven) _CL_DEVICE(HistogramRange) };
struct DeviceRunLengthEncode { _CL_DEVICE(Encode) _CL_DEVICE(NonTrivialRuns) };
struct CachingDeviceAllocator {
  CachingDeviceAllocator(bool skip_cleanup = false);
  cudaError_t DeviceAllocate(void **, size_t, cudaStream_t = 0), DeviceFree(void *);
};

#undef _CL_COLLECTIVE
#undef _CL_CALL
#undef _CL_SCANS
#undef _CL_DEVICE
#undef _CL_REDUCTIONS

}  // namespace cub
#pragma clang force_cuda_host_device end
