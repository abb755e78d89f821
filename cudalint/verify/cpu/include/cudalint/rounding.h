// Rounding modes, and conversion to integers as the GPU does it.
#pragma once

#include <fenv.h>

#include <limits>

#include "standard_math.h"

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

// Expands define(suffix, mode, ...) for each rounding mode.
#define CUDALINT_EACH_ROUNDING(define, ...)                                                        \
  define(_rn, cudaRoundNearest, __VA_ARGS__) define(_rz, cudaRoundZero, __VA_ARGS__)               \
  define(_ru, cudaRoundPosInf, __VA_ARGS__) define(_rd, cudaRoundMinInf, __VA_ARGS__)

namespace cudalint::values {

// Runs `operation` with the processor in the given mode.
template <class Result, class... Operands>
CUDALINT_ROUTINE Result rounded(cudaRoundMode mode, Result (*operation)(Operands...),
                                Operands... operands) {
  if (mode == cudaRoundNearest) return operation(operands...);
  // The compiler can neither fold an opaque call nor move it past the change of mode.
  Result (*volatile opaque)(Operands...) = operation;
  int saved = fegetround();
  fesetround(mode == cudaRoundZero     ? FE_TOWARDZERO
             : mode == cudaRoundPosInf ? FE_UPWARD
                                       : FE_DOWNWARD);
  Result result = opaque(operands...);
  fesetround(saved);
  return result;
}

// Saturates. NaN gives 0, except that it gives the top bit alone if either type has 64 bits.
template <class Integer, class Real>
CUDALINT_ROUTINE Integer to_integer(cudaRoundMode mode, Real x) {
  constexpr Integer lowest = (std::numeric_limits<Integer>::min)();
  constexpr Integer highest = (std::numeric_limits<Integer>::max)();
  if (x != x)
    return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1))
                                                     : Integer(0);
  double whole = mode == cudaRoundNearest  ? ::rint(double(x))
                 : mode == cudaRoundZero   ? ::trunc(double(x))
                 : mode == cudaRoundPosInf ? ::ceil(double(x))
                                           : ::floor(double(x));
  return whole <= double(lowest) ? lowest : whole >= double(highest) ? highest : Integer(whole);
}

}  // namespace cudalint::values
