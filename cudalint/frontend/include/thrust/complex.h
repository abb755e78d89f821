// thrust::complex, which is aligned for vector loads.
#pragma once
#pragma clang system_header

#include <complex>

#pragma clang force_cuda_host_device begin
namespace thrust {
_CL_COMPLEX_FAMILY(2 * sizeof(T))
}
#pragma clang force_cuda_host_device end
