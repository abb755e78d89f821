"""What coarsening must do beyond keeping the output."""

import re

import pytest
from rewriting.programs import FIXTURES, read_program, rewritten

from cudalint.verify.cpu import run_program


def global_requests(program, folder, kernel):
    """Those made between the kernel's first line and its closing brace."""
    program.write(folder)
    ((name, text),) = program.files.items()
    found = re.search(rf"void {kernel}\(.*?^}}", text, re.DOTALL | re.MULTILINE)
    first, last = (text.count("\n", 0, offset) + 1 for offset in found.span())
    by_place = run_program(folder / name).counts_by_place
    return sum(each.global_requests for at, each in by_place.items() if first <= at.line <= last)


@pytest.mark.parametrize(
    ("kernel", "spec"),
    [
        ("product", "coarsen:factor=4,axis=y"),
        ("product", "coarsen:factor=5,level=block"),
        ("attract", "coarsen:factor=4,level=block"),
    ],
)
def test_uniform_loads_under_a_guard_are_made_once(kernel, spec, tmp_path):
    original = read_program(FIXTURES / "guards.cu")
    coarsened = rewritten(original, "guards.cu", kernel, spec)
    before = global_requests(original, tmp_path / "before", kernel)
    assert 0 < global_requests(coarsened, tmp_path / "after", kernel) <= 0.7 * before


@pytest.mark.parametrize(
    "kernel", ["constructed", "deduced", "named_like_a_field", "through_calls"]
)
def test_the_way_that_a_variable_is_declared_does_not_stop_sharing(kernel):
    original = read_program(FIXTURES / "declarations.cu")
    coarsened = rewritten(original, "declarations.cu", kernel, "coarsen:factor=4")
    text = re.search(rf"void {kernel}\(.*?^}}", coarsened.files["declarations.cu"], re.S | re.M)[0]
    assert re.search(r"^  for \(int j = 0; j < n; \+\+j\) \{\n    const auto \w+_value", text, re.M)


@pytest.mark.parametrize(
    ("spec", "bound"), [("coarsen:factor=4", 32), ("coarsen:level=block", 128)]
)
def test_launch_bounds_follow_the_block(spec, bound):
    result = rewritten(read_program(FIXTURES / "launches.cu"), "launches.cu", "bounded", spec)
    spellings = re.findall(r"__launch_bounds__\((\d+)(?: / (\d+))?\)", result.files["launches.cu"])
    assert [int(threads) // int(factor or 1) for threads, factor in spellings] == [bound, bound]
