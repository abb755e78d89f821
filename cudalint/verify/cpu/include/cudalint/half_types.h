// Part of half_family.h: the types. They have the same constructors, assignments and conversions
// as CUDA's, because any other set would make different expressions ambiguous.

struct alignas(2) CUDALINT_HALF_RAW { unsigned short x; };
struct alignas(4) CUDALINT_HALF2_RAW { unsigned short x, y; };
struct CUDALINT_HALF_OTHER;

#define CUDALINT_FROM(T, exact)                                                                    \
  CUDALINT_VALUE CUDALINT_HALF(T value) : __x(CUDALINT_ENCODE(exact(value), cudaRoundNearest)) {}
#define CUDALINT_ASSIGN(T)                                                                         \
  CUDALINT_VALUE CUDALINT_HALF &operator=(T value) { return *this = CUDALINT_HALF(value); }
#define CUDALINT_TO(I)                                                                             \
  CUDALINT_VALUE operator I() const {                                                              \
    return cudalint::values::to_integer<I>(cudaRoundZero, CUDALINT_DECODE(__x));                   \
  }
#define CUDALINT_INTEGER(I) CUDALINT_FROM(I, cudalint::values::integer_to_odd) CUDALINT_TO(I)

struct alignas(2) CUDALINT_HALF {
  unsigned short __x;

  CUDALINT_HALF() = default;
  CUDALINT_VALUE constexpr CUDALINT_HALF(const CUDALINT_HALF_RAW &raw) : __x(raw.x) {}

  // A volatile value is read and written by way of the raw type.
  CUDALINT_VALUE operator CUDALINT_HALF_RAW() const { return {__x}; }
  CUDALINT_VALUE operator CUDALINT_HALF_RAW() const volatile { return {__x}; }
  CUDALINT_VALUE CUDALINT_HALF &operator=(const CUDALINT_HALF_RAW &raw) {
    __x = raw.x;
    return *this;
  }
  CUDALINT_VALUE volatile CUDALINT_HALF &operator=(const CUDALINT_HALF_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }
  CUDALINT_VALUE volatile CUDALINT_HALF &operator=(const volatile CUDALINT_HALF_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }

#ifdef CUDALINT_HALF_CONVERTS
  // cuda_bf16.h defines this for both types.
  CUDALINT_VALUE explicit CUDALINT_HALF(CUDALINT_HALF_OTHER other);

  CUDALINT_FROM(float, double)
  CUDALINT_FROM(double, double)
  CUDALINT_VALUE operator float() const { return CUDALINT_DECODE(__x); }
  CUDALINT_VALUE constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  CUDALINT_TO(char) CUDALINT_TO(signed char) CUDALINT_TO(unsigned char)
  CUDALINT_INTEGER(short) CUDALINT_INTEGER(unsigned short)
  CUDALINT_INTEGER(int) CUDALINT_INTEGER(unsigned)
  CUDALINT_INTEGER(long) CUDALINT_INTEGER(unsigned long)
  CUDALINT_INTEGER(long long) CUDALINT_INTEGER(unsigned long long)

  CUDALINT_ASSIGN(float) CUDALINT_ASSIGN(double)
  CUDALINT_ASSIGN(short) CUDALINT_ASSIGN(unsigned short)
  CUDALINT_ASSIGN(int) CUDALINT_ASSIGN(unsigned)
  CUDALINT_ASSIGN(long) CUDALINT_ASSIGN(unsigned long)
  CUDALINT_ASSIGN(long long) CUDALINT_ASSIGN(unsigned long long)
#endif
};

#undef CUDALINT_FROM
#undef CUDALINT_ASSIGN
#undef CUDALINT_TO
#undef CUDALINT_INTEGER

struct alignas(4) CUDALINT_HALF2 {
  CUDALINT_HALF x, y;

  CUDALINT_HALF2() = default;
  CUDALINT_VALUE constexpr CUDALINT_HALF2(CUDALINT_HALF low, CUDALINT_HALF high)
      : x(low), y(high) {}
  CUDALINT_VALUE CUDALINT_HALF2(CUDALINT_HALF2_RAW raw) {
    *this = __builtin_bit_cast(CUDALINT_HALF2, raw);
  }
  CUDALINT_VALUE operator CUDALINT_HALF2_RAW() const {
    return __builtin_bit_cast(CUDALINT_HALF2_RAW, *this);
  }
};
