// cuRAND's device API. States have their real sizes, which set the stride of an array of them.
#pragma once
#pragma clang system_header

#include <curand.h>
#include <stdint.h>

#define _CL_STATE(name, size, alignment)                                                           \
  typedef struct __align__(alignment) curandState##name {                                          \
    unsigned __words[size / 4];                                                                    \
  } curandState##name##_t;
_CL_STATE(XORWOW, 48, 8) _CL_STATE(MRG32k3a, 48, 8) _CL_STATE(Philox4_32_10, 64, 16)
_CL_STATE(Sobol32, 140, 4) _CL_STATE(ScrambledSobol32, 140, 4)
_CL_STATE(Sobol64, 536, 8) _CL_STATE(ScrambledSobol64, 536, 8) _CL_STATE(Mtgp32, 4112, 8)
#undef _CL_STATE
typedef curandStateXORWOW curandState, curandState_t;

#pragma clang force_cuda_host_device begin
template <class... Arguments> void curand_init(Arguments...);
template <class State> void skipahead(unsigned long long, State *);
template <class State> void skipahead_sequence(unsigned long long, State *);

#define _CL_DRAW(R, name, ...) template <class State> R name(State *, ##__VA_ARGS__);
_CL_DRAW(unsigned, curand) _CL_DRAW(uint4, curand4)
_CL_DRAW(float, curand_uniform) _CL_DRAW(double, curand_uniform_double)
_CL_DRAW(float4, curand_uniform4) _CL_DRAW(double2, curand_uniform2_double)
_CL_DRAW(float, curand_normal) _CL_DRAW(double, curand_normal_double)
_CL_DRAW(float2, curand_normal2) _CL_DRAW(double2, curand_normal2_double)
_CL_DRAW(float4, curand_normal4)
_CL_DRAW(float, curand_log_normal, float, float) _CL_DRAW(float2, curand_log_normal2, float, float)
_CL_DRAW(double, curand_log_normal_double, double, double)
_CL_DRAW(unsigned, curand_poisson, double) _CL_DRAW(uint4, curand_poisson4, double)
#undef _CL_DRAW
#pragma clang force_cuda_host_device end
