// Indexing a tensor by dimension, as `x[row][column]`.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin

// The interpreter knows this function by name, and takes its result to be 1. To a rewrite's
// checks it is any stride.
_CL_CONST int64_t __cudalint_last_stride(int64_t);

namespace at {

template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
struct TensorAccessor {
  T *data_;
  // They point past the end, so that a message names a stride alike in every slice.
  const I *sizes, *strides;
  enum : int { first = -int(Rank) };
  I size(I dimension) const { return sizes[first + dimension]; }
  I stride(I dimension) const { return strides[first + dimension]; }
  T *data() const { return data_; }
  decltype(auto) operator[](I i) const {
    using Slice = TensorAccessor<T, Rank - 1, Traits, I>;
    if constexpr (Rank == 1) return data_[__cudalint_last_stride(strides[first]) * i];
    else return Slice{data_ + strides[first] * i, sizes, strides};
  }
};

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
struct GenericPackedTensorAccessor {
  T *data_;
  I sizes[Rank], strides[Rank];
  I size(I dimension) const { return sizes[dimension]; }
  I stride(I dimension) const { return strides[dimension]; }
  T *data() const { return data_; }
  decltype(auto) operator[](I i) const {
    return TensorAccessor<T, Rank, Traits, I>{data_, sizes + Rank, strides + Rank}[i];
  }
};

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, Rank, Traits, I>;
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, Rank, Traits, int32_t>;
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, Rank, Traits, int64_t>;

}  // namespace at
#pragma clang force_cuda_host_device end
