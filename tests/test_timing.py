import random

import pytest

from cudalint.verify.timing import Speedup, speedup


def test_the_median_is_of_the_pairs_ratios_so_drift_cancels():
    candidate = [1, 2, 3, 4, 5, 6, 7]
    assert speedup([2 * time for time in candidate], candidate) == Speedup(2, 2, 2, 8, 4, 7)


@pytest.mark.parametrize(
    ("count", "low", "high"), [(6, 1, 6), (8, 1, 8), (9, 2, 8), (20, 6, 15), (100, 40, 61)]
)
def test_the_interval_is_at_the_ranks_of_the_sign_test(count, low, high):
    result = speedup(range(count, 0, -1), [1] * count)
    assert (result.low, result.high) == (low, high)


def test_the_interval_holds_the_true_ratio_95_times_in_100():
    generator = random.Random(0)

    def times(typical):
        return [typical * generator.lognormvariate(0, 0.3) for _ in range(30)]

    results = [speedup(times(3), times(2)) for _ in range(2000)]
    assert 0.94 < sum(result.low <= 1.5 <= result.high for result in results) / 2000 < 0.98


@pytest.mark.parametrize(
    ("original", "candidate", "words"),
    [
        ([1.05] * 20, [1] * 20, "faster"),
        ([1] * 20, [1.05] * 20, "slower"),
        ([2] * 20, [1] * 17 + [50] * 3, "faster"),
        ([1.01] * 20, [1] * 20, "no measurable change"),
        ([1] * 20, [1.01] * 20, "no measurable change"),
        ([0.9] * 8 + [1.5] * 12, [1] * 20, "no measurable change"),
        ([0.0024] * 20, [0.002] * 20, "no measurable change"),
        ([0] * 20, [0] * 20, "no measurable change"),
    ],
)
def test_words(original, candidate, words):
    assert speedup(original, candidate).words == words


def test_too_few_pairs_give_no_interval():
    with pytest.raises(ValueError, match="at least 6"):
        speedup([2] * 5, [1] * 5)
