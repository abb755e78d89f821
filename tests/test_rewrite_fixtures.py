"""Every rewrite, on every kernel of every fixture, is refused or leaves the program's output alone.

Comments in the fixtures say which must apply and which must be refused, as `rewriting.expectations`
describes. A new rewrite joins by adding a spec to `STANDARD`.
"""

from itertools import zip_longest

import pytest
from rewriting.batches import nvcc_errors, run_on_cpu
from rewriting.expectations import Request, kernels_of
from rewriting.programs import DIGEST, FIXTURES, Program, Refused, read_program, rewritten

STANDARD = {
    "thread-level": ["coarsen", "coarsen:factor=4,stride=2"],
    "rows": ["coarsen:axis=y"],
    "block-level": ["coarsen:level=block,factor=3"],
    "unrolling": ["unroll:factor=3,style=source"],
    "automatic-unrolling": ["unroll"],
    "unmerging": ["unroll-unmerge:factor=2"],
    "staging": ["stage-shared"],
    "layout": ["swap-axes", "pad-shared"],
    "memory": ["promote-register", "add-restrict"],
    "indices": ["widen-index"],
    "branches": ["distribute-branch"],
    "chains": ["unroll:factor=2,style=source+coarsen"],
}
PROGRAMS = {path.stem: read_program(path) for path in sorted(FIXTURES.iterdir()) if path != DIGEST}
KERNELS = {name: kernels_of(program, STANDARD) for name, program in PROGRAMS.items()}
RUNNABLE = [name for name in PROGRAMS if "int main()" in "".join(PROGRAMS[name].files.values())]
REFUSALS = [
    pytest.param(name, kernel, spec, id=f"{name}-{kernel.name}-{spec}")
    for name in PROGRAMS
    for kernel in KERNELS[name]
    for spec in kernel.refuses
]


@pytest.mark.parametrize("fixture", RUNNABLE)
def test_rewrites_keep_the_output(fixture):
    original = PROGRAMS[fixture]
    variants, problems = variants_of(original, KERNELS[fixture])
    programs = list(variants.values())
    expected, *runs = run_on_cpu([original, *programs])
    assert expected.trouble is None
    assert "cudaSuccess" in expected.stdout
    assert "cudaError" not in expected.stdout
    for label, run, error in zip(variants, runs, nvcc_errors(programs), strict=True):
        if problem := error or run.difference_from(expected):
            problems.append(f"{problem}, after {label}")
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(("fixture", "kernel", "spec"), REFUSALS)
def test_a_refusal_names_its_line(fixture, kernel, spec):
    result = rewritten(PROGRAMS[fixture], kernel.file, kernel.name, spec)
    assert isinstance(result, Refused)
    assert (result.file, result.line) in kernel.refuses[spec], result.reason


def variants_of(original, kernels):
    """Programs by label, and the refusals that should not have been.

    To need few builds, each program has one rewrite in every kernel.
    """
    standard = [Request(spec) for specs in STANDARD.values() for spec in specs]
    requests = [dict.fromkeys([*standard, *kernel.applies]) for kernel in kernels]
    variants, problems = {}, []
    for one_for_each_kernel in zip_longest(*requests):
        program, applied = original, []
        for kernel, request in zip(kernels, one_for_each_kernel, strict=True):
            if request is None:
                continue
            spec = kernel.spec_for(request, program)
            result = rewritten(program, kernel.file, kernel.name, spec)
            if isinstance(result, Program):
                program = result
                applied.append(f"{spec} on {kernel.name}")
            elif request in kernel.applies:
                problems.append(f"{spec} on {kernel.name} was refused: {result}")
        if applied:
            variants["; ".join(applied)] = program
    return variants, problems
