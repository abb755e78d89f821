"""The harness notices each kind of wrong result, and blames only the program that has it."""

import pytest
from rewriting.batches import nvcc_errors, run_on_cpu
from rewriting.programs import FIXTURES, Program, read_program

from cudalint.verify.nvcc import find_nvcc

ORIGINAL = read_program(FIXTURES / "several_files")


def spoiled(file, old, new):
    return Program({**ORIGINAL.files, file: ORIGINAL.files[file].replace(old, new)})


BAD_KERNEL = spoiled("scale.cu", "*= factor", "*= undeclared")
BAD_LAUNCH = spoiled("pipeline.cu", "1.1f", "1.1f, 2")


def test_the_cpu_device_finds_each_mistake():
    mistakes = [
        (spoiled("scale.cu", "*= factor", "*= factor * 1.0000001f"), "printed `scale "),
        (spoiled("scale.cu", "i < n", "i <= n"), "out-of-bounds at scale.cu:9"),
        (spoiled("scale.cuh", "values[i]", "values[0]"), "race at scale.cuh:10"),
        (BAD_KERNEL, "CPU build: "),
        (spoiled("scale.cu", "float factor", "float factor, int blocks"), "CPU build: "),
    ]
    expected, *runs, last = run_on_cpu([ORIGINAL, *(each for each, _ in mistakes), ORIGINAL])
    assert last.difference_from(expected) is None
    for run, (_, start) in zip(runs, mistakes, strict=True):
        assert run.difference_from(expected).startswith(start)


@pytest.mark.skipif(find_nvcc() is None, reason="nvcc is not installed")
def test_nvcc_finds_errors_in_device_and_host_code():
    errors = nvcc_errors([BAD_KERNEL, ORIGINAL, BAD_LAUNCH], syntax_only=True)
    assert [error is not None for error in errors] == [True, False, True]
