"""Random index expressions cost what evaluating them lane by lane says that they do."""

import random
from collections import Counter

import pytest

import cudalint

TYPES = {"char": 1, "short": 2, "float": 4, "double": 8, "float4": 16}
BLOCKS = [(32, 1), (16, 2), (8, 4)]
KERNELS = 60


def random_index(chance, depth=3):
    """Never negative, so it means the same in C and in Python."""
    if depth == 0:
        return chance.choice(["x", "x", "y"])
    inner = random_index(chance, depth - 1)
    if chance.random() < 0.4:
        return f"({inner} {chance.choice('+^|')} {random_index(chance, depth - 1)})"
    operator = chance.choice(["*", "*", "*", "/", "%", "&", "^", "<<", ">>"])
    return f"({inner} {operator} {chance.randint(1, 4 if len(operator) == 2 else 40)})"


def random_cases(seed):
    chance = random.Random(seed)
    for _ in range(KERNELS):
        index, element = random_index(chance), chance.choice(list(TYPES))
        width, height = chance.choice(BLOCKS)
        lanes = [{"x": x, "y": y} for y in range(height) for x in range(width)]
        addresses = [eval(index.replace("/", "//"), lane) * TYPES[element] for lane in lanes]
        yield index, element, (width, height), addresses


def metrics_by_case(project, cases, access):
    kernels = [
        f"__global__ void k{n}({element}* a) {{ __shared__ {element} s[64]; "
        f"int x = threadIdx.x, y = threadIdx.y; {access.format(index)}; }} "
        f"void launch{n}() {{ k{n}<<<9, dim3{block}>>>(0); }}"
        for n, (index, element, block, _) in enumerate(cases)
    ]
    project({"a.cu": "\n".join(kernels)})
    return {each.line - 1: each.metrics for each in cudalint.check("a.cu").diagnostics}


@pytest.mark.parametrize("seed", range(3))
def test_ways(project, seed):
    cases = list(random_cases(seed))
    expected = {}
    for n, (_, element, _, addresses) in enumerate(cases):
        together = min(32, 128 // TYPES[element])
        phases = [
            {each // 4 for each in addresses[at : at + together]} for at in range(0, 32, together)
        ]
        ways = max(max(Counter(word % 32 for word in words).values()) for words in phases)
        if ways > 1:
            expected[n] = {"ways": ways}
    assert len(expected) > KERNELS / 6
    assert metrics_by_case(project, cases, "a[0] = s[{}]") == expected


@pytest.mark.parametrize("seed", range(3))
def test_sectors(project, seed):
    cases = list(random_cases(seed))
    found = metrics_by_case(project, cases, "a[blockIdx.x * 4096 + {}] = s[0]")
    assert len(found) > KERNELS / 6
    for n, (_, element, _, addresses) in enumerate(cases):
        origin = min(addresses) // 4 * 4
        used = len({(each - origin) // 32 for each in addresses})
        ideal = -(-len(set(addresses)) * TYPES[element] // 32)
        if n in found or used >= max(2 * ideal, 5):
            assert found.get(n) == {"sectors": used, "ideal_sectors": ideal}, cases[n]
