"""Timing kernels against each other."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import TypeAlias

from cudalint.verify.device import Buffer
from cudalint.verify.gpu import driver
from cudalint.verify.gpu.loaded import Allocations, Announce, Loaded, Region
from cudalint.verify.gpu.messages import Card, Job, Time
from cudalint.verify.timing import FEWEST_PAIRS, Speedup, speedup

_WARM_UP_SECONDS = 0.25
"""An idle card needs a while to raise its clocks."""
_MEASURING_SECONDS = 2
_MOST_PAIRS = 100
_CACHES_PER_FLUSH = 4
"""L2 does not always evict its oldest line, so filling it once leaves some of the inputs."""
_FLUSH_WORD = 0x5BD1E995
_MOST_FLUSHES = 128

_Copies: TypeAlias = dict[Region, driver.Allocation]


def measure(request: Time, card: Card, announce: Announce) -> Speedup:
    # The sides share buffers of one name and size, so neither has better-placed memory.
    allocations: Allocations = {}
    original = _Contender(Loaded(request.original, card, allocations, announce), {})
    candidate = _Contender(Loaded(request.candidate, card, allocations, announce), {})
    timer = _Timer(card)
    timer.warm_up([original, candidate])

    times: dict[_Contender, list[float]] = {original: [], candidate: []}
    deadline = monotonic() + _MEASURING_SECONDS
    while (pairs := len(times[original])) < FEWEST_PAIRS or (
        pairs < _MOST_PAIRS and monotonic() < deadline
    ):
        for contender in (original, candidate, candidate, original):
            times[contender].append(timer.time(contender))
    return speedup(times[original], times[candidate])


class Race:
    """Many kernels that stay on the card, to be timed a few runs at a time on the same buffers."""

    def __init__(self, card: Card, announce: Announce) -> None:
        self._card = card
        self._announce = announce
        self._allocations: Allocations = {}
        self._copies: _Copies = {}
        self._buffers: tuple[Buffer, ...] = ()
        self._contenders: list[_Contender] = []
        self._timer = _Timer(card)
        self._is_warm = False

    def enter(self, job: Job) -> int:
        self._buffers = self._buffers or job.launch.buffers
        job = replace(job, launch=replace(job.launch, buffers=self._buffers))
        loaded = Loaded(job, self._card, self._allocations, self._announce)
        self._contenders.append(_Contender(loaded, self._copies))
        self._is_warm = False
        return len(self._contenders) - 1

    def times(self, entrants: Sequence[int]) -> list[float]:
        contenders = [self._contenders[each] for each in entrants]
        if not self._is_warm:
            self._timer.warm_up(contenders[:1])
            self._is_warm = True
        return list(map(self._timer.time, contenders))


class _Contender:
    """One side, which has run once without a fault, and a copy of its memory from before that."""

    def __init__(self, loaded: Loaded, copies: _Copies) -> None:
        """It shares `copies` with those that start from the same contents."""
        self.loaded = loaded
        regions = [
            x for x in dict.fromkeys([*loaded.regions.values(), *loaded.variables()]) if x.size
        ]
        for region in regions:
            if region not in copies:
                copies[region] = driver.Allocation(region.size)
                driver.queue_copy(copies[region].address, *region)
        self._copies = [(region.address, copies[region]) for region in regions]
        loaded.run()

    def queue_restore(self) -> None:
        for address, copy in self._copies:
            driver.queue_copy(address, copy.address, copy.size)


class _Timer:
    """Times one run, from restored buffers and a cold L2 cache.

    Flushing the cache also keeps the card busy while the host queues the start, the kernel and the
    stop. If the card reaches the start first, the time includes the host's delay, so the run is
    repeated behind more flushes.
    """

    def __init__(self, card: Card) -> None:
        self._scratch = driver.Allocation(_CACHES_PER_FLUSH * max(card.l2_bytes, 1 << 20))
        self._stopwatch = driver.Stopwatch()
        self._flushes = 1

    def warm_up(self, contenders: Sequence[_Contender]) -> None:
        warm_at = monotonic() + _WARM_UP_SECONDS
        while monotonic() < warm_at:
            for each in contenders:
                self.time(each)

    def time(self, contender: _Contender) -> float:
        while True:
            with contender.loaded.running():
                contender.queue_restore()
                for _ in range(self._flushes):
                    driver.queue_fill(self._scratch, _FLUSH_WORD)
                self._stopwatch.start()
                contender.loaded.queue_launch()
                self._stopwatch.stop()
                was_host_late = self._stopwatch.has_started()
                milliseconds = self._stopwatch.milliseconds()
            if not was_host_late or self._flushes >= _MOST_FLUSHES:
                return milliseconds
            self._flushes *= 2
