"""The totals for one launch, by counting.

An event's blocks and trips are cut into boxes, within each of which every lane keeps to one side of
every test and all addresses move together. A box then costs one request times its size, so the
work follows the number of edges and not the size of the problem. A lane whose part cannot be
settled is taken at its worst, which makes the total a bound.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import gcd, inf
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost import requests
from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.terms import ZERO, Integers, Mask, Term
from cudalint.analysis.cost.bounds.repeats import splits_of
from cudalint.analysis.cost.events import Access, Branch, Profile, Scope
from cudalint.analysis.cost.totals.boxes import LAPS, Axis, Boxes, axes_for, joined, whole_space
from cudalint.analysis.cost.totals.forms import Evaluator, Form
from cudalint.analysis.cost.totals.patterns import patterns_of
from cudalint.analysis.cost.totals.refining import Effort, refined
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.hardware import BANK_BYTES, SECTOR_BYTES

USUAL_EFFORT = 4_000_000
"""About half a second."""
_LEAST_EFFORT = 30_000
_OVERDRAFT = 1_000_000
"""Late events still get the least effort, until they have used this much between them."""
_SHARE_OF_EFFORT = 3
"""One event may use this fraction of what is left."""


class Count(NamedTuple):
    value: int = 0
    is_exact: bool = True
    """Otherwise it is an upper bound."""

    def plus(self, other: "Count") -> "Count":
        return Count(self.value + other.value, self.is_exact and other.is_exact)

    def scaled(self, factor: int) -> "Count":
        return Count(self.value * factor, self.is_exact)


class _Cover(NamedTuple):
    """The boxes in which some lane may be in a scope."""

    evaluator: Evaluator
    guard: Term


def missing_values(profile: Profile) -> list[str]:
    """The names that must be given values before anything can be counted."""
    scopes = {each.scope for each in profile.accesses} | {each.scope for each in profile.work}
    terms = [each.address for each in profile.accesses] + [x.selector for x in profile.branches]
    terms += (each for scope in scopes for each in scope.path)
    leaves = sorted({leaf for each in terms for leaf in each.leaves})
    endless = {x.name for scope in scopes for x in scope.loops if x.counter.high == inf}
    parameters = [each.name for each in leaves if each.kind == "parameter"]
    return list(dict.fromkeys(parameters or sorted(endless)))


class Counter:
    """For a profile with no missing values."""

    def __init__(self, profile: Profile, effort: int = USUAL_EFFORT) -> None:
        self._profile = profile
        self._effort = effort
        self._covers: dict[tuple[Scope, tuple[Axis, ...]], _Cover] = {}
        self._executions: dict[Scope, Count] = {}
        self._traffic: dict[object, Count] = {}

    def executions(self, scope: Scope) -> Count:
        """By whole warps."""
        if scope not in self._executions:
            cover = self._cover(scope, ZERO)
            guard, weights = cover.evaluator.form(cover.guard), cover.evaluator.boxes.weights
            is_exact = bool(guard.sure.any(axis=1).all()) or not len(weights)
            self._executions[scope] = Count(int(weights.sum()), is_exact)
        return self._executions[scope]

    def splits(self, branch: Branch) -> Count:
        total = Count()
        for boxes, guard, form in self._settled(branch.scope, branch.selector):
            known = guard.possible & ~form.loose
            is_split = requests.distinct(form.base, known) > 1
            is_open = (guard.possible & form.loose).any(axis=1) & (guard.possible.sum(axis=1) > 1)
            is_sure = requests.distinct(form.base, known & guard.sure) > 1
            counted = is_split | is_open
            total = total.plus(Count(int(boxes.weights[counted].sum()), (counted == is_sure).all()))
        if not total.is_exact and (limit := splits_of(branch)) is not None:
            value = min(total.value, self.executions(branch.scope.outer).value * limit)
            return Count(value, is_exact=not value)
        return Count(total.value, bool(total.is_exact))

    def traffic(self, access: Access, granule: int = SECTOR_BYTES) -> Count:
        """Pieces of `granule` bytes, or for shared memory bank conflicts."""
        address = access.address - access.address.offset // granule * granule
        key = access.scope, address, access.width, access.is_shared, access.array_bytes, granule
        if key not in self._traffic:
            self._traffic[key] = self._cost(access._replace(address=address), granule)
        return self._traffic[key]

    def _cost(self, access: Access, granule: int) -> Count:
        loaded = access.address.where(lambda monomial: any(each.is_data for each in monomial))
        boundary = BANK_BYTES if access.is_shared else granule
        free_unit = gcd(boundary, *loaded.parts.values()) % boundary

        def cost(addresses: Integers, active: Mask) -> Integers:
            if access.is_shared:
                return requests.conflicts(addresses, active, access.width)
            return requests.distinct(addresses // granule, active)

        def worst(active: Mask) -> Integers:
            if access.is_shared:
                return requests.scattered_conflicts(active, access.width, access.array_bytes)
            return np.asarray(active.sum(axis=1))

        followed = ZERO if loaded.varies else access.address - loaded
        total = Count(0, not free_unit or loaded.varies)
        for boxes, guard, form in self._settled(access.scope, followed):
            active = guard.possible
            is_lost = np.asarray((active & form.loose).any(axis=1) | loaded.varies)
            at_worst = int((boxes.weights[is_lost] * worst(active[is_lost])).sum())
            value = at_worst + _followed_cost(
                boxes, form, active, ~is_lost, boundary, cost, free_unit
            )
            is_exact = not value or not (is_lost.any() or guard.loose.any())
            total = total.plus(Count(value, is_exact))
        return total if total.value else Count()

    def _settled(self, scope: Scope, term: Term) -> Iterator[tuple[Boxes, Form, Form]]:
        """Boxes, with the guard and the term in them, as arrays of full size."""
        cover = self._cover(scope, term)

        def form_of(evaluator: Evaluator) -> Form:
            active = evaluator.form(cover.guard).possible
            return _moving_together(evaluator.form(term), active).loose_only(active)

        for evaluator, form, is_final in self._refined(cover.evaluator, form_of):
            guard = evaluator.form(cover.guard)
            if (is_final := is_final & guard.possible.any(axis=1)).any():
                yield evaluator.boxes.only(is_final), _only(guard, is_final), _only(form, is_final)

    def _cover(self, scope: Scope, term: Term) -> _Cover:
        guard = logic.all_of(scope.path)
        variables = [*self._profile.blocks, *(loop.counter for loop in scope.loops)]
        axes = (*axes_for(variables, [guard, term]), LAPS)
        if (scope, axes) not in self._covers:
            start = whole_space(axes, requests.warp_count(self._profile.launching.block))
            rounds = self._refined(Evaluator(start), partial(Evaluator.form, term=guard))
            kept = (
                x.boxes.only(is_final & form.possible.any(axis=1)) for x, form, is_final in rounds
            )
            self._covers[scope, axes] = _Cover(Evaluator(joined(kept)), guard)
        return self._covers[scope, axes]

    def _refined(
        self, start: Evaluator, form_of: Callable[[Evaluator], Form]
    ) -> Iterator[tuple[Evaluator, Form, Mask]]:
        is_spent = self._effort < -_OVERDRAFT
        allowed = 0 if is_spent else max(self._effort // _SHARE_OF_EFFORT, _LEAST_EFFORT)
        effort = Effort(allowed)
        yield from refined(start, form_of, effort)
        self._effort -= allowed - effort.left


def _moving_together(form: Form, active: Mask) -> Form:
    for axis, slope in form.slopes.items():
        if slope.shape[1] > 1:
            slope, lanes = np.broadcast_arrays(slope, active & ~form.loose)
            gap = slope - slope[np.arange(len(slope)), lanes.argmax(axis=1), None]
            form = form.blocked(lanes & (gap != 0), Form(form.base, {axis: gap}), needs_sign=False)
    return form


def _only(form: Form, rows: Mask) -> Form:
    def taken(values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values, (len(rows), WARP_SIZE))[rows]

    return Form(taken(form.base), {x: taken(y) for x, y in form.slopes.items()}, taken(form.loose))


def _followed_cost(
    boxes: Boxes,
    form: Form,
    active: Mask,
    rows: Mask,
    boundary: int,
    cost: Callable[[Integers, Mask], Integers],
    free_unit: int,
) -> int:
    if not rows.any():
        return 0
    slopes = np.zeros_like(boxes.counts)
    for axis, each in form.slopes.items():
        slopes[:, axis] = each[np.arange(boxes.size), active.argmax(axis=1)]
    found = patterns_of(boxes.only(rows), form.base[rows], slopes[rows], active[rows], boundary)
    return sum(each.total(cost, free_unit) for each in found)
