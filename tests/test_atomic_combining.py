"""`atomic-contention` reports an update of one address exactly when nvcc does not combine it."""

import subprocess
from itertools import product
from pathlib import Path

import pytest

import cudalint
from cudalint.verify.cpu.elf import Elf
from cudalint.verify.nvcc import find_nvcc

WIDE = "unsigned long long"
UPDATES = [
    *(("Add", type) for type in ("int", WIDE, "float", "double")),
    *product(("Min", "Max", "And", "Or", "Xor"), ("int", WIDE)),
    *product(("Sub", "Inc", "Dec", "Exch", "Add_block"), ("unsigned",)),
]
ADDRESSES = ("out", "out + blockIdx.x", "out + threadIdx.x / 32", "&word")
OPERANDS = ("n", "x[threadIdx.x]")
USES = ("", "x[threadIdx.x] = ")
INSTRUCTION_BYTES = 16
VOTES = {0x806, 0x886}
"""The opcodes of VOTE and VOTEU, by which the lanes of a combined update choose their leader."""


def votes(code):
    starts = range(0, len(code), INSTRUCTION_BYTES)
    return any(int.from_bytes(code[at : at + 2], "little") & 0xFFF in VOTES for at in starts)


@pytest.mark.skipif(not find_nvcc(), reason="nvcc is not installed")
def test_it_reports_what_nvcc_does_not_combine(project):
    kernels = {
        f"k{number:03}": f"({type}* out, {type}* x, {type} n) {{ __shared__ {type} word; "
        f"{use}atomic{name}({address}, {operand}); __syncthreads(); *x = word; }}"
        for number, ((name, type), address, operand, use) in enumerate(
            product(UPDATES, ADDRESSES, OPERANDS, USES)
        )
    }
    project({"a.cu": "".join(f"__global__ void {name}{rest}\n" for name, rest in kernels.items())})
    subprocess.run(
        [find_nvcc(), "-cubin", "-arch=sm_90", "-w", "-o", "a.cubin", "a.cu"], check=True
    )
    cubin = Elf(Path("a.cubin"))
    report = cudalint.check("a.cu", select=["atomic-contention"], block=256)

    reported = {kernels[each.kernel] for each in report.diagnostics}
    assert reported == {
        text
        for name, text in kernels.items()
        if not any(map(votes, cubin.contents_of_sections(f".text._Z4{name}")))
    }
