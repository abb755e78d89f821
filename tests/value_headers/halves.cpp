// Half and bfloat16.
#include <cuda_bf16.h>

#include "check.h"

template <class A, class B> constexpr bool multiplies = requires(A a, B b) { a * b; };
static_assert(multiplies<half, half> && !multiplies<half, float> && !multiplies<half2, half>);
static_assert(!std::is_convertible_v<half, nv_bfloat16>);
static_assert(std::is_trivial_v<half> && std::is_trivial_v<nv_bfloat162>);
static_assert(sizeof(half) == 2 && sizeof(half2) == 4 && alignof(nv_bfloat162) == 4);

static unsigned bits(half h) { return __half_as_ushort(h); }
static unsigned bits(nv_bfloat16 h) { return __bfloat16_as_ushort(h); }

// Each finite value survives a round trip, and each midpoint goes where its mode says.
static void every_half() {
  int wrong = 0;
  for (unsigned code = 0; code < 0x7bff; ++code) {
    float low = __ushort_as_half(code), middle = (low + float(__ushort_as_half(code + 1))) / 2;
    wrong += bits(__float2half_ru(low)) != code || bits(__float2half(middle)) != code + code % 2;
    wrong += bits(__float2half_rz(middle)) != code || bits(__float2half_ru(middle)) != code + 1;
    wrong += bits(__float2half_rd(-middle)) != 0x8001 + code;
    wrong += bits(__double2half(nextafter(double(middle), 1e9))) != code + 1;
  }
  CHECK(wrong == 0);
}

static void conversions() {
  CHECK(bits(half(1)) == 0x3c00 && bits(half(0.1)) == 0x2e66 && bits(half(0x1p-24f)) == 1);
  CHECK(bits(half(65520)) == 0x7c00 && bits(__float2half_rz(1e9f)) == 0x7bff);
  CHECK(bits(half(-NAN)) == 0x7fff && bits(half(-0.f)) == 0x8000 && !half(-0.f));
  CHECK(bits(nv_bfloat16(3.14159f)) == 0x4049 && float(__ushort_as_bfloat16(1)) == 0x1p-133f);
  CHECK(bits(nv_bfloat16((1ll << 62) + (1ll << 54) + 1)) == 0x5e81);
  CHECK(int(half(-2.75f)) == -2 && __half2int_rn(2.5f) == 2 && __half2ushort_rz(-1) == 0);
  CHECK(__half2short_rz(CUDART_INF_FP16) == SHRT_MAX && __half2int_rz(CUDART_NAN_FP16) == 0);
  CHECK(float(half(nv_bfloat16(1.5f))) == 1.5f && float(nv_bfloat16(half(3))) == 3);
  half2 pair = __floats2half2_rn(1, 2);
  CHECK(__low2float(__lowhigh2highlow(pair)) == 2 && __half22float2(pair).y == 2);
  CHECK(__half2_raw(pair).y == 0x4000 && half2(__half2_raw{0x3c00, 0x4000}) == pair);
}

template <class Half, class Pair> static void arithmetic() {
  Half a = 3, b = 0.5f, nan = NAN;
  CHECK(float(a * b + a / b - -b) == 8 && a > b && nan != nan && !__hne(nan, a) && __hltu(nan, a));
  a += b;
  CHECK(float(a++) == 3.5f && float(--a) == 3.5f);
  CHECK(__hmax(nan, b) == b && __hisnan(__hmax_nan(nan, b)) && __hisinf(Half(-INFINITY)) == -1);
  CHECK(bits(__hmin(Half(0.f), Half(-0.f))) == 0x8000 && float(__hadd_sat(a, b)) == 1);
  CHECK(float(__hfma_relu(a, -b, b)) == 0 && float(hsqrt(Half(9))) == 3);

  Pair p{1, 2}, q{3, 2};
  CHECK(p * q == Pair(3, 4) && !(p == q) && !(p != q) && __hlt2_mask(p, q) == 0xffff);
  CHECK(__hcmadd(p, q, p) == Pair(0, 10) && h2exp2(q) == Pair(8, 4) && __heq2(p, q) == Pair(0, 1));

  volatile Half shared[2];
  CHECK(&(shared[0] = b) == &shared[0]);
  CHECK(&(shared[1] = shared[0]) == &shared[1]);
  Half copy = shared[1];
  CHECK(copy == b);
}

int main() {
  every_half();
  conversions();
  arithmetic<half, half2>();
  arithmetic<nv_bfloat16, nv_bfloat162>();
  // The product is a tie, which only the tiny addend breaks.
  CHECK(float(__hfma(nv_bfloat16(7), nv_bfloat16(37), nv_bfloat16(-1e-30f))) == 258);
  CHECK(__hadd(2, 4) == 3);
  return failures;
}
