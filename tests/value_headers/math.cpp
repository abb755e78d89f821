// Vector types and the math library, with no #include of the program's own.
#include "check.h"

template <class T, size_t size, size_t alignment>
constexpr bool laid_out = sizeof(T) == size && alignof(T) == alignment && std::is_aggregate_v<T>;
static_assert(laid_out<char3, 3, 1> && laid_out<uchar4, 4, 4> && laid_out<short4, 8, 8>);
static_assert(laid_out<float2, 8, 8> && laid_out<float3, 12, 4> && laid_out<float4, 16, 16>);
static_assert(laid_out<double2, 16, 16> && laid_out<double4, 32, 16>);
static_assert(laid_out<double4_32a, 32, 32>);
static_assert(dim3(7).x == 7 && dim3(7).z == 1 && uint3(dim3(make_uint3(1, 2, 3))).y == 2);
static_assert(sizeof(uint) == 4 && sizeof(ushort) == 2 && INT_MAX == INT32_MAX);
static_assert(std::numeric_limits<float>::max() == FLT_MAX);

HAS_TYPE(float, sqrt(1.f));
HAS_TYPE(float, std::exp(1.f));
HAS_TYPE(float, abs(1.f));
HAS_TYPE(float, rsqrt(1.f));
HAS_TYPE(float, exp10(1.f));
HAS_TYPE(double, exp10(1));
HAS_TYPE(double, rsqrt(4));
HAS_TYPE(double, min(1.f, 1.0));
HAS_TYPE(int, max(short(1), 'a'));
HAS_TYPE(unsigned, min(1, 1u));

int main() {
  CHECK(min(-1, 2u) == 2 && max(-1l, 2ul) == ULONG_MAX && llmin(-1, 2) == -1);
  CHECK(min(NAN, 2.f) == 2 && max(2.0, NAN) == 2 && std::min(3, 2) == 2 && std::max(1., 2.) == 2);
  CHECK(rsqrtf(4) == 0.5f && rcbrt(-8.0) == -0.5 && norm3df(2, 3, 6) == 7);
  const float sides[] = {3, 4};
  CHECK(normf(2, sides) == 5 && rnormf(2, sides) == 0.2f && rhypotf(3, 4) == 0.2f);

  float sine, cosine;
  sincospif(1e6f + 1.5f, &sine, &cosine);
  CHECK(sine == -1 && cosine == 0 && sinpi(3.0) == 0 && cospi(3.0) == -1);
  sincos(0.5f, &sine, &cosine);
  CHECK(sine == sinf(0.5f) && cosine == cosf(0.5f));
  int number;
  CHECK(frexpf(24, &number) == 0.75f && number == 5);
  CHECK(remquo(7.0, 2.0, &number) == -1 && number == 4);
  CHECK(modff(-2.5f, &sine) == -0.5f && sine == -2);

  CHECK_CLOSE(sinpi(1.0 / 6), 0.5);
  CHECK_CLOSE(erfinv(0.5), 0.4769362762044699);
  CHECK_CLOSE(erfinvf(-0.75f), -0.8134198475976185);
  CHECK_CLOSE(erfcinv(erfc(0.48)), 0.48);
  CHECK_CLOSE(erfcinv(erfc(26.0)), 26.0);
  CHECK_CLOSE(erfcx(1.0), 0.427583576155807);
  CHECK_CLOSE(erfcx(30.0), double(expl(900) * erfcl(30)));
  CHECK_CLOSE(normcdff(1), 0.8413447460685429);
  CHECK_CLOSE(normcdfinv(0.975), 1.959963984540054);
  CHECK_CLOSE(cyl_bessel_i0(1.0), 1.2660658777520084);
  CHECK_CLOSE(cyl_bessel_i1(-10.0), -2670.988303701255);
  CHECK(erfinv(-1.0) == -INFINITY && isnan(erfinv(1.5)) && erfcinv(2.0) == -INFINITY);
  CHECK(isinf(cyl_bessel_i0(1e30f)) && cyl_bessel_i1(0.0) == 0 && isnan(normcdfinv(-1.0)));
  return failures;
}
