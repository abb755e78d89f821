"""Broken code never costs a traceback or a hang. `benchmarks/mutations.py` tries more."""

from generated.mutations import failures, mutated

import cudalint


def test_mutated_fixtures_are_checked_to_the_end():
    assert failures(range(40), jobs=1) == []


def test_a_goto_with_no_label_is_one_lost_statement(project):
    project({"a.cu": "__global__ void k(float* a) { if (*a) goto done; *a = 0: done; }"})
    assert [each.status for each in cudalint.check().kernels] == ["partial"]


def test_the_opening_statement_of_a_switch_is_not_dropped_silently(project):
    kernel = "__global__ void {}(int* a) {{ switch ({}) {{ case 0: *a = 1; }} }}\n"
    project({"a.cu": kernel.format("lost", "a[1] = 2; *a") + kernel.format("plain", "/* ; */ *a")})
    assert [each.status for each in cudalint.check().kernels] == ["partial", "analyzed"]


def test_a_seed_decides_the_mutation():
    path, data = mutated(1)
    assert mutated(1) == (path, data)
    assert data != path.read_bytes()
