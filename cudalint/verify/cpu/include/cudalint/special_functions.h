// The functions that CUDA has and the C library lacks, in double precision.
#pragma once

#include "standard_math.h"

namespace cudalint::values {

// Both reduce the argument exactly, so that whole and half turns give exact results.
CUDALINT_ROUTINE double sinpi(double x) {
  double turn = ::remainder(x, 2.0);
  if (::fabs(turn) > 0.5) turn = ::copysign(1.0, turn) - turn;
  return turn == 0 ? ::copysign(0.0, x) : ::sin(M_PI * turn);
}

CUDALINT_ROUTINE double cospi(double x) {
  double turn = ::fabs(::remainder(x, 2.0));
  return turn < 0.25 ? ::cos(M_PI * turn) : ::sin(M_PI * (0.5 - turn));
}

CUDALINT_ROUTINE double erfcx(double x) {
  if (x < 25) return (double)(::expl((long double)x * x) * ::erfcl(x));
  // Beyond that erfc nears underflow, and the asymptotic series has converged by its tenth term.
  double sum = 1, term = 1;
  for (int k = 1; k < 10; ++k) sum += term *= (0.5 - k) / (x * x);
  return sum * (M_2_SQRTPI / 2) / x;
}

// Either iteration approaches its root from one side, and has settled within this many steps.
constexpr int newton_steps = 7;

// Solves erf(x) = y for |y| <= 1/2.
CUDALINT_ROUTINE double erfinv_central(double y) {
  double x = y / M_2_SQRTPI;
  for (int i = 0; i < newton_steps; ++i) x -= (::erf(x) - y) * ::exp(x * x) / M_2_SQRTPI;
  return ::copysign(x, y);
}

// Solves erfc(x) = y for y <= 1/2, on logarithms so that the far tail does not underflow.
CUDALINT_ROUTINE double erfcinv_tail(double y) {
  if (y == 0) return HUGE_VAL;
  double target = ::log(y), x = ::sqrt(-target);
  for (int i = 0; i < newton_steps; ++i) {
    double scaled = erfcx(x);
    x += (::log(scaled) - x * x - target) * scaled / M_2_SQRTPI;
  }
  return x;
}

CUDALINT_ROUTINE double erfinv(double y) {
  return ::fabs(y) <= 0.5 ? erfinv_central(y) : ::copysign(erfcinv_tail(1 - ::fabs(y)), y);
}

CUDALINT_ROUTINE double erfcinv(double y) { return y <= 0.5 ? erfcinv_tail(y) : erfinv(1 - y); }

// The modified Bessel function of order 0 or 1. No terms of its power series cancel.
CUDALINT_ROUTINE double bessel_i(int order, double x) {
  long double term = order ? x / 2.0L : 1, sum = term;
  if (x != x) return x;
  for (int k = 1; ::fabsl(term) > ::fabsl(sum) * 0x1p-60L; ++k)
    sum += term *= (long double)x * x / (4.0L * k * (k + order));
  return (double)sum;
}

}  // namespace cudalint::values
