// The types that kernels share with cuFFT. The library itself is host code.
#pragma once

#include <cuComplex.h>

using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = cuComplex;
using cufftDoubleComplex = cuDoubleComplex;
