"""Running comparisons on a device, several at a time."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from cudalint.api import summaries
from cudalint.api.choosing import Version
from cudalint.api.comparisons import Comparison
from cudalint.api.pairing import Pair
from cudalint.api.verdicts import Result
from cudalint.api.workers import cores
from cudalint.errors import CudalintError, unknown_name
from cudalint.rewrites.expressions import CHANGED_ROUNDING
from cudalint.verify.device import Device
from cudalint.verify.inputs import naming
from cudalint.verify.inputs.cases import Planner
from cudalint.verify.inputs.given import Given, GivenLaunch, parse_argument
from cudalint.verify.judging import Judgement, Settings, judge
from cudalint.verify.nvcc import find_nvcc
from cudalint.verify.resources import Resources, resources
from cudalint.verify.sides import Side, prepare

_MOST_AT_ONCE = 4
"""Kernels, each of which may hold a few gigabytes."""


class Bench(NamedTuple):
    device: Device
    settings: Settings
    given: Given
    """The candidate's launch has only what was given for it alone."""
    nvcc_flags: tuple[str, ...]
    with_resources: bool

    def results(self, comparisons: Sequence[Comparison]) -> list[Result]:
        """In their order, without the spares that were not needed."""
        done = self._run({at: each for at, each in enumerate(comparisons) if not each.is_spare})
        settled = {
            comparisons[at].pair.kernel.span
            for at, result in done.items()
            if result.verdict != "inconclusive"
        }
        spares = ((at, each) for at, each in enumerate(comparisons) if each.is_spare)
        done |= self._run({at: each for at, each in spares if each.pair.kernel.span not in settled})
        return [done[at] for at in sorted(done)]

    def _run(self, comparisons: Mapping[int, Comparison]) -> dict[int, Result]:
        planners = [
            _planner(c.pair, self._given_to(c), self.nvcc_flags) for c in comparisons.values()
        ]
        if not any(each.is_spare for each in comparisons.values()):
            _check_names(self.given.arguments, planners)

        def result(number: int, comparison: Comparison, planner: Planner | str) -> Result:
            label = f"[{number}/{len(planners)}] {comparison.pair.kernel.name}: "
            settings = replace(
                self.settings,
                progress=lambda step: self.settings.progress(label + step),
                rounding_differs=CHANGED_ROUNDING in comparison.assumptions,
            )
            judged = _result(comparison.pair, planner, self.device, settings, self.with_resources)
            return replace(judged, spec=comparison.spec, assumptions=comparison.assumptions)

        # Timings on a GPU would disturb one another.
        pool = ThreadPoolExecutor(1 if self.device.name == "gpu" else min(cores(), _MOST_AT_ONCE))
        try:
            results = pool.map(result, range(1, len(planners) + 1), comparisons.values(), planners)
            return dict(zip(comparisons, results, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)

    def _given_to(self, comparison: Comparison) -> Given:
        """What was given for the original holds for both, unless a rewrite changed the launch."""
        both, own = self.given.launches
        if not comparison.relaunches:
            own = GivenLaunch(own.grid or both.grid, own.block or both.block, both.shared_bytes)
        return replace(self.given, launches=(both, own), relaunches=comparison.relaunches)


def _planner(pair: Pair, given: Given, nvcc_flags: Sequence[str]) -> Planner | str:
    """Or the reason why there is none."""
    if pair.versions is None:
        return pair.problem
    first, second = pair.versions
    try:
        original = prepared(first, nvcc_flags)
        candidate = original if second.instance is first.instance else prepared(second, nvcc_flags)
    except CudalintError as error:
        return str(error)
    return Planner(
        original, candidate, naming.resolved(original, with_settings(given, pair.versions))
    )


def prepared(version: Version, nvcc_flags: Sequence[str]) -> Side:
    target, (unit, kernel, launches), instance = version
    options, sources = target.parse_options(unit.path), target.project.sources
    own = launches.get(instance.function, ())
    if target.has_fast_math(unit.path) and not any("use_fast_math" in x for x in nvcc_flags):
        nvcc_flags = [*nvcc_flags, "--use_fast_math"]
    return prepare(unit, kernel, instance, own, options, sources, nvcc_flags)


def with_settings(given: Given, versions: tuple[Version, Version]) -> Given:
    own = [version.target.options.for_kernel(version.sighting.kernel) for version in versions]
    first, second = (
        GivenLaunch(
            launch.grid or settings.grid,
            launch.block or settings.block,
            settings.shared if launch.shared_bytes is None else launch.shared_bytes,
        )
        for launch, settings in zip(given.launches, own, strict=True)
    )
    if given.relaunches:
        second = given.launches[1]  # The settings describe the kernel as it was.
    stored = {name: parse_argument(name, text) for name, text in own[0].args.items()}
    return Given({**stored, **given.arguments}, (first, second), given.relaunches)


def _check_names(arguments: Collection[str], planners: list[Planner | str]) -> None:
    sides = [
        side
        for each in planners
        if isinstance(each, Planner)
        for side in (each.original, each.candidate)
    ]
    if not arguments or not sides:
        return
    known = dict.fromkeys(each for side in sides for each in naming.settable_names(side))
    for name in arguments:
        if name not in known:
            raise unknown_name("argument", name, known)


def _result(
    pair: Pair, planner: Planner | str, device: Device, settings: Settings, with_resources: bool
) -> Result:
    name = pair.versions[0].instance.name if pair.versions else pair.kernel.name
    result = Result(
        pair.kernel.name,
        name,
        device.name,
        device.description,
        "inconclusive",
        "",
        instances=pair.instances,
    )
    if isinstance(planner, str):
        return replace(result, reason=planner)
    judgement = judge(planner, device, settings)
    used = _resources(planner, judgement, device, settings) if with_resources else None
    return replace(
        result,
        verdict=judgement.verdict,
        reason=judgement.reason,
        advice=summaries.advice(judgement),
        mismatch=judgement.decisive.mismatch if judgement.decisive else None,
        faults=summaries.shown_faults(judgement),
        tolerances={name: each for run in judgement.runs for name, each in run.tolerances.items()},
        runs=tuple(map(summaries.summary, judgement.runs)),
        timing=judgement.speedup,
        resources=used,
        architecture=f"sm_{device.compute_capability}" if used else None,
    )


def _resources(
    planner: Planner, judgement: Judgement, device: Device, settings: Settings
) -> tuple[Resources, Resources] | None:
    """They are an extra, so a failure to get them is passed over."""
    run = next((each for each in judgement.runs if len(each.launches) == 2), None)
    if run is None or not find_nvcc():
        return None
    settings.progress("counting registers")

    def of(side: Side, position: int) -> Resources:
        launch = run.launches[position]
        return resources(side.program, device.compute_capability, launch.block, launch.shared_bytes)

    try:
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(of, (planner.original, planner.candidate), range(2))
    except CudalintError:
        return None
    return first, second
