// The standard math functions, in std and with their overloads in the global namespace.
#pragma once

#include "value_support.h"

// Three quarters of the time that libstdc++'s <cmath> takes goes on std::riemann_zeta and its kin,
// which a kernel cannot call. Defining their include guard leaves them out, along with what they
// happen to include (std::pair, std::fill). CUDALINT_FULL_CMATH is for programs that need either.
#ifndef CUDALINT_FULL_CMATH
#define _GLIBCXX_BITS_SPECFUN_H 1
#endif

// C++20 has a global lerp, which clashes with the one that many programs for nvcc's default of
// C++17 define. It is renamed, and comes back in std alone, in a form that gives way to theirs.
#ifdef _GLIBCXX_CMATH  // Too late to rename it.
#include <math.h>
#else
#define lerp cudalint_standard_lerp
#include <math.h>

#include <cmath>
#undef lerp

namespace std {
template <class From, class To, class Weight>
CUDALINT_VALUE constexpr auto lerp(From a, To b, Weight t)
    -> decltype(cudalint_standard_lerp(a, b, t)) {
  return cudalint_standard_lerp(a, b, t);
}
}  // namespace std
#endif

// Stores made inside the C library go unrecorded, so functions that return a result through a
// pointer get an inline body. Going through long double is exact, and avoids calling themselves.
#define CUDALINT_LIBM extern __attribute__((gnu_inline)) CUDALINT_VALUE
#define CUDALINT_TWO_RESULTS(T, f)                                                                 \
  CUDALINT_LIBM void sincos##f(T x, T *sine, T *cosine) noexcept {                                 \
    *sine = sin##f(x);                                                                             \
    *cosine = cos##f(x);                                                                           \
  }                                                                                                \
  CUDALINT_LIBM T frexp##f(T x, int *exponent) noexcept {                                          \
    int found;                                                                                     \
    T fraction = (T)frexpl(x, &found);                                                             \
    *exponent = found;                                                                             \
    return fraction;                                                                               \
  }                                                                                                \
  CUDALINT_LIBM T modf##f(T x, T *whole) noexcept {                                                \
    long double found;                                                                             \
    T fraction = (T)modfl(x, &found);                                                              \
    *whole = (T)found;                                                                             \
    return fraction;                                                                               \
  }                                                                                                \
  CUDALINT_LIBM T remquo##f(T x, T y, int *quotient) noexcept {                                    \
    int found = 0;                                                                                 \
    T rest = (T)remquol(x, y, &found);                                                             \
    *quotient = found;                                                                             \
    return rest;                                                                                   \
  }
extern "C" {
CUDALINT_TWO_RESULTS(float, f)
CUDALINT_TWO_RESULTS(double, )
}
#undef CUDALINT_TWO_RESULTS
#undef CUDALINT_LIBM
