// The parts of Thrust that kernels use: pairs, tuples and function objects.
#pragma once
#pragma clang system_header

#include <cuda/std/utility>

#define THRUST_VERSION 200700

namespace thrust {
using std::pair, std::make_pair, std::tuple, std::make_tuple, std::tie, std::get, std::tuple_size,
    std::tuple_element, std::swap, std::min, std::max, std::distance, std::advance,
    std::iterator_traits, std::plus, std::minus, std::multiplies, std::divides, std::modulus,
    std::negate, std::less, std::less_equal, std::greater, std::greater_equal, std::equal_to,
    std::not_equal_to, std::logical_and, std::logical_or, std::bit_and, std::bit_or, std::bit_xor,
    cuda::minimum, cuda::maximum;

template <class T = void> struct identity {
  template <class U> constexpr U operator()(const U &value) const { return value; }
};
template <class Argument, class Result> struct unary_function { typedef Result result_type; };
template <class First, class Second, class Result> struct binary_function {
  typedef Result result_type;
};
}  // namespace thrust
