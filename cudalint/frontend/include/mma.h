// Warp matrix operations on tensor cores.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>

#pragma clang force_cuda_host_device begin
namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision { struct tf32; }
namespace experimental {
namespace precision { struct u4; struct s4; struct b1; }
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}

template <class T> struct __storage { typedef T type; };
template <> struct __storage<precision::tf32> { typedef float type; };
template <> struct __storage<experimental::precision::u4> { typedef unsigned type; };
template <> struct __storage<experimental::precision::s4> { typedef int type; };
template <> struct __storage<experimental::precision::b1> { typedef unsigned type; };

// A lane holds a 32nd of the tile, except that half operands always take 16 elements.
template <class Use, int Rows, int Columns, int Depth, class T, class Layout = void>
struct fragment {
  typedef typename __storage<T>::type element_type, storage_element_type;
  static constexpr int num_elements = __is_same(Use, accumulator) ? Rows * Columns / 32
                                      : __is_same(T, __half)      ? 16
                                      : __is_same(Use, matrix_a)  ? Rows * Depth / 32
                                                                  : Depth * Columns / 32;
  static constexpr int num_storage_elements = num_elements;
  element_type x[num_elements];
};

template <class Fragment, class T> void fill_fragment(Fragment &, const T &);
template <class Fragment, class T>
void load_matrix_sync(Fragment &, const T *, unsigned stride, layout_t = mem_row_major);
template <class Fragment, class T>
void store_matrix_sync(T *, const Fragment &, unsigned stride, layout_t);
template <class Sum, class Left, class Right, class Addend>
void mma_sync(Sum &, const Left &, const Right &, const Addend &, bool saturate = false);
template <class Sum, class Left, class Right, class Addend>
void bmma_sync(Sum &, const Left &, const Right &, const Addend &, int bit_op = 1, int sum_op = 1);
_CL_CONST float __float_to_tf32(float);

}  // namespace nvcuda::wmma
#pragma clang force_cuda_host_device end
