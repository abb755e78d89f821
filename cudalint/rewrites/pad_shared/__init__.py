"""Lengthens the rows of a shared array, so that a column runs through all the banks.

## Before

```cuda
#define TILE 32

__global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x];
    __syncthreads();
    out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + x] = tile[x][y];
}

void run(float* out, const float* in, int n) {
    transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(out, in, n);
}
```

## After

```cuda
#define TILE 32

__global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x];
    __syncthreads();
    out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + x] = tile[x][y];
}

void run(float* out, const float* in, int n) {
    transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(out, in, n);
}
```

## Parameters

- `array`: which one, in the kernel or a helper. The default is that with the costliest conflicts.
- `line`: that of an access or of the declaration. Given an access, only the warnings on its line
  have to end.

## What it does

Only the last extent of the declaration changes. The padding is the smallest that leaves no access
with a conflict, in any instantiation or launch. Where the block is not known, one as wide as the
rows is preferred to other guesses.

- It keeps vector accesses aligned, and prefers a padding that also keeps those that nvcc makes of
  neighbouring elements.
- If every padding leaves some conflict, it takes the one with the fewest wavefronts among those
  that end the warnings and start none. A 16 by 16 transpose trades an 8-way conflict on its load
  for a 2-way one on its store.
- The padding must save more wavefronts than it adds instructions by splitting vector accesses.
- In a flat array of the kernel's, `tile[y * 32 + x]` becomes `tile[y * 33 + x]`. Every `x` must be
  proved to stay in its row, from constants, counted loops and the blocks of all launches.

## When it refuses

- The array is `extern`, or is flat and has an index that is not proved to be a row and a column.
- It is reached by a flat pointer such as `&tile[0][0]`, is passed whole, is cast to another shape,
  or gives a row's address to a library function other than an atomic.
- It is named under `sizeof` or `decltype`, in an inactive `#if` arm, or by another kernel.
- An index is seen to run past its row, or `tile[0][i]` has an `i` with no known bound.
- A macro or a type alias gives the length of the rows.
- The kernel would pass 48 KB of shared memory, counting what a launch adds.
- No padding helps.

## Safety

C++ lets no index run past its row, so the results are the same bits and it is `safe`. It is
`unsafe` if:

- A pointer into a row is kept.
- An index that could not be checked looks as if it leaves its row: it is always in the first, it
  moves by a whole row, or its range is too large, as `i & 63` is for a row of 32.
- Something unseen shares the 48 KB: dynamic shared memory, another caller of the helper, or an
  unknown instantiation.
- The array is flat, and code outside the project could launch the kernel with a larger block.
"""

from collections import defaultdict

from cudalint.analysis import banks
from cudalint.rewrites import legality
from cudalint.rewrites.pad_shared.arrays import SharedArray, lengthened, shared_arrays
from cudalint.rewrites.pad_shared.choosing import Choice, best_padding
from cudalint.rewrites.pad_shared.flat import FlatRows
from cudalint.rewrites.pad_shared.reach import Reach
from cudalint.rewrites.pad_shared.room import Room
from cudalint.rewrites.pad_shared.rows import checked_rows
from cudalint.rewrites.rewrite import Arguments, Plan, RefusalError, Rewrite
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_PLURALS = {"float": "floats", "double": "doubles", "int": "ints"}


def plan(subject: Subject, arguments: Arguments) -> Plan:
    legality.require_parsed(subject)
    refusals = []
    for array in _candidates(subject, arguments):
        try:
            return _padded(subject, array, arguments.line)
        except RefusalError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    named = f" named `{arguments.array}`" if arguments.array else ""
    where = f" at line {arguments.line}" if arguments.line else ""
    raise RefusalError(subject.kernel.name_span, f"the kernel uses no shared array{named}{where}")


def _candidates(subject: Subject, arguments: Arguments) -> list[SharedArray]:
    """Costliest first."""
    arrays = [each for each in shared_arrays(subject) if arguments.array in (None, each.name)]
    waste: dict[str, float] = defaultdict(float)
    places: dict[str, set[Span]] = defaultdict(set)
    for trace in subject.traces if arguments.line or len(arrays) > 1 else ():
        for access, (_, warps, cost) in banks.conflicts(trace.accesses):
            waste[access.region.name] += access.repeats * warps.number * (cost.used - cost.ideal)
        for access in trace.accesses:
            places[access.region.name].add(access.site.within(subject.kernel.span.path))

    def is_wanted(array: SharedArray) -> bool:
        spans = (array.span._replace(start=array.span.end - 1), *places[array.name])
        return arguments.line in (None, *map(subject.line_of, spans))

    return sorted(filter(is_wanted, arrays), key=lambda each: -waste[each.name])


def _padded(subject: Subject, array: SharedArray, line: int | None) -> Plan:
    extent = array.extents(subject)[-1]
    reach = Reach(subject, array)
    flat = FlatRows(subject, array, reach) if array.is_flat else None
    array = flat.array if flat else array
    runs, unchecked = checked_rows(subject, array, reach)
    room = Room(subject, array)
    choice = best_padding(subject, array, runs, reach.alignments, room, line)
    assumptions = [*reach.assumptions, *unchecked, *room.assumptions(choice.padding)]
    if flat:
        edits = tuple(flat.edits(choice.padding))
        assumptions += flat.assumptions
    else:
        edits = (Edit(extent, lengthened(subject.code_at(array.span), extent, choice.padding)),)
    left = f"a {choice.ways_left}-way conflict is left, as no padding suits every access"
    return Plan(
        _title(array, choice),
        edits,
        tuple(dict.fromkeys(assumptions)),
        notes=(left,) if choice.ways_left > 1 else (),
    )


def _title(array: SharedArray, choice: Choice) -> str:
    (length, name), *others = {(row.length, row.target.name) for row in array.rows}
    if others:
        size = f"by {choice.padding} element{'s' * (choice.padding > 1)}"
    else:
        size = f"to {length + choice.padding} {_PLURALS.get(name, 'elements')}"
    effect = f"{choice.wavefronts_before} wavefronts become {choice.wavefronts_after}"
    return f"Pad the rows of `{array.name}` {size}; {effect}"


REWRITE = Rewrite("pad-shared", {"array": str}, plan, __doc__ or "")
