"""What the ranking knows beyond the counts."""

from dataclasses import replace
from pathlib import Path

import pytest

from cudalint.api import sizing
from cudalint.api.choosing import kernels_of, target_of
from cudalint.api.options import Overrides
from cudalint.api.variants import Search, original_of
from cudalint.search.model import predict
from cudalint.search.model.cards import card_for
from cudalint.search.reasons import why_it_lost
from cudalint.verify.resources import Resources

FIXTURES = Path(__file__).parent.parent / "fixtures" / "optimize"
CARD = card_for(90)


def original(path, **arguments):
    [found] = kernels_of(target_of(str(path), Overrides()))
    return original_of(found, sizing.given_by(arguments, None, None, None), Search(CARD))


@pytest.fixture
def demand_of(project):
    def of(body):
        head = "__global__ void k(const float* in, float* out) { int t = threadIdx.x;"
        launch = "void run(float* in, float* out) { k<<<1, 32>>>(in, out); }"
        return original(project({"a.cu": f"{head} {body} }} {launch}"}) / "a.cu").prediction.demand

    return of


def test_a_sector_that_is_read_again_is_a_hit_but_its_line_is_charged(demand_of):
    demand = demand_of("float s = 0; for (int k = 0; k < 16; ++k) s += in[t * 64 + k]; out[t] = s;")
    assert (demand.load_sectors, demand.first_loads) == (16 * 32, 2 * 32)
    assert demand.wavefronts == 16 * (1 + 32) + (1 + 1)


def test_loads_that_nvcc_drops_are_not_charged(demand_of):
    assert demand_of("out[t] = in[t] * in[t];").loads == 1
    assert demand_of("for (int k = 0; k < 8; ++k) out[t] += in[k];").loads == 8
    assert demand_of("out[t] = in[t]; out[t + 32] = in[t];").loads == 2


@pytest.mark.parametrize(
    ("reads", "loads"),
    [
        ("s = a[4 * t] + a[4 * t + 1] + a[4 * t + 2] + a[4 * t + 3];", 1),
        ("s = a[5 * t] + a[5 * t + 1] + a[5 * t + 2] + a[5 * t + 3];", 4),
        ("for (int k = 0; k < 32; ++k) s += a[k];", 8),
        ("for (int k = 0; k < 32; ++k) s += a[k + t];", 32),
    ],
)
def test_adjacent_shared_loads_merge(demand_of, reads, loads):
    assert (
        demand_of(f"__shared__ float a[256]; float s = 0; {reads} out[t] = s;").shared_loads
        == loads
    )


def test_an_array_in_local_memory_is_charged(demand_of):
    body = "float a[128] = {}; for (int k = 0; k < 9; ++k) a[%s] += 1; out[t] = a[3];"
    assert demand_of(body % "(int)in[k]").wavefronts > demand_of(body % "3, in[k], 3").wavefronts


def test_barriers_and_low_occupancy_cost_time():
    usual = original(FIXTURES / "bodies.cu").prediction
    demand = usual.demand
    waiting = predict(demand._replace(barriers=demand.loads), CARD)
    assert waiting.cycles > 1.1 * usual.cycles
    assert why_it_lost(waiting, usual, to_the_original=True).endswith("with more barriers")
    heavy = Resources(255, 0, 0, 0, 0.125)
    starved = predict(demand, CARD, heavy)
    assert starved.cycles > 1.1 * usual.cycles
    assert "occupancy of 12% against 100%" in why_it_lost(starved, usual, to_the_original=True)
    assert predict(demand, CARD, replace(heavy, spill_bytes=400)).cycles > starved.cycles


def test_coarsening_loses_on_a_grid_too_small_for_the_card():
    spec = "coarsen:factor=4,level=block"
    large, small = (original(FIXTURES / "bodies.cu", n=n) for n in (1 << 22, 1 << 15))
    assert large.then(spec).prediction.cycles < large.prediction.cycles / 2
    coarse = small.then(spec).prediction
    assert coarse.cycles > small.prediction.cycles
    reason = why_it_lost(coarse, small.prediction, to_the_original=True)
    assert reason == "its grid fills 32 multiprocessors, against 128"
