"""What `tune` returns. Every time in it was measured on a GPU."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from statistics import median
from typing import NamedTuple

from cudalint.api.report import SCHEMA, safety_of
from cudalint.api.rewriting import Applied
from cudalint.search.tuning.journal import ORIGINAL, Entry, Status
from cudalint.search.tuning.space import coarsening_in
from cudalint.source.changes import Change
from cudalint.verify.timing import FEWEST_PAIRS, Speedup, interval_of_median


class Standing(NamedTuple):
    spec: str
    """Empty for the original."""
    status: Status
    reason: str
    """Why it was pruned, or failed."""
    predicted_speedup: float
    runs: int = 0
    milliseconds: float | None = None
    """The median."""
    interval: tuple[float, float] | None = None
    """Of that, with 95% confidence; None for too few runs."""
    speedup: float | None = None
    """In the race, which flatters its winner."""


class HeatMap(NamedTuple):
    """The coarsenings of one chain along one axis."""

    base: str
    level: str
    axis: str
    cells: Mapping[tuple[int, int | None], Standing]
    """By factor and stride, where None is the rewrite's own."""


class Tuning(NamedTuple):
    kernel: str
    card: str
    launch: str
    """What was timed, in words."""
    standings: tuple[Standing, ...]
    """The fastest first, and then those that were not timed."""
    is_resumed: bool
    is_complete: bool
    """Otherwise the budget ran out with variants untried."""
    finalist: str | None = None
    """The winner of the race, unless the original won."""
    final: Speedup | None = None
    """Of the finalist over the original, measured afresh."""
    applied: tuple[Applied, ...] = ()
    """Empty if the original is kept."""
    changes: tuple[Change, ...] = ()
    diff: str = ""
    is_written: bool = False

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for step in self.applied for each in step.assumptions))

    @property
    def heat_map(self) -> HeatMap | None:
        """That of the fastest coarsening."""
        points = [(x, each) for each in self.standings if (x := coarsening_in(each.spec))]
        timed = [point.family for point, each in points if each.runs]
        sizes = Counter(point.family for point, _ in points)
        family = next((each for each in timed if sizes[each] > 1), None)
        if family is None:
            return None
        return HeatMap(*family, {(x.factor, x.stride): y for x, y in points if x.family == family})

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "kernel": self.kernel,
            "card": self.card,
            "launch": self.launch,
            "variants": [each._asdict() for each in self.standings],
            "resumed": self.is_resumed,
            "complete": self.is_complete,
            "finalist": self.finalist,
            "timing": asdict(self.final) | {"words": self.final.words} if self.final else None,
            "winner": self.finalist if self.applied else None,
            "safety": safety_of(self.assumptions) if self.applied else None,
            "assumptions": list(self.assumptions),
            "files": [each.path for each in self.changes],
            "diff": self.diff,
            "written": self.is_written,
        }


def standings_of(entries: Mapping[str, Entry]) -> tuple[Standing, ...]:
    def standing(spec: str, entry: Entry) -> Standing:
        untimed = Standing(spec, entry.status, entry.reason, entry.predicted_speedup)
        if entry.status != "verified" or not (times := entry.times):
            return untimed
        return untimed._replace(
            runs=len(times),
            milliseconds=median(times),
            interval=interval_of_median(times) if len(times) >= FEWEST_PAIRS else None,
            speedup=median(entries[ORIGINAL].times) / median(times) if median(times) else None,
        )

    found = (standing(*each) for each in entries.items())
    return tuple(sorted(found, key=lambda x: (not x.runs, x.milliseconds or -x.predicted_speedup)))
