"""The cost model's figures in titles and lenses: their wording, and doing without them."""

import asyncio
import time
from functools import partial
from types import SimpleNamespace

import pytest

from cudalint.api.editing.values import Bounds, Choice, Gain, Offer
from cudalint.errors import CudalintError
from cudalint.server import predictions
from cudalint.server.titles import per_warp, title_of
from cudalint.server.worker import Worker

OFFER = Offer(Choice("k", 1, "spec"), "Do it", effect="less work")
SAME = (8, 8)


@pytest.mark.parametrize(
    ("gain", "effect"),
    [
        (Gain(4.21, (66, 10), (5, 0)), "6.6x fewer sectors, predicted 4.2x faster"),
        (Gain(12.6, SAME, (31, 0)), "no bank conflicts, predicted 13x faster"),
        (Gain(2.0, (8, 16), SAME), "predicted 2x faster"),
        (Gain(0.77, (16, 8), SAME), "predicted 1.3x slower"),
        (Gain(0.5, (8, 24), SAME), "3x more sectors, predicted 2x slower"),
        (Gain(1.02, (16, 8), SAME), "2x fewer sectors, predicted no faster"),
        (Gain(1.02, SAME, (0, 0)), "less work"),
        (None, "less work"),
    ],
)
def test_a_title_says_what_changes(gain, effect):
    assert title_of(OFFER, gain) == f"Do it; {effect}"


def test_a_title_with_a_count_of_its_own_gains_only_the_speed():
    offer = OFFER._replace(title="Pad; 32 wavefronts become 1")
    assert title_of(offer, None) == offer.title
    assert title_of(offer, Gain(2, SAME, (31, 0))) == f"{offer.title}, predicted 2x faster"


@pytest.mark.parametrize(
    ("formula", "is_exact", "shown"),
    [
        ("1", True, ["1 sector a warp"]),
        ("33*n + 32", False, ["≤ 33*n + 32 sectors a warp"]),
        ("4*trips_12", False, ["≤ 4*trips sectors a warp"]),
        ("trips_3*trips_4", False, []),
        ("4*ceil(n/32)*ceil(m/32) + 8*ceil(n/32) + 4", False, []),
    ],
)
def test_a_lens_leaves_out_zeros_and_long_formulas(formula, is_exact, shown):
    zeros = dict.fromkeys(["bank_conflicts", "divergent_branches"], ("0", True))
    assert list(per_warp(Bounds({"sectors": (formula, is_exact), **zeros}, (32, 1, 1)))) == shown


async def test_a_model_that_fails_or_is_slow_costs_only_figures(monkeypatch):
    monkeypatch.setattr(predictions, "_SECONDS_A_REQUEST", 0.1)
    gain, released, asked = Gain(2, SAME, SAME), asyncio.Event(), []

    async def run(job, **_):
        if job.func is not predictions.gain_of:
            return None
        asked.append(job.args[1].spec)
        if asked[-1] == "fails":
            raise CudalintError("internal error")
        if asked[-1] == "slow":
            await released.wait()
        return gain

    session = SimpleNamespace(changes=0, snapshot=lambda _: None, patient=SimpleNamespace(run=run))
    specs = ["fails", "quick", "slow", "last"]
    offers = [Offer(Choice("k", 1, spec), "", digest=at) for at, spec in enumerate(specs)]
    gains = partial(predictions.Predictions(session).gains, None, offers)
    assert await gains() == {0: None, 1: gain}
    released.set()
    assert await gains() == {0: None, 1: gain, 2: gain, 3: gain}
    assert asked == specs


async def test_a_job_that_overruns_is_ended():
    with pytest.raises(CudalintError, match=r"gave up after 0\.05 seconds"):
        await Worker().run(partial(time.sleep, 60), seconds=0.05)
