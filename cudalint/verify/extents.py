"""Fitting arrays to what the original really touches, so that a candidate's overrun shows."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from math import prod
from typing import TypeAlias

from cudalint.verify.device import Fault, Usage
from cudalint.verify.inputs.cases import MOST_BYTES, Case

Formula: TypeAlias = tuple[int, tuple[str, ...]]
"""A small constant times some of the sizes."""

_MOST_SHARED_BYTES = 96 << 10
_GROWTH = 4


def grow(case: Case, fault: Fault) -> bool:
    """Makes room for an access of the original's, unless the real size is known. Says if it did."""
    if fault.kind != "out-of-bounds" or fault.offset is None or fault.offset < 0:
        return False
    if fault.is_dynamic_shared:
        call = case.original
        if call.is_shared_known or fault.offset >= _MOST_SHARED_BYTES:
            return False
        call.shared_bytes = min(_GROWTH * (fault.offset + 1024) // 16 * 16, _MOST_SHARED_BYTES)
        if not case.candidate.is_shared_known:
            case.candidate.shared_bytes = max(case.candidate.shared_bytes, call.shared_bytes)
        return True
    array = case.arrays.get(fault.buffer or "")
    if array is None:
        return False
    room = min(array.limit or MOST_BYTES, MOST_BYTES - case.total_bytes + array.size)
    size = min(_GROWTH * (fault.offset + array.element.size), room)
    if fault.offset + array.element.size > size or size <= array.size:
        return False
    array.size = size // array.element.size * array.element.size
    return True


def trim(case: Case, usage: Mapping[str, Usage]) -> None:
    """To the real size if that is known, or else the nearest product of sizes, or else exactly.

    A stencil never reads the last corner of its input, yet a tiled version may. Where data
    decides what is touched, as in a histogram, one run says too little of the size.
    """
    products = sorted(prod(values) for values in _products(_sizes(case)).values())
    for name, array in case.arrays.items():
        is_real = array.size == array.limit and not case.shrunk
        is_unsure = name in case.original.footprint.by_data or not usage.get(name, Usage()).end
        if array.is_variable or is_real or is_unsure:
            continue
        touched = -(-usage[name].end // array.element.size)
        natural = next((each for each in products if touched <= each <= touched * 5 // 4), touched)
        array.size = min(array.size, max(natural, 1) * array.element.size)


def formulas(case: Case, usage: Mapping[str, Usage]) -> dict[str, set[Formula]]:
    """For each array, the products of sizes that equal exactly what was touched."""
    products = _products(_sizes(case))
    return {
        name: {
            (factor, names)
            for names, values in products.items()
            for factor in (1, 2, 3, 4)
            if factor * prod(values) * case.arrays[name].element.size == used.end
        }
        for name, used in usage.items()
        if name in case.arrays and name not in case.original.footprint.by_data
    }


def _sizes(case: Case) -> dict[str, int]:
    scalars = case.original.scalars.items()
    sizes = {name: value for name, value in scalars if isinstance(value, int) and value > 1}
    return dict(list((case.sizes.values | sizes).items())[:16])


def _products(sizes: Mapping[str, int]) -> dict[tuple[str, ...], list[int]]:
    return {
        names: [sizes[name] for name in names]
        for length in (1, 2, 3, 4)
        for names in combinations_with_replacement(sorted(sizes), length)
    }
