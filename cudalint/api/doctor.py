"""What cudalint finds on this machine."""

import platform
from collections.abc import Callable
from importlib.metadata import version
from typing import NamedTuple

from cudalint.errors import CudalintError
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Device
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.nvcc import nvcc_version, require_nvcc


class Tool(NamedTuple):
    name: str
    needed_for: str
    is_found: bool
    detail: str
    """What was found, or else what to install."""


def doctor() -> list[Tool]:
    return [
        _probe("Python", "everything", platform.python_version),
        _probe("libclang", "everything", lambda: version("libclang")),
        _probe("C++ compiler", "verify on the CPU", lambda: _described(CpuDevice)),
        _probe("nvcc", "registers, and verify on a GPU", lambda: nvcc_version(require_nvcc())),
        _probe("GPU", "timing", lambda: _described(GpuDevice)),
    ]


def _described(open_device: Callable[[], Device]) -> str:
    with open_device() as device:
        return device.description


def _probe(name: str, needed_for: str, find: Callable[[], str]) -> Tool:
    try:
        return Tool(name, needed_for, True, find())
    except CudalintError as error:
        return Tool(name, needed_for, False, str(error))
