// How the variants of half and bfloat16 arithmetic shape a result before it is rounded.
#pragma once

#include "value_support.h"

namespace cudalint::values {

CUDALINT_ROUTINE double saturated(double x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
CUDALINT_ROUTINE double rectified(double x) { return x <= 0 ? 0 : x; }

// A NaN operand is ignored, and -0 is less than +0.
CUDALINT_ROUTINE double least(double x, double y) {
  return y != y || x < y || (x == y && __builtin_signbit(x)) ? x : y;
}
CUDALINT_ROUTINE double greatest(double x, double y) { return -least(-x, -y); }

CUDALINT_ROUTINE double unless_nan(double result, double x, double y) {
  return x != x ? x : y != y ? y : result;
}

}  // namespace cudalint::values
