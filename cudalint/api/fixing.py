"""`check --fix`: the fixes of all warnings under some paths, made together or not at all."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from cudalint.api import workers
from cudalint.api.baseline import read_baseline
from cudalint.api.checking import (
    Path,
    Progress,
    as_strings,
    merged,
    overrides_of,
    preload,
    report_of,
)
from cudalint.api.report import Report, plain
from cudalint.api.settling import Fixed, Settled, settled
from cudalint.api.targets import Target, Targets
from cudalint.errors import CudalintError
from cudalint.source.changes import Change, save

_MOST_PASSES = 10


class Fixing(NamedTuple):
    report: Report
    """Of the files as they are now: what is left if they were written, and else everything."""
    fixed: tuple[Fixed, ...]
    changes: tuple[Change, ...]
    diff: str
    is_written: bool

    def to_json(self) -> dict[str, object]:
        own = {"fixed": plain(self.fixed), "diff": self.diff, "written": self.is_written}
        return self.report.to_json() | own


def fix(
    paths: Path | Iterable[Path] = ".",
    *,
    unsafe: bool = False,
    write: bool = False,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    block: int | str | Sequence[int] | None = None,
    build: Path | None = None,
    baseline: Path | None = None,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> Fixing:
    """The other keywords are those of `check`. Files are touched only with `write`."""
    overrides = overrides_of(select, ignore, include, defines, arch, block, build)
    known = None if baseline is None else read_baseline(os.fspath(baseline))
    found = Targets(as_strings(paths), overrides)
    targets = list(found.by_path.values())
    shown = {target.path: target.shown for target in targets}
    settle = partial(settled, shown=shown, unsafe=unsafe, baseline=known)
    work = _Work(targets, settle, jobs, progress)
    first = last = work.one_pass()
    for _ in range(_MOST_PASSES):
        if not last.fixed:
            break
        # A changed launch or helper may bring out a warning in any other file.
        last = work.one_pass()
    else:
        raise CudalintError("the fixes keep undoing one another; nothing was written")
    changes = tuple(each for _, each in sorted(work.changes.items()) if each.before != each.after)
    if write:
        save(changes)
    report = merged([Report(errors=tuple(found.errors)), (last if write else first).before])
    return Fixing(
        known.new_in(report) if known else report,
        tuple(work.fixed),
        changes,
        "".join(each.diff(work.shown[each.path]) for each in changes),
        is_written=write,
    )


class _Work:
    def __init__(
        self,
        targets: list[Target],
        settle: Callable[[Target], Settled],
        jobs: int | None,
        progress: Progress,
    ) -> None:
        self.changes: dict[str, Change] = {}
        self.fixed: list[Fixed] = []
        self.shown = {target.path: target.shown for target in targets}
        self._targets = targets
        self._settle = settle
        self._progress = progress
        self._jobs = jobs

    def one_pass(self) -> Settled:
        """Files are fixed at the same time. One whose text another has changed is done again."""
        start, waiting = len(self.fixed), self._targets
        reports: dict[str, Report] = {}
        while waiting:
            targets, waiting, changed = self._as_drafted(waiting), [], set[str]()
            outcomes = self._settle_each(targets)
            for target, outcome in zip(targets, outcomes, strict=True):
                found = outcome.before if isinstance(outcome, Settled) else outcome
                reports.setdefault(target.path, report_of(target, found))
                if isinstance(outcome, workers.Failure) or not outcome.changes:
                    continue
                own = {each.path: each for each in outcome.changes}
                if changed.isdisjoint([*own, *target.project.reached_from(target.path)]):
                    self._accept(target, own, outcome.fixed)
                    changed.update(own)
                else:
                    waiting.append(target)
        return Settled(merged(list(reports.values())), tuple(self.fixed[start:]))

    def _settle_each(self, targets: list[Target]) -> list[Settled | workers.Failure]:
        done = count(1)
        return workers.run_each(
            self._settle, targets, self._jobs, lambda *_: self._progress(next(done), len(targets))
        )

    def _accept(self, target: Target, own: Mapping[str, Change], fixed: Sequence[Fixed]) -> None:
        self.fixed += fixed
        for path, change in own.items():
            self.changes[path] = Change(self.changes.get(path, change).old, change.new)
            self.shown.setdefault(path, target.shown_path(path))

    def _as_drafted(self, targets: list[Target]) -> list[Target]:
        drafts = [each.new for each in self.changes.values()]
        projects = {each: each.with_drafts(drafts) for each in {x.project for x in targets}}
        drafted = [each._replace(project=projects[each.project]) for each in targets]
        preload(drafted)
        return drafted
