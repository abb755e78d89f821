"""Reads the records that `runtime/report.cpp` writes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import cast

from cudalint.verify.cpu.places import Places
from cudalint.verify.device import Counts, Fault, FaultKind, Place, Usage

_DYNAMIC_SHARED_REGION = -2


@dataclass(frozen=True)
class Report:
    faults: tuple[Fault, ...]
    counts: Counts
    counts_by_place: Mapping[Place, Counts]
    usage: Mapping[str, Usage]


def read_report(text: str, buffers: Sequence[str], places: Places) -> Report:
    records = defaultdict(list)
    # A line with no end was cut short.
    for line in text.split("\n")[:-1]:
        kind, _, fields = line.partition(" ")
        records[kind].append(fields)
    faults = [line.split(" ", 5) for line in records["fault"]]
    counts = {site: Counts(*rest) for site, *rest in map(_integers, records["counts"])}
    places.look_up([*counts, *(int(site) for fields in faults for site in fields[1:3])])

    by_place = defaultdict(list)
    for site, each in counts.items():
        if place := places.of(site):
            by_place[place].append(each)
    return Report(
        _distinct(_fault(fields, buffers, places) for fields in faults),
        _total(counts.values()),
        {place: _total(each) for place, each in by_place.items()},
        {
            buffers[number]: Usage(end, bool(is_written), bool(has_float_atomics))
            for number, end, is_written, has_float_atomics in map(_integers, records["usage"])
        },
    )


def _integers(line: str) -> list[int]:
    return [int(each) for each in line.split()]


def _fault(fields: Sequence[str], buffers: Sequence[str], places: Places) -> Fault:
    kind, message = cast(FaultKind, fields[0]), fields[5]
    site, other_site, region, offset = map(int, fields[1:5])
    place, other_place = places.of(site), places.of(other_site)
    if kind == "barrier":
        place, other_place = places.telling_apart(site, other_site)
    buffer = buffers[region] if region >= 0 else None
    overran_dynamic = kind == "out-of-bounds" and region == _DYNAMIC_SHARED_REGION
    known_offset = offset if buffer is not None or overran_dynamic else None
    return Fault(kind, message, place, other_place, buffer, known_offset, overran_dynamic)


def _distinct(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    """One line often has several accesses, which race with the same others."""
    first: dict[object, Fault] = {}
    for each in faults:
        first.setdefault((each.kind, each.buffer, frozenset((each.place, each.other_place))), each)
    return tuple(first.values())


def _total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*map(astuple, counts), strict=True)))
