"""`optimize`: for each kernel, the chain of rewrites that the cost model likes best."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache
from typing import Literal

from cudalint.api import sizing
from cudalint.api.checking import Path, overrides_of
from cudalint.api.choosing import Found, kernels_of, target_of
from cudalint.api.optimizations import KernelOptimization, Optimization
from cudalint.api.ranking import Ranking, described, rank
from cudalint.api.rewriting import diff_of
from cudalint.api.targets import Target
from cudalint.api.variants import Search, Variant, bench_for, card_of, original_of
from cudalint.api.verdicts import Verification
from cudalint.api.verifying import Extents, open_device
from cudalint.errors import CudalintError
from cudalint.frontend.load import reusing_parses
from cudalint.frontend.parse import prepare_for_many
from cudalint.source.changes import changes_between, save
from cudalint.verify.device import Device, MissingToolError

_SECONDS_TO_SEARCH = 5.5
"""For one kernel. With ptxas's turn after it, that is under ten."""

Verifier = Callable[[Variant, Variant], Verification]


def optimize(
    path: Path,
    *,
    kernel: str | None = None,
    write: bool = False,
    allow_unverified: bool = False,
    safe: bool = False,
    device: Literal["auto", "gpu", "cpu"] = "auto",
    arguments: sizing.Arguments | None = None,
    grid: Extents = None,
    block: Extents = None,
    shared: int | None = None,
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    build: Path | None = None,
    with_resources: bool = True,
    seconds: float = _SECONDS_TO_SEARCH,
    progress: Callable[[str], None] = lambda _: None,
) -> Optimization:
    """The keywords are the command line's options, and `seconds` limits one kernel's search.

    Only `write` runs the code, to verify it. Bad input raises `CudalintError`.
    """
    given = sizing.given_by(arguments, grid, block, shared)
    overrides = overrides_of(None, (), include, defines, arch, None, build)
    start = target = target_of(os.fspath(path), overrides._replace(block=given.launches[0].block))
    found, card, results = kernels_of(start, kernel), card_of(start), []
    sizing.require_known_names(given, (sizing.side_of(x) for each in found for x in each.versions))
    prepare_for_many(start.parse_options(start.path))
    with ExitStack() as stack:

        @cache
        def opened() -> Device:
            return stack.enter_context(open_device(device, card.compute_capability))

        def verified(variant: Variant, original: Variant) -> Verification:
            return variant.screened(original, bench_for(opened(), given, progress))

        for position, name in enumerate(each.kernel.name for each in found):
            search = Search(card, time.monotonic() + seconds, safe, _labelled(name, progress))
            try:
                with reusing_parses():
                    now = found[position] if target is start else _again(target, found, position)
                    ranking = rank(original_of(now, given, search), with_resources=with_resources)
                result, winner = _chosen(ranking, verified if write else None, allow_unverified)
            except CudalintError as error:
                result, winner = KernelOptimization(name, problem=str(error)), None
            if winner:
                result = result._replace(diff=diff_of(start, winner.draft.changes_from(target)))
                target = target if result.is_withheld else winner.draft.target
            results.append(result)
    changes = changes_between(start.project.sources, target.project.sources)
    if write:
        save(changes)
    described_card = f"sm_{card.compute_capability}, as on the {card.name}"
    is_written = write and bool(changes)
    return Optimization(
        described_card, tuple(results), tuple(changes), diff_of(start, changes), is_written
    )


def _chosen(
    ranking: Ranking, verified: Verifier | None, allow_unverified: bool
) -> tuple[KernelOptimization, Variant | None]:
    winner = ranking.finalists[0] if ranking.finalists else None
    result = described(ranking, winner)
    if winner is None or verified is None:
        return result, winner
    try:
        verification = verified(winner, ranking.original)
    except MissingToolError:
        if allow_unverified:
            return result, winner
        raise
    is_allowed = verification.exit_status == 0 or (
        verification.exit_status == 2 and allow_unverified
    )
    is_slower = any(x.timing and x.timing.words == "slower" for x in verification.results)
    return result._replace(
        verification=verification, is_withheld=not is_allowed or is_slower
    ), winner


def _again(target: Target, kernels: list[Found], position: int) -> Found:
    """In the text as the rewrites of the kernels before it have left it."""
    name = kernels[position].kernel.qualified_name
    earlier = sum(each.kernel.qualified_name == name for each in kernels[:position])
    return [x for x in kernels_of(target, name) if x.kernel.qualified_name == name][earlier]


def _labelled(name: str, progress: Callable[[str], None]) -> Callable[[str], None]:
    return lambda step: progress(f"{name}: {step}")
