// Calls the kernel CUDALINT_KERNEL with the parameters of a launch. It follows the user's code.
#pragma once

#include <utility>

namespace cudalint {

template <class... Parameters> struct Signature {
  // The count, and then each size.
  static constexpr Size sizes[] = {sizeof...(Parameters), sizeof(Parameters)...};

  template <Size... i>
  CUDALINT_UNOBSERVED static void call(void (*kernel)(Parameters...), void** values,
                                       std::index_sequence<i...>) {
    kernel(*static_cast<std::remove_reference_t<Parameters>*>(values[i])...);
  }
  using Indices = std::index_sequence_for<Parameters...>;
};

template <class... Parameters> Signature<Parameters...> signature_of(void (*)(Parameters...));

}  // namespace cudalint

using CudalintSignature = decltype(cudalint::signature_of(CUDALINT_KERNEL));

extern "C" {

CUDALINT_UNOBSERVED void cudalint_run_thread(void* values) {
  CudalintSignature::call(CUDALINT_KERNEL, static_cast<void**>(values),
                          CudalintSignature::Indices());
}

// `image.py` reads these two from the executable.
extern const cudalint::Size* const cudalint_parameter_sizes = CudalintSignature::sizes;
extern const volatile void* const cudalint_variables[] = {CUDALINT_VARIABLES nullptr};
}
