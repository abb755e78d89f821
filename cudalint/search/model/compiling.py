"""The accesses that are left once nvcc has dropped the repeated ones and merged the adjacent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cudalint.analysis.cost.algebra.terms import Term, of
from cudalint.analysis.cost.events import Access
from cudalint.analysis.hardware import WIDEST_ACCESS


class Instruction(NamedTuple):
    access: Access
    width: int
    share: float = 1
    """How often it is issued, for each time that the access is made."""


def global_accesses(accesses: Sequence[Access]) -> list[Access]:
    return list(_without_repeats([each for each in accesses if not each.is_shared]))


def shared_instructions(accesses: Sequence[Access]) -> list[Instruction]:
    merged = _merged_with_neighbours([each for each in accesses if each.is_shared])
    return list(map(_merged_over_trips, merged))


def _without_repeats(accesses: list[Access]) -> Iterator[Access]:
    """A load is dropped if its value is at hand, and no store since could have changed it."""
    at_hand: list[Access] = []
    for access in accesses:
        is_held = any(x.address == access.address and _encloses(x, access) for x in at_hand)
        if access.is_write:
            at_hand = [] if access.is_atomic else [access]
        elif is_held or _is_carried(access, accesses):
            continue
        else:
            at_hand.append(access)
        yield access


def _encloses(first: Access, second: Access) -> bool:
    return first.scope.loops == second.scope.loops and {*first.scope.path} <= {*second.scope.path}


def _is_carried(load: Access, accesses: list[Access]) -> bool:
    """Nothing else that its loop stores could change it, so it is loaded before the loop."""
    if not load.scope.loops or load.address.is_data:
        return False
    counter = load.scope.loops[-1].counter
    inside = (each for each in accesses if any(x.counter is counter for x in each.scope.loops))
    return counter not in load.address.leaves and all(
        each.address == load.address for each in inside if each.is_write
    )


def _merged_with_neighbours(accesses: list[Access]) -> Iterator[Access]:
    vectors: dict[object, dict[int, Access]] = defaultdict(dict)
    for position, access in enumerate(accesses):
        vector, offset = divmod(access.address.offset, WIDEST_ACCESS)
        moving = access.address - access.address.offset
        key = access.scope, moving, vector, access.width, access.is_write
        can_merge = _is_aligned(moving) and not access.is_atomic and offset not in vectors[key]
        vectors[key if can_merge else position][offset] = access
    for parts in filter(None, vectors.values()):
        first = parts[min(parts)]
        if len(parts) * first.width == WIDEST_ACCESS:
            yield first._replace(width=WIDEST_ACCESS)
        else:
            yield from parts.values()


def _merged_over_trips(access: Access) -> Instruction:
    """An unrolled loop reads a row of a tile four floats at a time."""
    for loop in access.scope.loops if not access.is_write else ():
        rest = access.address - of(loop.counter) * access.width
        if loop.counter not in rest.leaves and _is_aligned(rest):
            return Instruction(access, WIDEST_ACCESS, access.width / WIDEST_ACCESS)
    return Instruction(access, access.width)


def _is_aligned(address: Term) -> bool:
    table = address.thread_part.table
    others = (address - address.thread_part).parts.values()
    is_each = table is not None and not (table % WIDEST_ACCESS).any()
    return is_each and not any(each % WIDEST_ACCESS for each in others)
