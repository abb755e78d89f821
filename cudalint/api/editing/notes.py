"""What a warp does at each access and branch of a kernel, for hovers and inlay hints."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from cudalint import ir
from cudalint.analysis import banks, hardware
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.domain.polynomial import Polynomial, known
from cudalint.analysis.trace import Access, Branch, Trace
from cudalint.api.editing.values import Note
from cudalint.rewrites.subject import Subject
from cudalint.rules import wording
from cudalint.source import SourceFile, Span
from cudalint.source.text import Position

_MOST_SCENARIOS = 4
_NOWHERE = Position(0, 0)
_BLANK = Note("global", _NOWHERE, _NOWHERE, "", "", 0, 0, (), (1, 1, 1), False)


def notes_of(subject: Subject, source: SourceFile) -> list[Note]:
    """As for findings: the worst of any launch, and the mildest of the blocks that are guessed."""
    ways = ((x.function, way) for x in subject.instances for way in subject.scenarios_of(x))
    kept: dict[Span, Note] = {}
    for function, scenario in islice(ways, _MOST_SCENARIOS):
        runs = [_worst(_seen(trace, source.path)) for trace in scenario.traces(function)]
        for span in set(runs[0]).intersection(*runs):
            note = min((each[span] for each in runs), key=_waste)
            note = note._replace(is_block_known=bool(scenario.evidence))
            kept[span] = max(kept.get(span, note), note, key=_waste)
    return [
        note._replace(start=source.position(span.start), end=source.position(span.end))
        for span, note in sorted(kept.items())
    ]


def _waste(note: Note) -> float:
    return note.cost / note.ideal


def _worst(found: Iterable[tuple[Span, Note]]) -> dict[Span, Note]:
    kept: dict[Span, Note] = {}
    for span, note in found:
        kept[span] = max(kept.get(span, note), note, key=_waste)
    return kept


def _seen(trace: Trace, path: str) -> Iterator[tuple[Span, Note]]:
    conflicts = {id(access): found for access, found in banks.conflicts(trace.accesses)}
    costliest: dict[Span, tuple[int, Access, hardware.Warps, Polynomial]] = {}
    for access in trace.accesses:
        span, conflict = access.site.span, conflicts.get(id(access))
        offset = conflict.instruction.offset if conflict else access.offset
        if span.path != path or not (requests := hardware.requests(offset, access.threads)):
            continue
        if access.region.space is ir.Space.GLOBAL:
            cost = hardware.sectors(requests[0].request, hardware.access_width(access.type)).used
        elif access.region.space is ir.Space.SHARED and not any(requests[0].request.rows):
            cost = conflict.cost.ways if conflict else 1
        else:
            continue
        if span not in costliest or cost > costliest[span][0]:
            costliest[span] = cost, access, requests[0], offset
    for span, found in costliest.items():
        yield span, _of_access(*found)._replace(block=trace.shape)
    for branch in trace.branches:
        if branch.site.span.path == path and (note := _of_branch(branch)):
            yield branch.site.span, note._replace(block=trace.shape)


def _of_access(cost: int, access: Access, warps: hardware.Warps, offset: Polynomial) -> Note:
    request = warps.request
    note = _BLANK._replace(subject=wording.action(access), cost=cost, ideal=1)
    if access.region.space is ir.Space.SHARED:
        places = [each // hardware.BANK_BYTES % hardware.BANKS for each in request.offsets]
        note = note._replace(kind="shared")
    else:
        pairs = zip(request.rows, request.offsets, strict=True)
        sectors = [(row, at // hardware.SECTOR_BYTES) for row, at in pairs]
        places = list(map(sorted(set(sectors)).index, sectors))
        note = note._replace(ideal=hardware.sectors(request, hardware.access_width(access.type))[1])
    by_lane = dict(zip(request.lanes, places, strict=True))
    pattern = _pattern(offset, warps, access.type.size)
    return note._replace(pattern=pattern, lanes=tuple(map(by_lane.get, range(WARP_SIZE))))


def _pattern(offset: Polynomial, warps: hardware.Warps, size: int) -> str:
    active, rows, offsets = warps.request
    addresses = list(zip(rows, offsets, strict=True))
    if len(set(addresses)) == 1:
        return "one lane alone" if len(active) == 1 else "all lanes on one address"
    if len(set(addresses)) < len(addresses):
        return f"{len(active)} lanes on {len(set(addresses))} addresses"
    steps = Counter((b[0] - a[0], b[1] - a[1]) for a, b in pairwise(addresses))
    [((rows_apart, step), _)] = steps.most_common(1)
    how_often = "" if len(steps) == 1 else "mostly "
    if not rows_apart and abs(step) == size:
        return f"lanes {how_often}on consecutive elements"
    stride = hardware.lane_stride(offset, warps) if rows_apart else known(step)
    return f"lanes {how_often}{wording.distance(stride)} apart"


def _of_branch(branch: Branch) -> Note | None:
    """Of a warp that it splits the most."""
    arriving = 0
    for arm in branch.arms:
        arriving |= arm.threads

    def arms_in(first: int) -> list[int]:
        return [arm.threads >> first & lanes.FULL_WARP for arm in branch.arms]

    def taken(arms: list[int]) -> int:
        return sum(map(bool, arms))

    warps = [arms_in(first) for first, _ in lanes.warps(arriving)]
    if not warps or branch.is_bounds_guard:
        return None
    arms, split = max(warps, key=taken), sum(taken(each) > 1 for each in warps)
    ways = (
        next((number for number, arm in enumerate(arms) if arm >> lane & 1), None)
        for lane in range(WARP_SIZE)
    )
    pattern = f"it splits {split} of {len(warps)} warps" if split else "whole warps go each way"
    note = _BLANK._replace(kind="branch", subject="this branch", pattern=pattern)
    return note._replace(cost=taken(arms), ideal=1, lanes=tuple(ways))
