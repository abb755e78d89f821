// Part of half_family.h: operators. As under nvcc, mixing in a built-in number is ambiguous.

#define CUDALINT_ARITHMETIC(T, op, function)                                                       \
  CUDALINT_LAZY T operator op(T a, T b) { return function(a, b); }                                 \
  CUDALINT_LAZY T &operator op##=(T &a, T b) { return a = function(a, b); }
#define CUDALINT_STEP(T, op, function, one)                                                        \
  CUDALINT_LAZY T &operator op(T &a) { return a = function(a, one); }                              \
  CUDALINT_LAZY T operator op(T &a, int) {                                                         \
    T before = a;                                                                                  \
    a = function(before, one);                                                                     \
    return before;                                                                                 \
  }
#define CUDALINT_COMPARISON(T, op, function)                                                       \
  CUDALINT_LAZY bool operator op(T a, T b) { return function(a, b); }
// `n` is how the names of the functions for T end, and `compare` how its comparisons begin.
#define CUDALINT_OPERATORS(T, n, compare, divide, one)                                             \
  CUDALINT_ARITHMETIC(T, +, __hadd##n)                                                             \
  CUDALINT_ARITHMETIC(T, -, __hsub##n)                                                             \
  CUDALINT_ARITHMETIC(T, *, __hmul##n)                                                             \
  CUDALINT_ARITHMETIC(T, /, divide)                                                                \
  CUDALINT_STEP(T, ++, __hadd##n, one)                                                             \
  CUDALINT_STEP(T, --, __hsub##n, one)                                                             \
  CUDALINT_COMPARISON(T, ==, compare##eq##n)                                                       \
  CUDALINT_COMPARISON(T, !=, compare##neu##n)                                                      \
  CUDALINT_COMPARISON(T, <, compare##lt##n)                                                        \
  CUDALINT_COMPARISON(T, <=, compare##le##n)                                                       \
  CUDALINT_COMPARISON(T, >, compare##gt##n)                                                        \
  CUDALINT_COMPARISON(T, >=, compare##ge##n)                                                       \
  CUDALINT_LAZY T operator+(T a) { return a; }                                                     \
  CUDALINT_LAZY T operator-(T a) { return __hneg##n(a); }

#ifdef CUDALINT_HALF_OPERATORS
CUDALINT_OPERATORS(CUDALINT_HALF, , __h, __hdiv, CUDALINT_NARROW(1))
#endif
#ifdef CUDALINT_HALF2_OPERATORS
CUDALINT_OPERATORS(CUDALINT_HALF2, 2, __hb, __h2div, CUDALINT_HALF_NAME(__float2, 2_rn)(1))
#endif

#undef CUDALINT_ARITHMETIC
#undef CUDALINT_STEP
#undef CUDALINT_COMPARISON
#undef CUDALINT_OPERATORS
