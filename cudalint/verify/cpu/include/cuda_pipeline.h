// An asynchronous copy is complete as soon as it is started, so a missing wait goes unseen.
#pragma once

CUDALINT_INLINE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                             size_t zero_fill = 0) {
  cudalint_copy_aligned(to, from, bytes, zero_fill);
}
CUDALINT_INLINE void __pipeline_commit() {}
CUDALINT_INLINE void __pipeline_wait_prior(size_t) {}
