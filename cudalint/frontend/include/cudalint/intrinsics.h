// Device intrinsics: barriers, warp operations, atomics, cache hints, arithmetic and casts.
#pragma once
#pragma clang system_header

// Clang has this one built in, for the device only, and a declaration has to agree.
extern "C" __device__ void __syncthreads();

#pragma clang force_cuda_host_device begin

// Barriers, fences and the machine.
void __syncwarp(unsigned mask = 0xffffffff);
int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int);
void __threadfence(), __threadfence_block(), __threadfence_system(), __threadfence_cluster();
void __nanosleep(unsigned), __trap(), __brkpt(), __prof_trigger(int);
long long clock64();
_CL_CONST unsigned __isGlobal(const void *), __isShared(const void *), __isLocal(const void *),
    __isConstant(const void *), __isGridConstant(const void *);
_CL_CONST size_t __cvta_generic_to_global(const void *), __cvta_generic_to_shared(const void *),
    __cvta_generic_to_local(const void *), __cvta_generic_to_constant(const void *);
_CL_CONST void *__cvta_global_to_generic(size_t), *__cvta_shared_to_generic(size_t),
    *__cvta_local_to_generic(size_t), *__cvta_constant_to_generic(size_t);

// Votes and reductions. The forms without a mask predate Volta.
unsigned __activemask(), __ballot_sync(unsigned, int), __ballot(int);
int __all_sync(unsigned, int), __any_sync(unsigned, int), __uni_sync(unsigned, int);
int __all(int), __any(int);
template <class T> unsigned __match_any_sync(unsigned, T);
template <class T> unsigned __match_all_sync(unsigned, T, int *);
int __reduce_add_sync(unsigned, int), __reduce_min_sync(unsigned, int),
    __reduce_max_sync(unsigned, int);
unsigned __reduce_add_sync(unsigned, unsigned), __reduce_min_sync(unsigned, unsigned),
    __reduce_max_sync(unsigned, unsigned), __reduce_and_sync(unsigned, unsigned),
    __reduce_or_sync(unsigned, unsigned), __reduce_xor_sync(unsigned, unsigned);

// One template stands in for each overload set, half types included.
#define _CL_SHUFFLE(name)                                                                          \
  template <class T> T name##_sync(unsigned mask, T value, int lane, int width = 32);              \
  template <class T> T name(T value, int lane, int width = 32);
_CL_SHUFFLE(__shfl) _CL_SHUFFLE(__shfl_up) _CL_SHUFFLE(__shfl_down) _CL_SHUFFLE(__shfl_xor)
#undef _CL_SHUFFLE

namespace __cudalint {
// Keeps a parameter out of template argument deduction, so that its argument may convert.
template <class T> struct identity { typedef T type; };
template <class T> using same = typename identity<T>::type;
}

// As templates, these give way to a program's own atomicAdd(double *) or atomicMax(float *).
#define _CL_ATOMIC(name, ...)                                                                      \
  template <class T> T name(T *address, __VA_ARGS__);                                              \
  template <class T> T name##_block(T *address, __VA_ARGS__);                                      \
  template <class T> T name##_system(T *address, __VA_ARGS__);
#define _CL_UPDATE(name) _CL_ATOMIC(name, __cudalint::same<T> value)
_CL_UPDATE(atomicAdd) _CL_UPDATE(atomicSub) _CL_UPDATE(atomicExch) _CL_UPDATE(atomicMin)
_CL_UPDATE(atomicMax) _CL_UPDATE(atomicInc) _CL_UPDATE(atomicDec) _CL_UPDATE(atomicAnd)
_CL_UPDATE(atomicOr) _CL_UPDATE(atomicXor)
_CL_ATOMIC(atomicCAS, __cudalint::same<T> expected, __cudalint::same<T> value)
#undef _CL_UPDATE
#undef _CL_ATOMIC

// A cache hint does not change which addresses are touched.
#define _CL_LOAD(name) template <class T> T name(const T *p) { return *p; }
#define _CL_STORE(name) template <class T> void name(T *p, __cudalint::same<T> v) { *p = v; }
_CL_LOAD(__ldg) _CL_LOAD(__ldca) _CL_LOAD(__ldcg) _CL_LOAD(__ldcs) _CL_LOAD(__ldlu) _CL_LOAD(__ldcv)
_CL_STORE(__stwb) _CL_STORE(__stcg) _CL_STORE(__stcs) _CL_STORE(__stwt)
#undef _CL_LOAD
#undef _CL_STORE

// Integer arithmetic and bits.
_CL_CONST int __mul24(int, int), __mulhi(int, int), __hadd(int, int), __rhadd(int, int);
_CL_CONST unsigned __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned),
    __uhadd(unsigned, unsigned), __urhadd(unsigned, unsigned);
_CL_CONST long long __mul64hi(long long, long long);
_CL_CONST unsigned long long __umul64hi(unsigned long long, unsigned long long),
    __brevll(unsigned long long);
_CL_CONST int __clz(int), __clzll(long long), __ffs(int), __ffsll(long long), __popc(unsigned),
    __popcll(unsigned long long);
_CL_CONST unsigned __brev(unsigned), __byte_perm(unsigned, unsigned, unsigned),
    __fns(unsigned, unsigned, int), __sad(int, int, unsigned), __usad(unsigned, unsigned, unsigned),
    __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_lc(unsigned, unsigned, unsigned),
    __funnelshift_r(unsigned, unsigned, unsigned), __funnelshift_rc(unsigned, unsigned, unsigned);

#define _CL_DOT(name, Signed, Unsigned)                                                            \
  _CL_CONST int name(int, int, int), name(Signed, char4, int);                                     \
  _CL_CONST unsigned name(unsigned, unsigned, unsigned), name(Unsigned, uchar4, unsigned);
_CL_DOT(__dp4a, char4, uchar4) _CL_DOT(__dp2a_lo, short2, ushort2)
_CL_DOT(__dp2a_hi, short2, ushort2)
#undef _CL_DOT

// SIMD within a word: two halves or four bytes.
#define _CL_SIMD1(op) _CL_CONST unsigned __v##op##2(unsigned), __v##op##4(unsigned);
#define _CL_SIMD2(op)                                                                              \
  _CL_CONST unsigned __v##op##2(unsigned, unsigned), __v##op##4(unsigned, unsigned);
#define _CL_SIGNS(op) _CL_SIMD2(op##s) _CL_SIMD2(op##u)
#define _CL_COMPARE(op)                                                                            \
  _CL_SIMD2(op##eq) _CL_SIMD2(op##ne)                                                              \
  _CL_SIGNS(op##lt) _CL_SIGNS(op##le) _CL_SIGNS(op##gt) _CL_SIGNS(op##ge)
_CL_SIMD1(abs) _CL_SIMD1(absss) _CL_SIMD1(neg) _CL_SIMD1(negss)
_CL_SIMD2(add) _CL_SIMD2(addss) _CL_SIMD2(addus) _CL_SIMD2(haddu)
_CL_SIMD2(sub) _CL_SIMD2(subss) _CL_SIMD2(subus)
_CL_SIGNS(absdiff) _CL_SIGNS(avg) _CL_SIGNS(max) _CL_SIGNS(min) _CL_SIGNS(sad)
_CL_COMPARE(cmp) _CL_COMPARE(set)
#undef _CL_SIMD1
#undef _CL_SIMD2
#undef _CL_SIGNS
#undef _CL_COMPARE

// Hopper's dynamic programming instructions.
#define _CL_DPX3(name)                                                                             \
  _CL_CONST int name##_s32(int, int, int), name##_s32_relu(int, int, int);                         \
  _CL_CONST unsigned name##_u32(unsigned, unsigned, unsigned),                                     \
      name##_s16x2(unsigned, unsigned, unsigned), name##_u16x2(unsigned, unsigned, unsigned),      \
      name##_s16x2_relu(unsigned, unsigned, unsigned);
#define _CL_DPX(op)                                                                                \
  _CL_DPX3(__vi##op##3) _CL_DPX3(__viadd##op)                                                      \
  _CL_CONST int __vi##op##_s32_relu(int, int);                                                     \
  _CL_CONST unsigned __vi##op##_s16x2_relu(unsigned, unsigned);                                    \
  int __vib##op##_s32(int, int, bool *);                                                           \
  unsigned __vib##op##_u32(unsigned, unsigned, bool *),                                            \
      __vib##op##_s16x2(unsigned, unsigned, bool *, bool *),                                       \
      __vib##op##_u16x2(unsigned, unsigned, bool *, bool *);
_CL_DPX(max) _CL_DPX(min)
#undef _CL_DPX
#undef _CL_DPX3

// Fast approximations.
_CL_CONST float __sinf(float), __cosf(float), __tanf(float), __tanhf(float), __expf(float),
    __exp10f(float), __logf(float), __log2f(float), __log10f(float), __powf(float, float),
    __fdividef(float, float), __saturatef(float), __frsqrt_rn(float);
void __sincosf(float, float *, float *);

// Arithmetic and conversions in each of the four rounding modes.
#define _CL_ROUNDED(R, name, ...)                                                                  \
  _CL_CONST R name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__),              \
      name##_rd(__VA_ARGS__);
#define _CL_ARITHMETIC(T, prefix)                                                                  \
  _CL_ROUNDED(T, prefix##add, T, T) _CL_ROUNDED(T, prefix##sub, T, T)                              \
  _CL_ROUNDED(T, prefix##mul, T, T) _CL_ROUNDED(T, prefix##div, T, T)                              \
  _CL_ROUNDED(T, prefix##rcp, T) _CL_ROUNDED(T, prefix##sqrt, T)
#define _CL_CONVERT(T, name)                                                                       \
  _CL_ROUNDED(T, __float2##name, float) _CL_ROUNDED(float, __##name##2float, T)                    \
  _CL_ROUNDED(T, __double2##name, double) _CL_ROUNDED(double, __##name##2double, T)
_CL_ARITHMETIC(float, __f) _CL_ARITHMETIC(double, __d)
_CL_ROUNDED(float, __fmaf, float, float, float) _CL_ROUNDED(float, __fmaf_ieee, float, float, float)
_CL_ROUNDED(double, __fma, double, double, double) _CL_ROUNDED(float, __double2float, double)
_CL_CONVERT(int, int) _CL_CONVERT(unsigned, uint)
_CL_CONVERT(long long, ll) _CL_CONVERT(unsigned long long, ull)
#undef _CL_ROUNDED
#undef _CL_ARITHMETIC
#undef _CL_CONVERT

// Reinterpreting bits.
_CL_CONST int __float_as_int(float), __double2hiint(double), __double2loint(double);
_CL_CONST unsigned __float_as_uint(float);
_CL_CONST long long __double_as_longlong(double);
_CL_CONST float __int_as_float(int), __uint_as_float(unsigned);
_CL_CONST double __longlong_as_double(long long), __hiloint2double(int, int);

#pragma clang force_cuda_host_device end
