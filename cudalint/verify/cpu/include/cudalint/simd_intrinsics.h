// SIMD within a word (the video instructions), and Hopper's dynamic programming instructions.
#pragma once

#include "min_max.h"

namespace cudalint::values {

enum class LaneOp {
  add, sub, add_saturated, sub_saturated, absdiff, absdiff_saturated, average, halved_sum,
  lesser, greater, eq, ne, lt, le, gt, ge
};

// What a comparison gives in a lane where it holds.
enum LaneTruth { one = 1, all_ones = -1 };

CUDALINT_ROUTINE int lane_result(LaneOp op, int a, int b, LaneTruth truth) {
  switch (op) {
    case LaneOp::add: case LaneOp::add_saturated: return a + b;
    case LaneOp::sub: case LaneOp::sub_saturated: return a - b;
    case LaneOp::absdiff: case LaneOp::absdiff_saturated: return a > b ? a - b : b - a;
    case LaneOp::average: return (a + b + (a + b >= 0)) >> 1;  // Halves round away from zero.
    case LaneOp::halved_sum: return (a + b) >> 1;
    case LaneOp::lesser: return a < b ? a : b;
    case LaneOp::greater: return a > b ? a : b;
    case LaneOp::eq: return (a == b) * truth;
    case LaneOp::ne: return (a != b) * truth;
    case LaneOp::lt: return (a < b) * truth;
    case LaneOp::le: return (a <= b) * truth;
    case LaneOp::gt: return (a > b) * truth;
    case LaneOp::ge: return (a >= b) * truth;
  }
  __builtin_unreachable();
}

CUDALINT_ROUTINE unsigned lanewise(int lanes, bool is_signed, unsigned a, unsigned b, LaneOp op,
                                   LaneTruth truth = one) {
  int width = 32 / lanes, mask = (1 << width) - 1, sign = is_signed << (width - 1);
  bool saturates = op == LaneOp::add_saturated || op == LaneOp::sub_saturated ||
                   op == LaneOp::absdiff_saturated;
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += width) {
    int x = (int(a >> shift & mask) ^ sign) - sign, y = (int(b >> shift & mask) ^ sign) - sign;
    int lane = lane_result(op, x, y, truth);
    if (saturates) lane = lane < -sign ? -sign : lane > mask - sign ? mask - sign : lane;
    result |= unsigned(lane & mask) << shift;
  }
  return result;
}

CUDALINT_ROUTINE unsigned lane_sum(int lanes, unsigned a) {
  if (lanes == 2) return (a & 0xffff) + (a >> 16);
  return (a & 0xff) + (a >> 8 & 0xff) + (a >> 16 & 0xff) + (a >> 24);
}

}  // namespace cudalint::values

#define CUDALINT_LANES(name, lanes, is_signed, op, truth)                                          \
  CUDALINT_LAZY unsigned name(unsigned a, unsigned b) {                                            \
    using namespace cudalint::values;                                                              \
    return lanewise(lanes, is_signed, a, b, LaneOp::op, LaneTruth::truth);                         \
  }
#define CUDALINT_SIMD(name, is_signed, op, truth)                                                  \
  CUDALINT_LANES(name##2, 2, is_signed, op, truth) CUDALINT_LANES(name##4, 4, is_signed, op, truth)
#define CUDALINT_SIGNS(name, op, truth)                                                            \
  CUDALINT_SIMD(name##s, true, op, truth) CUDALINT_SIMD(name##u, false, op, truth)
#define CUDALINT_COMPARISONS(name, truth)                                                          \
  CUDALINT_SIMD(name##eq, false, eq, truth) CUDALINT_SIMD(name##ne, false, ne, truth)              \
  CUDALINT_SIGNS(name##lt, lt, truth) CUDALINT_SIGNS(name##le, le, truth)                          \
  CUDALINT_SIGNS(name##gt, gt, truth) CUDALINT_SIGNS(name##ge, ge, truth)
#define CUDALINT_DERIVED(n)                                                                        \
  CUDALINT_LAZY unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }                         \
  CUDALINT_LAZY unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); }                     \
  CUDALINT_LAZY unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); }                    \
  CUDALINT_LAZY unsigned __vabsss##n(unsigned a) {                                                 \
    return cudalint::values::lanewise(n, true, a, 0, cudalint::values::LaneOp::absdiff_saturated); \
  }                                                                                                \
  CUDALINT_LAZY unsigned __vsads##n(unsigned a, unsigned b) {                                      \
    return cudalint::values::lane_sum(n, __vabsdiffs##n(a, b));                                    \
  }                                                                                                \
  CUDALINT_LAZY unsigned __vsadu##n(unsigned a, unsigned b) {                                      \
    return cudalint::values::lane_sum(n, __vabsdiffu##n(a, b));                                    \
  }

CUDALINT_SIMD(__vadd, false, add, one)
CUDALINT_SIMD(__vaddss, true, add_saturated, one)
CUDALINT_SIMD(__vaddus, false, add_saturated, one)
CUDALINT_SIMD(__vsub, false, sub, one)
CUDALINT_SIMD(__vsubss, true, sub_saturated, one)
CUDALINT_SIMD(__vsubus, false, sub_saturated, one)
CUDALINT_SIMD(__vhaddu, false, halved_sum, one)
CUDALINT_SIGNS(__vabsdiff, absdiff, one)
CUDALINT_SIGNS(__vavg, average, one)
CUDALINT_SIGNS(__vmin, lesser, one)
CUDALINT_SIGNS(__vmax, greater, one)
CUDALINT_COMPARISONS(__vcmp, all_ones)
CUDALINT_COMPARISONS(__vset, one)
CUDALINT_DERIVED(2)
CUDALINT_DERIVED(4)

#undef CUDALINT_LANES
#undef CUDALINT_SIMD
#undef CUDALINT_SIGNS
#undef CUDALINT_COMPARISONS
#undef CUDALINT_DERIVED

// `pick` is the minimum or maximum of two operands of this type, and `add` their wrapping sum.
#define CUDALINT_WRAPPING_ADD(a, b) (unsigned(a) + unsigned(b))
#define CUDALINT_DPX_THREE(op, type, T, pick, add)                                                 \
  CUDALINT_LAZY T __vi##op##3_##type(T a, T b, T c) { return pick(pick(a, b), c); }                \
  CUDALINT_LAZY T __viadd##op##_##type(T a, T b, T c) { return pick(T(add(a, b)), c); }
#define CUDALINT_DPX_RELU(op, type, T, pick, greater)                                              \
  CUDALINT_LAZY T __vi##op##_##type##_relu(T a, T b) { return greater(pick(a, b), 0); }            \
  CUDALINT_LAZY T __vi##op##3_##type##_relu(T a, T b, T c) {                                       \
    return greater(__vi##op##3_##type(a, b, c), 0);                                                \
  }                                                                                                \
  CUDALINT_LAZY T __viadd##op##_##type##_relu(T a, T b, T c) {                                     \
    return greater(__viadd##op##_##type(a, b, c), 0);                                              \
  }
#define CUDALINT_DPX_WORD(op, type, T)                                                             \
  CUDALINT_DPX_THREE(op, type, T, op, CUDALINT_WRAPPING_ADD)                                       \
  CUDALINT_LAZY T __vib##op##_##type(T a, T b, bool *is_first) {                                   \
    T picked = op(a, b);                                                                           \
    *is_first = picked == a;                                                                       \
    return picked;                                                                                 \
  }
#define CUDALINT_DPX_PAIR(op, type, pick)                                                          \
  CUDALINT_DPX_THREE(op, type, unsigned, pick, __vadd2)                                            \
  CUDALINT_LAZY unsigned __vib##op##_##type(unsigned a, unsigned b, bool *high, bool *low) {       \
    unsigned picked = pick(a, b);                                                                  \
    *high = (picked ^ a) >> 16 == 0;                                                               \
    *low = (picked ^ a) << 16 == 0;                                                                \
    return picked;                                                                                 \
  }
#define CUDALINT_DPX(op)                                                                           \
  CUDALINT_DPX_WORD(op, s32, int)                                                                  \
  CUDALINT_DPX_WORD(op, u32, unsigned)                                                             \
  CUDALINT_DPX_PAIR(op, s16x2, __v##op##s2)                                                        \
  CUDALINT_DPX_PAIR(op, u16x2, __v##op##u2)                                                        \
  CUDALINT_DPX_RELU(op, s32, int, op, max)                                                         \
  CUDALINT_DPX_RELU(op, s16x2, unsigned, __v##op##s2, __vmaxs2)

CUDALINT_DPX(min)
CUDALINT_DPX(max)

#undef CUDALINT_WRAPPING_ADD
#undef CUDALINT_DPX_THREE
#undef CUDALINT_DPX_RELU
#undef CUDALINT_DPX_WORD
#undef CUDALINT_DPX_PAIR
#undef CUDALINT_DPX
