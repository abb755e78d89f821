// Checks that report every failure and then fail the program.
#pragma once

#include <stdio.h>

inline int failures = 0;

inline void check(bool holds, const char *text, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, text);
  ++failures;
}

#define CHECK(...) check(bool(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_CLOSE(value, expected)                                                               \
  CHECK(fabs((value) - (expected)) <= fabs(expected) * (sizeof(value) == 4 ? 2e-7 : 2e-15))
#define HAS_TYPE(T, ...) static_assert(std::is_same_v<T, decltype(__VA_ARGS__)>)
