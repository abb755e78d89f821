// Complex numbers as the CUDA libraries have them.
#pragma once

#include "cudalint/values.h"

#define CU_COMPLEX_H_

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define CUDALINT_COMPLEX(C, T, f)                                                                  \
  CUDALINT_VALUE C make_##C(T real, T imaginary) { return {real, imaginary}; }                     \
  CUDALINT_VALUE T cuCreal##f(C z) { return z.x; }                                                 \
  CUDALINT_VALUE T cuCimag##f(C z) { return z.y; }                                                 \
  CUDALINT_VALUE T cuCabs##f(C z) { return hypot##f(z.x, z.y); }                                   \
  CUDALINT_VALUE C cuConj##f(C z) { return {z.x, -z.y}; }                                          \
  CUDALINT_VALUE C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                          \
  CUDALINT_VALUE C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                          \
  CUDALINT_VALUE C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }  \
  CUDALINT_VALUE C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }              \
  CUDALINT_VALUE C cuCdiv##f(C a, C b) {                                                           \
    /* Dividing by the magnitude twice avoids its square, which may overflow. */                   \
    T magnitude = cuCabs##f(b);                                                                    \
    C turned = cuCmul##f(a, {b.x / magnitude, -b.y / magnitude});                                  \
    return {turned.x / magnitude, turned.y / magnitude};                                           \
  }
CUDALINT_COMPLEX(cuFloatComplex, float, f)
CUDALINT_COMPLEX(cuDoubleComplex, double, )
#undef CUDALINT_COMPLEX

CUDALINT_VALUE cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
CUDALINT_VALUE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
CUDALINT_VALUE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return {float(z.x), float(z.y)};
}
