// Part of half_family.h: conversions, and moving the lanes of a pair. A comment gives the name
// that the function below it has for half.

// __float2half, __double2half, __half2float
CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__float2, )(float x) { return CUDALINT_NARROW(x); }
CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__double2, )(double x) { return CUDALINT_NARROW(x); }
CUDALINT_LAZY float CUDALINT_HALF_NAME(__, 2float)(CUDALINT_HALF h) {
  return CUDALINT_DECODE(h.__x);
}

// __float2half_rn, __int2half_rn, __half2int_rn and so on
#define CUDALINT_FROM(suffix, mode, T, from, exact)                                                \
  CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__##from##2, suffix)(T x) {                       \
    return CUDALINT_FROM_BITS(CUDALINT_ENCODE(exact(x), mode));                                    \
  }
#define CUDALINT_TO(suffix, mode, I, integer)                                                      \
  CUDALINT_LAZY I CUDALINT_HALF_NAME(__, 2##integer##suffix)(CUDALINT_HALF h) {                    \
    return cudalint::values::to_integer<I>(mode, CUDALINT_DECODE(h.__x));                          \
  }
#define CUDALINT_INTEGER(I, integer)                                                               \
  CUDALINT_EACH_ROUNDING(CUDALINT_FROM, I, integer, cudalint::values::integer_to_odd)              \
  CUDALINT_EACH_ROUNDING(CUDALINT_TO, I, integer)
CUDALINT_EACH_ROUNDING(CUDALINT_FROM, float, float, double)
CUDALINT_INTEGER(short, short)
CUDALINT_INTEGER(unsigned short, ushort)
CUDALINT_INTEGER(int, int)
CUDALINT_INTEGER(unsigned, uint)
CUDALINT_INTEGER(long long, ll)
CUDALINT_INTEGER(unsigned long long, ull)
CUDALINT_TO(_rz, cudaRoundZero, signed char, char)
CUDALINT_TO(_rz, cudaRoundZero, unsigned char, uchar)
#undef CUDALINT_FROM
#undef CUDALINT_TO
#undef CUDALINT_INTEGER

// __short_as_half, __half_as_short and their unsigned forms
#define CUDALINT_BITS(I, integer)                                                                  \
  CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__##integer##_as_, )(I bits) {                    \
    return CUDALINT_FROM_BITS(bits);                                                               \
  }                                                                                                \
  CUDALINT_LAZY I CUDALINT_HALF_NAME(__, _as_##integer)(CUDALINT_HALF h) { return (I)h.__x; }
CUDALINT_BITS(short, short)
CUDALINT_BITS(unsigned short, ushort)
#undef CUDALINT_BITS

// make_half2, __halves2half2, __floats2half2_rn and so on
#define CUDALINT_PAIR(before, after, low, high, ...)                                               \
  CUDALINT_LAZY CUDALINT_HALF2 CUDALINT_HALF_NAME(before, after)(__VA_ARGS__) {                    \
    return {low, high};                                                                            \
  }
CUDALINT_PAIR(make_, 2, a, b, CUDALINT_HALF a, CUDALINT_HALF b)
CUDALINT_PAIR(__halves2, 2, a, b, CUDALINT_HALF a, CUDALINT_HALF b)
CUDALINT_PAIR(__float2, 2_rn, CUDALINT_NARROW(a), CUDALINT_NARROW(a), float a)
CUDALINT_PAIR(__floats2, 2_rn, CUDALINT_NARROW(a), CUDALINT_NARROW(b), float a, float b)
CUDALINT_PAIR(__float22, 2_rn, CUDALINT_NARROW(a.x), CUDALINT_NARROW(a.y), float2 a)
CUDALINT_PAIR(__low2, 2, a.x, a.x, CUDALINT_HALF2 a)
CUDALINT_PAIR(__high2, 2, a.y, a.y, CUDALINT_HALF2 a)
CUDALINT_PAIR(__lows2, 2, a.x, b.x, CUDALINT_HALF2 a, CUDALINT_HALF2 b)
CUDALINT_PAIR(__highs2, 2, a.y, b.y, CUDALINT_HALF2 a, CUDALINT_HALF2 b)
#undef CUDALINT_PAIR
CUDALINT_LAZY CUDALINT_HALF2 __lowhigh2highlow(CUDALINT_HALF2 a) { return {a.y, a.x}; }

// __low2half, __high2half, __half22float2
CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__low2, )(CUDALINT_HALF2 a) { return a.x; }
CUDALINT_LAZY CUDALINT_HALF CUDALINT_HALF_NAME(__high2, )(CUDALINT_HALF2 a) { return a.y; }
CUDALINT_LAZY float2 CUDALINT_HALF_NAME(__, 22float2)(CUDALINT_HALF2 a) {
  return {CUDALINT_DECODE(a.x.__x), CUDALINT_DECODE(a.y.__x)};
}
CUDALINT_LAZY float __low2float(CUDALINT_HALF2 a) { return CUDALINT_DECODE(a.x.__x); }
CUDALINT_LAZY float __high2float(CUDALINT_HALF2 a) { return CUDALINT_DECODE(a.y.__x); }
