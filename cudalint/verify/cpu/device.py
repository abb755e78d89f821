"""The CPU as a `Device`."""

import mmap
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from cudalint.verify.cpu.build import Binary, build
from cudalint.verify.cpu.child import memory_file, run_child
from cudalint.verify.cpu.elf import Elf
from cudalint.verify.cpu.image import Variable
from cudalint.verify.cpu.plan import Extent, launch_plan
from cudalint.verify.cpu.toolchain import Toolchain
from cudalint.verify.device import (
    Buffer,
    BuildError,
    Bytes,
    Fault,
    Launch,
    Limits,
    Outcome,
    Program,
)

_POINTER_BYTES = 8


class CpuDevice:
    name: Literal["cpu", "gpu"] = "cpu"

    def __init__(self, compute_capability: int = 90, *, portable_fibers: bool = False) -> None:
        """`portable_fibers` uses ucontext, as processors other than x86-64 always do."""
        self._toolchain = Toolchain(portable_fibers=portable_fibers)
        self._folder = tempfile.TemporaryDirectory(prefix="cudalint-")
        self.compute_capability = compute_capability
        self.description = self._toolchain.version

    def build(self, program: Program) -> "CpuExecutable":
        folder = Path(tempfile.mkdtemp(dir=self._folder.name)).resolve()
        source = folder / "kernel.cu"
        source.write_bytes(program.text + _entry(program))
        options = [f"-I{os.path.abspath(each)}" for each in program.include_folders]
        binary = build(
            self._toolchain,
            source,
            folder,
            self.compute_capability,
            options,
            counts_branches=program.counts_branches,
        )
        return CpuExecutable(binary, program.variables)

    def __enter__(self) -> "CpuDevice":
        return self

    def __exit__(self, *exception: object) -> None:
        self._folder.cleanup()


class CpuExecutable:
    def __init__(self, binary: Binary, variable_names: Sequence[str]) -> None:
        self._binary = binary
        elf = Elf(binary.path)
        tables = {each.name: each.address for each in elf.data_symbols()}
        (sizes,) = elf.words(tables["cudalint_parameter_sizes"], 1)
        self._parameter_sizes = elf.words(sizes, 1 + elf.words(sizes, 1)[0])[1:]
        addresses = elf.words(tables["cudalint_variables"], len(variable_names))
        by_address = {each.address: each for each in binary.variables}
        self._variables: dict[str, Variable] = {}
        for name, address in zip(variable_names, addresses, strict=True):
            if address not in by_address:
                raise BuildError(f"`{name}` is not a variable in device memory")
            self._variables[name] = by_address[address]

    def run(self, launch: Launch, limits: Limits) -> Outcome:
        if mistake := self._mistake_in(launch):
            return Outcome(faults=(Fault("launch", mistake),))
        extents = self._lay_out(launch.buffers)
        with memory_file() as file:
            _write_buffers(file, launch.buffers, extents)
            ending = run_child(
                self._binary,
                limits,
                launch_plan=launch_plan(launch, file.fileno(), extents),
                buffers=[each.name for each in launch.buffers],
                inherited_files=[file.fileno()],
            )
            report, faults = ending.report, ending.report.faults
            if ending.status and all(each.kind == "race" for each in faults):
                faults += (Fault("crash", f"the process exited with status {ending.status}"),)
            buffers = {} if ending.status else _read_buffers(file, launch.buffers, extents)
        return Outcome(buffers, faults, report.counts, report.counts_by_place, report.usage)

    def _mistake_in(self, launch: Launch) -> str | None:
        sizes = tuple(len(each.data) for each in launch.parameters)
        if sizes != self._parameter_sizes:
            return f"the parameters have {list(self._parameter_sizes)} bytes, not {list(sizes)}"
        for buffer in launch.buffers:
            if not buffer.is_variable:
                continue
            variable = self._variables.get(buffer.name)
            if variable is None:
                return f"`{buffer.name}` is not among the program's variables"
            if buffer.data is not None and buffer.data.nbytes != variable.size:
                return f"`{buffer.name}` has {variable.size} bytes, not {buffer.data.nbytes}"
        return None

    def _lay_out(self, buffers: Sequence[Buffer]) -> list[Extent]:
        extents, offset = [], 0
        for buffer in buffers:
            if buffer.is_variable:
                variable = self._variables[buffer.name]
                extents.append(Extent(offset, variable.size, variable.address))
            else:
                extents.append(Extent(offset, 0 if buffer.data is None else buffer.data.nbytes))
            offset += -(-extents[-1].size // mmap.PAGESIZE) * mmap.PAGESIZE
        return extents


def _entry(program: Program) -> bytes:
    variables = "".join(f"__builtin_addressof({name}), " for name in program.variables)
    return (
        f"\n\n#define CUDALINT_KERNEL {' '.join(program.kernel.splitlines())}\n"
        f"#define CUDALINT_VARIABLES {variables}\n"
        "#include <cudalint/entry.h>\n"
    ).encode()


def _write_buffers(file: BinaryIO, buffers: Sequence[Buffer], extents: Sequence[Extent]) -> None:
    # An empty file cannot be mapped.
    file.truncate(max((each.offset + each.size for each in extents), default=0) or 1)
    for buffer, extent in zip(buffers, extents, strict=True):
        if buffer.data is not None:
            file.seek(extent.offset)
            file.write(np.ascontiguousarray(buffer.data).data)
    file.flush()


def _read_buffers(
    file: BinaryIO, buffers: Sequence[Buffer], extents: Sequence[Extent]
) -> Mapping[str, Bytes]:
    memory = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
    results = {}
    for buffer, extent in zip(buffers, extents, strict=True):
        results[buffer.name] = data = memory[extent.offset : extent.offset + extent.size]
        for address in buffer.addresses:
            data[address.at : address.at + _POINTER_BYTES] = 0
    return results
