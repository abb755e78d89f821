"""Running both sides on one case, and saying what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import prod
from time import monotonic
from typing import Literal, TypeAlias

from cudalint.verify import comparison, extents
from cudalint.verify.comparison import Layout, Mismatch
from cudalint.verify.device import Bytes, Executable, Fault, Launch, Limits, Outcome
from cudalint.verify.inputs.cases import Case
from cudalint.verify.inputs.packing import initial_data, pack
from cudalint.verify.launch_limits import launch_fault
from cudalint.verify.layout import innermost, leaves
from cudalint.verify.sampling import blocks_to_run

Verdict: TypeAlias = Literal["equivalent", "different", "faulty", "inconclusive"]

_MOST_GROWTHS = 12
_SLOWDOWN_ALLOWED = 10


@dataclass
class Run:
    case: Case
    launches: list[Launch]
    outcomes: list[Outcome]
    """The original's, and then the candidate's if it was run."""
    verdict: Verdict = "inconclusive"
    reason: str = ""
    mismatch: Mismatch | None = None
    tolerances: dict[str, float] = field(default_factory=dict)
    """By array, where any was allowed."""

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.outcomes[-1].faults

    @property
    def is_unsettled(self) -> bool:
        """Both sides ran, but only a sample of blocks, which did not do the same work."""
        return len(self.outcomes) == 2 and self.verdict == "inconclusive"

    @property
    def is_sampled(self) -> bool:
        """Whether blocks that do real work were left out."""
        return any(
            launch.only_blocks is not None and len(launch.only_blocks) < prod(call.active_grid)
            for launch, call in zip(self.launches, self.case.calls, strict=False)
        )


@dataclass(frozen=True)
class Runner:
    original: Executable
    candidate: Executable
    limits: Limits
    seed: int
    tolerance: float | None
    """None is exact, but for sums of float atomics."""
    can_skip_blocks: bool
    rounding_differs: bool = False

    def run(
        self,
        case: Case,
        most_cost: float,
        expected: Mapping[str, set[extents.Formula]] | None = None,
    ) -> Run:
        """`expected` is how the original's reach followed from the sizes when they were round."""
        started = monotonic()
        run, data = self._run_original(case, most_cost)
        [before] = run.outcomes
        if before.faults:
            return replace(run, reason="the original faults")
        if not self._has_a_result(case, data, before):
            return replace(run, reason="the original wrote nothing, or only NaNs")
        if before.usage and not run.is_sampled:
            found = extents.formulas(case, before.usage)
            if any(
                known and not known & found.get(name, known)
                for name, known in (expected or {}).items()
            ):
                return replace(run, reason="the original overruns or leaves out a ragged edge")
            extents.trim(case, before.usage)
        seconds = max(self.limits.seconds, _SLOWDOWN_ALLOWED * (monotonic() - started))
        run.launches.append(self._launch(case, 1, data, most_cost))
        if (fault := launch_fault(case.candidate)) and not launch_fault(case.original):
            run.outcomes.append(Outcome(faults=(fault,)))
        else:
            limits = replace(self.limits, seconds=seconds)
            run.outcomes.append(self.candidate.run(run.launches[1], limits))
        if run.faults:
            return replace(run, verdict="faulty", reason="the candidate faults")
        return self._compared(run, data)

    def _run_original(self, case: Case, most_cost: float) -> tuple[Run, dict[str, Bytes]]:
        most = most_cost if self.can_skip_blocks else None
        return run_alone(self.original, case, self.limits, self.seed, most)

    def _launch(self, case: Case, side: int, data: Mapping[str, Bytes], most_cost: float) -> Launch:
        call = case.calls[side]
        blocks = blocks_to_run(case, call, most_cost) if self.can_skip_blocks else None
        return pack(case, call, data, blocks)

    def _has_a_result(self, case: Case, data: Mapping[str, Bytes], outcome: Outcome) -> bool:
        for name, after in outcome.buffers.items():
            is_written = (
                outcome.usage[name].is_written if outcome.usage and name in outcome.usage else None
            )
            if name not in data:
                if is_written or (is_written is None and name in case.arrays and after.any()):
                    return True
            elif is_written is not False and comparison.holds_a_result(
                _layout(case, name), data[name], after
            ):
                return True
        return False

    def _compared(self, run: Run, data: Mapping[str, Bytes]) -> Run:
        case, (ours, theirs) = run.case, run.outcomes
        is_in_doubt = False
        for name, whole in ours.buffers.items():
            # What the candidate is not even given, it leaves as it was.
            after = theirs.buffers.get(name, data.get(name))
            if after is None or (
                name in case.original.side.program.variables and len(after) != len(whole)
            ):
                continue
            layout, before = _layout(case, name), whole[: len(after)]
            if tolerance := self._tolerance(run, name, layout):
                run.tolerances[name] = tolerance
            mismatch = comparison.compare(name, layout, before, after, tolerance)
            if mismatch and run.is_sampled:
                # A block may do other work on each side, so only what both wrote can count.
                is_in_doubt, initial = True, data.get(name, before)[: len(after)]
                both = comparison.changed_elements(
                    layout, initial, before
                ) & comparison.changed_elements(layout, initial, after)
                is_comparable = not any(call.side.has_atomics for call in case.calls)
                mismatch = (
                    comparison.compare(name, layout, before, after, tolerance, both)
                    if is_comparable
                    else None
                )
            if mismatch:
                return replace(run, verdict="different", reason=str(mismatch), mismatch=mismatch)
        if is_in_doubt:
            return replace(
                run,
                reason="it is too large to run whole, and a sample of blocks settles nothing",
            )
        return replace(run, verdict="equivalent")

    def _tolerance(self, run: Run, name: str, layout: Layout) -> float:
        if self.tolerance is not None:
            return self.tolerance if any(leaf.is_float for leaf in layout.leaves) else 0
        is_summed = any(
            outcome.usage[name].has_float_atomics
            if outcome.usage and name in outcome.usage
            else call.side.has_float_atomics
            for outcome, call in zip(run.outcomes, run.case.calls, strict=True)
        )
        return comparison.rounding_tolerance(layout) if is_summed or self.rounding_differs else 0


def run_alone(
    original: Executable, case: Case, limits: Limits, seed: int, most_cost: float | None
) -> tuple[Run, dict[str, Bytes]]:
    """With the data that it was given. Arrays of unknown size grow until they are large enough."""
    for _ in range(_MOST_GROWTHS):
        data = initial_data(case, seed)
        blocks = None if most_cost is None else blocks_to_run(case, case.original, most_cost)
        launch = pack(case, case.original, data, blocks)
        outcome = original.run(launch, limits)
        if not sum(extents.grow(case, fault) for fault in outcome.faults):
            break
    return Run(case, [launch], [outcome]), data


def _layout(case: Case, name: str) -> Layout:
    if array := case.arrays.get(name):
        return Layout(array.element.size, array.leaves)
    side = case.original.side
    type = next(innermost(each.type) for each in side.variables if each.device_name == name)
    return Layout(type.size, tuple(leaves(type, side.records)))
