"""`local-array` against ptxas, whose stack frame says where an array is kept."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.verify.nvcc import find_nvcc

FIXTURE = Path(__file__).parent.parent / "fixtures" / "rules" / "local_array.cu"


def findings(path):
    return {each.kernel: each for each in cudalint.check(path, select=["local-array"]).diagnostics}


def stack_frames(path):
    command = [find_nvcc(), "-cubin", "-arch=sm_90", "-Xptxas", "-v", "-o", f"{path}.cubin", path]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    found = re.findall(r"properties for _Z(\d+)(\w+)\s+(\d+) bytes stack", log)
    return {name[: int(length)]: int(size) for length, name, size in found}


@pytest.mark.skipif(not find_nvcc(), reason="nvcc is not installed")
def test_what_is_reported_is_on_the_stack_until_it_is_fixed(tmp_path):
    path = shutil.copy(FIXTURE, tmp_path)
    found, before = findings(path), stack_frames(path)
    assert set(found) == {name for name, size in before.items() if size}

    fixable = [name for name, each in found.items() if each.fixes]
    assert fixable == ["held", "heavy"]
    for name in reversed(fixable):
        rewrite(path, kernel=name, apply=found[name].fixes[0].spec, write=True)
    assert set(findings(path)) == set(found) - set(fixable)
    after = stack_frames(path)
    assert all(before[name] - after[name] >= found[name].metrics["bytes"] for name in fixable)


def test_a_loop_is_not_reported_by_unroll_opportunity_too(project):
    search = """__global__ void k(const int* in, int* out, int key) {{
        int own[128];
        for (int i = 0; i < 128; ++i) own[i] = in[i];
        int low = 0, high = 128;
        while (low < high) {{
            int middle = (low + high) / 2;
            if ({}[middle] < key) low = middle + 1;
            else high = middle;
        }}
        out[0] = low;
    }}"""
    project({"a.cu": search.format("own"), "b.cu": search.format("in")})
    report = cudalint.check(select=["local-array", "unroll-opportunity"])
    found = [(each.path, each.rule) for each in report.diagnostics]
    assert found == [("a.cu", "local-array"), ("b.cu", "unroll-opportunity")]
