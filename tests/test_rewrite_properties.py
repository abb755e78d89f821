"""No rewrite changes what a random kernel computes. `benchmarks/random_kernels.py` tries more."""

from collections import Counter
from random import Random

import pytest
from generated.kernels import random_kernel
from generated.trials import GENERAL, PATTERNED, run_trials

from cudalint.rewrites import REWRITE_NAMES

KERNELS_PER_BUILD = 12
KERNELS_PER_PATTERN = 5


@pytest.mark.parametrize("first_seed", [0, KERNELS_PER_BUILD])
def test_rewrites_keep_the_output_of_random_kernels(first_seed):
    trials = run_trials(range(first_seed, first_seed + KERNELS_PER_BUILD), GENERAL)
    assert [(t.seed, t.spec, t.reason) for t in trials if t.verdict == "wrong"] == []
    # Refusing everything would be never wrong, too.
    applied = Counter(each.family for each in trials if each.verdict == "applied")
    seldom = [f for f in GENERAL if f != "chain" and applied[f] < KERNELS_PER_BUILD // 4]
    assert seldom == []


@pytest.mark.parametrize("families", [[*PATTERNED][::2], [*PATTERNED][1::2]], ids=["even", "odd"])
def test_rewrites_keep_the_output_of_kernels_made_for_them(families):
    trials = run_trials(range(KERNELS_PER_PATTERN), families)
    assert [(t.seed, t.family, t.reason) for t in trials if t.verdict == "wrong"] == []
    assert {each.family for each in trials if each.verdict == "applied"} == {*families}


def test_every_rewrite_has_random_trials():
    specs = {pattern.spec.partition(":")[0] for pattern in PATTERNED.values()}
    assert {*REWRITE_NAMES} - specs == {"coarsen", "unroll", "unroll-unmerge"}


def test_a_seed_decides_the_kernel():
    first, again, other = (random_kernel(Random(seed)) for seed in (1, 1, 2))
    assert first == again != other
