"""Timing two kernels against each other."""

from time import monotonic

from cudalint.verify.gpu import driver
from cudalint.verify.gpu.loaded import Allocations, Announce, Loaded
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


def measure(request: Time, card: Card, announce: Announce) -> Speedup:
    # The sides share buffers of one name and size, so neither has better-placed memory.
    allocations: Allocations = {}
    original = _Contender(request.original, card, allocations, announce)
    candidate = _Contender(request.candidate, card, allocations, announce)
    timer = _Timer(card)

    warm_at = monotonic() + _WARM_UP_SECONDS
    while monotonic() < warm_at:
        timer.time(original)
        timer.time(candidate)

    times: dict[_Contender, list[float]] = {original: [], candidate: []}
    deadline = monotonic() + _MEASURING_SECONDS
    while (pairs := len(times[original])) < FEWEST_PAIRS or (
        pairs < _MOST_PAIRS and monotonic() < deadline
    ):
        for contender in (original, candidate, candidate, original):
            times[contender].append(timer.time(contender))
    return speedup(times[original], times[candidate])


class _Contender:
    """One side, which has run once without a fault, and a copy of its memory from before that."""

    def __init__(self, job: Job, card: Card, allocations: Allocations, announce: Announce) -> None:
        self.loaded = Loaded(job, card, allocations, announce)
        regions = dict.fromkeys([*self.loaded.regions.values(), *self.loaded.variables()])
        self._copies = [(address, driver.Allocation(size)) for address, size in regions if size]
        for address, copy in self._copies:
            driver.queue_copy(copy.address, address, copy.size)
        self.loaded.run()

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
