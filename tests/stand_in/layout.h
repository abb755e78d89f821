// Lets the stand-in for nvcc read a kernel's parameters from libclang, as constants.

template <class Kernel> struct stand_in_layout;

template <class... Parameters> struct stand_in_layout<void (*)(Parameters...)> {
  static constexpr int sizes[256] = {sizeof(Parameters)...};
  static constexpr int alignments[256] = {alignof(Parameters)...};
};

template <class... Parameters>
struct stand_in_layout<void (*)(Parameters...) noexcept> : stand_in_layout<void (*)(Parameters...)> {};

#define STAND_IN_PARAMETER(n, ...)                                                  \
  constexpr int stand_in_size_##n = stand_in_layout<decltype(&__VA_ARGS__)>::sizes[n]; \
  constexpr int stand_in_alignment_##n = stand_in_layout<decltype(&__VA_ARGS__)>::alignments[n];

#define STAND_IN_VARIABLE(n, ...) constexpr int stand_in_variable_##n = sizeof(__VA_ARGS__);
