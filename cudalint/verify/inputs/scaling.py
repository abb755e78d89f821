"""Finding sizes that are large enough to test a kernel, and small enough to run."""

from dataclasses import replace
from math import prod
from typing import NamedTuple

from cudalint.verify.inputs.cases import MOST_BYTES, Case, Planner
from cudalint.verify.inputs.shrinking import GENTLE_STEPS, HARSH_STEPS, Shrinking
from cudalint.verify.inputs.trials import Trial

_FIRST_SCALES = (1, 4, 32, 512)
"""A grid that is rounded down is empty for small sizes."""
_SMALLEST_SCALE = 1 / 8
_LONGEST = 1 << 18


class Target(NamedTuple):
    """The size to aim for."""

    most_cost: float
    most_bytes: int = MOST_BYTES
    least_blocks: int = 3
    least_threads: int = 0
    largest_scale: int = 64


class Scaler:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._shrinking = Shrinking()

    def case(self, trial: Trial, target: Target) -> Case | None:
        """None if the host code would not launch the kernels with any such sizes."""
        shrunk = self._shrinking.values if trial.may_shrink else {}
        for scale in _FIRST_SCALES:
            if scale >= trial.least_scale and (case := self._planner.case(trial, scale, shrunk)):
                return self._enlarged(self._reduced(case, target), target)
        return None

    def stretched(self, case: Case, name: str, target: Target) -> Case | None:
        """With one size as large as the cost allows, so that its loops and grid go round."""
        is_ragged = case.trial.sizes == "ragged"
        scale = min(case.sizes.scale, 1 / 4) if is_ragged else case.sizes.scale
        most_cost = target.most_cost * (2 if len(case.sizes.chosen) == 1 else 1)
        # One more than a power of two leaves the least possible in the last tile.
        size, best = 256 if is_ragged else 2 * case.sizes.values[name], None
        while size <= _LONGEST:
            trial = replace(case.trial, data="positive", turn=0, longest=size)
            longer = self._planner.case(trial, scale, case.sizes.fixed | {name: size + is_ragged})
            if not longer or longer.cost > most_cost:
                break
            size, best = 4 * size, longer
        return best if best and best.sizes.values[name] > case.sizes.values[name] else None

    def unshrunk(self, case: Case) -> Case | None:
        return self._planner.case(replace(case.trial, may_shrink=False), case.sizes.scale, {})

    def _reduced(self, case: Case, target: Target) -> Case:
        while case.cost > target.most_cost:
            is_bearable = case.work <= target.most_cost and case.total_bytes <= target.most_bytes
            smaller = self._shrunk(case, target, GENTLE_STEPS)
            if not smaller and not is_bearable:
                smaller = self._halved(case) or self._shrunk(case, target, HARSH_STEPS)
            if not smaller:
                break
            case = smaller
        return case

    def _shrunk(self, case: Case, target: Target, steps: tuple[range, ...]) -> Case | None:
        """With smaller values for sizes that the host fixes."""
        names = case.sizes.launched.keys() - self._planner.given.arguments.keys()
        fixed = {name: case.sizes.values[name] for name in names if case.trial.may_shrink}
        while proposal := self._shrinking.proposal(fixed, case.cost / target.most_cost, steps):
            values = self._shrinking.values | proposal
            smaller = self._planner.case(case.trial, case.sizes.scale, values)
            if self._shrinking.accept(proposal, smaller.cost / case.cost if smaller else 1):
                return smaller
        return None

    def _halved(self, case: Case) -> Case | None:
        """With smaller values for the sizes that were chosen."""
        scale = case.sizes.scale / 2
        if not case.sizes.chosen or scale < max(case.trial.least_scale, _SMALLEST_SCALE):
            return None
        smaller = self._planner.case(case.trial, scale, case.sizes.fixed)
        return smaller if smaller and smaller.cost < case.cost else None

    def _enlarged(self, case: Case, target: Target) -> Case:
        while case.sizes.chosen and _is_small(case, target):
            larger = self._planner.case(case.trial, 2 * case.sizes.scale, case.sizes.fixed)
            if not larger or larger.original.block != case.original.block:
                break
            if larger.cost > target.most_cost or larger.total_bytes > target.most_bytes:
                break
            case = larger
        return case


def _is_small(case: Case, target: Target) -> bool:
    return case.sizes.scale < target.largest_scale and any(
        prod(call.grid) < target.least_blocks or prod(call.threads) < target.least_threads
        for call in case.calls
    )
