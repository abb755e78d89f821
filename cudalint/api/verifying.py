"""`verify`: run two versions of a kernel, and say whether they agree and which is faster."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import inf
from typing import Literal, TypeAlias

from cudalint.api import summaries
from cudalint.api.checking import Path, as_strings
from cudalint.api.choosing import Version, target_of
from cudalint.api.comparisons import Comparison, with_offered_fixes, with_rewrites
from cudalint.api.options import Overrides, combine
from cudalint.api.pairing import Pair, pair_kernels
from cudalint.api.rewriting import Refusal
from cudalint.api.verdicts import Result, Verification
from cudalint.api.workers import cores
from cudalint.errors import CudalintError, unknown_name
from cudalint.project import Settings as ProjectSettings
from cudalint.project import parse_shape
from cudalint.rewrites.specs import parse_specs
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device, Limits, MissingToolError
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.inputs import naming
from cudalint.verify.inputs.cases import Planner
from cudalint.verify.inputs.given import Given, GivenLaunch, parse_argument
from cudalint.verify.judging import Judgement, Settings, judge
from cudalint.verify.nvcc import find_nvcc
from cudalint.verify.resources import Resources, resources
from cudalint.verify.sides import Side, prepare

Extents: TypeAlias = int | str | Sequence[int] | None

_MOST_AT_ONCE = 4
"""Kernels, each of which may hold a few gigabytes."""


def verify(
    path: Path,
    *,
    against: Path | None = None,
    kernel: str | None = None,
    against_kernel: str | None = None,
    apply: str | Iterable[str] = (),
    fixes: bool = False,
    device: Literal["auto", "gpu", "cpu"] = "auto",
    arguments: Mapping[str, int | float | str] | None = None,
    grid: Extents = None,
    block: Extents = None,
    shared: int | None = None,
    against_grid: Extents = None,
    against_block: Extents = None,
    tolerance: float | None = None,
    min_speedup: float | None = None,
    timeout: float = 10,
    seed: int = 0,
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    nvcc_flags: Iterable[str] = (),
    with_resources: bool = True,
    progress: Callable[[str], None] = lambda _: None,
) -> Verification:
    """The keywords are the command line's options.

    The candidate is `against`, or what `apply` makes of `path`, or each of the `fixes` that `check`
    offers there; or else `path` itself.

    It runs the code, in child processes. What stops the whole job raises `CudalintError`.
    """
    for name, number in (("timeout", timeout), ("min-speedup", min_speedup)):
        if number is not None and not 0 < number < inf:
            raise CudalintError(f"--{name} must be a positive number")
    for name, number in (("tolerance", tolerance), ("seed", seed), ("shared", shared)):
        if number is not None and not 0 <= number < inf:
            raise CudalintError(f"--{name} must be zero or more")
    specs = parse_specs(as_strings(apply))
    if bool(specs) + fixes + bool(against or against_kernel) > 1:
        raise CudalintError(
            "choose one candidate: a rewrite with --apply, or another with --against"
        )
    first = _given_launch(grid, block, shared)
    second = _given_launch(against_grid or grid, against_block or block, shared)
    own = _given_launch(against_grid, against_block, shared)
    written = {name: parse_argument(name, str(value)) for name, value in (arguments or {}).items()}
    overrides = Overrides(include=as_strings(include), defines=as_strings(defines), arch=arch)
    target = target_of(os.fspath(path), overrides._replace(block=first.block))
    with _open(device, target.options.compute_capability, min_speedup) as opened:
        overrides = overrides._replace(compute_capability=opened.compute_capability)
        options = target.options._replace(compute_capability=opened.compute_capability)
        target = target._replace(options=options)
        progress("reading")
        found: list[Comparison | Refusal]
        if specs:
            found = list(with_rewrites(target, kernel, specs))
        elif fixes:
            found = list(with_offered_fixes(target, kernel))
        else:
            is_itself = os.fspath(against or path) == target.shown
            other = target if is_itself else target_of(os.fspath(against or path), overrides)
            found = list(map(Comparison, pair_kernels(target, other, kernel, against_kernel)))
        comparisons = [each for each in found if isinstance(each, Comparison)]
        flags = tuple(nvcc_flags)
        planners = [
            _planner(
                pair, Given(written, (first, own if relaunches else second), relaunches), flags
            )
            for pair, _, relaunches, _ in comparisons
        ]
        _check_names(written, planners)

        def result(position: int) -> Result:
            pair, spec, _, assumptions = comparisons[position]
            label = f"[{position + 1}/{len(comparisons)}] {pair.kernel.name}: "
            settings = Settings(
                Limits(timeout), seed, tolerance, lambda step: progress(label + step)
            )
            judged = _result(pair, planners[position], opened, settings, with_resources)
            is_too_slow = (judged.speedup or inf) < (min_speedup or 0)
            return replace(judged, spec=spec, assumptions=assumptions, is_too_slow=is_too_slow)

        # Timings on a GPU would disturb one another.
        pool = ThreadPoolExecutor(1 if opened.name == "gpu" else min(cores(), _MOST_AT_ONCE))
        try:
            results = tuple(pool.map(result, range(len(comparisons))))
        finally:
            pool.shutdown(cancel_futures=True)
    return Verification(results, tuple(each for each in found if isinstance(each, Refusal)))


def _given_launch(grid: Extents, block: Extents, shared: int | None) -> GivenLaunch:
    blocks, threads = (None if each is None else parse_shape(each) for each in (grid, block))
    combine(ProjectSettings(), Overrides(block=threads))
    return GivenLaunch(blocks, threads, shared)


def _open(choice: str, capability: int, min_speedup: float | None) -> Device:
    needs_timing = min_speedup is not None
    if choice not in ("auto", "gpu", "cpu"):
        raise unknown_name("device", choice, ("auto", "gpu", "cpu"))
    if choice == "cpu" and needs_timing:
        raise CudalintError("--min-speedup needs a GPU, since CPU time says nothing of a GPU's")
    if choice != "cpu":
        try:
            return GpuDevice()
        except MissingToolError as error:
            if choice == "gpu":
                raise
            if needs_timing:
                raise MissingToolError(f"--min-speedup needs a GPU: {error}") from None
    return CpuDevice(capability)


def _planner(pair: Pair, given: Given, nvcc_flags: Sequence[str]) -> Planner | str:
    """Or the reason why there is none."""
    if pair.versions is None:
        return pair.problem
    first, second = pair.versions
    try:
        original = _prepared(first, nvcc_flags)
        candidate = original if second.instance is first.instance else _prepared(second, nvcc_flags)
    except CudalintError as error:
        return str(error)
    return Planner(
        original, candidate, naming.resolved(original, _with_settings(given, pair.versions))
    )


def _prepared(version: Version, nvcc_flags: Sequence[str]) -> Side:
    target, (unit, kernel, launches), instance = version
    options, sources = target.parse_options(unit.path), target.project.sources
    own = launches.get(instance.function, ())
    return prepare(unit, kernel, instance, own, options, sources, nvcc_flags)


def _with_settings(given: Given, versions: tuple[Version, Version]) -> Given:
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
