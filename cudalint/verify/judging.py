"""The verdict on a pair of kernels, from runs on several cases."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import inf

from cudalint.errors import CudalintError
from cudalint.verify.device import BuildError, Device, Executable, Fault, Limits
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.inputs.cases import MOST_BYTES, Case, Planner
from cudalint.verify.inputs.scaling import Scaler, Target
from cudalint.verify.launch_limits import InvalidLaunchError
from cudalint.verify.running import Run, Runner, Verdict
from cudalint.verify.schedule import Schedule
from cudalint.verify.sides import Side
from cudalint.verify.timing import Speedup

_MOST_LAUNCHES = 4
_WAVES_TO_TIME = 4
_MOST_COST_TO_TIME = 5e10


@dataclass(frozen=True)
class Settings:
    limits: Limits
    seed: int = 0
    tolerance: float | None = None
    progress: Callable[[str], None] = lambda _: None
    rounding_differs: bool = False
    """The candidate says so itself, so all floats have the usual tolerance."""
    is_timed: bool = True
    """On a GPU."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    runs: tuple[Run, ...] = ()
    decisive: Run | None = None
    """The run that the reason speaks of."""
    speedup: Speedup | None = None
    fault: Fault | None = None
    """One that was found without a run."""
    could_run: bool = True
    """False if the device could not build or load it, whatever the inputs."""


def judge(planner: Planner, device: Device, settings: Settings) -> Judgement:
    try:
        return _judge(planner, device, settings)
    except InvalidLaunchError as error:
        return Judgement(
            "faulty", "the candidate cannot be launched at the host's own sizes", fault=error.fault
        )
    except CudalintError as error:
        return Judgement("inconclusive", str(error), could_run=False)
    except Exception as error:  # A fault of cudalint's own costs one kernel, and is never a pass.
        reason = f"internal error ({type(error).__name__}: {error})"
        return Judgement("inconclusive", reason, could_run=False)


def _judge(planner: Planner, device: Device, settings: Settings) -> Judgement:
    original, candidate = planner.original, planner.candidate
    settings.progress("compiling")
    built = _build(device, original, candidate)
    limits, seed, is_cpu = settings.limits, settings.seed, device.name == "cpu"
    runner = Runner(*built, limits, seed, settings.tolerance, is_cpu, settings.rounding_differs)
    runs: list[Run] = []
    planners = [replace(planner, launch=n) for n in range(_launches_in_common(original, candidate))]
    # If only a rewrite sets the hosts apart, a fault cannot lie in what is not followed of them.
    is_alike = planner.given.relaunches or candidate.host_code in (original.host_code, [])
    if original.launches and is_alike:
        planners.append(replace(planner, runs_host_code=False))
    for each in planners:
        if runs and not each.runs_host_code:
            break
        for run in Schedule(each, runner, settings.progress).runs(is_thorough=each.launch == 0):
            runs.append(run)
            if run.verdict in ("different", "faulty") or run.is_unsettled:
                return Judgement(run.verdict, run.reason, tuple(runs), run)
    if not any(run.verdict == "equivalent" for run in runs):
        return _without_a_pass(runs, is_one_program=original.code == candidate.code)
    passed = Judgement("equivalent", "", tuple(runs))
    return (
        _timed(passed, planner, runner, device, settings)
        if isinstance(device, GpuDevice) and settings.is_timed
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


def _without_a_pass(runs: list[Run], *, is_one_program: bool) -> Judgement:
    if not runs:
        return Judgement(
            "inconclusive", "no sizes were found for which its launch is valid and fits in memory"
        )
    # A kernel that is checked against itself, and races whatever it is given, is simply wrong.
    if is_one_program and all(
        run.faults and run.faults[0].kind in ("race", "barrier") for run in runs
    ):
        return Judgement(
            "faulty", "the kernel faults on every input that was tried", tuple(runs), runs[0]
        )
    return Judgement("inconclusive", runs[0].reason, tuple(runs), runs[0])


def _timed(
    passed: Judgement, planner: Planner, runner: Runner, device: GpuDevice, settings: Settings
) -> Judgement:
    """At a size that fills the card, where the sides are compared once more."""
    settings.progress("timing")
    survived = next(run for run in passed.runs if run.verdict == "equivalent")
    case = filling(planner, survived.case, device)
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


def filling(planner: Planner, like: Case, device: GpuDevice) -> Case | None:
    """The host's own sizes where it has any, since those are the ones that matter."""
    threads = _WAVES_TO_TIME * device.threads_to_fill
    target = Target(most_cost=_MOST_COST_TO_TIME, least_threads=threads, largest_scale=1 << 20)
    return Scaler(planner).case(replace(like.trial, may_shrink=False), target)
