// The types of eight bits and fewer. They are for storage: all they do is convert, explicitly.
#pragma once

#include "../cuda_bf16.h"
#include "narrow_formats.h"

namespace cudalint::values {

// A double that rounds to any narrow format as its source would.
CUDALINT_VALUE double widened(__half x) { return __half2float(x); }
CUDALINT_VALUE double widened(__nv_bfloat16 x) { return __bfloat162float(x); }
CUDALINT_VALUE double widened(double x) { return x; }
template <class Integer>
  requires std::is_integral_v<Integer>
CUDALINT_VALUE double widened(Integer x) {
  return integer_to_odd(x);
}

template <class Codec, class Pair> CUDALINT_VALUE unsigned pack_pair(Pair pair) {
  return Codec::pack(widened(pair.x)) | Codec::pack(widened(pair.y)) << Codec::width;
}

template <class Codec, class Pair> CUDALINT_VALUE unsigned pack_pairs(Pair low, Pair high) {
  return pack_pair<Codec>(low) | pack_pair<Codec>(high) << 2 * Codec::width;
}

template <class Codec> CUDALINT_VALUE float2 unpack_pair(unsigned codes) {
  return {Codec::unpack(codes), Codec::unpack(codes >> Codec::width)};
}

}  // namespace cudalint::values

#define CUDALINT_SCALAR(Name, Storage, Codec)                                                      \
  struct Name {                                                                                    \
    Storage __x;                                                                                   \
    Name() = default;                                                                              \
    template <class From>                                                                          \
      requires requires(From x) { cudalint::values::widened(x); }                                  \
    CUDALINT_VALUE explicit Name(From x) : __x(Codec::pack(cudalint::values::widened(x))) {}       \
    CUDALINT_VALUE explicit operator float() const { return Codec::unpack(__x); }                  \
    CUDALINT_VALUE explicit operator double() const { return Codec::unpack(__x); }                 \
    CUDALINT_VALUE explicit operator bool() const { return Codec::unpack(__x) != 0; }              \
    CUDALINT_VALUE explicit operator __half() const { return __float2half(Codec::unpack(__x)); }   \
    CUDALINT_VALUE explicit operator __nv_bfloat16() const {                                       \
      return __float2bfloat16(Codec::unpack(__x));                                                 \
    }                                                                                              \
    CUDALINT_INTEGER(char, Codec) CUDALINT_INTEGER(signed char, Codec)                             \
    CUDALINT_INTEGER(unsigned char, Codec)                                                         \
    CUDALINT_INTEGERS(short, Codec) CUDALINT_INTEGERS(int, Codec)                                  \
    CUDALINT_INTEGERS(long, Codec) CUDALINT_INTEGERS(long long, Codec)                             \
  };
#define CUDALINT_INTEGER(I, Codec)                                                                 \
  CUDALINT_VALUE explicit operator I() const {                                                     \
    return cudalint::values::to_integer<I>(cudaRoundZero, Codec::unpack(__x));                     \
  }
#define CUDALINT_INTEGERS(I, Codec) CUDALINT_INTEGER(I, Codec) CUDALINT_INTEGER(unsigned I, Codec)

#define CUDALINT_PAIR(Name, Storage, Codec)                                                        \
  struct Name {                                                                                    \
    Storage __x;                                                                                   \
    Name() = default;                                                                              \
    CUDALINT_FROM_PAIR(Name, Codec, float2) CUDALINT_FROM_PAIR(Name, Codec, double2)               \
    CUDALINT_FROM_PAIR(Name, Codec, __half2) CUDALINT_FROM_PAIR(Name, Codec, __nv_bfloat162)       \
    CUDALINT_VALUE explicit operator float2() const {                                              \
      return cudalint::values::unpack_pair<Codec>(__x);                                            \
    }                                                                                              \
    CUDALINT_VALUE explicit operator __half2() const {                                             \
      return __float22half2_rn(cudalint::values::unpack_pair<Codec>(__x));                         \
    }                                                                                              \
    CUDALINT_VALUE explicit operator __nv_bfloat162() const {                                      \
      return __float22bfloat162_rn(cudalint::values::unpack_pair<Codec>(__x));                     \
    }                                                                                              \
  };
#define CUDALINT_FROM_PAIR(Name, Codec, T)                                                         \
  CUDALINT_LAZY explicit Name(T pair) : __x(cudalint::values::pack_pair<Codec>(pair)) {}

#define CUDALINT_QUAD(Name, Storage, Codec)                                                        \
  struct Name {                                                                                    \
    Storage __x;                                                                                   \
    Name() = default;                                                                              \
    CUDALINT_FROM_QUAD(Name, Codec, float4) CUDALINT_FROM_QUAD(Name, Codec, double4)               \
    CUDALINT_FROM_QUAD(Name, Codec, double4_16a) CUDALINT_FROM_QUAD(Name, Codec, double4_32a)      \
    CUDALINT_FROM_PAIRS(Name, Codec, __half2) CUDALINT_FROM_PAIRS(Name, Codec, __nv_bfloat162)     \
    CUDALINT_VALUE explicit operator float4() const {                                              \
      unsigned codes = __x;                                                                        \
      float2 low = cudalint::values::unpack_pair<Codec>(codes);                                    \
      float2 high = cudalint::values::unpack_pair<Codec>(codes >> 2 * Codec::width);               \
      return {low.x, low.y, high.x, high.y};                                                       \
    }                                                                                              \
  };
#define CUDALINT_FROM_QUAD(Name, Codec, T)                                                         \
  CUDALINT_LAZY explicit Name(T v)                                                                 \
      : __x(cudalint::values::pack_pairs<Codec>(double2{v.x, v.y}, double2{v.z, v.w})) {}
#define CUDALINT_FROM_PAIRS(Name, Codec, T)                                                        \
  CUDALINT_LAZY explicit Name(T low, T high)                                                       \
      : __x(cudalint::values::pack_pairs<Codec>(low, high)) {}

#define CUDALINT_FORMAT(fp, format, Codec)                                                         \
  CUDALINT_SCALAR(__nv_##fp##_##format, __nv_##fp##_storage_t, cudalint::values::Codec)            \
  CUDALINT_PAIR(__nv_##fp##x2_##format, __nv_##fp##x2_storage_t, cudalint::values::Codec)          \
  CUDALINT_QUAD(__nv_##fp##x4_##format, __nv_##fp##x4_storage_t, cudalint::values::Codec)

typedef unsigned char __nv_fp8_storage_t, __nv_fp6_storage_t, __nv_fp4_storage_t,
    __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp8x2_storage_t, __nv_fp6x2_storage_t, __nv_fp4x4_storage_t;
typedef unsigned __nv_fp8x4_storage_t, __nv_fp6x4_storage_t;

CUDALINT_FORMAT(fp8, e4m3, E4m3Codec)
CUDALINT_FORMAT(fp8, e5m2, E5m2Codec)
CUDALINT_FORMAT(fp8, e8m0, ScaleCodec)
CUDALINT_FORMAT(fp6, e2m3, E2m3Codec)
CUDALINT_FORMAT(fp6, e3m2, E3m2Codec)
CUDALINT_FORMAT(fp4, e2m1, E2m1Codec)

#undef CUDALINT_SCALAR
#undef CUDALINT_INTEGER
#undef CUDALINT_INTEGERS
#undef CUDALINT_PAIR
#undef CUDALINT_FROM_PAIR
#undef CUDALINT_QUAD
#undef CUDALINT_FROM_QUAD
#undef CUDALINT_FROM_PAIRS
#undef CUDALINT_FORMAT
