// The global min and max that nvcc declares.
#pragma once

#include "value_support.h"

// These are templates with nothing to deduce. They convert their arguments as nvcc's plain
// overloads do, but a program may define a function of the same signature, which then wins.
#define CUDALINT_MIN_MAX(R, A, B, lesser, greater)                                                 \
  template <int = 0> CUDALINT_VALUE R min(A a, B b) { return lesser((R)a, (R)b); }                 \
  template <int = 0> CUDALINT_VALUE R max(A a, B b) { return greater((R)a, (R)b); }
#define CUDALINT_MIN_MAX_MIXED(Wide, Narrow, ...)                                                  \
  CUDALINT_MIN_MAX(Wide, Wide, Wide, __VA_ARGS__)                                                  \
  CUDALINT_MIN_MAX(Wide, Wide, Narrow, __VA_ARGS__)                                                \
  CUDALINT_MIN_MAX(Wide, Narrow, Wide, __VA_ARGS__)
#define CUDALINT_LESSER(a, b) (a < b ? a : b)
#define CUDALINT_GREATER(a, b) (a > b ? a : b)
#define CUDALINT_MIN_MAX_INTEGERS(I)                                                               \
  CUDALINT_MIN_MAX(I, I, I, CUDALINT_LESSER, CUDALINT_GREATER)                                     \
  CUDALINT_MIN_MAX_MIXED(unsigned I, I, CUDALINT_LESSER, CUDALINT_GREATER)

CUDALINT_MIN_MAX_INTEGERS(int)
CUDALINT_MIN_MAX_INTEGERS(long)
CUDALINT_MIN_MAX_INTEGERS(long long)
CUDALINT_MIN_MAX(float, float, float, __builtin_fminf, __builtin_fmaxf)
CUDALINT_MIN_MAX_MIXED(double, float, __builtin_fmin, __builtin_fmax)
