"""The `Device` that builds with nvcc and runs on the first visible card."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Literal, TypeVar

from cudalint.analysis.architectures import is_valid_block, is_valid_grid
from cudalint.errors import CudalintError
from cudalint.verify.device import Fault, Launch, Limits, MissingToolError, Outcome, Program
from cudalint.verify.gpu.child import Child
from cudalint.verify.gpu.messages import Enter, FaultError, Heat, Job, Request, Run, Side, Time
from cudalint.verify.gpu.parameters import Slot, parameter_slots
from cudalint.verify.nvcc import Cubin, compile_cubin, require_nvcc
from cudalint.verify.timing import Speedup

_Answer = TypeVar("_Answer")


class GpuDevice:
    name: Literal["cpu", "gpu"] = "gpu"

    def __init__(self) -> None:
        if find_spec("pycuda") is None:
            raise MissingToolError(
                "pycuda is not installed; run `pip install pycuda`, "
                "or `pip install '.[gpu]'` in a clone of cudalint"
            )
        self._nvcc = require_nvcc()
        self._lock = threading.Lock()
        self._child = Child()
        card = self._child.card
        self.description = f"{card.name} (sm_{card.compute_capability})"
        self.compute_capability = card.compute_capability
        self.multiprocessors = card.multiprocessors
        self.threads_to_fill = card.multiprocessors * card.threads_per_multiprocessor
        self.l2_bytes = card.l2_bytes

    def __enter__(self) -> "GpuDevice":
        return self

    def __exit__(self, *exception: object) -> None:
        self._child.stop()

    def build(self, program: Program) -> "GpuExecutable":
        return self._build(program, exact=True)

    def time(
        self, original: tuple[Program, Launch], candidate: tuple[Program, Launch], limits: Limits
    ) -> Speedup:
        """Built with the user's own flags. A side that faults is a `CudalintError`."""
        with ThreadPoolExecutor() as pool:
            first, second = pool.map(self._build, (original[0], candidate[0]))
        try:
            request = Time(
                first.job("original", original[1], limits),
                second.job("candidate", candidate[1], limits),
            )
            return self.ask(request, Speedup, limits)
        except FaultError as error:
            raise CudalintError(
                f"the {error.side} faulted while it was timed: {error.fault.message}"
            ) from None

    def build_to_time(self, program: Program) -> "GpuExecutable":
        """With the user's own flags."""
        return self._build(program)

    def enter(
        self, kernel: "GpuExecutable", launch: Launch, limits: Limits, *, is_first: bool
    ) -> int:
        """Its number in a race, which any other request ends. So does a `FaultError`."""
        job = kernel.job("kernel", launch if is_first else replace(launch, buffers=()), limits)
        return self.ask(Enter(job, is_first), int, limits)

    def heat(self, entrants: Sequence[int], limits: Limits) -> list[float]:
        """One run of each, in milliseconds."""
        times: list[float] = self.ask(Heat(tuple(entrants)), list, limits)
        return times

    def ask(self, request: Request, kind: type[_Answer], limits: Limits) -> _Answer:
        with self._lock:
            if self._child.is_stopped:
                self._child = Child()
            return self._child.ask(request, kind, limits.seconds)

    def _build(self, program: Program, exact: bool = False) -> "GpuExecutable":
        cubin = compile_cubin(self._nvcc, program, self.compute_capability, exact=exact)
        return GpuExecutable(self, program, cubin, parameter_slots(cubin.image, cubin.entry))


@dataclass(frozen=True)
class GpuExecutable:
    device: GpuDevice
    program: Program
    cubin: Cubin
    slots: tuple[Slot, ...]

    def run(self, launch: Launch, limits: Limits) -> Outcome:
        try:
            return self.device.ask(Run(self.job("kernel", launch, limits)), Outcome, limits)
        except FaultError as error:
            return Outcome(faults=(error.fault,))

    def job(self, side: Side, launch: Launch, limits: Limits) -> Job:
        held = sum(buffer.data.size for buffer in launch.buffers if buffer.data is not None)
        if held > limits.memory_bytes:
            raise CudalintError(
                f"the buffers take {held} bytes, and the limit is {limits.memory_bytes}"
            )
        if problem := self._problem_with(launch):
            raise FaultError(side, Fault("launch", problem))
        return Job(side, self.cubin, self.slots, launch)

    def _problem_with(self, launch: Launch) -> str | None:
        """The driver would say only `invalid argument`, or not notice."""
        if not is_valid_block(launch.block):
            return f"no GPU runs a block of {'x'.join(map(str, launch.block))} threads"
        if not is_valid_grid(launch.grid):
            return f"no GPU runs a grid of {'x'.join(map(str, launch.grid))} blocks"
        if launch.shared_bytes < 0:
            return f"a block cannot have {launch.shared_bytes} bytes of shared memory"
        expected = [slot.size for slot in self.slots]
        given = [len(parameter.data) for parameter in launch.parameters]
        if given != expected:
            return f"the kernel takes parameters of {expected} bytes, and was given {given}"
        for buffer in launch.buffers:
            if buffer.is_variable and buffer.name not in self.program.variables:
                return f"`{buffer.name}` is not among the program's variables"
        return None
