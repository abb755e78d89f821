"""Broken code never costs a traceback or a hang. `benchmarks/mutations.py` tries more."""

from generated.mutations import failures, mutated


def test_mutated_fixtures_are_checked_to_the_end():
    assert failures(range(40), jobs=1) == []


def test_a_seed_decides_the_mutation():
    path, data = mutated(1)
    assert mutated(1) == (path, data)
    assert data != path.read_bytes()
