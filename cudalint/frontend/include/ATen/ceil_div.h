// Apart from the rest, since many extensions define a `ceil_div` of their own.
#pragma once
#pragma clang system_header

#include <torch/extension.h>

namespace at {
template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return (a + b - 1) / b * b; }
}
