// Thrust's containers, iterators and algorithms. Its headers include so many of each other that
// one stub serves them all.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <iostream>
#include <memory>
#include <thrust/functional.h>
#include <vector>

#pragma clang force_cuda_host_device begin
namespace thrust {

template <class T> class device_ptr {
  T *pointer_;

public:
  device_ptr(T *pointer = nullptr) : pointer_(pointer) {}
  T *get() const { return pointer_; }
  operator T *() const { return pointer_; }
  template <class Offset> device_ptr operator+(Offset offset) const { return pointer_ + offset; }
  template <class Offset> device_ptr &operator+=(Offset offset) { return *this = *this + offset; }
};
template <class T> device_ptr<T> device_pointer_cast(T *pointer) { return pointer; }
template <class T> T *raw_pointer_cast(T *pointer) { return pointer; }
template <class T> T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T = void> device_ptr<T> device_malloc(size_t);
void device_free(void *);
typedef std::runtime_error system_error;

template <class T, class...> struct host_vector : std::__sequence<T> {
  using std::__sequence<T>::__sequence;
  template <class U> host_vector(const std::__sequence<U> &);
};
template <class T, class...> struct device_vector : std::__sequence<T> {
  using std::__sequence<T>::__sequence;
  template <class U> device_vector(const std::__sequence<U> &);
  device_ptr<T> data() const;
};
template <class T> using universal_vector = device_vector<T>;

// An iterator that computes its values.
template <class T> struct __iterator {
  template <class... Args> __iterator(Args...);
  T operator*() const, operator[](ptrdiff_t) const;
  __iterator operator+(ptrdiff_t) const, operator-(ptrdiff_t) const, &operator++();
  ptrdiff_t operator-(const __iterator &) const;
  bool operator==(const __iterator &) const;
};
template <class It> using __value = typename iterator_traits<It>::value_type;
template <class> struct __zipped;
template <class... It> struct __zipped<tuple<It...>> { typedef tuple<__value<It>...> type; };

template <class T, class...> using counting_iterator = __iterator<T>;
template <class T, class...> using constant_iterator = __iterator<T>;
template <class T = int> using discard_iterator = __iterator<T>;
template <class Tuple> using zip_iterator = __iterator<typename __zipped<Tuple>::type>;
template <class It, class Index> using permutation_iterator = __iterator<__value<It>>;
template <class Fn, class It, class...> using transform_iterator = __iterator<__value<It>>;
template <class T> __iterator<T> make_counting_iterator(T);
template <class T> __iterator<T> make_constant_iterator(T);
__iterator<int> make_discard_iterator();
template <class... It> zip_iterator<tuple<It...>> make_zip_iterator(tuple<It...>);
template <class It, class Next, class... Rest>
zip_iterator<tuple<It, Next, Rest...>> make_zip_iterator(It, Next, Rest...);
template <class It, class Index> __iterator<__value<It>> make_permutation_iterator(It, Index);
template <class It, class Fn> __iterator<__value<It>> make_transform_iterator(It, Fn);
template <class It> It make_reverse_iterator(It);

struct __policy {
  __policy on(cudaStream_t) const;
  template <class Allocator> __policy operator()(Allocator &&) const;
};
constexpr __device__ __policy host, device, seq;
namespace cuda {
constexpr __device__ __policy par, par_nosync;
}

// Each algorithm comes with and without a leading execution policy.
#define _CL_ALGORITHM(name, ...)                                                                   \
  template <class It, class... Rest> requires(!__is_same(It, __policy))                            \
  __VA_ARGS__ name(It, Rest...);                                                                   \
  template <class It, class... Rest> __VA_ARGS__ name(__policy, It, Rest...);
#define _CL_ACTION(name) _CL_ALGORITHM(name, void)
#define _CL_SEARCH(name) _CL_ALGORITHM(name, It)
// The algorithms that return the end of their output, wherever it is among the arguments.
#define _CL_OUTPUT(name) _CL_ALGORITHM(name, __position)
struct __position {
  template <class It> operator It() const;
  template <class It> ptrdiff_t operator-(const It &) const;
};
_CL_ACTION(fill) _CL_ACTION(fill_n) _CL_ACTION(sequence) _CL_ACTION(tabulate) _CL_ACTION(generate)
_CL_ACTION(for_each) _CL_ACTION(for_each_n) _CL_ACTION(sort) _CL_ACTION(stable_sort)
_CL_ACTION(sort_by_key) _CL_ACTION(stable_sort_by_key) _CL_ACTION(reverse) _CL_ACTION(shuffle)
_CL_ACTION(replace) _CL_ACTION(replace_if) _CL_ACTION(scatter) _CL_ACTION(scatter_if)
_CL_SEARCH(find) _CL_SEARCH(find_if) _CL_SEARCH(min_element) _CL_SEARCH(max_element)
_CL_SEARCH(lower_bound) _CL_SEARCH(upper_bound) _CL_SEARCH(unique) _CL_SEARCH(remove)
_CL_SEARCH(remove_if) _CL_SEARCH(partition) _CL_SEARCH(stable_partition)
_CL_OUTPUT(copy) _CL_OUTPUT(copy_n) _CL_OUTPUT(copy_if) _CL_OUTPUT(unique_copy) _CL_OUTPUT(gather)
_CL_OUTPUT(transform) _CL_OUTPUT(transform_if) _CL_OUTPUT(merge) _CL_OUTPUT(adjacent_difference)
_CL_OUTPUT(inclusive_scan) _CL_OUTPUT(inclusive_scan_by_key) _CL_OUTPUT(transform_inclusive_scan)
_CL_OUTPUT(exclusive_scan) _CL_OUTPUT(exclusive_scan_by_key) _CL_OUTPUT(transform_exclusive_scan)
_CL_ALGORITHM(reduce, __value<It>) _CL_ALGORITHM(inner_product, __value<It>)
_CL_ALGORITHM(count, ptrdiff_t) _CL_ALGORITHM(count_if, ptrdiff_t)
_CL_ALGORITHM(equal, bool) _CL_ALGORITHM(is_sorted, bool) _CL_ALGORITHM(binary_search, bool)
_CL_ALGORITHM(all_of, bool) _CL_ALGORITHM(any_of, bool) _CL_ALGORITHM(none_of, bool)
_CL_ALGORITHM(minmax_element, pair<It, It>)
_CL_ALGORITHM(reduce_by_key, pair<__position, __position>)
_CL_ALGORITHM(unique_by_key, pair<__position, __position>)
_CL_ALGORITHM(unique_by_key_copy, pair<__position, __position>)
#undef _CL_ALGORITHM
#undef _CL_ACTION
#undef _CL_SEARCH
#undef _CL_OUTPUT
template <class It, class Fn, class T, class Op> T transform_reduce(It, It, Fn, T, Op);
template <class It, class Fn, class T, class Op> T transform_reduce(__policy, It, It, Fn, T, Op);

// Unlike the standard library's, these generators run on the device too.
inline namespace random {
struct default_random_engine {
  default_random_engine(unsigned seed = 1);
  void seed(unsigned), discard(unsigned long long);
  unsigned operator()();

private:
  unsigned state_;
};
typedef default_random_engine minstd_rand;
template <class T> struct __distribution {
  __distribution(T = 0, T = 1);
  template <class Engine> T operator()(Engine &);
};
template <class T = int> using uniform_int_distribution = __distribution<T>;
template <class T = double> using uniform_real_distribution = __distribution<T>;
template <class T = double> using normal_distribution = __distribution<T>;
}

}  // namespace thrust
#pragma clang force_cuda_host_device end
