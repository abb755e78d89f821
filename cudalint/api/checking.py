"""`check`: every kernel under some paths, against the rules."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TypeAlias

from cudalint.api import workers
from cudalint.api.options import Overrides, combine
from cudalint.api.report import FileError, Report
from cudalint.api.targets import Target, Targets
from cudalint.frontend.parse import start_parsing
from cudalint.project import Settings, parse_shape
from cudalint.project.index import is_header

Path: TypeAlias = str | os.PathLike[str]

_FILES_TO_SHARE_AN_INDEX = 8


def check(
    paths: Path | Iterable[Path] = ".",
    *,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    block: int | str | Sequence[int] | None = None,
    jobs: int | None = None,
) -> Report:
    """Checks files, and the CUDA files under folders. The keywords are the command line's options.

    A bad option or settings file raises `CudalintError`. A file that cannot be checked is listed
    in the report's `errors`, and costs no other.
    """
    found = Targets(as_strings(paths), overrides_of(select, ignore, include, defines, arch, block))
    targets = list(found.by_path.values())
    preload(targets)
    shown = {target.path: target.shown for target in targets}
    outcomes = workers.run_each(partial(_check_in_worker, shown=shown), targets, jobs)
    return merged([Report(errors=tuple(found.errors)), *map(report_of, targets, outcomes)])


def overrides_of(
    select: Iterable[str] | None,
    ignore: Iterable[str],
    include: Iterable[Path],
    defines: Iterable[str],
    arch: str | None,
    block: int | str | Sequence[int] | None,
) -> Overrides:
    overrides = Overrides(
        None if select is None else as_strings(select),
        as_strings(ignore),
        as_strings(include),
        as_strings(defines),
        arch,
        None if block is None else parse_shape(block),
    )
    combine(Settings(), overrides)  # A bad option is an error even where there is no file.
    return overrides


def preload(targets: Sequence[Target]) -> None:
    """Once, rather than in each worker."""
    if len(targets) > 1:
        import_module("cudalint.api.diagnostics")
    if len(targets) >= _FILES_TO_SHARE_AN_INDEX:
        for project in {target.project for target in targets}:
            project.preload()


def report_of(target: Target, outcome: Report | workers.Failure) -> Report:
    if isinstance(outcome, workers.Failure):
        return Report(errors=(FileError(target.shown, outcome.cause),))
    return outcome


def _check_in_worker(target: Target, shown: Mapping[str, str]) -> Report:
    if len(shown) == 1 and not is_header(target.path):
        # Clang takes about as long on one file as Python takes to import the analysis.
        start_parsing(target.path, target.parse_options(target.path))
    from cudalint.api.diagnostics import check_file

    return check_file(target, shown)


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
