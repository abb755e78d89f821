"""The GPU device. Only its child process imports pycuda."""

from cudalint.verify.gpu.device import GpuDevice

__all__ = ["GpuDevice"]
