"""No rewrite changes what a random kernel computes. `benchmarks/random_kernels.py` tries more."""

from collections import Counter
from random import Random

import pytest
from generated.kernels import random_kernel
from generated.trials import FAMILIES, run_trials

KERNELS_PER_BUILD = 12


@pytest.mark.parametrize("first_seed", [0, KERNELS_PER_BUILD])
def test_rewrites_keep_the_output_of_random_kernels(first_seed):
    trials = run_trials(range(first_seed, first_seed + KERNELS_PER_BUILD))
    assert [(t.seed, t.spec, t.reason) for t in trials if t.verdict == "wrong"] == []
    # Refusing everything would be never wrong, too.
    applied = Counter(each.family for each in trials if each.verdict == "applied")
    seldom = [f for f in FAMILIES if f != "chain" and applied[f] < KERNELS_PER_BUILD // 4]
    assert seldom == []


def test_a_seed_decides_the_kernel():
    first, again, other = (random_kernel(Random(seed)) for seed in (1, 1, 2))
    assert first == again != other
