// The host side of a tensor: enough for the code round a launch to parse.
#pragma once
#pragma clang system_header

#include <functional>
#include <string>
#include <vector>

namespace c10 {

using std::nullopt, std::optional;

template <class T> struct ArrayRef : std::vector<T> {
  ArrayRef();
  ArrayRef(const T &);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  ArrayRef slice(size_t, size_t = 0) const;
  std::vector<T> vec() const;
  bool equals(ArrayRef) const;
};
typedef ArrayRef<int64_t> IntArrayRef, IntList;
template <class I> std::vector<I> irange(I);
template <class First, class I> std::vector<I> irange(First, I);

enum class DeviceType { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class Layout { Strided };
constexpr Layout kStrided = Layout::Strided;

struct Device {
  Device(DeviceType, int = -1);
  DeviceType type() const;
  int index() const;
  bool is_cuda() const, is_cpu() const, operator==(const Device &) const;
};

struct TypeMeta {
  operator ScalarType() const;
  ScalarType scalarType() const, toScalarType() const;
  size_t itemsize() const;
  bool is_cuda() const, operator==(const TypeMeta &) const, operator==(ScalarType) const;
};

struct Scalar {
  template <class T> Scalar(T);
  template <class T> T to() const;
  float toFloat() const;
  double toDouble() const;
  int toInt() const;
  int64_t toLong() const;
};

struct TensorOptions {
  TensorOptions();
  template <class Option> TensorOptions(const Option &);
  TensorOptions dtype(ScalarType) const, device(Device) const, device(DeviceType, int) const,
      layout(Layout) const, requires_grad(bool) const, memory_format(MemoryFormat) const,
      pinned_memory(bool) const;
};
TensorOptions dtype(ScalarType), device(Device), device(DeviceType, int);
const char *toString(ScalarType);
size_t elementSize(ScalarType);

struct DeviceGuard {
  template <class... Where> DeviceGuard(const Where &...);
};
typedef DeviceGuard OptionalDeviceGuard;

}  // namespace c10

namespace at {

// A list in braces cannot be deduced, so a shape that comes first has an overload of its own.
#define _CL_TORCH_METHOD(name)                                                                     \
  template <class... Args> Tensor name(Args &&...) const;                                          \
  template <class... Args> Tensor name(std::initializer_list<int64_t>, Args &&...) const;
#define _CL_TORCH_FUNCTION(name)                                                                   \
  template <class... Args> Tensor name(Args &&...);                                                \
  template <class... Args> Tensor name(std::initializer_list<int64_t>, Args &&...);
#define _CL_TORCH_OPERATIONS(each)                                                                 \
  each(abs) each(add) each(argsort) each(bmm) each(clamp) each(clone) each(cumsum) each(div)       \
  each(flatten) each(index_select) each(matmul) each(mean) each(mm) each(mul) each(narrow)         \
  each(permute) each(reshape) each(select) each(slice) each(squeeze) each(sub) each(sum)           \
  each(transpose) each(unsqueeze)
#define _CL_TORCH_METHODS(each)                                                                    \
  each(add_) each(addmm_) each(contiguous) each(copy_) each(cpu) each(cuda) each(detach)           \
  each(div_) each(expand) each(fill_) each(max) each(min) each(mul_) each(new_empty)               \
  each(new_full) each(new_ones) each(new_zeros) each(repeat) each(resize_) each(resize_as_)        \
  each(t) each(to) each(toType) each(type_as) each(view) each(view_as) each(zero_)
#define _CL_TORCH_FACTORIES(each)                                                                  \
  each(addmm) each(arange) each(empty) each(empty_like) each(from_blob) each(full)                 \
  each(full_like) each(ones) each(ones_like) each(rand) each(randn) each(tensor) each(zeros)       \
  each(zeros_like)

struct Tensor {
  Tensor();
  _CL_PURE int64_t size(int64_t) const, stride(int64_t) const, numel() const, dim() const,
      ndimension() const, element_size() const, itemsize() const, nbytes() const,
      get_device() const;
  _CL_PURE bool is_cuda() const, is_cpu() const, defined() const, is_floating_point() const,
      requires_grad() const, is_contiguous(MemoryFormat = {}) const;
  _CL_PURE IntArrayRef sizes() const, strides() const;
  _CL_PURE ScalarType scalar_type() const;
  TypeMeta dtype() const, type() const;
  Device device() const;
  TensorOptions options() const;
  MemoryFormat suggest_memory_format() const;

  template <class T = void> T *data_ptr() const;
  template <class T = void> T *mutable_data_ptr() const;
  template <class T = void> const T *const_data_ptr() const;
  template <class T> T *data() const;
  template <class T> T item() const;
  Scalar item() const;

  template <class T, size_t Rank> TensorAccessor<T, Rank> accessor() const;
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, Rank, Traits> packed_accessor32() const;
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, Rank, Traits> packed_accessor64() const;
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits,
            class I = int64_t>
  PackedTensorAccessor<T, Rank, Traits, I> packed_accessor() const;

  std::vector<Tensor> unbind(int64_t = 0) const, chunk(int64_t, int64_t = 0) const,
      split(int64_t, int64_t = 0) const;
  Tensor operator[](int64_t) const, operator-() const;
  _CL_TORCH_OPERATIONS(_CL_TORCH_METHOD)
  _CL_TORCH_METHODS(_CL_TORCH_METHOD)
};
typedef Tensor TensorBase;
typedef ArrayRef<Tensor> TensorList;

_CL_TORCH_OPERATIONS(_CL_TORCH_FUNCTION)
_CL_TORCH_FACTORIES(_CL_TORCH_FUNCTION)
#define _CL_TORCH_ARITHMETIC(op)                                                                   \
  Tensor operator op(const Tensor &, const Tensor &), operator op(const Tensor &, double),         \
      operator op(double, const Tensor &);
_CL_TORCH_ARITHMETIC(+) _CL_TORCH_ARITHMETIC(-) _CL_TORCH_ARITHMETIC(*) _CL_TORCH_ARITHMETIC(/)
Tensor cat(TensorList, int64_t = 0), stack(TensorList, int64_t = 0);
Device device_of(const Tensor &);

}  // namespace at

namespace torch {
using namespace at;
typedef ScalarType Dtype;
}
