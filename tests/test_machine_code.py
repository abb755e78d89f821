"""A performance rule is worth heeding: nvcc does not already do what it asks.

`fixtures/near_misses/` has, for each rule, kernels that look as if it should report them. Each
`NAME` has a twin, `NAME_fixed`, that takes the rule's advice and gains nothing.
"""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from test_manual import examples

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.rules import RULE_NAMES
from cudalint.verify.cpu.elf import Elf
from cudalint.verify.nvcc import find_nvcc

NEAR_MISSES = Path(__file__).parent.parent / "fixtures" / "near_misses"
OF_CORRECTNESS = {
    *("divergent-barrier", "shared-race", "missing-syncwarp", "invalid-launch", "index-overflow"),
}
OF_THE_LAUNCH = {"partial-warp"}
NOT_OF_SPEED = {*OF_CORRECTNESS, *OF_THE_LAUNCH, "unused-suppression"}
OF_MACHINE_CODE = [name for name in RULE_NAMES if name not in NOT_OF_SPEED]

pytestmark = pytest.mark.skipif(not find_nvcc(), reason="nvcc is not installed")


def compiled(path):
    cubin = Path(path).with_suffix(".cubin")
    subprocess.run([find_nvcc(), "-cubin", "-arch=sm_90", "-w", "-o", cubin, path], check=True)
    return Elf(cubin)


@pytest.mark.parametrize("rule", OF_MACHINE_CODE)
def test_fixing_the_example_changes_its_machine_code(project, rule):
    example, remedy = examples(rule)
    project({"example.cu": example})
    specs = {fix.spec for each in cudalint.check(select=[rule]).diagnostics for fix in each.fixes}
    fixed = {remedy, *(rewrite("example.cu", apply=s).changes[0].after.decode() for s in specs)}
    before = compiled("example.cu").contents_of_sections(".text.")
    for text in fixed:
        project({"fixed.cu": text})
        assert compiled("fixed.cu").contents_of_sections(".text.") != before, text


@pytest.mark.parametrize("fixture", sorted(NEAR_MISSES.glob("*.cu")), ids=lambda path: path.stem)
def test_fixing_a_near_miss_changes_nothing(fixture, tmp_path):
    path = shutil.copy(fixture, tmp_path)
    report = cudalint.check(path, select=[fixture.stem.replace("_", "-")])
    assert report.diagnostics == ()
    assert {each.status for each in report.kernels} == {"analyzed"}

    code = compiled(path)

    def instructions(name):
        [found] = code.contents_of_sections(f".text._Z{len(name)}{name}")
        return found

    names = re.findall(r"\b(\w+)_fixed\(", fixture.read_text())
    assert names
    assert [name for name in names if instructions(name) != instructions(f"{name}_fixed")] == []
