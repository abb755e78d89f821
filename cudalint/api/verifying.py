"""`verify`: run two versions of a kernel, and say whether they agree and which is faster."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Literal, TypeAlias

from cudalint.api.bench import Bench
from cudalint.api.checking import Path, as_strings, overrides_of
from cudalint.api.choosing import target_of
from cudalint.api.comparisons import Comparison, with_offered_fixes, with_rewrites
from cudalint.api.options import Overrides, combine
from cudalint.api.pairing import pair_kernels
from cudalint.api.rewriting import Refusal
from cudalint.api.targets import Target
from cudalint.api.verdicts import Verification
from cudalint.errors import CudalintError, unknown_name
from cudalint.project import Settings as ProjectSettings
from cudalint.project import parse_shape
from cudalint.rewrites.specs import parse_specs
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device, Limits, MissingToolError
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.inputs.given import Given, GivenLaunch, parse_argument
from cudalint.verify.judging import Settings

Extents: TypeAlias = int | str | Sequence[int] | None


def verify(
    path: Path | Target,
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
    build: Path | None = None,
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
    first = given_launch(grid, block, shared)
    second = given_launch(against_grid, against_block, None)
    written = {name: parse_argument(name, str(value)) for name, value in (arguments or {}).items()}
    overrides = overrides_of(None, (), include, defines, arch, None, build)
    if not isinstance(target := path, Target):
        target = target_of(os.fspath(target), overrides._replace(block=first.block))
    capability = target.parse_options(target.path).compute_capability
    with open_device(device, capability, min_speedup) as opened:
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
            second_path = os.fspath(against or target.shown)
            other = target if second_path == target.shown else target_of(second_path, overrides)
            found = list(map(Comparison, pair_kernels(target, other, kernel, against_kernel)))
        settings = Settings(Limits(timeout), seed, tolerance, progress)
        given = Given(written, (first, second))
        bench = Bench(opened, settings, given, tuple(nvcc_flags), with_resources)
        results = bench.results([each for each in found if isinstance(each, Comparison)])
    return Verification(
        tuple(replace(r, is_too_slow=(r.speedup or inf) < (min_speedup or 0)) for r in results),
        tuple(each for each in found if isinstance(each, Refusal)),
    )


def given_launch(grid: Extents, block: Extents, shared: int | None) -> GivenLaunch:
    blocks, threads = (None if each is None else parse_shape(each) for each in (grid, block))
    combine(ProjectSettings(), Overrides(block=threads))
    return GivenLaunch(blocks, threads, shared)


def open_device(choice: str, capability: int, min_speedup: float | None = None) -> Device:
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
