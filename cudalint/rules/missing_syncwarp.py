"""Lanes of a warp pass data through shared memory, and count on running in step.

Since Volta, each lane has its own program counter, and nothing but `__syncwarp()` promises that one
sees what another wrote. `volatile` only keeps the compiler from holding the value in a register.

## Example

```cuda
__global__ void __launch_bounds__(32) warp_sum(const float* in, float* out) {
    __shared__ volatile float sums[32];
    sums[threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x];
    for (int half = 16; half > 0; half /= 2) {
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
```

## Instead

Put `__syncwarp()` between the steps, or pass the values by shuffles and use no memory at all.

```cuda
__global__ void __launch_bounds__(32) warp_sum(const float* in, float* out) {
    float sum = in[blockIdx.x * 32 + threadIdx.x];
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
```

## When it reports

- As `shared-race` does, where every pair of threads that is found lies within one warp. Where a
  `__syncthreads()` is missing from the same stretch of code, only that error is reported.
- `__syncwarp()` and the `sync()` of a tile or a coalesced group order the lanes, whatever the mask.
  Shuffles and votes are taken to as well, since they bring the warp together.
"""

from cudalint.analysis.trace import Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import racing
from cudalint.rules.finding import Finding, Rule, no_findings


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return racing.findings(trace, subject, "warning", "__syncwarp()", within_warp=True)


RULE = Rule("missing-syncwarp", "warning", no_findings, __doc__ or "", examine)
