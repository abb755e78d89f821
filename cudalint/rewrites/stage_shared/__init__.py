"""The block loads elements into shared memory together, and its threads read them from there.

## Before

```cuda
__global__ void row_sums(const float* matrix, float* sums, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k];
    sums[row] = sum;
}

void run(const float* matrix, float* sums, int rows, int columns) {
    row_sums<<<(rows + 127) / 128, 128>>>(matrix, sums, rows, columns);
}
```

## After

```cuda
__global__ void row_sums(const float* matrix, float* sums, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    const bool active = row < rows;
    float sum = 0;
    __shared__ float matrix_tile[128][33];
    if (blockDim.x > 128) __trap();
    for (int strip = 0; strip < columns; strip += 32) {
        const int strip_end = min(strip + 32, columns);
        __syncthreads();
        for (unsigned cell = threadIdx.x; cell < blockDim.x * 32; cell += blockDim.x) {
            const int k = strip + cell % 32;
            const unsigned owner_x = cell / 32;
            const int row = blockIdx.x * blockDim.x + owner_x;
            if (k < strip_end && row < rows)
                matrix_tile[owner_x][k - strip] = matrix[row * columns + k];
        }
        __syncthreads();
        if (active) {
            for (int k = strip; k < strip_end; ++k) sum += matrix_tile[threadIdx.x][k - strip];
        }
    }
    if (!active) return;
    sums[row] = sum;
}

void run(const float* matrix, float* sums, int rows, int columns) {
    row_sums<<<(rows + 127) / 128, 128>>>(matrix, sums, rows, columns);
}
```

## Forms

- **A shared strip.** The access moves with a loop, and is the same for all threads along an axis,
  as in a matrix product or n-body. The loop is cut into strips, which those threads load together.
- **A transposed tile.** It is strided across lanes, and contiguous along a loop or along y, as in
  row sums or a transpose. A padded tile is loaded coalesced, and copied back if it is written.
- **A halo.** It has neighbours at constant distances: written out, or swept by loops of constant
  trips, which may clamp the index. The threads at an edge of the block load the halo.
- **The block's own range.** It stays on the block's elements through a loop. They are copied in
  before the loop, and back after it if written.

Without `array`, it stages all that it can in the chosen loop or stencil.

## Parameters

- `array`: stage only this one.
- `line`: that of an access, or any in the loop. The default is the most costly place.

## What it does

- Each load is one that some thread would have made, under that thread's own tests, so sizes need
  not be multiples of the tile. The order of floating-point operations is kept.
- A guard or early return round a loop becomes a flag, so that every thread reaches the barriers. A
  grid-stride loop round a shared strip goes on until its last thread is done.
- An element may be read through a local pointer or reference, a macro, or `__ldg`.
- A halo's width is a number. A `static_assert` ties it to the named constants that it came from.
- A tile is sized for the largest block that is launched, and a larger block traps. Where no launch
  gives the size, that is `--block`; failing that, the most that the launch could have, or 32 by 32
  if there is no launch. Launches are not changed.
- A strip is shortened, down to 8 iterations, until all shared memory fits in 48 KB.
- A loop's counter must stay 2,048 short of its type's limit.

## When it refuses

- An index, or a test that decides whether an element is read, that depends on data. One guard of
  that kind is no obstacle where the whole block reads the same elements.
- A loop that threads run a different number of times; that does not count up by 1; that has a
  `break`, `return`, barrier or warp operation; or whose counter is read afterwards.
- An index that is not linear in `threadIdx`, as a row found by `id / n`, and neighbours that are
  written out and clamped one by one.
- An access in a helper, or whose address is taken, and a struct with its own way of being copied.
- A write that may reach the staged elements meanwhile, or a launch that passes one buffer for both.
- `volatile`, `goto`, a loop that may wait for another thread, an atomic whose order decides a
  value, and [what any rewrite refuses](../rewrite.md#refusals).

## Safety

A race-free kernel gives the same bits. It is `unsafe` if a pointer that is written meanwhile could
overlap the staged one, or if code outside the project could launch a larger block. Where threads
use one another's elements of the block's own range, it also assumes that they never leave it. It
names any type or width of a halo that `-D` could change without the tile's following.

Threads that differ only along an axis that an address ignores may store the same value in one cell.

The first three forms follow the aims of Lin, Gao, Wan and Jiang (2014), and the last is from Lou
and Muller (2024). How tiles are loaded and guarded is cudalint's own.
"""

from collections.abc import Sequence

from cudalint.analysis.cooperation import Cooperation
from cudalint.rewrites import legality, thread_order
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.choosing import opportunities
from cudalint.rewrites.stage_shared.strips import LENGTHS
from cudalint.rewrites.stage_shared.survey import Survey
from cudalint.rewrites.stage_shared.tiles import Opportunity, Staged, Workshop
from cudalint.rewrites.subject import Subject


def plan(subject: Subject, arguments: Arguments) -> Plan:
    _require_stageable(subject)
    capacity = Capacity(subject)
    surveys = [Survey(subject, each.function) for each in subject.instances]
    found = [opportunities(each, capacity, arguments.array, arguments.line) for each in surveys]
    refusals = []
    for first in found[0]:
        alike = [next((x for x in own if _is_alike(x, first)), None) for own in found]
        try:
            return _planned(surveys, capacity, first, alike)
        except RefusalError as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else _nothing_to_stage(surveys[0], arguments)


def _require_stageable(subject: Subject) -> None:
    legality.require_parsed(subject)
    bodies = subject.bodies
    legality.require_no_directives(subject.code, subject.kernel.span)
    legality.require_harmless_arms(subject)
    legality.require_modelled(*bodies)
    legality.require_no_goto(*bodies)
    within_a_block = [Cooperation.BARRIER, Cooperation.WARP, Cooperation.BLOCK]
    because = "after which a tile may be stale"
    legality.require_no_cooperation(bodies, allowed=within_a_block, because=because)
    thread_order.require_no_lockstep(subject)
    thread_order.require_unordered_atomics(subject)


def _is_alike(first: Opportunity, second: Opportunity) -> bool:
    own, theirs = ([x.place, *(each.span for each in x.accesses)] for x in (first, second))
    return own == theirs


def _planned(
    surveys: Sequence[Survey],
    capacity: Capacity,
    first: Opportunity,
    alike: Sequence[Opportunity | None],
) -> Plan:
    """`alike` has the same opportunity in each instance."""
    subject, differing = surveys[0].subject, "the kernel's instantiations need different tiles"
    for length in LENGTHS:
        pairs = zip(surveys, alike, strict=True)
        staged = [each.stage(Workshop(survey, capacity, length)) for survey, each in pairs if each]
        if len(staged) < len(alike) or any(each.edits != staged[0].edits for each in staged):
            raise RefusalError(first.accesses[0].span, differing)
        if (size := max(map(_bytes, staged))) <= capacity.free_bytes:
            break
    else:
        reason = f"the tiles need {size} bytes of shared memory, and {capacity.free_bytes} are free"
        raise RefusalError(first.accesses[0].span, reason)
    axes = {axis for tile in staged[0].tiles for axis in tile.axes}
    assumptions = [
        *(assumption for each in staged for assumption in each.assumptions()),
        *(tile.assumption for tile in staged[0].tiles if tile.assumption),
        *capacity.assumptions(axes, size),
        *thread_order.order_assumptions(subject),
        *legality.macro_assumptions(subject, subject.kernel.span),
    ]
    return Plan(staged[0].title, tuple(staged[0].edits), tuple(dict.fromkeys(assumptions)))


def _bytes(staged: Staged) -> int:
    return sum(-(-each.bytes // 16) * 16 for each in staged.tiles)


def _nothing_to_stage(survey: Survey, arguments: Arguments) -> RefusalError:
    subject = survey.subject
    what = f"no access to `{arguments.array}`" if arguments.array else "no access"
    where = f" at line {arguments.line}" if arguments.line else " in the kernel's own body"
    return RefusalError(
        subject.kernel.name_span,
        f"{what}{where} is shared by threads, strided along a counted loop, or part of a stencil",
    )


REWRITE = Rewrite("stage-shared", {"array": str}, plan, __doc__ or "")
