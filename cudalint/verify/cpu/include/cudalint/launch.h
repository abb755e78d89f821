// What `kernel<<<...>>>(...)` becomes. The whole grid has run by the time that it returns.
#pragma once

#include <utility>

namespace cudalint {

inline cudaError_t last_error = cudaSuccess;

inline cudaError_t remembered(cudaError_t error) { return error ? last_error = error : error; }

// Events are numbered as they are recorded. The host knows that those it has seen have happened.
inline Word events_recorded = 0, events_seen = 0;

inline cudaError_t catch_up() {
  events_seen = events_recorded;
  return cudaSuccess;
}

template <class Closure> CUDALINT_UNOBSERVED void run_closure(void* closure) {
  (*static_cast<Closure*>(closure))();
}

template <Size n, class First, class... Rest>
CUDALINT_UNOBSERVED auto& nth(First& first, Rest&... rest) {
  if constexpr (n == 0)
    return first;
  else
    return nth<n - 1>(rest...);
}

template <class Call> struct Launcher {
  Call call;
  dim3 grid, block;
  size_t shared_bytes;

  template <class... Arguments> CUDALINT_INLINE cudaError_t operator()(Arguments... arguments) {
    auto closure = [call = call, arguments...]() CUDALINT_UNOBSERVED { call(arguments...); };
    const Refusal refusal =
        cudalint_launch({grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes,
                        {run_closure<decltype(closure)>, &closure, sizeof closure});
    if (refusal == Refusal::none) return cudaSuccess;
    return remembered(refusal == Refusal::shape ? cudaErrorInvalidConfiguration
                                                : cudaErrorInvalidValue);
  }
};

template <class Call>
Launcher<Call> launcher(Call call, dim3 grid, dim3 block, size_t shared_bytes = 0,
                        cudaStream_t = 0) {
  return {call, grid, block, shared_bytes};
}

template <class... Parameters, Size... i>
CUDALINT_INLINE cudaError_t launch_with_pointers(void (*kernel)(Parameters...), dim3 grid,
                                                 dim3 block, void** arguments, size_t shared_bytes,
                                                 std::index_sequence<i...>) {
  auto call = [kernel](auto&... values) CUDALINT_UNOBSERVED { kernel(values...); };
  return launcher(call, grid, block, shared_bytes)(*static_cast<Parameters*>(arguments[i])...);
}

}  // namespace cudalint

template <class... Parameters>
CUDALINT_INLINE cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                             void** arguments, size_t shared_bytes = 0,
                                             cudaStream_t = 0) {
  return cudalint::launch_with_pointers(kernel, grid, block, arguments, shared_bytes,
                                        std::index_sequence_for<Parameters...>());
}
#define cudaLaunchCooperativeKernel cudaLaunchKernel
