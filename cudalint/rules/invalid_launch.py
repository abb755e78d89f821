"""A launch is sure to fail, so its kernel never runs.

The runtime refuses it without a word. The error shows only in `cudaGetLastError`, and the program
goes on with whatever its buffers held.

## Example

```cuda
__global__ void clear(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void clear_all(float* x) {
    int n = 1 << 20, threads = 256;
    clear<<<threads, n / threads>>>(x);
}
```

## Instead

The grid comes first, and the block second.

```cuda
__global__ void clear(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void clear_all(float* x) {
    int n = 1 << 20, threads = 256;
    clear<<<n / threads, threads>>>(x);
}
```

## When it reports

| what | limit |
|---|---|
| threads in a block | 1,024, or the kernel's `__launch_bounds__` |
| a block along z | 64 |
| a grid along x | 2,147,483,647 |
| a grid along y or z | 65,535 |
| any extent | at least 1 |
| static and dynamic shared memory | 48 KB, unless a `cudaFuncSetAttribute` could raise it |
| the same, once raised | that of `--arch` |

- It is reported at the launch. Sizes are followed through variables, `dim3` fields and wrappers,
  and the kernel may be defined in another file.
- A size that is one of several must fail whichever is taken.
- It is quiet where a size is known only at run time, where its address is kept, where a
  lambda or code that did not parse could change it, and where a test on the way compares it with
  something unknown, such as a property of the device.
- In a file that lacks some declaration, it trusts `sizeof` only of the language's own types.
- An opt-in anywhere in the project counts, whatever it asks for, unless it names another kernel.
- `metrics` holds the `size` that is asked for, and the `limit`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint.analysis.architectures import (
    ARCHITECTURES,
    LARGEST_BLOCK,
    LARGEST_GRID,
    MOST_THREADS_PER_BLOCK,
    SHARED_BYTES_UNASKED,
    is_valid_block,
)
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.launch_review import Extents, Launch, StaticShared, least_shape, least_size
from cudalint.analysis.trace import Shape, Site
from cudalint.rules.finding import Finding, Rule, no_findings

_MOST_SHARED_BYTES = max(each.shared_bytes_per_block for each in ARCHITECTURES.values())


class _Fault(NamedTuple):
    what: str
    label: str
    advice: str
    size: int
    limit: int


def check_launch(launch: Launch) -> Iterator[Finding]:
    if fault := _of_block(launch) or _of_grid(launch) or _of_shared_memory(launch):
        yield Finding(
            "error",
            Site(launch.site.span),
            f"this launch of `{launch.kernel.name}` fails: {fault.what}",
            fault.label,
            fault.advice,
            metrics={"size": fault.size, "limit": fault.limit},
        )


def _of_block(launch: Launch) -> _Fault | None:
    bound = None
    if all(least_size(block) > 1 for block in launch.blocks):
        definition = launch.around.definition(launch.kernel, "__launch_bounds__")
        bound = definition.max_threads if definition else None
    faults = [_of_threads(each, bound) or _of_extents(each, "block") for each in launch.blocks]
    if not (fault := all(faults) and faults[0]) or not launch.is_sure_of("block"):
        return None
    if fault.size > MOST_THREADS_PER_BLOCK and all(map(_is_like_a_block, launch.grids)):
        return fault._replace(
            label="the grid and the block seem to be the wrong way round",
            advice="write the grid first: `<<<blocks, threads>>>`",
        )
    return fault


def _of_grid(launch: Launch) -> _Fault | None:
    faults = [_of_extents(each, "grid") for each in launch.grids]
    return faults[0] if all(faults) and launch.is_sure_of("grid") else None


def _of_threads(block: Extents, bound: int | None) -> _Fault | None:
    threads = least_size(block)
    what = f"its block has {'at least ' * (None in block)}{threads} threads"
    if threads > MOST_THREADS_PER_BLOCK:
        label = f"no GPU runs more than {MOST_THREADS_PER_BLOCK} in a block"
        advice = "use a smaller block, and more of them"
        return _Fault(what, label, advice, threads, MOST_THREADS_PER_BLOCK)
    if bound and threads > bound:
        label = f"the kernel's `__launch_bounds__` allow {bound}"
        return _Fault(what, label, "use a smaller block, or raise the bound", threads, bound)
    return None


def _of_extents(extents: Extents, part: str) -> _Fault | None:
    largest = LARGEST_GRID if part == "grid" else LARGEST_BLOCK
    for axis, extent, limit in zip("xyz", extents, largest, strict=True):
        what = f"its {part} is {extent} along {axis}"
        if extent == 0:
            advice = "make it 1 if the axis is unused, and round up if it is a quotient"
            return _Fault(what, "every extent must be at least 1", advice, extent, 1)
        if extent and extent > limit:
            advice = "loop in the kernel" if axis == "x" else "put the long axis along x"
            return _Fault(what, f"the limit along {axis} is {limit}", advice, extent, limit)
    return None


def _is_like_a_block(grid: Extents) -> bool:
    is_valid = None not in grid and is_valid_block(least_shape(grid))
    return is_valid and least_size(grid) % WARP_SIZE == 0


def _of_shared_memory(launch: Launch) -> _Fault | None:
    dynamic, static = launch.dynamic_bytes, _static_bytes(launch)
    total, architecture = dynamic + static, launch.around.architecture
    if total <= SHARED_BYTES_UNASKED or not launch.is_sure_of("shared"):
        return None
    what = f"it needs {total} bytes of shared memory"
    what += f", {static} of them static" * bool(static and dynamic)
    limit = architecture.shared_bytes_per_block
    if total > _MOST_SHARED_BYTES or (total > limit and not launch.may_depend_on_the_device):
        label = f"sm_{architecture.compute_capability} allows {limit} at the most"
        return _Fault(what, label, "use smaller tiles", total, limit)
    limit = SHARED_BYTES_UNASKED
    if static > limit:
        label = f"no more than {limit} can be static"
        return _Fault(what, label, "use smaller tiles, or dynamic shared memory", total, limit)
    if launch.around.may_opt_in(launch.kernel):
        return None
    advice = "first raise `cudaFuncAttributeMaxDynamicSharedMemorySize` with `cudaFuncSetAttribute`"
    return _Fault(what, f"the limit is {limit} unless the kernel opts in", advice, total, limit)


def _static_bytes(launch: Launch) -> int:
    """Nothing where they cannot take the launch over the limit."""
    # Too much static memory alone does not compile, so no other file is parsed in search of it.
    if not launch.dynamic_bytes and launch.kernel.span.path != launch.site.span.path:
        return 0
    if not (definition := launch.around.definition(launch.kernel, "__shared__")):
        return 0
    static = StaticShared(definition.function)
    if static.at_most + launch.dynamic_bytes <= SHARED_BYTES_UNASKED:
        return 0
    shape: Shape = least_shape(launch.blocks[0])
    return static.at_least(shape if is_valid_block(shape) else (1, 1, 1))


RULE = Rule("invalid-launch", "error", no_findings, __doc__ or "", check_launch=check_launch)
