"""The arrays that nvcc keeps in local memory. An estimate, fitted to nvcc 13.0 for sm_90.

It turns a dynamic access into a chain of selects, unless that would take too many of them.
"""

from collections import defaultdict
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.indexing import DynamicAccess, Rolled, dynamic_accesses
from cudalint.source import Sources

_FEWEST_ELEMENTS = 8
_SELECTED_IN_A_LOOP = 15
"""The most elements among which a read in a loop may still select."""
_PEELED_IN_A_LOOP = 16
"""The longest array for which a loop of unknown length may be unrolled to the array's end."""
_SELECTED_ONCE = 64
_TOO_MANY_COPIES = ((8, 32), (16, 8))
"""For arrays of at least so many elements, in which a read counts double from 16 on."""


class LocalArray(NamedTuple):
    cause: DynamicAccess
    """One that is enough to put it there."""
    accesses: list[DynamicAccess]

    @property
    def loops(self) -> set[Rolled]:
        return {loop for each in self.accesses for loop in each.loops}


def local_arrays(kernel: ir.Function, sources: Sources) -> list[LocalArray]:
    if not any(map(_names_an_array, ir.nodes_in(ir.reachable(kernel)))):
        return []
    by_array = defaultdict(list)
    for access in dynamic_accesses(kernel, sources):
        by_array[access.array].append(access)
    return [
        LocalArray(cause, accesses)
        for accesses in by_array.values()
        if (cause := next((each for each in accesses if _is_enough(each, accesses)), None))
    ]


def _names_an_array(node: ir.Node) -> bool:
    match node:
        case ir.Member(type=type) | ir.Name(type=type, variable=ir.Variable(space=ir.Space.LOCAL)):
            return type.kind is ir.Kind.ARRAY
    return False


def _is_enough(access: DynamicAccess, accesses: list[DynamicAccess]) -> bool:
    reach = access.reach
    if reach < _FEWEST_ELEMENTS:
        return False
    if reach + access.is_write > _SELECTED_ONCE:
        return True
    if not access.loops:
        if access.is_repeated and access.is_write and reach > _SELECTED_IN_A_LOOP:
            return True
        wide = (each for each in accesses if each.reach >= reach)
        copies = sum(each.copies * _weight(each) for each in wide)
        return any(reach >= size and copies >= most for size, most in _TOO_MANY_COPIES)
    if not access.is_from_outside and all(loop.trips is None for loop in access.loops):
        apart = (each for each in accesses if each.loops and not each.loops & access.loops)
        return reach > _PEELED_IN_A_LOOP or any(e.is_write != access.is_write for e in apart)
    is_copied = any(loop.is_unrolled_in_part for loop in access.loops)
    return access.is_write or is_copied or reach > _SELECTED_IN_A_LOOP


def _weight(access: DynamicAccess) -> int:
    return 1 if access.is_write or access.reach <= _SELECTED_IN_A_LOOP else 2
