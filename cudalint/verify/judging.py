"""The verdict on a pair of kernels, from runs on several cases."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import inf

from cudalint.errors import CudalintError
from cudalint.verify import extents
from cudalint.verify.device import BuildError, Device, Executable, Limits
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.inputs import trials
from cudalint.verify.inputs.cases import MOST_BYTES, Case, Planner, Target
from cudalint.verify.running import Run, Runner, Verdict
from cudalint.verify.sides import Side
from cudalint.verify.timing import Speedup

_ON_CPU = Target(most_cost=2e6, most_bytes=MOST_BYTES // 4)
_ON_GPU = Target(most_cost=2e8)
_WHOLE_LAUNCH_ON_CPU = 1e8
"""What a run may cost when a sample of blocks has settled nothing."""
_MOST_LAUNCHES = 4
_WAVES_TO_TIME = 4
_MOST_COST_TO_TIME = 5e10


@dataclass(frozen=True)
class Settings:
    limits: Limits
    seed: int = 0
    tolerance: float | None = None
    progress: Callable[[str], None] = lambda _: None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    runs: tuple[Run, ...] = ()
    decisive: Run | None = None
    """The run that the reason speaks of."""
    speedup: Speedup | None = None
    could_run: bool = True
    """False if the device could not build or load it, whatever the inputs."""


def judge(planner: Planner, device: Device, settings: Settings) -> Judgement:
    try:
        return _judge(planner, device, settings)
    except CudalintError as error:
        return Judgement("inconclusive", str(error), could_run=False)
    except Exception as error:  # A fault of cudalint's own costs one kernel, and is never a pass.
        reason = f"internal error ({type(error).__name__}: {error})"
        return Judgement("inconclusive", reason, could_run=False)


def _judge(planner: Planner, device: Device, settings: Settings) -> Judgement:
    original, candidate = planner.original, planner.candidate
    settings.progress("compiling")
    built = _build(device, original, candidate)
    runner = Runner(
        *built, settings.limits, settings.seed, settings.tolerance, device.name == "cpu"
    )
    runs: list[Run] = []
    planners = [replace(planner, launch=n) for n in range(_launches_in_common(original, candidate))]
    # With the same host code on both sides, a fault cannot lie in what is not followed of it.
    if original.launches and candidate.host_code in (original.host_code, []):
        planners.append(replace(planner, runs_host_code=False))
    for each in planners:
        if runs and not each.runs_host_code:
            break
        for run in _runs(each, runner, settings):
            runs.append(run)
            if run.verdict in ("different", "faulty"):
                return Judgement(run.verdict, run.reason, tuple(runs), run)
    if not any(run.verdict == "equivalent" for run in runs):
        return _without_a_pass(runs, is_one_program=original.code == candidate.code)
    if doubtful := next(
        (run for run in runs if len(run.outcomes) == 2 and run.verdict == "inconclusive"), None
    ):
        return Judgement("inconclusive", doubtful.reason, tuple(runs), doubtful)
    passed = Judgement("equivalent", "", tuple(runs))
    return (
        _timed(passed, planner, runner, device, settings)
        if isinstance(device, GpuDevice)
        else passed
    )


def _build(device: Device, original: Side, candidate: Side) -> tuple[Executable, Executable]:
    def build(side: Side, role: str) -> Executable:
        try:
            return device.build(side.program)
        except BuildError as error:
            raise BuildError(
                f"the {role} does not build for the {device.name.upper()}: {error}"
            ) from None

    if original.program == candidate.program:
        built = build(original, "kernel")
        return built, built
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(build, (original, candidate), ("original", "candidate"))
    return first, second


def _launches_in_common(original: Side, candidate: Side) -> int:
    """Launches are paired in order, if there are as many on each side."""
    count = len(original.launches)
    return min(count, _MOST_LAUNCHES) if count and len(candidate.launches) in (0, count) else 1


def _runs(planner: Planner, runner: Runner, settings: Settings) -> Iterator[Run]:
    target = _ON_CPU if runner.can_skip_blocks else _ON_GPU
    expected: dict[str, set[extents.Formula]] = {}
    passed: Case | None = None
    timeouts = 0
    for trial in (*trials.USUAL, *trials.LAST_RESORTS):
        is_wanted = passed is None or trial in trials.USUAL
        if passed and trial is trials.FULL_SIZE:
            is_wanted = planner.may_hide_a_short_grid(passed)
        if timeouts > 1 or not is_wanted:
            continue
        settings.progress(f"running {trial.sizes} sizes")
        case = planner.case(trial, target)
        if case is None or case.total_bytes > MOST_BYTES:
            if passed and trial is trials.FULL_SIZE:
                raise CudalintError("the candidate's grid may fall short of sizes too large to run")
            continue
        if passed and trial in trials.USUAL and _is_a_costly_repeat(case, passed, target):
            continue
        run = runner.run(case, target.most_cost, expected if trial.sizes == "ragged" else None)
        if (
            run.is_sampled
            and len(run.outcomes) == 2
            and run.verdict == "inconclusive"
            and case.cost <= _WHOLE_LAUNCH_ON_CPU
        ):
            settings.progress("running every block")
            patient = replace(
                runner, limits=replace(runner.limits, seconds=10 * runner.limits.seconds)
            )
            run = patient.run(case, inf)
        if trial is trials.USUAL[0] and run.outcomes[0].usage and not run.is_sampled:
            expected = extents.formulas(case, run.outcomes[0].usage) if case.sizes.chosen else {}
        passed = case if run.verdict == "equivalent" else passed
        timeouts += any(fault.kind == "timeout" for fault in run.faults)
        yield run


def _is_a_costly_repeat(case: Case, passed: Case, target: Target) -> bool:
    """Other data alone is not worth another run on the same very large arrays."""
    return case.sizes.values == passed.sizes.values and case.total_bytes > target.most_bytes // 2


def _without_a_pass(runs: list[Run], *, is_one_program: bool) -> Judgement:
    if not runs:
        return Judgement(
            "inconclusive", "no sizes were found for which its launch is valid and fits in memory"
        )
    # A kernel that is checked against itself, and races whatever it is given, is simply wrong.
    if is_one_program and all(
        run.faults and run.faults[0].kind in ("race", "barrier") for run in runs
    ):
        return Judgement("faulty", "the kernel faults on every input", tuple(runs), runs[0])
    telling = max(runs, key=lambda run: len(run.outcomes))
    return Judgement("inconclusive", telling.reason, tuple(runs), telling)


def _timed(
    passed: Judgement, planner: Planner, runner: Runner, device: GpuDevice, settings: Settings
) -> Judgement:
    """At a size that fills the card, where the sides are compared once more."""
    settings.progress("timing")
    survived = next(run for run in passed.runs if run.verdict == "equivalent")
    case = _filling(planner, survived.case, device)
    run = runner.run(case, inf) if case and case.total_bytes <= MOST_BYTES else survived
    runs = passed.runs if run is survived else (*passed.runs, run)
    if run.verdict in ("different", "faulty"):
        return Judgement(run.verdict, run.reason, runs, run)
    run = run if run.verdict == "equivalent" else survived
    sides = (
        (planner.original.program, run.launches[0]),
        (planner.candidate.program, run.launches[1]),
    )
    try:
        return Judgement("equivalent", "", runs, run, device.time(*sides, settings.limits))
    except CudalintError as error:
        return Judgement("inconclusive", f"it could not be timed: {error}", runs, run)


def _filling(planner: Planner, like: Case, device: GpuDevice) -> Case | None:
    """The host's own sizes where it has any, since those are the ones that matter."""
    threads = _WAVES_TO_TIME * device.threads_to_fill
    target = Target(most_cost=_MOST_COST_TO_TIME, least_threads=threads, largest_scale=1 << 20)
    return planner.case(replace(like.trial, may_shrink=False), target)
