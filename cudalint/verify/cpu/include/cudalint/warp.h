// Shuffles, votes, matches and reductions among the lanes of a warp.
#pragma once

namespace cudalint {

CUDALINT_INLINE unsigned lane() { return cudalint_thread_rank() % 32; }

template <class T> CUDALINT_INLINE Word word_of(T value) {
  static_assert(sizeof value <= sizeof(Word), "the value is too wide for a warp call");
  Word word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

template <class T> CUDALINT_INLINE T shuffle(unsigned mask, T value, unsigned source_lane) {
  if constexpr (sizeof value <= sizeof(Word)) {
    const Word word = cudalint_shuffle(mask, word_of(value), source_lane);
    __builtin_memcpy(static_cast<void*>(&value), &word, sizeof value);
  } else {
    Word words[(sizeof value + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (Word& word : words) word = cudalint_shuffle(mask, word, source_lane);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  }
  return value;
}

template <class T, class Combine>
CUDALINT_INLINE T reduce_lanes(unsigned mask, T value, Combine combine) {
  Word values[32];
  unsigned others = cudalint_gather(mask, value, values) & ~(1u << lane());
  for (; others; others &= others - 1) value = combine(value, T(values[__builtin_ctz(others)]));
  return value;
}

}  // namespace cudalint

CUDALINT_INLINE void __syncwarp(unsigned mask = ~0u) { cudalint_sync_lanes(mask); }
CUDALINT_INLINE unsigned __activemask() { return cudalint_active_lanes(); }

template <class T>
CUDALINT_INLINE T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return cudalint::shuffle(mask, value, (cudalint::lane() & -width) | (source & (width - 1)));
}

template <class T>
CUDALINT_INLINE T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = cudalint::lane(), step = delta % 32;
  return cudalint::shuffle(mask, value, (lane & (width - 1)) >= step ? lane - step : lane);
}

template <class T>
CUDALINT_INLINE T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = cudalint::lane(), source = lane + delta % 32;
  return cudalint::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

// A lane may read from an earlier group of `width`, but not from a later one.
template <class T>
CUDALINT_INLINE T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = 32) {
  const unsigned lane = cudalint::lane(), source = lane ^ (lane_mask & 31);
  return cudalint::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

CUDALINT_INLINE unsigned __ballot_sync(unsigned mask, int predicate) {
  return cudalint_ballot(mask, predicate);
}
CUDALINT_INLINE int __any_sync(unsigned mask, int predicate) {
  return cudalint_ballot(mask, predicate) != 0;
}
CUDALINT_INLINE int __all_sync(unsigned mask, int predicate) {
  return cudalint_ballot(mask, !predicate) == 0;
}
CUDALINT_INLINE int __uni_sync(unsigned mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

template <class T> CUDALINT_INLINE unsigned __match_any_sync(unsigned mask, T value) {
  cudalint::Word values[32];
  const cudalint::Word own = cudalint::word_of(value);
  unsigned equal = 0;
  for (unsigned left = cudalint_gather(mask, own, values); left; left &= left - 1)
    if (values[__builtin_ctz(left)] == own) equal |= left & -left;
  return equal;
}

template <class T>
CUDALINT_INLINE unsigned __match_all_sync(unsigned mask, T value, int* are_equal) {
  const bool is_uniform = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
  *are_equal = is_uniform;
  return is_uniform ? mask : 0;
}

#define CUDALINT_REDUCE(name, T, result)                                                           \
  CUDALINT_INLINE T __reduce_##name##_sync(unsigned mask, T value) {                               \
    return cudalint::reduce_lanes(mask, value, [](T a, T b) { return result; });                   \
  }
CUDALINT_REDUCE(add, int, a + b)
CUDALINT_REDUCE(min, int, b < a ? b : a)
CUDALINT_REDUCE(max, int, a < b ? b : a)
CUDALINT_REDUCE(add, unsigned, a + b)
CUDALINT_REDUCE(min, unsigned, b < a ? b : a)
CUDALINT_REDUCE(max, unsigned, a < b ? b : a)
CUDALINT_REDUCE(and, unsigned, (a & b))
CUDALINT_REDUCE(or, unsigned, a | b)
CUDALINT_REDUCE(xor, unsigned, a ^ b)
#undef CUDALINT_REDUCE
