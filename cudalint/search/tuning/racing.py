"""Timing many entrants against a deadline, with ever more of the runs going to the leaders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from statistics import median

from cudalint.verify.timing import FEWEST_PAIRS, NOISE_FLOOR, interval_of_median

Heat = Callable[[Sequence[str]], Sequence[float]]
"""Runs each of those entrants once, and gives their times."""

MOST_RUNS = 200
_RUNS_TO_GIVE_UP, _HOPELESS = 2, 2.0
"""One whose best of so many runs is so much slower than the leader is not run again."""


def race(
    times: Mapping[str, list[float]],
    reference: str,
    heat: Heat,
    clock: Callable[[], float],
    deadline: float,
) -> Iterator[list[str]]:
    """Adds to `times`, which may hold earlier runs, and gives the entrants of each heat after it.

    Everyone is run once, whatever the time. `reference` is run until it has an interval.
    """
    start, heats = clock(), 0
    while True:
        now = clock()
        entrants = [name for name, own in times.items() if not own]
        if not entrants and now < deadline:
            entrants = _still_running(times, reference, (deadline - now) / (deadline - start))
        if not entrants:
            return
        # Whatever one run leaves behind for the next then favours nobody.
        entrants = entrants[::-1] if (heats := heats + 1) % 2 else entrants
        for name, time in zip(entrants, heat(entrants), strict=True):
            times[name].append(time)
        yield entrants


def _still_running(times: Mapping[str, list[float]], reference: str, left: float) -> list[str]:
    """`left` is the share of the time that remains."""
    ranked = sorted(times, key=lambda name: median(times[name]))
    leader = times[ranked[0]]
    contenders = [name for name in ranked if not _is_beaten(times[name], leader)]
    # Those that cannot be told apart still give way as time runs out, slowest first.
    places = max(ceil(len(times) * left**2), 2)
    kept = [x for at, x in enumerate(contenders) if at < places or len(times[x]) < FEWEST_PAIRS]
    if len(kept) == 1 or all(_is_precise(times[name]) for name in kept):
        kept = [name for name in kept if len(times[name]) < FEWEST_PAIRS]
    if reference not in kept and len(times[reference]) < FEWEST_PAIRS:
        kept.append(reference)
    return [name for name in kept if len(times[name]) < MOST_RUNS]


def _is_beaten(own: list[float], leader: list[float]) -> bool:
    if min(len(own), len(leader)) >= FEWEST_PAIRS:
        return interval_of_median(own)[0] > interval_of_median(leader)[1]
    return len(own) >= _RUNS_TO_GIVE_UP and min(own) > _HOPELESS * median(leader)


def _is_precise(own: list[float]) -> bool:
    """More runs could show only a difference that is too small to trust."""
    if len(own) < FEWEST_PAIRS:
        return False
    low, high = interval_of_median(own)
    return bool(high <= low * NOISE_FLOOR**0.5)
