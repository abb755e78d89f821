// Floating-point, integer and SIMD intrinsics.
#include "check.h"

static void floating_point() {
  CHECK(__expf(0) == 1 && __log2f(8) == 3 && __exp10f(2) == 100 && __powf(2, 10) == 1024);
  CHECK(isnan(__powf(-2, 2)) && __fdividef(1, 4) == 0.25f && __fdividef(FLT_MAX, FLT_MAX) == 0);
  CHECK(__saturatef(NAN) == 0 && __saturatef(2) == 1 && __saturatef(0.5f) == 0.5f);

  CHECK(__fadd_rn(1, 1e-20f) == 1 && __fadd_ru(1, 1e-20f) == 1 + FLT_EPSILON);
  CHECK(__fsub_rz(1, 1e-20f) == 1 - FLT_EPSILON / 2 && __fmul_rz(FLT_MAX, 2) == FLT_MAX);
  CHECK(__float_as_int(__fdiv_rd(1, 3)) == 0x3eaaaaaa && __frcp_ru(3) == 1.f / 3);
  CHECK(__dsqrt_ru(2) == nextafter(__dsqrt_rd(2), 2));
  CHECK(__fmaf_rn(1 + 0x1p-23f, 1 - 0x1p-23f, -1) == -0x1p-46f);
  CHECK(__fma_rd(1, -1, -1e-30) == -1 - DBL_EPSILON && fegetround() == FE_TONEAREST);

  CHECK(__float2int_rn(2.5f) == 2 && __float2int_ru(2.1f) == 3 && __float2int_rd(-2.1f) == -3);
  CHECK(__float2int_rz(1e20f) == INT_MAX && __float2uint_rn(-5) == 0 && __float2int_rn(NAN) == 0);
  CHECK(__double2ull_rz(1e30) == ULLONG_MAX && __float2ll_rn(NAN) == LLONG_MIN);
  CHECK(__int2float_rz(INT_MAX) == 0x1p31f - 128 && __int2float_rn(INT_MAX) == 0x1p31f);
  CHECK(__ull2double_rd(ULLONG_MAX) == 0x1p64 - 2048 && __double2float_ru(1e-300) == 0x1p-149f);
  CHECK(__uint_as_float(0x40400000) == 3 && __double2hiint(-2) == int(0xc0000000));
  CHECK(__hiloint2double(0x3ff00000, -1) == 1 + 0xffffffffp-52);
}

static void integer() {
  CHECK(__popc(0xf0f0) == 8 && __popcll(~0ull) == 64 && __clz(0) == 32 && __clzll(1) == 63);
  CHECK(__ffs(0) == 0 && __ffs(8) == 4 && __brev(0x12345678) == 0x1e6a2c48);
  CHECK(__byte_perm(0x33221100, 0x77665544, 0x0572) == 0x00557722);
  CHECK(__fns(0xaaaaaaaa, 3, 1) == 3 && __fns(0xaaaaaaaa, 2, -1) == 1 && __fns(1, 0, 2) == ~0u);
  CHECK(__funnelshift_l(0x80000000, 1, 33) == 3 && __funnelshift_lc(5, 6, 33) == 5);
  CHECK(__funnelshift_r(2, 1, 1) == 0x80000001 && __funnelshift_rc(5, 6, 40) == 6);
  CHECK(__mul24(0x01ffffff, 3) == -3 && __umul24(0x01000002, 3) == 6);
  CHECK(__mulhi(-1, 1) == -1 && __umulhi(~0u, 4) == 3 && __umul64hi(1ull << 63, 6) == 3);
  CHECK(__hadd(INT_MAX, INT_MAX) == INT_MAX && __rhadd(-3, 0) == -1 && __uhadd(~0u, 1) == 1u << 31);
  CHECK(__sad(INT_MIN, INT_MAX, 0) == ~0u && __usad(1, 4, 10) == 13);
  CHECK(__dp4a(make_char4(-1, 2, 3, 4), make_char4(5, 6, 7, -8), 100) == 96);
  CHECK(__dp4a(0xffu, 0xffu, 1u) == 65026 && __dp2a_hi(0x0002ffff, 0x03040000, 0) == 2);
}

static void simd() {
  CHECK(__vadd4(0xff7f0102, 0x01010101) == 0x00800203 && __vsub2(0, 1) == 0xffff);
  CHECK(__vaddss4(0x807f, 0xff01) == 0x807f && __vaddus4(0xff01, 0x0101) == 0xff02);
  CHECK(__vsubus2(0x00050001, 0x00020002) == 0x00030000 && __vnegss2(0x8000) == 0x7fff);
  CHECK(__vabs4(0x80ff) == 0x8001 && __vabsss4(0x80ff) == 0x7f01);
  CHECK(__vavgs4(0xfd03, 0) == 0xfe02 && __vhaddu4(0xff, 0xfe) == 0xfe);
  CHECK(__vmaxs4(0xff, 1) == 1 && __vmaxu4(0xff, 1) == 0xff && __vsadu4(0x0a01, 0x0105) == 13);
  CHECK(__vcmplts4(0x01ff, 0x0101) == 0xff && __vseteq2(0x00010002, 0x00010003) == 0x10000);
  CHECK(__vimax3_s32(-1, 5, 2) == 5 && __viaddmin_s32_relu(-4, 1, 7) == 0);
  bool high, low;
  CHECK(__vibmax_s16x2(0x0003ffff, 0x00030001, &high, &low) == 0x00030001 && high && !low);
}

int main() {
  floating_point();
  integer();
  simd();
  return failures;
}
