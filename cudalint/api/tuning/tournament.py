"""The stages of tuning. Each saves what it learns, and skips what has been learnt."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import median

from cudalint.api.bench import Bench
from cudalint.api.ranking import speedup_of
from cudalint.api.tuning.track import Track
from cudalint.api.variants import Variant, recount_registers
from cudalint.api.verdicts import Verification
from cudalint.api.workers import cores
from cudalint.search.tuning import racing, space
from cudalint.search.tuning.journal import ORIGINAL, Entry, Journal
from cudalint.verify.timing import Speedup

_MOST_ENTRANTS = 24
_HOPELESS = 4
"""The model is trusted about a variant that it makes this much slower than its best."""
_PRICE_OF_A_STEP = 1.01
"""Of two that are all but level, the one with fewer rewrites wins."""
_SECONDS_BETWEEN_SAVES = 1


@dataclass
class Tournament:
    original: Variant
    track: Track
    bench: Bench
    journal: Journal
    progress: Callable[[str], None]
    clock: Callable[[], float] = time.monotonic

    def survey(self, seconds: float) -> None:
        """Costs the variants, and prunes those that the model rules out."""
        if self.journal.is_surveyed:
            return
        search, entries = self.original.search, self.journal.entries
        started = time.monotonic()
        search.deadline = started + self.journal.seconds_surveyed + seconds
        variants = space.variants_of(self.original, entries)
        search.deadline, self.journal.is_surveyed = inf, not search.is_cut_short
        self.journal.seconds_surveyed = time.monotonic() - started
        for each in variants:
            entries.setdefault(each.spec, Entry(speedup_of(each, self.original)))
        entries.setdefault(ORIGINAL, Entry(1, "verified"))
        best = max(each.predicted_speedup for each in entries.values())
        room = _MOST_ENTRANTS - sum(x.status == "verified" for x in entries.values()) + 1
        for position, spec in enumerate(self._with_status("waiting")):
            if position >= room or entries[spec].predicted_speedup * _HOPELESS < best:
                entries[spec].status, entries[spec].reason = "pruned", "by the cost model"
        self.journal.save()

    def verify(self, deadline: float) -> None:
        """Best first, and at least one."""
        untimed = self.bench._replace(settings=replace(self.bench.settings, is_timed=False))
        for spec in self._with_status("verified"):
            variant = self.variant(spec)
            if spec and (
                not variant or self.track.fingerprint(variant) != self._entry(spec).fingerprint
            ):
                self.journal.entries[spec] = Entry(self._entry(spec).predicted_speedup)
        waiting = self._with_status("waiting")
        for variant in self._fit(waiting):
            spec, entry = variant.spec, self._entry(variant.spec)
            self.progress(f"verifying {waiting.index(spec) + 1} of {len(waiting)}: {spec}")
            if self._passes(entry, variant.screened(self.original, untimed)):
                entry.status, entry.fingerprint = "verified", self.track.fingerprint(variant)
            self.journal.save()
            if self.clock() > deadline:
                break

    def race(self, deadline: float) -> None:
        self.progress("building for the race")
        entrants = [self.original, *filter(None, map(self.variant, self._with_status("verified")))]
        for spec, reason in self.track.line_up(list(dict.fromkeys(entrants))).items():
            self._entry(spec).status, self._entry(spec).reason = "failed", reason
        times = {spec: self._entry(spec).times for spec in self._with_status("verified")}
        saved_at = self.clock()
        try:
            for heat in racing.race(times, ORIGINAL, self.track.heat, self.clock, deadline):
                self.progress(f"racing: {len(heat)} of {len(times)} are still running")
                if self.clock() > saved_at + _SECONDS_BETWEEN_SAVES:
                    saved_at = self.clock()
                    self.journal.save()
        finally:
            self.journal.save()

    def final(self) -> tuple[Variant, Speedup] | None:
        """The fastest that passes a whole `verify`, which times it again; or None."""

        def score(spec: str) -> float:
            steps = spec.count("+") + (spec != ORIGINAL)
            return median(self._entry(spec).times) * _PRICE_OF_A_STEP**steps

        timed = [spec for spec in self._with_status("verified") if self._entry(spec).times]
        for spec in sorted(timed, key=score):
            variant = self.variant(spec)
            if variant is None or spec == ORIGINAL:
                break
            self.progress(f"measuring afresh: {spec}")
            verification = variant.verified(self.original, self.bench)
            if self._passes(self._entry(spec), verification):
                return variant, _timing_of(variant, verification)
            self.journal.save()
        return None

    def variant(self, spec: str) -> Variant | None:
        variant: Variant | None = self.original
        for step in filter(None, spec.split("+")):
            variant = variant and variant.then(step)
        return variant

    def _fit(self, specs: Sequence[str]) -> Iterator[Variant]:
        """Prunes the others. ptxas is slow, so it is asked only about those that are next."""
        flags, at_once = self.bench.nvcc_flags, cores()
        has_counts = bool(specs) and recount_registers([self.original], flags)
        for start in range(0, len(specs), at_once):
            self.progress("counting registers")
            batch = {spec: self.variant(spec) for spec in specs[start : start + at_once]}
            is_counted = has_counts and recount_registers([*filter(None, batch.values())], flags)
            for spec, variant in batch.items():
                reason = _unfit(variant, self.original, is_counted) if variant else "it is refused"
                if variant and not reason:
                    yield variant
                else:
                    self._entry(spec).status, self._entry(spec).reason = "pruned", reason

    def _entry(self, spec: str) -> Entry:
        return self.journal.entries[spec]

    def _with_status(self, status: str) -> list[str]:
        """The best predicted first."""
        specs = [spec for spec, each in self.journal.entries.items() if each.status == status]
        return sorted(specs, key=lambda each: -self._entry(each).predicted_speedup)

    @staticmethod
    def _passes(entry: Entry, verification: Verification) -> bool:
        for each in verification.results:
            if each.verdict != "equivalent":
                entry.status, entry.reason = "failed", f"{each.verdict}: {each.reason}"
                return False
        return True


def _unfit(variant: Variant, original: Variant, is_counted: bool) -> str:
    if not variant.prediction.occupancy:
        return "its block does not fit in a multiprocessor"
    is_spilling = is_counted and variant.prediction.spill_bytes > original.prediction.spill_bytes
    return f"ptxas spills {variant.prediction.spill_bytes} bytes of registers" * is_spilling


def _timing_of(variant: Variant, verification: Verification) -> Speedup:
    """That of the instantiation that raced, unless another has become slower."""
    timings = {each.instance: each.timing for each in verification.results if each.timing}
    slower = [each for each in timings.values() if each.words == "slower"]
    own = timings.get(variant.version.instance.name)
    return next(filter(None, [*slower, own, *timings.values()]))
