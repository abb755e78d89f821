import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from cudalint.api import optimizing, ranking
from cudalint.api.costing import cost
from cudalint.api.optimizing import optimize
from cudalint.api.variants import Variant
from cudalint.api.verdicts import Result, Verification
from cudalint.verify.timing import Speedup

FIXTURES = Path(__file__).parent.parent / "fixtures" / "optimize"
UNHURRIED = {"seconds": 600, "with_resources": False}
"""So that a busy machine gets the same answer."""
EQUIVALENT = Result("transpose", "transpose", "cpu", "", "equivalent", "")


@pytest.fixture
def copy_of(project):
    return lambda name: Path(shutil.copy(FIXTURES / name, project({})))


def test_a_naive_product_becomes_a_tiled_one(copy_of):
    path = copy_of("product.cu")
    found = optimize(path, write=True, device="cpu", **UNHURRIED)
    [result] = found.results
    assert result.winner.spec.startswith("swap-axes+promote-register+stage-shared+coarsen:axis=y")
    # Each tile is loaded once, however far the threads are coarsened.
    tiled = [result.winner, *(x for x in result.runners_up if "stage-shared" in x.spec)]
    assert {each.estimate.sectors for each in tiled} == {(2 * 32 + 1) * 1024 * 1024 // 8}
    assert [each.verdict for each in result.verification.results] == ["equivalent"]
    assert found.is_written
    assert "__shared__ float a_tile[32][32];" in path.read_text()
    before, after = (
        cost(each, simulate=True, arguments={"n": 96}).kernels[0].figures.simulated["sectors"]
        for each in (FIXTURES / "product.cu", path)
    )
    assert before >= 30 * after


@pytest.mark.parametrize("name", ["add.cu", "stencil.cu"])
def test_a_good_kernel_is_left_alone(copy_of, command, name):
    path = copy_of(name)
    status, out, errors = command("optimize", name, "--write")
    assert (status, path.read_bytes()) == (0, (FIXTURES / name).read_bytes())
    assert "left alone" in out
    assert "limited by memory bandwidth" in out
    assert "---" not in out
    assert errors.endswith("Nothing was changed.\n")


def test_without_write_it_shows_the_diff_and_runs_nothing(copy_of, command, monkeypatch):
    path = copy_of("transpose.cu")
    monkeypatch.delattr(optimizing, "open_device")
    status, out, errors = command("optimize", path.name, "--no-resources")
    assert (status, path.read_bytes()) == (0, (FIXTURES / path.name).read_bytes())
    heading, *rest = out.splitlines()
    assert heading.startswith("transpose: predicted ")
    assert heading.endswith("x faster, by pad-shared")
    assert "bank conflicts 16,252,928 0" in [" ".join(each.split()) for each in rest]
    assert "lost because" in out
    assert "+    __shared__ float tile[32][33];" in rest
    assert "they are not measurements" in errors


def test_it_does_not_call_a_kernel_good_that_it_cannot_rewrite(project, command):
    root = project({"a.cu": "__global__ void k(float* a) { a[threadIdx.x * 32] = MISSING(1); }"})
    _, out, _ = command("optimize", root / "a.cu")
    assert out.startswith("k: left alone; no rewrite applies")
    assert "MISSING" in out


def test_json(copy_of, command):
    _, out, _ = command("optimize", copy_of("rows.cu"), "--format", "json", "--no-resources")
    document = json.loads(out)
    [result] = document["results"]
    assert (document["schema"], document["written"]) == (1, False)
    assert (result["winner"]["spec"], result["safety"]) == ("stage-shared", "unsafe")
    assert result["winner"]["predicted_speedup"] > 1.1
    assert result["original"]["sectors"] > 8 * result["winner"]["estimate"]["sectors"]
    assert result["original"]["registers_from"] == "guess"
    assert all(each["lost_because"] for each in result["runners_up"])


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_registers_come_from_ptxas(copy_of):
    [result] = optimize(copy_of("transpose.cu"), seconds=600).results
    assert result.original.registers_from == result.winner.estimate.registers_from == "ptxas"


def test_registers_are_guessed_if_ptxas_is_late(copy_of, monkeypatch):
    monkeypatch.setattr(ranking, "_SECONDS_FOR_PTXAS", -600)
    [result] = optimize(copy_of("transpose.cu"), seconds=600).results
    assert (result.winner.spec, result.winner.estimate.registers_from) == ("pad-shared", "guess")


def test_safe_leaves_out_what_assumes_anything(copy_of):
    [result] = optimize(copy_of("rows.cu"), safe=True, **UNHURRIED).results
    assert result.winner is None
    assert dict(result.refusals)["stage-shared"].startswith("it assumes ")


@pytest.mark.parametrize(
    ("changes", "allow_unverified", "status", "is_written"),
    [
        ({"verdict": "inconclusive"}, False, 2, False),
        ({"verdict": "inconclusive"}, True, 0, True),
        ({"verdict": "different"}, True, 1, False),
        ({"verdict": "faulty"}, True, 1, False),
        ({"timing": Speedup(0.5, 0.4, 0.6, 1, 2, 10)}, True, 0, False),
    ],
)
def test_what_does_not_verify_is_not_written(
    copy_of, monkeypatch, changes, allow_unverified, status, is_written
):
    path, verdict = copy_of("transpose.cu"), Verification((replace(EQUIVALENT, **changes),))
    monkeypatch.setattr(Variant, "screened", lambda *_: verdict)
    found = optimize(path, write=True, allow_unverified=allow_unverified, device="cpu", **UNHURRIED)
    assert (found.exit_status, found.is_written) == (status, is_written)
    assert ("[33]" in path.read_text()) == is_written


def test_the_rewrites_of_several_kernels_add_up(project):
    text = (FIXTURES / "transpose.cu").read_text()
    root = project({"a.cu": text + text.replace("transpose", "again").replace("run", "rerun")})
    found = optimize(root / "a.cu", **UNHURRIED)
    assert [each.diff.count("[33]") for each in found.results] == [1, 1]
    assert found.diff.count("[33]") == 2


def test_sizes_that_are_made_up_are_said_to_be(project):
    text = (FIXTURES / "add.cu").read_text().partition("void run")[0]
    [result] = optimize(project({"a.cu": text}) / "a.cu", **UNHURRIED).results
    assert "not all were stated" in result.premises[0]


def test_a_search_that_runs_out_of_time_says_so(copy_of):
    [result] = optimize(copy_of("product.cu"), seconds=0).results
    assert (result.tried, result.premises[-1]) == (0, "a search that ran out of time")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kernel", "ad"], "did you mean `add`"),
        (["--arg", "m=1"], "unknown argument `m`"),
        (["--grid", "1,70000"], "no GPU runs a grid of 1x70000"),
    ],
)
def test_bad_options(copy_of, command, options, message):
    status, out, errors = command("optimize", copy_of("add.cu"), *options)
    assert (status, out) == (2, "")
    assert message in errors
