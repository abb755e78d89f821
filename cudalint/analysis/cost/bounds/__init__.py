"""Upper bounds for one warp, as polynomials in what the launch leaves open.

An event costs at most its worst request, times how often a warp can come to it.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost import requests
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import Integers, Mask
from cudalint.analysis.cost.bounds import formulas
from cudalint.analysis.cost.bounds.formulas import Formula
from cudalint.analysis.cost.bounds.repeats import repeats_of, splits_of
from cudalint.analysis.cost.bounds.worst import Lanes, lanes_of, may_hold, worst_request
from cudalint.analysis.cost.events import Access, Branch, Profile, Scope


class Charge(NamedTuple):
    """Something that each warp pays up to `times` times."""

    times: Formula
    by_warp: Integers
    is_exact: bool

    def scaled(self, factor: int) -> "Charge":
        return self._replace(by_warp=self.by_warp * factor)


class Bound(NamedTuple):
    formula: Formula
    is_exact: bool
    """Every warp costs just that."""


class _Visits(NamedTuple):
    lanes: Lanes
    times: Formula
    is_exact: bool


def bound_of(charges: Iterable[Charge]) -> Bound:
    """For the costliest warp."""
    by_times: dict[Formula, Integers] = defaultdict(lambda: np.zeros(1, np.int64))
    is_exact = True
    for times, by_warp, is_own_exact in charges:
        by_times[times] = by_times[times] + by_warp
        is_exact &= is_own_exact or not by_warp.any()
    columns = (
        np.stack(np.broadcast_arrays(*by_times.values()), axis=1).tolist() if by_times else [[]]
    )
    warps = {
        formulas.added(times * cost for times, cost in zip(by_times, costs, strict=True))
        for costs in set(map(tuple, columns))
    }
    if is_exact and len(warps) == 1:
        return Bound(warps.pop(), is_exact=True)
    return Bound(formulas.plainer(formulas.envelope(warps)), is_exact=False)


class Bounder:
    def __init__(self, profile: Profile) -> None:
        self._warps = requests.warp_count(profile.launching.block)
        self._visits: dict[Scope, _Visits] = {}

    def executions(self, scope: Scope) -> Charge:
        lanes, times, is_exact = self._of(scope)
        return Charge(times, np.minimum(lanes.most, 1), is_exact)

    def traffic(self, access: Access) -> Charge:
        """Sectors, or for shared memory bank conflicts."""
        lanes, times, is_exact = self._of(access.scope)
        worst = worst_request(access, access.scope.path, lanes)
        return Charge(times, worst.cost, is_exact and worst.is_always)

    def splits(self, branch: Branch) -> Charge:
        scope, selector = branch.scope, branch.selector
        can_split: Mask
        lanes, times, is_exact = self._of(scope)
        if selector.table is not None:
            table = np.broadcast_to(selector.table, lanes.possible.shape)
            can_split = requests.distinct(table, lanes.possible) > 1
        elif logic.is_condition(selector):
            sides = map(may_hold, (selector, logic.negated(selector)))
            can_split = np.all([(each & lanes.possible).any(axis=1) for each in sides], axis=0)
        else:
            can_split = np.ones(self._warps, bool)
        if selector.table is None and (limit := splits_of(branch)) is not None:
            capped = self._of(scope.outer).times * limit
            times = min([times, capped], key=lambda each: each.size)
        by_warp = (can_split & (lanes.most > 1)).astype(np.int64)
        return Charge(times, by_warp, is_exact and selector.table is not None)

    def _of(self, scope: Scope) -> _Visits:
        if scope not in self._visits:
            times, explained = repeats_of(scope)
            is_exact = all(each.table is not None or each in explained for each in scope.path)
            self._visits[scope] = _Visits(lanes_of(scope.path, self._warps), times, is_exact)
        return self._visits[scope]
