// Everything that half and bfloat16 have in common. This header and its parts are included once
// for each, with these macros defined:
//
//   CUDALINT_HALF, CUDALINT_HALF2           the scalar and the pair
//   CUDALINT_HALF_RAW, CUDALINT_HALF2_RAW   their bits, as structs
//   CUDALINT_HALF_OTHER                     the other scalar, which converts explicitly
//   CUDALINT_HALF_FORMAT                    the Minifloat
//   CUDALINT_HALF_NAME(before, after)       a function name with the type's name in the middle
//   CUDALINT_HALF_CONVERTS, CUDALINT_HALF_OPERATORS, CUDALINT_HALF2_OPERATORS
//                                           defined unless the program has turned these off
//
// Operands are passed by value, so that each is read from memory once and as a whole.

#include "half_results.h"
#include "minifloat.h"
#include "values.h"

#define CUDALINT_DECODE(bits) cudalint::values::decode<CUDALINT_HALF_FORMAT>(bits)
#define CUDALINT_ENCODE(x, mode)                                                                   \
  (unsigned short)cudalint::values::encode<CUDALINT_HALF_FORMAT>(x, mode)
#define CUDALINT_FROM_BITS(bits) __builtin_bit_cast(CUDALINT_HALF, (unsigned short)(bits))
#define CUDALINT_WIDEN(h) double(CUDALINT_DECODE((h).__x))
#define CUDALINT_NARROW(x) CUDALINT_FROM_BITS(CUDALINT_ENCODE(x, cudaRoundNearest))

// Each part uses the ones before it.
#include "half_types.h"

#include "half_conversions.h"

#include "half_arithmetic.h"

#include "half_operators.h"

#undef CUDALINT_DECODE
#undef CUDALINT_ENCODE
#undef CUDALINT_FROM_BITS
#undef CUDALINT_WIDEN
#undef CUDALINT_NARROW

#undef CUDALINT_HALF
#undef CUDALINT_HALF2
#undef CUDALINT_HALF_RAW
#undef CUDALINT_HALF2_RAW
#undef CUDALINT_HALF_OTHER
#undef CUDALINT_HALF_FORMAT
#undef CUDALINT_HALF_NAME
#undef CUDALINT_HALF_CONVERTS
#undef CUDALINT_HALF_OPERATORS
#undef CUDALINT_HALF2_OPERATORS
