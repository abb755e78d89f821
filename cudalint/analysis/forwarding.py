"""Reads that nvcc leaves out, because the thread has just loaded or stored that element."""

from collections.abc import Iterable

from cudalint.analysis.trace import Access


def forwarded(accesses: Iterable[Access]) -> set[int]:
    """Their `id`s. Only within one trip of a loop, and with no barrier or other store between."""
    found, trip = set(), None
    held: dict[object, Access] = {}
    for access in accesses:
        if trip != (access.phase, access.iteration) or access.atomic or access.type.is_volatile:
            held, trip = {}, (access.phase, access.iteration)
        key = access.region, access.offset, access.type
        if access.is_write:
            space = access.region.space
            held = {k: each for k, each in held.items() if each.region.space is not space}
        elif (earlier := held.get(key)) and _is_surely_before(earlier, access):
            found.add(id(access))
            continue
        if not access.atomic:
            held[key] = access
    return found


def _is_surely_before(earlier: Access, later: Access) -> bool:
    return not later.threads & ~earlier.threads and earlier.facts <= later.facts
