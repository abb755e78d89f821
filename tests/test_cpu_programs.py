"""Whole programs, with their host code."""

from pathlib import Path

import pytest

from cudalint.verify.cpu import run_program
from cudalint.verify.device import BuildError, Limits

FIXTURES = Path(__file__).parent.parent / "fixtures" / "cpu"
PROGRAM = FIXTURES / "program.cu"


def run(choice):
    return run_program(
        PROGRAM, include_folders=[FIXTURES / "include"], defines=["FACTOR=3"], arguments=[choice]
    )


def located(faults):
    lines = PROGRAM.read_text().splitlines()
    assert {each.place.path for each in faults} == {str(PROGRAM)}
    return [(each.kind, lines[each.place.line - 1].strip()) for each in faults]


def test_launches_copies_and_errors():
    outcome = run("compute")
    assert outcome.stdout.splitlines() == [
        *("3.5 4 2", "cudaSuccess", "512 2 11 sm_90 8"),
        *("cudaErrorInvalidConfiguration", "cudaSuccess"),
        *("cudaErrorInvalidValue", "cudaSuccess", "cudaErrorInvalidValue"),
        *("cudaErrorInvalidValue", "7"),
    ]
    assert outcome.status == 3
    assert located(outcome.faults) == [
        ("launch", "cramped<<<1, 1025>>>(out);"),
        ("launch", "roomy<<<1, 1, 90000>>>(out);"),
        ("launch", "cramped<<<1, 1, 90000>>>(out);"),
        ("out-of-bounds", "cudaMemset(out, 0, 5);"),
    ]
    scaling = next(each for place, each in outcome.counts_by_place.items() if place.line == 14)
    assert (scaling.global_requests, scaling.sectors) == (2 * 2 * 4, 2 * 2 * 13)


def test_a_race_goes_on_and_a_host_pointer_ends_the_program():
    outcome = run("faults")
    assert outcome.stdout == "2\n"
    assert outcome.status not in (0, 3)
    assert located(outcome.faults) == [
        ("race", "__global__ void racy(int* out) { *out += 1; }"),
        ("out-of-bounds", "__global__ void cramped(int* out) { *out = 1; }"),
    ]


def test_memory_is_limited(project):
    project({"-greedy.cu": "int main() { for (;;) memset(malloc(1 << 20), 1, 1 << 20); }"})
    (fault,) = run_program("-greedy.cu", limits=Limits(memory_bytes=100 << 20)).faults
    assert (fault.kind, fault.message) == ("crash", "the run needed more memory than its limit")


def test_a_missing_header_is_a_build_error(project):
    project({"main.cu": '\n#include "absent.h"\n'})
    with pytest.raises(BuildError, match=r"^main\.cu:2: absent\.h: "):
        run_program("main.cu")
