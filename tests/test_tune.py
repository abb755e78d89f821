"""`tune`, over the stand-in for the driver. Its times are made up from counts."""

import json
import shutil
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from stand_in import stand_in_gpu  # noqa: F401

from cudalint.api import sizing, variants
from cudalint.api.choosing import kernels_of, target_of
from cudalint.api.options import Overrides
from cudalint.api.tuning import tournament, tune
from cudalint.api.variants import Search, Variant, original_of
from cudalint.api.verdicts import Result, Verification
from cudalint.project.store import Store, cache_folder
from cudalint.search.model.cards import card_for
from cudalint.search.tuning import space
from cudalint.search.tuning.journal import Entry, journal_for
from cudalint.verify.timing import Speedup

FIXTURES = Path(__file__).parent.parent / "fixtures" / "optimize"
EQUIVALENT = Result("transpose", "transpose", "gpu", "", "equivalent", "")
COARSE, WRONG = (f"pad-shared+coarsen:axis=y,factor={each}" for each in (2, 4))


def test_with_no_gpu_it_points_to_optimize(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycuda", None)
    status, out, errors = command("tune", FIXTURES / "add.cu", "--kernel", "add")
    assert (status, out) == (2, "")
    assert errors.startswith("error: tune needs a GPU")
    assert "`cudalint optimize`" in errors


@pytest.mark.parametrize("budget", ["0", "-1", "inf", "nan"])
def test_a_bad_budget(command, budget):
    status, _, errors = command("tune", FIXTURES / "add.cu", f"--budget={budget}")
    assert (status, errors) == (2, "error: --budget must be a positive number\n")


def adding(grid=None):
    [found] = kernels_of(target_of(str(FIXTURES / "add.cu"), Overrides()))
    return original_of(found, sizing.given_by(None, grid, None, None), Search(card_for(90)))


def tournament_for(original):
    bench = SimpleNamespace(nvcc_flags=())
    return tournament.Tournament(original, None, bench, journal_for("k"), lambda _: None)


def test_the_space():
    original = adding()
    known = {f"coarsen:axis=x,factor={each},level=block,stride=8" for each in space.FACTORS}
    specs = {each.spec for each in space.variants_of(original, known)}
    assert specs >= {
        "coarsen:axis=x,factor=16",
        "coarsen:axis=x,factor=4,stride=32",
        "coarsen:axis=x,factor=4,level=block,stride=2",
        "resize-block:axis=x,factor=4",
        "resize-block:axis=x,factor=2,style=larger",
    }
    assert "coarsen:axis=x,factor=8,stride=32" not in specs  # It is the default stride.
    assert not specs & known


def test_no_resizing_leaves_the_launch_as_it_is():
    larger = [each for each in space._resizings(adding(grid=(6,))) if "larger" in each]
    assert larger == ["resize-block:axis=x,factor=2,style=larger"]


def test_each_short_survey_gets_further(monkeypatch):
    ticks = count()
    for module in (tournament, variants):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    tried = []
    for _ in range(2):
        original = adding()
        original.search.progress = tried.append
        tournament_for(original).survey(1.5)
    assert len(set(tried)) > 1


def test_ptxas_is_asked_only_about_the_next_variants(monkeypatch):
    counted, specs = [], [f"resize-block:factor={each}" for each in (2, 4, 8)]

    def recount(batch, _):
        for each in batch:
            counted.append(each.spec)
            each.prediction = each.prediction._replace(spill_bytes=8 * (each.spec == specs[0]))
        return True

    monkeypatch.setattr(tournament, "recount_registers", recount)
    monkeypatch.setattr(tournament, "cores", lambda: 1)
    stages = tournament_for(adding())
    stages.journal.entries = {spec: Entry(1) for spec in specs}
    assert next(stages._fit(specs)).spec == specs[1]
    assert counted == ["", *specs[:2]]
    assert stages.journal.entries[specs[0]].reason == "ptxas spills 8 bytes of registers"


@pytest.mark.usefixtures("stand_in_gpu")
def test_it_resumes_races_and_writes_only_a_significant_gain(project, command, monkeypatch):
    path = Path(shutil.copy(FIXTURES / "transpose.cu", project({})))
    screened = []

    def few(original, _):
        padded = original.then("pad-shared")
        return [padded, *(padded.then(each.partition("+")[2]) for each in (COARSE, WRONG))]

    def screen(variant, *_):
        screened.append(variant.spec)
        wrong = replace(EQUIVALENT, verdict="different", reason="`out` differs")
        return Verification((wrong if variant.spec == WRONG else EQUIVALENT,))

    def interrupt(step):
        if step.startswith("verifying 2"):
            raise KeyboardInterrupt

    monkeypatch.setattr(space, "variants_of", few)
    monkeypatch.setattr(Variant, "screened", screen)
    monkeypatch.setattr(tournament, "recount_registers", lambda *_: False)
    with pytest.raises(KeyboardInterrupt):
        tune(path, arguments={"n": 64}, budget=1000, progress=interrupt)

    with monkeypatch.context() as patch:
        level = replace(EQUIVALENT, timing=Speedup(1.01, 0.99, 1.03, 1.01, 1, 20))
        patch.setattr(Variant, "verified", lambda *_: Verification((level,)))
        found = tune(path, arguments={"n": 64}, budget=1000, write=True)
    assert sorted(screened) == ["pad-shared", COARSE, WRONG]
    assert (found.is_resumed, found.finalist, found.changes) == (True, "pad-shared", ())
    assert json.loads(json.dumps(found.to_json()))["winner"] is None

    status, out, errors = command("tune", path, "--arg", "n=64", "--budget", 1000, "--write")
    lines = [" ".join(each.split()) for each in out.splitlines()]
    assert (status, len(screened)) == (0, 3)
    assert lines[2] == "ms 95% interval runs speedup predicted variant"
    assert lines[5].endswith("6 1.00x 1.00x (the original)")
    assert f"dropped {WRONG}: different: `out` differs" in lines
    assert lines[lines.index("stride factor 2 4") + 1].endswith("x failed")
    assert any(each.startswith("Measured afresh, pad-shared is 1.") for each in lines)
    assert "tile[32][33]" in path.read_text()
    assert errors.endswith("It went on from saved results; --fresh starts again. Changed 1 file.\n")


def test_results_of_format_1_are_read():
    fields = {"predicted_speedup": 2, "status": "verified", "reason": "", "fingerprint": "f"}
    saved = {"version": 1, "key": "k", "is_surveyed": True}
    store = Store(cache_folder("tuning-1"))
    store.put("k", saved | {"entries": {"unroll": fields | {"times": [0.5]}}})
    assert journal_for("k").entries == {"unroll": Entry(2, "verified", "", "f", [0.5])}
    store.put("k", saved | {"entries": {"unroll": fields, "unroll+of-another-release": fields}})
    assert list(journal_for("k").entries) == ["unroll"]
    store.put("k", saved | {"version": 2, "entries": {"unroll": fields}})
    assert journal_for("k").entries == {}
    store.put("k", saved | {"entries": {"unroll": {"status": "odd"}}})
    assert journal_for("k").entries == {}
