"""Two threads use one word of shared memory with no barrier between, and one of them writes.

Warps run in no fixed order, so the result depends on which gets there first. Such a kernel often
passes its tests, and fails on another GPU or under load. The barrier most often left out is the one
at the end of a loop, which keeps fast warps from refilling a tile that slow ones still read.

## Example

```cuda
__global__ void __launch_bounds__(256) reverse_rows(const float* in, float* out, int rows) {
    __shared__ float tile[256];
    for (int row = 0; row < rows; ++row) {
        tile[threadIdx.x] = in[row * 256 + threadIdx.x];
        __syncthreads();
        out[row * 256 + threadIdx.x] = tile[255 - threadIdx.x];
    }
}
```

## Instead

Wait after reading, as well as after writing.

```cuda
__global__ void __launch_bounds__(256) reverse_rows(const float* in, float* out, int rows) {
    __shared__ float tile[256];
    for (int row = 0; row < rows; ++row) {
        tile[threadIdx.x] = in[row * 256 + threadIdx.x];
        __syncthreads();
        out[row * 256 + threadIdx.x] = tile[255 - threadIdx.x];
        __syncthreads();
    }
}
```

## When it reports

- On the later access, and only with a witness: two threads of different warps, and values of the
  parameters for which both get there. `metrics` holds their numbers, `thread` and `other_thread`,
  and `related` the other access. Races within a warp are left to `missing-syncwarp`.
- Helpers, dynamic shared memory and successive trips of a loop are followed. `__syncwarp()` and a
  tile's `sync()` do not order different warps. An atomic races with a plain access, as in clearing
  a counter and adding to it, but not with another atomic.
- A thread's own data may be part of the witness for one of the two accesses, if no warp operation
  lies between them. It may pick the first bin of a histogram or the first entry of a table that is
  still being filled, pass a test that guards an atomic or a flag, or make either of two shared
  elements the larger.
- It is silent on any other index or test that depends on such data, and where two indices meet only
  for some values of a parameter.
- Two writes count only if their values can be told apart, so `flag = 1` in every thread does not.
- Inline assembly, cub, `cuda::barrier`, pipelines and functions with no body are taken to hold a
  barrier. A kernel that spins on a lock or a flag is not checked, nor is what follows code that did
  not parse.
- With no launch to give the block's shape, the race must be there in every usual shape, among the
  threads that fit the arrays.
"""

from cudalint.analysis.trace import Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import racing
from cudalint.rules.finding import Finding, Rule, no_findings


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return racing.findings(trace, subject, "error", "__syncthreads()", within_warp=False)


RULE = Rule("shared-race", "error", no_findings, __doc__ or "", examine)
