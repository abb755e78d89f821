"""`tune`: race one kernel's rewrites on a GPU, and keep the winner if it is really faster."""

import os
import time
from collections.abc import Callable, Iterable
from math import inf

from cudalint.api import sizing
from cudalint.api.checking import Path, overrides_of
from cudalint.api.choosing import target_of
from cudalint.api.ranking import applied_in
from cudalint.api.rewriting import diff_of, only_kernel
from cudalint.api.tuning.results import Tuning, standings_of
from cudalint.api.tuning.tournament import Tournament
from cudalint.api.tuning.track import Track
from cudalint.api.variants import Search, bench_for, launched_version, original_at
from cudalint.api.verifying import Extents
from cudalint.errors import CudalintError
from cudalint.frontend.load import reusing_parses
from cudalint.frontend.parse import prepare_for_many
from cudalint.project.store import digest
from cudalint.search.launches import launch_in
from cudalint.search.model.cards import card_for
from cudalint.search.tuning.journal import Journal, journal_for
from cudalint.source.changes import save
from cudalint.verify.device import MissingToolError
from cudalint.verify.gpu import GpuDevice

__all__ = ["Tuning", "tune"]

_SURVEYED_BY, _VERIFIED_BY, _RACED_BY = 0.2, 0.65, 0.92
"""Shares of the budget. What one stage does not use goes to the next."""


def tune(
    path: Path,
    *,
    kernel: str | None = None,
    budget: float = 120,
    write: bool = False,
    safe: bool = False,
    fresh: bool = False,
    arguments: sizing.Arguments | None = None,
    grid: Extents = None,
    block: Extents = None,
    shared: int | None = None,
    nvcc_flags: Iterable[str] = (),
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    build: Path | None = None,
    progress: Callable[[str], None] = lambda _: None,
    clock: Callable[[], float] = time.monotonic,
) -> Tuning:
    """The keywords are the command line's options. It runs the code, in a child process.

    Bad input, or having no GPU, raises `CudalintError`.
    """
    if not 0 < budget < inf:
        raise CudalintError("--budget must be a positive number")
    started, given = clock(), sizing.given_by(arguments, grid, block, shared)
    overrides = overrides_of(None, (), include, defines, arch, None, build)
    target = target_of(os.fspath(path), overrides._replace(block=given.launches[0].block))
    with _open_gpu() as device, reusing_parses():
        options = target.options._replace(compute_capability=device.compute_capability)
        target = target._replace(options=options)
        prepare_for_many(target.parse_options(target.path))
        found = only_kernel(target, kernel)
        sizing.require_known_names(given, map(sizing.side_of, found.versions))
        bench = bench_for(device, given, lambda _: None, nvcc_flags)
        progress("running the original")
        track = Track(device, bench, launched_version(found))
        card = card_for(device.compute_capability)._replace(multiprocessors=device.multiprocessors)
        search = Search(card, inf, safe, lambda spec: progress(f"costing {spec}"))
        original = original_at(found, launch_in(track.case, given), search)
        key = digest(track.key, safe)
        journal = Journal(key) if fresh else journal_for(key)
        is_resumed = bool(journal.entries)
        tournament = Tournament(original, track, bench, journal, progress, clock)
        tournament.survey(budget * _SURVEYED_BY)
        tournament.verify(started + budget * _VERIFIED_BY)
        tournament.race(max(started + budget * _RACED_BY, clock() + budget * (1 - _RACED_BY)))
        final = tournament.final()
    standings = standings_of(journal.entries)
    is_complete = journal.is_surveyed and all(each.status != "waiting" for each in standings)
    tuning = Tuning(
        found.kernel.name, device.description, track.description, standings, is_resumed, is_complete
    )
    if final is None:
        return tuning
    finalist, timing = final
    tuning = tuning._replace(finalist=finalist.spec, final=timing)
    if timing.words != "faster":
        return tuning
    changes = tuple(finalist.draft.changes_from(target))
    if write:
        save(changes)
    return tuning._replace(
        applied=applied_in(finalist),
        changes=changes,
        diff=diff_of(target, changes),
        is_written=write,
    )


def _open_gpu() -> GpuDevice:
    try:
        return GpuDevice()
    except MissingToolError as error:
        raise MissingToolError(
            "tune needs a GPU, since CPU time says nothing of a GPU's; `cudalint optimize` "
            f"predicts the best rewrites without one. No GPU can be used here: {error}"
        ) from None
