import ctypes
import importlib
import json
import os
import runpy
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from stand_in import stand_in_gpu  # noqa: F401

from cudalint.api.optimizations import Candidate, KernelOptimization

SCRIPT = Path(__file__).parent.parent / "benchmarks" / "gpu_check.py"
TIMING = {"median": 2, "low": 1.9, "high": 2.1, "original_ms": 4, "candidate_ms": 2}


@pytest.fixture
def gpu_check(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(SCRIPT.parent)
    monkeypatch.setenv("PYTHONPATH", os.getenv("PYTHONPATH", str(SCRIPT.parent.parent)))
    monkeypatch.setenv("OUT", str(tmp_path / "out"))
    return importlib.import_module("gpu_check")


@pytest.fixture
def wording(gpu_check):
    return importlib.import_module("gpu_summary")


@pytest.fixture
def made_up_card(gpu_check, monkeypatch):
    monkeypatch.setattr(gpu_check, "install_what_is_missing", lambda _: None)
    monkeypatch.setattr(gpu_check, "describe_machine", lambda: {"card": "made up", "nvcc": "0"})
    monkeypatch.setattr(gpu_check, "run_tests", lambda _: {"ok": True})


@pytest.mark.usefixtures("stand_in_gpu")
def test_it_refuses_the_stand_in(monkeypatch, tmp_path):
    monkeypatch.setenv("OUT", str(tmp_path))
    run = subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True)
    assert (run.returncode, run.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert run.stderr.startswith("gpu-check: results are recorded only from a real card")


def test_with_no_driver_it_installs_nothing(gpu_check, monkeypatch, capsys):
    load = ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", lambda name: load(f"/absent/{name}"))
    monkeypatch.setitem(sys.modules, "pycuda", None)
    monkeypatch.delattr(gpu_check, "run_python")
    assert gpu_check.main() == 2
    message = "gpu-check: no GPU here: the NVIDIA driver (libcuda.so.1) was not found\n"
    assert capsys.readouterr() == ("", message)


@pytest.mark.usefixtures("stand_in_gpu")
def test_skipped_tests_do_not_pass(gpu_check, monkeypatch):
    monkeypatch.setenv("STAND_IN_TROUBLE", "no-card")
    tests = gpu_check.run_tests(time.monotonic() + 60)
    assert (tests["ok"], tests["passed"]) == (False, 0)
    assert "test_a_strided_read_is_slower[real_gpu]" in tests["not_passed"]


def test_a_command_is_ended_at_the_deadline(gpu_check):
    assert gpu_check.run_python(["-c", "while True: pass"], time.monotonic() + 0.1) == (None, "")


@pytest.mark.parametrize(
    ("result", "status", "line"),
    [
        (
            {"verdict": "equivalent", "timing": TIMING | {"words": "faster"}},
            0,
            "copy k equivalent 2.00x (1.90 to 2.10), 4.0000 ms to 2.0000 ms: faster",
        ),
        ({"verdict": "equivalent", "timing": None}, 1, "copy k equivalent"),
        ({"verdict": "different", "timing": None}, 1, "copy k different"),
        (None, 1, "copy no results, and exit status 0"),
    ],
)
@pytest.mark.usefixtures("made_up_card")
def test_the_results_file(gpu_check, project, monkeypatch, capsys, result, status, line):
    root = project({"fixtures/verify/copy/candidate.cu": ""})
    output = json.dumps({"results": [{"kernel": "k"} | result]}) if result else ""
    monkeypatch.setattr(gpu_check, "ROOT", root)
    monkeypatch.setattr(gpu_check, "run_python", lambda *_: (0, output))
    assert gpu_check.main() == status
    written = json.loads((root / "out" / "gpu-check.json").read_text())
    assert (written["card"], written["passed"]) == ("made up", status == 0)
    assert line in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("winner", "speedups", "wins"),
    [
        ("a", [2.0, 1.5], True),
        ("a", [2.0, 2.03], True),
        ("a", [2.0, 2.5], False),
        ("a", [0.9, 0.8], False),
        (None, [1.01, 0.8], True),
        (None, [1.2, 0.8], False),
        ("a", [2.0, None], False),
    ],
)
def test_whether_the_predicted_winner_wins(wording, winner, speedups, wins):
    judged = runpy.run_path(SCRIPT.with_name("predictions.py"))["judged"]
    result = KernelOptimization("k", winner=winner and Candidate(winner, 2, None))
    candidates = [{"spec": "a", "predicted": 2, "measured": each} for each in speedups]
    lines = list(wording.of_predictions([{"fixture": "f"} | judged(result, candidates)]))
    assert lines[-1] == f"The predicted winner really wins for {wins:d} of 1 kernels."
    assert f"predicted 2.00x, measured {speedups[0]:.2f}x: a" in lines[0]


def test_tunings_are_recorded(gpu_check, wording, monkeypatch):
    output = json.dumps({"winner": "unroll", "timing": TIMING})
    monkeypatch.setattr(gpu_check, "run_python", lambda *_: (0, output))
    [row] = gpu_check.run_tuning(Path("a.cu"), 0)
    assert wording.of_tuning(row).endswith("tune gains 2.00x (1.90 to 2.10): unroll")
    monkeypatch.setattr(gpu_check, "run_python", lambda *_: (None, ""))
    assert gpu_check.run_tuning(Path("a.cu"), 0)[0]["ok"] is False


@pytest.mark.parametrize(("selector", "words"), [(10.2, "+2.0% over a"), (11, "MISSES 4%")])
def test_a_selector_is_held_against_the_best_fixed_variant(wording, selector, words):
    script = runpy.run_path(SCRIPT.with_name("dispatch_overhead.py"))
    times = {"the original": 20, "a": 10, "the selector": selector}
    runs = {name: script["Run"]("digest", 100, each, "") for name, each in times.items()}
    assert words in wording.of_selector({"fixture": "f"} | script["judged"]([runs]))
    runs["a"] = runs["a"]._replace(output="another digest")
    assert wording.of_selector({"fixture": "f"} | script["judged"]([runs])).endswith("different")


@pytest.mark.usefixtures("made_up_card")
def test_studies_take_turns_and_say_what_was_not_reached(gpu_check, project, monkeypatch, capsys):
    names = "optimize/a", "optimize/b", "dispatch/c", "dispatch/d"
    monkeypatch.setattr(gpu_check, "ROOT", project({f"fixtures/{each}.cu": "" for each in names}))
    commands, seconds_each = [], (gpu_check.SECONDS - gpu_check.SECONDS_A_STUDY) / 2.5
    clock = SimpleNamespace(monotonic=lambda: seconds_each * len(commands))
    monkeypatch.setattr(gpu_check, "time", clock)
    monkeypatch.setattr(gpu_check, "run_python", lambda words, _: commands.append(words) or (1, ""))
    assert gpu_check.main(["tunings", "selectors"]) == 1
    assert [Path(x).stem for words in commands for x in words if x.endswith(".cu")] == list("acb")
    assert "left for d; run `make gpu-check PARTS=selectors`" in capsys.readouterr().out
    assert gpu_check.main(["tuning"]) == 2
    assert "there is no part `tuning`" in capsys.readouterr().err
