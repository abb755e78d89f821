"""The most that one request of each warp can cost, whatever the block, the trip and the sizes."""

from collections import defaultdict
from collections.abc import Iterator
from math import gcd, inf
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost import requests
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import (
    CONDITIONS,
    Atom,
    Integers,
    Mask,
    Monomial,
    Term,
    table_of,
)
from cudalint.analysis.cost.events import Access
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.hardware import BANK_BYTES, SECTOR_BYTES

_MOST_CASES = 3


class Lanes(NamedTuple):
    possible: Mask
    """By warp and lane."""
    most: Integers
    """How many of a warp's can be active at once."""


class Worst(NamedTuple):
    cost: Integers
    """By warp."""
    is_always: bool


def lanes_of(path: Path, warps: int) -> Lanes:
    possible = np.ones((warps, WARP_SIZE), bool)
    for condition in path:
        possible = possible & may_hold(condition)
    most = possible.sum(axis=1)
    for tested in filter(None, (_pinned(each) for each in path)):
        table = np.broadcast_to(tested, possible.shape)
        alike = (
            (table[:, :, None] == table[:, None, :]) & possible[:, :, None] & possible[:, None, :]
        )
        most = np.minimum(most, alike.sum(axis=2).max(axis=1))
    return Lanes(possible, most)


def may_hold(condition: Term) -> Mask:
    if condition.table is not None:
        return np.asarray(condition.table != 0)
    tested = logic.operand_of(condition, "negative")
    if tested is None or tested.thread_part.table is None:
        return np.ones((1, 1), bool)
    return np.asarray(tested.thread_part.table + (tested - tested.thread_part).low < 0)


def worst_request(access: Access, path: Path, lanes: Lanes) -> Worst:
    """In sectors, or for shared memory bank conflicts."""
    known = {
        atom: settled
        for atom in access.address.atoms
        if atom.kind in CONDITIONS
        and (settled := logic.given(path, atom.term)).constant is not None
    }
    address = integers.substituted(access.address, known)
    cases = [_wavefronts_or_sectors(access, each, lanes.possible) for each in _cases(address)]
    cost = np.sum([each.cost for each in cases], axis=0)
    if not access.is_shared:
        return Worst(np.minimum(cost, lanes.most), len(cases) == 1 and cases[0].is_always)
    phases = requests.by_phase(lanes.possible, access.width).any(axis=1).reshape(len(cost), -1)
    limit = requests.scattered_conflicts(lanes.possible, access.width, access.array_bytes)
    conflicts = np.minimum(cost - phases.sum(axis=1), np.minimum(limit, lanes.most - 1))
    return Worst(np.maximum(conflicts, 0), len(cases) == 1 and cases[0].is_always)


def _pinned(condition: Term) -> list[list[int]] | None:
    """What lanes must agree on to meet it together, as they must to meet `i == n`."""
    tested = logic.operand_of(condition, "zero")
    below = logic.operand_of(condition, "negative")
    if tested is None and below is not None and below.low == -1:
        tested = below
    if tested is None or (tested - tested.thread_part).varies or tested.thread_part.table is None:
        return None
    return list(tested.thread_part.table.tolist())


def _cases(address: Term, depth: int = 0) -> Iterator[Term]:
    """Each lane's address is one of these, as a clamped index is the index or the limit."""
    clamps = (x for x in address.atoms if x.kind in ("min", "max") and x.varies and x.table is None)
    if depth == _MOST_CASES or (clamp := next(clamps, None)) is None:
        yield address
        return
    for operand in clamp.operands:
        yield from _cases(integers.substituted(address, {clamp: operand}), depth + 1)


def _wavefronts_or_sectors(access: Access, address: Term, active: Mask) -> Worst:
    if address.overflows:
        return Worst(np.asarray(active.sum(axis=1)), is_always=False)
    factors: dict[Monomial, Integers] = defaultdict(lambda: np.zeros(active.shape, np.int64))
    for monomial, factor in address.parts.items():
        factors[tuple(atom for atom in monomial if atom.table is None)] += factor * table_of(
            monomial
        )
    offsets = factors.pop((), np.zeros(active.shape, np.int64))
    stepping = {atom for monomial in factors for atom in monomial if atom.varies}
    pieces = 1 + sum(map(_changes_in_a_warp, stepping))
    if pieces > WARP_SIZE:
        return Worst(np.asarray(active.sum(axis=1)), is_always=False)
    boundary = BANK_BYTES if access.is_shared else SECTOR_BYTES
    unit = gcd(boundary, *(int(np.gcd.reduce(each, axis=None)) for each in factors.values()))
    # Lanes whose unknown terms have the same factors are a known distance apart.
    keys = np.stack([np.zeros_like(offsets), *factors.values()], axis=2)
    leaders = (keys[:, :, None] == keys[:, None, :]).all(axis=3).argmax(axis=2)
    groups = np.unique(leaders)
    members = (active[None] & (leaders[None] == groups[:, None, None])).reshape(-1, WARP_SIZE)
    repeated = np.tile(offsets, (len(groups), 1))
    costs = np.stack([_cost(access, repeated + x, members) for x in range(0, boundary, unit)])
    by_warp = costs.max(axis=0).reshape(len(groups), -1).sum(axis=0)
    is_always = pieces == len(groups) == 1 and bool((costs == costs[0]).all())
    return Worst(by_warp * int(pieces), is_always)


def _cost(access: Access, addresses: Integers, active: Mask) -> Integers:
    if access.is_shared:
        return np.asarray(requests.ways(addresses, active, access.width).sum(axis=1))
    return requests.distinct(addresses // SECTOR_BYTES, active)


def _changes_in_a_warp(atom: Atom) -> float:
    """How often it can change from one lane to the next."""
    if atom.kind not in ("/", "negative", "zero", "nonzero") or atom.is_data:
        return inf
    tested, *divisors = atom.operands
    table = tested.thread_part.table
    rest = tested - tested.thread_part
    if table is None or any(each.varies for each in divisors):
        return inf
    if rest.varies:
        # It changes only where something within it does.
        inner = [each for each in rest.atoms if each.varies]
        is_stepped = not tested.thread_part.varies and all(each.table is None for each in inner)
        return sum(map(_changes_in_a_warp, inner)) if is_stepped else inf
    steps = np.diff(table, axis=1)
    if not ((steps >= 0).all() or (steps <= 0).all()):
        return inf
    if not divisors:
        return 1 if atom.kind == "negative" else 2
    return -(-int(abs(steps).sum(axis=1).max()) // max(divisors[0].low, 1))
