"""Which cases a pair of kernels is run on, given how the earlier ones went."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf

from cudalint.errors import CudalintError
from cudalint.verify import extents
from cudalint.verify.inputs import trials
from cudalint.verify.inputs.cases import MOST_BYTES, Case, Planner
from cudalint.verify.inputs.geometry import coverage
from cudalint.verify.inputs.scaling import Scaler, Target
from cudalint.verify.inputs.trials import Trial
from cudalint.verify.launch_limits import InvalidLaunchError, launch_fault
from cudalint.verify.running import Run, Runner

_ON_CPU = Target(most_cost=2e6, most_bytes=MOST_BYTES // 4)
_ON_GPU = Target(most_cost=2e8)
_WHOLE_LAUNCH_ON_CPU = 3e8
"""What a run may cost when a sample of blocks has settled nothing."""
_MODEST_BYTES = 64 << 20
_MOST_STRETCHED = 4


class Schedule:
    def __init__(self, planner: Planner, runner: Runner, progress: Callable[[str], None]) -> None:
        self._scaler = Scaler(planner)
        self._runner = runner
        self._progress = progress
        self._target = _ON_CPU if runner.can_skip_blocks else _ON_GPU
        self._passed: list[Case] = []
        self._formulas: dict[str, set[extents.Formula]] = {}
        self._timeouts = 0

    def runs(self, *, is_thorough: bool) -> Iterator[Run]:
        for trial in (*trials.ROUND, trials.RAGGED):
            yield from self._try(self._case(trial))
        for trial in trials.LAST_RESORTS:
            if not self._passed:
                yield from self._try(self._case(trial))
        if not self._passed:
            return
        first, last = self._passed[0], self._passed[-1]
        if is_thorough:
            if first.cost <= self._target.most_cost:
                yield from self._try(self._case(replace(first.trial, data="negative", turn=3)))
            for name in last.sizes.chosen[:_MOST_STRETCHED]:
                yield from self._try(self._scaler.stretched(last, name, self._target))
        if first.shrunk:
            yield from self._at_full_size(first)

    def _case(self, trial: Trial) -> Case | None:
        # Two round cases of different sizes tell an array's size from a coincidence.
        target = self._target._replace(least_blocks=5) if trial.sizes == "equal" else self._target
        return self._scaler.case(trial, target) if self._timeouts < 2 else None

    def _try(self, case: Case | None) -> Iterator[Run]:
        if case is None or case.total_bytes > MOST_BYTES or self._is_a_costly_repeat(case):
            return
        self._progress(f"running {case.trial.sizes} sizes")
        expected = self._formulas if case.trial.sizes == "ragged" else None
        run = self._runner.run(
            case, inf if case.trial.longest else self._target.most_cost, expected
        )
        if run.is_unsettled and case.work <= _WHOLE_LAUNCH_ON_CPU:
            self._progress("running every block")
            limits = replace(self._runner.limits, seconds=10 * self._runner.limits.seconds)
            run = replace(self._runner, limits=limits).run(case, inf, expected)
        usage = run.outcomes[0].usage
        if (
            case.trial in trials.ROUND
            and case.sizes.chosen
            and usage
            and len(run.outcomes) == 2
            and not run.is_sampled
        ):
            found = extents.formulas(case, usage)
            self._formulas = {
                name: each & self._formulas.get(name, each) for name, each in found.items()
            }
        if run.verdict == "equivalent":
            self._passed.append(case)
        self._timeouts += any(fault.kind == "timeout" for fault in run.faults)
        yield run

    def _is_a_costly_repeat(self, case: Case) -> bool:
        """Other data alone is not worth another run on the same very large arrays."""
        is_repeat = any(each.sizes.values == case.sizes.values for each in self._passed)
        return is_repeat and case.total_bytes > _MODEST_BYTES

    def _at_full_size(self, shrunk: Case) -> Iterator[Run]:
        """Shrinking must not hide a launch that fails, or falls short, at the host's own sizes."""
        whole = self._scaler.unshrunk(shrunk)
        if whole is None or launch_fault(whole.original):
            return
        if fault := launch_fault(whole.candidate):
            raise InvalidLaunchError(fault)
        if _may_fall_short(shrunk, whole):
            if whole.total_bytes > MOST_BYTES:
                raise CudalintError("the candidate's grid may fall short of sizes too large to run")
            yield from self._try(whole)
        elif (
            whole.total_bytes <= _MODEST_BYTES
            and whole.original.cost_a_block <= self._target.most_cost / 4
        ):
            self._progress("running a sample at full size")
            run = self._runner.run(whole, self._target.most_cost / 2)
            if run.verdict != "inconclusive":
                yield run


def _may_fall_short(shrunk: Case, whole: Case) -> bool:
    """A grid that stays as it is while sizes shrink can cover those, and not the real ones."""
    if whole.candidate.grid != shrunk.candidate.grid:
        return False
    ours, theirs = (coverage(c.side, c.scalars, c.block, c.grid) for c in whole.calls)
    return theirs != "whole" and not (whole.has_one_geometry and ours == theirs)
