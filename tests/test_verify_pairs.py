"""Each pair in `fixtures/verify` is equivalent, but not with any of its seeded faults."""

import shutil
import tomllib
from pathlib import Path

import pytest

from cudalint.api.verifying import verify

PAIRS = Path(__file__).parent.parent / "fixtures" / "verify"
FAULTS = tomllib.loads((PAIRS / "faults.toml").read_text())


def result_for(pair, folder, old="", new=""):
    shutil.copytree(PAIRS / pair, folder, dirs_exist_ok=True)
    candidate = folder / "candidate.cu"
    text = candidate.read_text()
    assert old in text
    candidate.write_text(text.replace(old, new, 1))
    options = {"device": "cpu", "with_resources": False, "timeout": 5}
    [result] = verify(folder / "original.cu", against=candidate, **options).results
    return result


@pytest.mark.parametrize("pair", FAULTS)
def test_the_pair_is_equivalent_in_every_run(pair, tmp_path):
    result = result_for(pair, tmp_path)
    assert {run.verdict for run in result.runs} == {"equivalent"}, result
    assert (result.verdict, result.speedup) == ("equivalent", None)


@pytest.mark.parametrize(
    ("pair", "fault"), [(p, f) for p, faults in FAULTS.items() for f in faults]
)
def test_a_seeded_fault_is_found(pair, fault, tmp_path):
    result = result_for(pair, tmp_path, *FAULTS[pair][fault])
    assert result.verdict in ("different", "faulty"), result
