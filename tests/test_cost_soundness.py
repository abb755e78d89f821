"""What `cost` calls exact is what the CPU device measures, and no bound is below that."""

from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from generated.costed_kernels import kernel_lines
from generated.costed_trials import evaluated, mistakes_in

from cudalint.analysis.cost.algebra.terms import Atom, of
from cudalint.analysis.cost.totals.boxes import LAPS, Axis, whole_space
from cudalint.analysis.cost.totals.diagonals import folded
from cudalint.analysis.cost.totals.forms import Evaluator, Obstacle
from cudalint.api.costing import cost
from cudalint.api.costs import COUNTED

SUBTLE = Path(__file__).parent.parent / "fixtures" / "cost" / "subtle.cu"


def test_random_kernels_cost_no_more_than_is_said(tmp_path):
    tally = Counter()
    kernels = {seed: kernel_lines(seed) for seed in range(30)}
    assert list(mistakes_in(kernels, tmp_path, tally)) == []
    assert tally["exact"] > 0.6 * tally.total()


def test_subtle_kernels_cost_no_more_than_is_said():
    results = cost(SUBTLE, simulate=True, grid=1, block=64, arguments={"n": 20}).kernels
    for result, name in product(results, COUNTED):
        total, measured = result.figures.counted[name], result.figures.simulated[name]
        assert total.value == measured if total.is_exact else total.value >= measured
        assert 2 * evaluated(result.figures.per_warp[name].formula, {"n": 20}) >= measured
    sectors = {each.name: each.figures.simulated["sectors"] for each in results}
    assert sectors["update_through_an_index"] == 3 * 8


@pytest.mark.parametrize("seed", range(12))
def test_a_folded_box_holds_each_point_once(seed):
    random = Random(seed)
    x, y = (Atom("counter", range=(0, random.randrange(70, 110))) for _ in range(2))
    edge = of(x) * random.choice([1, -1, 2, -3]) + of(y) * random.choice([1, -1, 2])
    whole = whole_space((Axis(x, 1), Axis(y, 1), LAPS), 1)
    form = Evaluator(whole).form(edge - int(edge.low + edge.high) // 2 + random.randrange(9))
    [(_, pieces)] = folded(whole, Obstacle(np.ones((1, 1), bool), form, True), np.arange(1))
    visits = np.zeros((x.high + 1, y.high + 1), int)
    for start, count, shift in zip(pieces.starts, pieces.counts, pieces.shifts, strict=True):
        for left, bottom, _ in (start + shift * lap for lap in range(count[-1])):
            visits[left : left + count[0], bottom : bottom + count[1]] += 1
    assert (visits == 1).all()
    assert pieces.weights.sum() == visits.size
