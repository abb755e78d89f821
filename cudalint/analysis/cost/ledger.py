"""Adding up a kernel's events into the figures that are reported, for any part of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, Protocol, TypeAlias, TypeVar, get_args

from cudalint.analysis.cost.bounds import Bound, Bounder, Charge, bound_of
from cudalint.analysis.cost.events import Access, Branch, Profile, Scope
from cudalint.analysis.cost.totals import Count, Counter
from cudalint.source import Span

Metric: TypeAlias = Literal["sectors", "bank_conflicts", "divergent_branches", "steps"]
METRICS: tuple[Metric, ...] = get_args(Metric)
STEPS_A_SECTOR = 5

_Amount = TypeVar("_Amount", Charge, Count, covariant=True)
_Key = TypeVar("_Key")
Entry: TypeAlias = tuple[Span, Metric, _Amount]


class _Meter(Protocol[_Amount]):
    def executions(self, scope: Scope) -> _Amount: ...
    def traffic(self, access: Access) -> _Amount: ...
    def splits(self, branch: Branch) -> _Amount: ...


def charges(profile: Profile) -> list[Entry[Charge]]:
    return list(_entries(profile, Bounder(profile)))


def counts(profile: Profile) -> list[Entry[Count]]:
    """For a profile with no missing values."""
    return list(_entries(profile, Counter(profile)))


def bounds_of(entries: Iterable[Entry[Charge]]) -> dict[Metric, Bound]:
    found = grouped(entries, lambda entry: entry[1])
    return {metric: bound_of(each for *_, each in found[metric]) for metric in METRICS}


def totals_of(entries: Iterable[Entry[Count]]) -> dict[Metric, Count]:
    totals = dict.fromkeys(METRICS, Count())
    for _, metric, count in entries:
        totals[metric] = totals[metric].plus(count)
    return totals


def grouped(
    entries: Iterable[Entry[_Amount]], key: Callable[[Entry[_Amount]], _Key]
) -> defaultdict[_Key, list[Entry[_Amount]]]:
    found = defaultdict(list)
    for each in entries:
        found[key(each)].append(each)
    return found


def _entries(profile: Profile, meter: _Meter[_Amount]) -> Iterator[Entry[_Amount]]:
    for access in profile.accesses:
        cost = meter.traffic(access)
        if access.is_shared:
            yield access.span, "bank_conflicts", cost
            yield access.span, "steps", cost
            yield access.span, "steps", meter.executions(access.scope)
        else:
            yield access.span, "sectors", cost
            yield access.span, "steps", cost.scaled(STEPS_A_SECTOR)
    for branch in profile.branches:
        yield branch.span, "divergent_branches", meter.splits(branch)
    for work, times in profile.work.items():
        yield work.span, "steps", meter.executions(work.scope).scaled(times)
