"""A block's threads are no multiple of 32, so every block has idle lanes.

A block is given whole warps. The lanes left over in its last one take registers and issue slots,
and do no work.

## Example

```cuda
__global__ void clear(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = 0;
}

void clear_all(float* x, int n) { clear<<<(n + 99) / 100, 100>>>(x, n); }
```

## Instead

Use a multiple of 32, and let the bounds test deal with the rest.

```cuda
__global__ void clear(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = 0;
}

void clear_all(float* x, int n) { clear<<<(n + 127) / 128, 128>>>(x, n); }
```

## When it reports

- It is reported at the launch, when a tenth or more of the block's lanes are idle. So blocks of 48,
  100 and 200 are, and blocks of 250 and 1,000 are not.
- The block must be known. If it is one of several, each of them must be as wasteful.
- It is quiet for a grid of fewer than 8 blocks, which leaves most of the GPU idle in any case.
- A block of one thread is taken to be deliberate, unless the grid is known to have 256 or more.
- `metrics` holds `threads` and `idle_lanes`, for one block.
"""

from collections.abc import Iterator

from cudalint.analysis.architectures import is_valid_block
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.launch_review import Extents, Launch, least_shape, least_size
from cudalint.analysis.trace import Site
from cudalint.rules.finding import Finding, Rule, no_findings

_LEAST_IDLE_SHARE = 1 / 10
_FEWEST_BLOCKS = 8
_FEWEST_BLOCKS_OF_ONE = 256


def check_launch(launch: Launch) -> Iterator[Finding]:
    if not all(_is_wasteful(block, launch.grids) for block in launch.blocks):
        return
    if not launch.is_exact(launch.origins("block")):
        return
    threads = min(map(least_size, launch.blocks), key=_idle_share)
    idle = -threads % WARP_SIZE
    yield Finding(
        "warning",
        Site(launch.site.span),
        f"blocks of {threads} thread{'s' * (threads > 1)} leave {_idle_share(threads):.0%} of the"
        f" lanes of `{launch.kernel.name}` idle",
        f"each takes up {threads + idle} lanes, in whole warps",
        f"use a multiple of {WARP_SIZE} threads, such as {max(threads + idle, 2 * WARP_SIZE)}",
        cost=_idle_share(threads),
        metrics={"threads": threads, "idle_lanes": idle},
    )


def _is_wasteful(block: Extents, grids: list[Extents]) -> bool:
    threads = least_size(block)
    if None in block or not is_valid_block(least_shape(block)):
        return False
    if threads == 1:
        return all(least_size(grid) >= _FEWEST_BLOCKS_OF_ONE for grid in grids)
    may_be_many = any(None in grid or least_size(grid) >= _FEWEST_BLOCKS for grid in grids)
    return may_be_many and _idle_share(threads) >= _LEAST_IDLE_SHARE


def _idle_share(threads: int) -> float:
    idle = -threads % WARP_SIZE
    return idle / (threads + idle)


RULE = Rule("partial-warp", "warning", no_findings, __doc__ or "", check_launch=check_launch)
