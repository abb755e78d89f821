import math
import random
import subprocess

import device_kernels as kernels
import pytest

from cudalint.analysis.architectures import ARCHITECTURES
from cudalint.errors import CudalintError
from cudalint.verify.nvcc import find_nvcc
from cudalint.verify.resources import occupancy, resources

needs_nvcc = pytest.mark.skipif(find_nvcc() is None, reason="nvcc is not installed")


@pytest.mark.parametrize(
    ("name", "block", "registers", "shared_bytes", "expected"),
    [
        ("sm_90", (256, 1, 1), 32, 0, 1),
        ("sm_90", (256, 1, 1), 33, 0, 0.75),
        ("sm_90", (32, 1, 1), 16, 0, 0.5),
        ("sm_90", (16, 16, 1), 32, 48 * 1024, 0.5),
        ("sm_90", (1024, 1, 1), 65, 0, 0),
        ("sm_90", (64, 32, 1), 16, 0, 0),
        ("sm_86", (1024, 1, 1), 32, 0, 2 / 3),
        ("sm_86", (128, 1, 1), 32, 100 * 1024, 0),
        ("sm_75", (128, 1, 1), 32, 32 * 1024, 0.25),
    ],
)
def test_occupancy(name, block, registers, shared_bytes, expected):
    assert occupancy(ARCHITECTURES[name], block, registers, shared_bytes) == expected


@needs_nvcc
def test_occupancy_agrees_with_the_toolkits_calculator(tmp_path):
    calculator = tmp_path / "calculator"
    source = kernels.HERE / "occupancy.cpp"
    subprocess.run([find_nvcc(), "-cudart=none", "-o", calculator, source], check=True)
    known = subprocess.check_output([find_nvcc(), "--list-gpu-code"], text=True).split()
    generator = random.Random(0)
    cases = [
        (
            architecture,
            generator.randint(1, generator.choice([64, 1024])),
            generator.randint(0, generator.choice([40, 255])),
            generator.randint(0, generator.choice([0, 9000, 240000])),
            generator.choice([0, 1, 2, 3, 16]),
        )
        for name, architecture in ARCHITECTURES.items()
        if name in known
        for _ in range(1000)
    ]
    lines = "\n".join(" ".join(map(str, [*card[:3], *kernel])) for card, *kernel in cases)
    answers = subprocess.check_output([calculator], input=lines, text=True).split()
    for (card, threads, *kernel), blocks in zip(cases, answers, strict=True):
        resident = int(blocks) * math.ceil(threads / 32) * 32
        expected = resident / card.threads_per_multiprocessor
        assert occupancy(card, (threads, 1, 1), *kernel) == expected, (card, threads, kernel)


@needs_nvcc
def test_a_hungry_kernel_is_limited_by_registers():
    used = resources(kernels.program("hungry"), 90, (256, 1, 1), 500)
    assert 64 < used.registers <= 255
    assert (used.spill_bytes, used.stack_bytes, used.shared_bytes) == (0, 0, 12500)
    assert used.occupancy == 65536 // (256 * 8 * math.ceil(used.registers / 8)) / 8


@needs_nvcc
def test_the_users_flags_can_make_it_spill():
    squeezed = kernels.program("hungry", flags=("-maxrregcount=32",))
    used = resources(squeezed, 90, (256, 1, 1), 0)
    assert (used.registers, used.occupancy) == (32, 1)
    assert min(used.spill_bytes, used.stack_bytes) >= 32 * 4


def test_an_unknown_architecture_is_named():
    with pytest.raises(CudalintError, match="unknown architecture `sm_35`"):
        resources(kernels.SCALE, 35, (32, 1, 1), 0)
