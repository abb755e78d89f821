"""The library calls by which threads work together."""

import os
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from cudalint import ir
from cudalint.source import Span

_WARP_PREFIXES = (
    *("__shfl", "__ballot", "__any", "__all", "__uni_", "__match_", "__reduce_", "__syncwarp"),
)
_GRID_WORDS = ("grid_group", "cluster_group", "this_grid", "this_cluster", "this_multi_grid")
_OF_ONE_THREAD = frozenset(
    {
        *("compiler.h", "complex_family.h", "half_family.h", "intrinsics.h", "libc.h", "math.h"),
        *("numeric_limits.h", "stdio.h", "textures.h", "type_traits.h", "utility.h"),
        *("vector_types.h", "cuComplex.h", "cuda_bf16.h", "cuda_fp16.h", "cuda_fp8.h"),
        *("curand_kernel.h", "algorithm", "array", "bit", "complex", "functional", "tuple"),
        *("torch_accessors.h", "torch_scalars.h"),
    }
)
"""The headers whose functions, but for those named here, concern only the thread that calls."""


class Cooperation(Enum):
    """Each value completes "`name` is ..."."""

    BARRIER = "a barrier"
    WARP = "a warp operation"
    BLOCK = "an operation on the whole block"
    GRID = "an operation on the whole grid"
    UNKNOWN = "a library call that may involve other threads"


class Reached(NamedTuple):
    node: ir.Node
    at: Span
    """The node itself, or the outermost call that leads to it."""
    owner: ir.Function | None
    """The function that holds it; None where the search began."""


def cooperation_of(function: ir.Function) -> Cooperation | None:
    if not function.library:
        return None
    if is_group_function(function):
        return _of_group(function)
    if function.name == "__syncthreads":
        return Cooperation.BARRIER
    if function.name.startswith("__syncthreads"):
        return Cooperation.BLOCK
    if function.name.startswith(_WARP_PREFIXES):
        return Cooperation.WARP
    header = os.path.basename(function.span.path)
    is_alone = header in _OF_ONE_THREAD or not header
    return None if is_alone and function.name != "__activemask" else Cooperation.UNKNOWN


def is_group_function(function: ir.Function) -> bool:
    return function.library and os.path.basename(function.span.path) == "cooperative_groups.h"


def is_ordering(function: ir.Function) -> bool:
    """It changes no value itself, yet no access may move across it."""
    return function.library and (
        function.name in ("__cudalint_assert", "__ldcv")
        or cooperation_of(function) is Cooperation.BARRIER
    )


def is_atomic(function: ir.Function) -> bool:
    return function.library and function.name.startswith("atomic")


def callee_of(node: ir.Node) -> ir.Function | None:
    match node:
        case ir.Call(callee=ir.FunctionName(function=function)):
            return function
        case ir.Construct(constructor=function):
            return function
    return None


def reached(*roots: ir.Node) -> Iterator[Reached]:
    """Every node that may run as part of `roots`, short of the insides of a cooperative call."""
    seen: set[ir.Function] = set()
    waiting: list[tuple[ir.Node, Span | None, ir.Function | None]] = [
        (root, None, None) for root in roots
    ]
    for root, call, owner in waiting:
        for node in ir.walk(root):
            yield Reached(node, call or node.span, owner)
            callee = callee_of(node)
            if callee and callee.body and callee not in seen and _is_entered(callee):
                seen.add(callee)
                waiting.append((callee.body, call or node.span, callee))


def cooperative_calls(*roots: ir.Node) -> Iterator[tuple[Span, ir.Function, Cooperation]]:
    for node, at, _ in reached(*roots):
        if (callee := callee_of(node)) and (kind := cooperation_of(callee)):
            yield at, callee, kind


def _is_entered(function: ir.Function) -> bool:
    # The handle of a block holds nothing. Its stand-in notes the thread's rank, for another's sake.
    return cooperation_of(function) is None and function.name != "this_thread_block"


def _of_group(function: ir.Function) -> Cooperation | None:
    # A template's symbol spells out its arguments, so this sees `sync<grid_group>` too.
    symbol = function.symbol
    if any(word in symbol for word in _GRID_WORDS):
        return Cooperation.GRID
    if "coalesced" in symbol or "async" in symbol or function.name.startswith("wait"):
        return Cooperation.UNKNOWN
    if "thread_block_tile" in symbol or "__warp_group" in symbol or "tiled_partition" in symbol:
        return Cooperation.WARP
    if "thread_block" in symbol and not function.name.startswith(("barrier_", "invoke_")):
        is_barrier = function.name in ("sync", "synchronize")
        return Cooperation.BARRIER if is_barrier else None if function.body else Cooperation.BLOCK
    is_operator = any(f"@S@{name}>" in symbol for name in ("plus", "less", "greater"))
    return None if is_operator or "@S@bit_" in symbol else Cooperation.UNKNOWN
