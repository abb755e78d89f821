// Complex numbers as the CUDA libraries have them.
#pragma once
#pragma clang system_header

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#pragma clang force_cuda_host_device begin
#define _CL_COMPLEX(C, T, f)                                                                       \
  constexpr C make_##C(T real, T imaginary) { return {real, imaginary}; }                          \
  constexpr T cuCreal##f(C z) { return z.x; }                                                      \
  constexpr T cuCimag##f(C z) { return z.y; }                                                      \
  _CL_CONST T cuCabs##f(C);                                                                        \
  _CL_CONST C cuConj##f(C), cuCadd##f(C, C), cuCsub##f(C, C), cuCmul##f(C, C), cuCdiv##f(C, C),    \
      cuCfma##f(C, C, C);
_CL_COMPLEX(cuFloatComplex, float, f)
_CL_COMPLEX(cuDoubleComplex, double, )
#undef _CL_COMPLEX
constexpr cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
_CL_CONST cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex);
_CL_CONST cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex);
#pragma clang force_cuda_host_device end
