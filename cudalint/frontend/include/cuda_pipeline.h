// The C primitives for asynchronous copies and barriers.
#pragma once
#pragma clang system_header

#include <stdint.h>

typedef uint64_t __mbarrier_t, __mbarrier_token_t;

#pragma clang force_cuda_host_device begin
void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zero_fill = 0);
void __pipeline_commit(), __pipeline_wait_prior(size_t), __pipeline_arrive_on(__mbarrier_t *);
void __mbarrier_init(__mbarrier_t *, uint32_t), __mbarrier_inval(__mbarrier_t *);
__mbarrier_token_t __mbarrier_arrive(__mbarrier_t *), __mbarrier_arrive_and_drop(__mbarrier_t *);
bool __mbarrier_test_wait(__mbarrier_t *, __mbarrier_token_t),
    __mbarrier_try_wait(__mbarrier_t *, __mbarrier_token_t, uint32_t nanoseconds);
#pragma clang force_cuda_host_device end
