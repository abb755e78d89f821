"""The command's whole GPU path, over the stand-in for the driver. Its times are made up."""

import json
from pathlib import Path

import pytest
from stand_in import stand_in_gpu  # noqa: F401

pytestmark = pytest.mark.usefixtures("stand_in_gpu")

PAIR = Path(__file__).parent.parent / "fixtures" / "verify" / "transpose"
SLOW, FAST = PAIR / "original.cu", PAIR / "candidate.cu"


def test_a_speedup_is_reported_at_a_larger_size(command):
    status, output, _ = command(
        "verify", SLOW, "--against", FAST, "--min-speedup", 1.5, "--format", "json"
    )
    [result] = json.loads(output)["results"]
    assert (status, result["device"], result["timing"]["words"]) == (0, "gpu", "faster")
    assert result["timing"]["low"] <= result["speedup"] <= result["timing"]["high"]
    first, *_, timed = (run["arguments"]["width"] for run in result["runs"])
    assert timed > first


def test_min_speedup_is_a_gate(command):
    status, output, _ = command("verify", FAST, "--against", SLOW, "--min-speedup", 1)
    assert status == 1
    assert "equivalent on the GPU" in output
    assert "  slower: 0." in output
    assert "short of --min-speedup" in output


def test_a_wrong_candidate_is_not_timed(project, command):
    project({"b.cu": FAST.read_text().replace("y + k < width", "y + k < width - 1")})
    status, output, _ = command("verify", SLOW, "--against", "b.cu", "--format", "json")
    [result] = json.loads(output)["results"]
    assert (status, result["verdict"], result["speedup"]) == (1, "different", None)
