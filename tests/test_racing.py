"""The race, with made-up entrants and a clock that only their runs advance."""

from random import Random
from statistics import median

import pytest

from cudalint.search.tuning.racing import MOST_RUNS, race


def raced(means, seconds, *, noise=0.05, seed=0, earlier=None):
    chance, now = Random(seed), [0.0]

    def heat(entrants):
        times = [means[each] * chance.lognormvariate(0, noise) for each in entrants]
        now[0] += sum(times)
        return times

    times = {name: list((earlier or {}).get(name, ())) for name in means}
    heats = list(race(times, "original", heat, lambda: now[0], seconds))
    return times, heats, now[0]


def winner_of(times):
    return min(times, key=lambda name: median(times[name]))


FIELD = {"original": 3, "hopeless": 9, "slow": 1.6, "close": 1.05, "best": 1}


@pytest.mark.parametrize("seed", range(10))
def test_the_leaders_get_the_runs(seed):
    times, _, spent = raced(FIELD, 400, seed=seed)
    runs = {name: len(each) for name, each in times.items()}
    assert winner_of(times) == "best"
    assert runs["hopeless"] == 2 < runs["slow"] == runs["original"] == 6 <= runs["close"]
    assert spent < 400


def test_it_nearly_always_finds_a_small_lead_in_a_large_field():
    means = {"original": 1.2, "best": 1} | {f"{n}": 1.04 + n / 100 for n in range(20)}
    wins = sum(winner_of(raced(means, 800, seed=seed)[0]) == "best" for seed in range(40))
    assert wins >= 36


def test_the_field_narrows_as_time_runs_out():
    means = {"original": 1} | {f"{n}": 1 for n in range(15)}
    _, heats, spent = raced(means, 1000, noise=0.3)
    assert len(heats[0]) == 16
    assert len(heats[-1]) <= 2
    assert spent < 1000 + 5


def test_equals_stop_once_more_runs_could_show_nothing():
    times, _, _ = raced({"original": 1, "twin": 1}, 1e9, noise=0.001)
    assert [len(each) for each in times.values()] == [6, 6]
    times, _, _ = raced({"original": 1, "twin": 1}, 1e9, noise=0.5, seed=1)
    assert max(map(len, times.values())) <= MOST_RUNS


def test_with_no_time_everyone_still_runs_once():
    times, _, _ = raced(FIELD, 0)
    assert [len(each) for each in times.values()] == [1] * 5


def test_the_order_alternates():
    _, heats, _ = raced({"original": 1, "other": 1.5}, 100, noise=0)
    assert {tuple(each) for each in heats} == {("original", "other"), ("other", "original")}


def test_earlier_runs_count():
    earlier = {"original": [3] * 6, "best": [1] * 6}
    _, heats, _ = raced({"original": 3, "best": 1, "new": 5}, 100, earlier=earlier)
    assert heats == [["new"], ["best", "new"]]
