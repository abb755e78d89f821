"""`dispatch`: send a kernel's launches through a selector, which chooses a variant at run time."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar, get_args

from cudalint.api import sizing
from cudalint.api.checking import Path, as_strings, overrides_of
from cudalint.api.choosing import Found, kernels_of, target_of
from cudalint.api.dispatch_variants import candidate_of, usual_candidates
from cudalint.api.dispatches import Dispatch, DispatchedVariant
from cudalint.api.drafting import Draft, with_edits
from cudalint.api.rewriting import Applied, Refusal, holding_line, refusal_of
from cudalint.api.targets import Target
from cudalint.api.variants import Search, Variant, card_of, original_of
from cudalint.api.verifying import Extents
from cudalint.errors import CudalintError, unknown_name
from cudalint.frontend.load import reusing_parses
from cudalint.frontend.parse import prepare_for_many
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.specs import Spec, parse_specs
from cudalint.search.dispatch import regions, require_dispatchable, selection
from cudalint.search.dispatch.candidates import Candidate
from cudalint.search.dispatch.modes import Flow, Mode, method_for
from cudalint.search.dispatch.support import header_beside, without_workings
from cudalint.search.dispatch.writing import selector_name
from cudalint.source.changes import Change, former_line, save
from cudalint.verify.inputs.given import Given

_SECONDS_TO_SEARCH = 20
_Word = TypeVar("_Word", bound=str)


class _Wishes(NamedTuple):
    chains: list[list[Spec]]
    mode: Mode | None
    flow: Flow | None
    given: Given
    progress: Callable[[str], None]


def dispatch(
    path: Path,
    *,
    kernel: str | None = None,
    variants: str | Iterable[str] = (),
    mode: Literal["auto"] | Mode = "auto",
    flow: Literal["auto"] | Flow = "auto",
    write: bool = False,
    arguments: sizing.Arguments | None = None,
    grid: Extents = None,
    block: Extents = None,
    shared: int | None = None,
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    build: Path | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Dispatch:
    """The keywords are the command line's options. No code is run, and only `write` touches files.

    What is not legal gives a `refusal`. Bad input raises `CudalintError`.
    """
    wishes = _Wishes(
        [parse_specs([each]) for each in dict.fromkeys(as_strings(variants))],
        _chosen("mode", mode, get_args(Mode)),
        _chosen("flow", flow, get_args(Flow)),
        sizing.given_by(arguments, grid, block, shared),
        progress,
    )
    overrides = overrides_of(None, (), include, defines, arch, None, build)
    start = target_of(os.fspath(path), overrides._replace(block=wishes.given.launches[0].block))
    headers = (start.project.sources[each] for each in _files_with(start, "CUDALINT_DISPATCH_CUH"))
    start = with_edits(start, (edit for each in headers for edit in without_workings(each)))
    prepare_for_many(start.parse_options(start.path))
    target = start
    try:
        line = next((x.arguments.line for chain in wishes.chains for x in chain[:1]), None)
        target, found, former_name = _without_selector(start, kernel, line)
        kernel = found.kernel.name
        with reusing_parses():
            result = _dispatched(start, target, found, former_name, wishes)
    except RefusalError as error:
        result = Dispatch(kernel or "", refusal=refusal_of(target, kernel or "", "dispatch", error))
    if result.refusal:
        return result._replace(refusal=_as_on_disk(result.refusal, start, target))
    if write:
        save(result.changes)
    return result._replace(is_written=write)


def _chosen(option: str, word: str, words: Sequence[_Word]) -> _Word | None:
    if word != "auto" and word not in words:
        raise unknown_name(option, word, ["auto", *words])
    return next((each for each in words if each == word), None)


def _without_selector(
    start: Target, name: str | None, line: int | None
) -> tuple[Target, Found, str]:
    """The project as it was before any earlier selector for the kernel, whose name comes last."""
    sources = start.project.sources
    written = _written_by_hand(start, name)
    chosen = [each for each in written if each.kernel.qualified_name == name] or written
    found, *others = holding_line(start, chosen, line)
    if others:
        listed = ", ".join(f"`{each.kernel.qualified_name}`" for each in (found, *others))
        advice = "its qualified name, or line=N in the first variant" if name else "--kernel"
        raise CudalintError(f"{start.shown}: choose among {listed}, with {advice}")
    home = sources[found.kernel.span.path]
    if not (region := regions.region_of(found.kernel, [each.kernel for each in written], home)):
        return start, found, ""
    paths = _files_with(start, region.selector)
    edits = [x for path in {home.path, *paths} for x in regions.undoing(region, sources[path])]
    target = with_edits(start, edits)
    return target, _written_by_hand(target, name)[written.index(found)], region.selector


def _files_with(target: Target, word: str) -> list[str]:
    return target.project.mentioning(os.fsdecode(word.encode("latin-1")))


def _written_by_hand(target: Target, name: str | None) -> list[Found]:
    sources = target.project.sources
    found = kernels_of(target, name)
    kept = [x for x in found if not regions.is_generated(x.kernel, sources[x.kernel.span.path])]
    if not kept:
        raise CudalintError(f"{target.shown}: `dispatch` wrote that kernel; name its original")
    return kept


def _dispatched(
    start: Target, target: Target, found: Found, former_name: str, wishes: _Wishes
) -> Dispatch:
    draft, name = Draft(target, found.sightings), found.kernel.name
    subject = draft.subject()
    require_dispatchable(subject)
    header = header_beside(subject)
    costed = _costed(target, found, wishes)
    method = method_for(subject, costed.profile if costed else None, wishes.mode, wishes.flow)
    candidates = []
    for chain in wishes.chains:
        outcome = candidate_of(draft, chain)
        if isinstance(outcome, Refusal):
            return Dispatch(name, refusal=outcome)
        candidates.append(outcome)
    candidates = candidates or usual_candidates(draft, costed)
    selector = former_name or selector_name(subject, lambda name: bool(_files_with(start, name)))
    selected = selection(subject, candidates, method, selector)
    old, new = start.project.sources, with_edits(target, selected.edits).project.sources
    paths = sorted({edit.span.path for edit in selected.edits})
    changes = [Change(old[x], new[x]) for x in paths if old[x].data != new[x].data]
    changes += header
    return Dispatch(
        name,
        selected.selector,
        tuple(map(DispatchedVariant, selected.kernels, [(), *map(_applied_in, candidates)])),
        method.mode,
        method.flow,
        method.reason,
        selected.launches,
        selected.assumptions,
        selected.notes,
        tuple(changes),
        "".join(each.diff(start.shown_path(each.path)) for each in changes),
    )


def _costed(target: Target, found: Found, wishes: _Wishes) -> Variant | None:
    """None where the cost model cannot follow the kernel, on which nothing legal rests."""
    sizing.require_known_names(wishes.given, map(sizing.side_of, found.versions))
    for version in found.versions[:1]:
        sizing.given_to(version, sizing.side_of(version), wishes.given)  # It rejects bad values.
    deadline = time.monotonic() + _SECONDS_TO_SEARCH
    try:
        return original_of(
            found, wishes.given, Search(card_of(target), deadline, False, wishes.progress)
        )
    except CudalintError:
        return None


def _applied_in(candidate: Candidate) -> tuple[Applied, ...]:
    steps = zip(candidate.specs, candidate.plans, strict=True)
    return tuple(Applied(spec, plan.title, plan.assumptions, plan.notes) for spec, plan in steps)


def _as_on_disk(refusal: Refusal, start: Target, target: Target) -> Refusal:
    """Taking an earlier selector out has moved the lines below it."""
    for path, source in target.project.sources.items():
        if source.is_draft and target.shown_path(path) == refusal.path:
            line = former_line(Change(start.project.sources[path], source), refusal.line)
            return refusal._replace(line=line)
    return refusal
