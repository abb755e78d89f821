"""`check`: every kernel under some paths, against the rules."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TypeAlias

from cudalint.api import workers
from cudalint.api.options import Overrides, combine
from cudalint.api.report import FileError, Report
from cudalint.api.targets import Target, Targets
from cudalint.errors import CudalintError
from cudalint.frontend.parse import prepare_for_many, start_parsing
from cudalint.project import Settings, parse_shape
from cudalint.project.discovery import is_header
from cudalint.project.index import Trail
from cudalint.rewrites import REWRITE_NAMES, rewrite_named
from cudalint.rules import rule_named

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], None]
"""It is told how many files are done, and of how many."""

_FILES_TO_PREPARE_FOR = 8
_UNITS_TO_SAMPLE = 32


def check(
    paths: Path | Iterable[Path] = ".",
    *,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    block: int | str | Sequence[int] | None = None,
    build: Path | None = None,
    baseline: Path | None = None,
    jobs: int | None = None,
    cache: bool = False,
    progress: Progress = lambda *_: None,
) -> Report:
    """Checks files, and the CUDA files under folders. The keywords are the command line's options.

    A bad option, settings file or database raises `CudalintError`. A file that cannot be checked is
    listed in the report's `errors`, and costs no other.
    """
    started = time.time_ns()
    overrides = overrides_of(select, ignore, include, defines, arch, block, build)
    known = None
    if baseline is not None:
        from cudalint.api.baseline import read_baseline

        known = read_baseline(os.fspath(baseline))
    found = Targets(as_strings(paths), overrides)
    reports = _reports(list(found.by_path.values()), jobs, started if cache else None, progress)
    report = merged([Report(errors=tuple(found.errors)), *reports])
    return known.new_in(report) if known else report


def overrides_of(
    select: Iterable[str] | None,
    ignore: Iterable[str],
    include: Iterable[Path],
    defines: Iterable[str],
    arch: str | None,
    block: int | str | Sequence[int] | None,
    build: Path | None = None,
) -> Overrides:
    overrides = Overrides(
        None if select is None else as_strings(select),
        as_strings(ignore),
        as_strings(include),
        as_strings(defines),
        arch,
        None if block is None else parse_shape(block),
        build=None if build is None else os.fspath(build),
    )
    combine(Settings(), overrides)  # A bad option is an error even where there is no file.
    return overrides


def _reports(
    targets: list[Target], jobs: int | None, cached_from: int | None, progress: Progress
) -> list[Report]:
    """One for each target, in their order."""
    shown, cache = {target.path: target.shown for target in targets}, None
    reports: dict[str, Report] = {}
    if cached_from is not None:
        from cudalint.api.caching import Cache

        cache = Cache(shown, cached_from)
        reports = {each.path: kept for each in targets if (kept := cache.get(each))}
    waiting = [each for each in targets if each.path not in reports]
    # A long file that came last would leave the other cores idle.
    waiting.sort(key=lambda each: -len(each.project.sources[each.path].data))

    def take(position: int, outcome: tuple[Report, Trail] | workers.Failure) -> None:
        target = waiting[position]
        if isinstance(outcome, workers.Failure):
            reports[target.path] = report_of(target, outcome)
        else:
            reports[target.path] = outcome[0]
            if cache:
                cache.put(target, *outcome)
        progress(len(reports), len(targets))

    preload(waiting)
    work = partial(_check_in_worker, shown=shown, is_alone=len(waiting) == 1)
    workers.run_each(work, waiting, jobs, take)
    return [reports[each.path] for each in targets]


def preload(targets: Sequence[Target]) -> None:
    """Once, rather than in each worker."""
    if len(targets) > 1:
        import_module("cudalint.api.diagnostics")
    if len(targets) < _FILES_TO_PREPARE_FOR:
        return
    for name in {name for target in targets for name in target.options.rules}:
        rule_named(name)
    for name in REWRITE_NAMES:
        rewrite_named(name)
    import_module("cudalint.api.drafting")
    for project in {target.project for target in targets}:
        project.preload([each.path for each in targets if each.project is project])
    for target in [each for each in targets if not is_header(each.path)][:_UNITS_TO_SAMPLE]:
        with suppress(CudalintError):
            prepare_for_many(target.parse_options(target.path))


def report_of(target: Target, outcome: Report | workers.Failure) -> Report:
    if isinstance(outcome, workers.Failure):
        return Report(errors=(FileError(target.shown, outcome.cause),))
    return outcome


def _check_in_worker(
    target: Target, shown: Mapping[str, str], is_alone: bool
) -> tuple[Report, Trail]:
    project, trail = target.project.watched()
    target = target._replace(project=project)
    if is_alone and not is_header(target.path):
        # Clang takes about as long on one file as Python takes to import the analysis.
        start_parsing(target.path, target.parse_options(target.path))
    from cudalint.api.diagnostics import check_file

    return check_file(target, shown), trail


def merged(reports: list[Report]) -> Report:
    """Several files may launch the kernel of a header that was not itself given."""
    kernels = {(k.path, k.line, k.column, k.name): k for each in reports for k in each.kernels}
    diagnostics = {
        (d.path, d.line, d.column, d.rule, d.kernel): d
        for each in reports
        for d in each.diagnostics
    }
    return Report(
        tuple(diagnostics[key] for key in sorted(diagnostics)),
        tuple(kernels[key] for key in sorted(kernels)),
        tuple(sorted({error for each in reports for error in each.errors})),
    )


def as_strings(given: Path | Iterable[Path]) -> tuple[str, ...]:
    items = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(each) for each in items)
