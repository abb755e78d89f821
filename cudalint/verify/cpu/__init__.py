"""Runs CUDA on the CPU, with every access checked and counted. See `docs/cpu-device.md`."""

from cudalint.verify.cpu.device import CpuDevice
from cudalint.verify.cpu.program import ProgramOutcome, run_program
from cudalint.verify.cpu.toolchain import find_compiler

__all__ = ["CpuDevice", "ProgramOutcome", "find_compiler", "run_program"]
