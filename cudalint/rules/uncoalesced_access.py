"""A warp's access to global memory moves far more bytes than it uses.

Global memory moves in 32-byte sectors, and a warp's request costs one for each distinct sector that
its lanes touch. The ideal is the distinct bytes over 32: 4 sectors for 32 consecutive floats. When
lanes are a row apart, each touches a sector of its own and 7 bytes in 8 are wasted.

## Example

```cuda
__global__ void scale(float* matrix, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int column = 0; column < width; ++column)
        matrix[row * width + column] *= 2.0f;
}
```

## Instead

Let consecutive threads touch consecutive elements, or pass the data through a shared tile.

```cuda
__global__ void scale(float* matrix, int width) {
    int row = blockIdx.x;
    for (int column = threadIdx.x; column < width; column += blockDim.x)
        matrix[row * width + column] *= 2.0f;
}
```

## When it reports

- A warning from twice the ideal. `metrics` holds `sectors` and `ideal_sectors`, for the commonest
  request of the block in the costliest iteration.
- Only a hint when other accesses in the same loop iteration use most of the rest of those sectors,
  as in `p[i].x`, `p[i].y`, `p[i].z`: the cache then serves all but the first. An inner loop of up
  to 4 trips counts as written out. Not even a hint where nvcc makes one vector access of them,
  as it does for the fields of a `float4` or of a struct aligned to its size.
- A read of what the thread has just loaded or stored is not reported, since nvcc leaves it out.
- A stride or divisor known only at run time is assumed to be large, and the finding says so.
- It is silent on an index that depends on data, on misalignment alone, on the gaps that idle lanes
  leave, and on a request of at most 4 sectors unless half of the lanes are strided.
- It is also silent where a run-time stride may well be one element: when it is counted in bytes,
  or when every index has a stride of its own, as in `x[i * s0 + j * s1]`.
- A warning offers `swap-axes` where exchanging x and y makes this access cheaper, saves a tenth or
  more of the kernel's sectors, with loops weighted by their trips, and adds no bank conflicts. It
  does not for a naive transpose, where the stride would only move from the store to the load.
- A warning then offers `stage-shared`, where that applies.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

from cudalint import ir
from cudalint.analysis import hardware
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.forwarding import forwarded
from cudalint.analysis.neighbours import SectorSharing
from cudalint.analysis.trace import Access, Site, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import wording
from cudalint.rules.finding import Finding, Rule, no_findings
from cudalint.source import Span

_WASTE_TO_REPORT = 2
_CHEAP_REQUEST = 4
"""The sectors of a coalesced request for floats."""


def examine(trace: Trace, subject: Subject) -> Iterator[Finding]:
    accesses = [access for access in trace.accesses if access.region.space is ir.Space.GLOBAL]
    sharing = SectorSharing(accesses)
    helped_by_swap = cache(lambda: _helped_by_swap(trace, subject))
    left_out = forwarded(accesses)
    for access in accesses:
        requests = hardware.requests(access.offset, access.threads)
        if not requests or id(access) in left_out:
            continue
        warps = requests[0]
        used, ideal = hardware.sectors(warps.request, hardware.access_width(access.type))
        if used < _WASTE_TO_REPORT * ideal or _is_only_masked(access, warps):
            continue
        stride = hardware.lane_stride(access.offset, warps)
        if (
            _may_be_contiguous(access, stride)
            or _is_strided_view(access, stride)
            or (used <= _CHEAP_REQUEST and not _is_strided(access, warps.request))
        ):
            continue
        is_shared = sharing.used_share(access, warps) > 1 / _WASTE_TO_REPORT
        if is_shared and _is_merged(trace, access, stride):
            continue
        distance = wording.distance(stride)
        yield Finding(
            "hint" if is_shared else "warning",
            access.site,
            f"{wording.action(access)} takes {used} sectors a request where {ideal} would do: "
            f"lanes are {distance} apart",
            "neighbouring accesses use the rest of these sectors"
            if is_shared
            else f"{1 - ideal / used:.0%} of the bytes moved are not asked for",
            "use one vector access, or an array for each field"
            if is_shared
            else "let consecutive threads touch consecutive elements, or go through a shared tile",
            subject=access.name,
            cost=used / ideal,
            metrics={"sectors": used, "ideal_sectors": ideal},
            assumptions=access.assumptions
            | access.offset.assumptions
            | _large_strides(access, warps),
            fixes=() if is_shared else tuple(_fixes(access, helped_by_swap())),
        )


def _is_merged(trace: Trace, access: Access, stride: Polynomial) -> bool:
    """nvcc makes one access of those to the fields of a `float4`, or the like."""
    size = _vector_sizes(trace.function).get(access.site.span)
    return size is not None and stride.constant in (size, -size)


@lru_cache(8)
def _vector_sizes(kernel: ir.Function) -> dict[Span, int]:
    """For each field of an object that one instruction can move, that object's size."""
    return {
        node.span: whole.size
        for node in ir.nodes_in(ir.reachable(kernel))
        if isinstance(node, ir.Member)
        and (whole := node.base.type).size
        and hardware.access_width(whole) == whole.size
    }


def _helped_by_swap(trace: Trace, subject: Subject) -> set[Site]:
    if trace.shape[1] == 1:
        return set()
    from cudalint.analysis.mirroring import cheaper_when_mirrored  # Most blocks are one row.

    runs = [
        (instance.function, run)
        for instance in subject.instances
        for scenario in subject.scenarios_of(instance)
        for run in scenario.runs
    ]
    return cheaper_when_mirrored(trace, runs)


def _fixes(access: Access, helped_by_swap: set[Site]) -> Iterator[str]:
    if access.site in helped_by_swap:
        yield "swap-axes"
    if access.name.isidentifier():
        yield f"stage-shared:array={access.name},line={{line}}"


def _is_only_masked(access: Access, warps: hardware.Warps) -> bool:
    """Whether the gaps are just those of idle lanes, as in `if (i % 2) a[i] = 0`."""
    first, last = warps.request.lanes[0], warps.request.lanes[-1]
    between = ((2 << last) - (1 << first)) << warps.first_thread
    whole = hardware.requests(access.offset, between)
    if not whole or whole[0].request == warps.request:
        return False
    used, ideal = hardware.sectors(whole[0].request, hardware.access_width(access.type))
    return used < _WASTE_TO_REPORT * ideal


def _is_strided(access: Access, request: hardware.Request) -> bool:
    """Whether at least half of a warp's lanes have an element with no neighbour."""
    addresses, size = set(zip(request.rows, request.offsets, strict=True)), access.type.size
    alone = [addresses.isdisjoint([(row, at - size), (row, at + size)]) for row, at in addresses]
    return 2 * sum(alone) >= WARP_SIZE


def _may_be_contiguous(access: Access, stride: Polynomial) -> bool:
    """A run-time stride in bytes may be the element size, unless something else moves by that."""
    if stride.constant is not None or stride.common_factor() >= hardware.access_width(access.type):
        return False
    if "pitch" in str(stride).lower():  # CUDA's own word for the bytes in a row.
        return False
    terms = access.offset.terms
    by_thread = not isinstance(access.offset.known_part, int)
    return not by_thread and not any(
        len(monomial) == 1 and monomial[0].is_counter for monomial in terms
    )


def _is_strided_view(access: Access, stride: Polynomial) -> bool:
    """In `x[i * s0 + j * s1]` each index has a run-time stride, and one of those is likely 1."""
    if stride.constant is not None or access.offset.known_part != 0:
        return False
    strides = [
        {symbol for symbol in monomial if symbol.wide}
        for monomial, coefficient in access.offset.terms.items()
        if not isinstance(coefficient, int) or not all(symbol.wide for symbol in monomial)
    ]
    return all(strides) and any(each.isdisjoint(stride.symbols) for each in strides)


def _large_strides(access: Access, warps: hardware.Warps) -> set[str]:
    if not any(warps.request.rows):
        return set()
    first, *others = (
        access.offset.in_thread(warps.first_thread + lane) for lane in warps.request.lanes
    )
    names = {
        "*".join(symbol.name for symbol in monomial)
        for other in others
        for monomial in (other - first).terms
        if monomial
    }
    subjects = ("the stride" if "?" in name else f"`{name}`" for name in names)
    return {f"{each}, known only at run time, puts lanes in different sectors" for each in subjects}


RULE = Rule("uncoalesced-access", "warning", no_findings, __doc__ or "", examine)
