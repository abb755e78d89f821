"""The signatures are those of pycuda 2026.1's src/wrapper/wrap_cudadrv.cpp.

STAND_IN_TROUBLE may be `no-driver`, `no-toolkit`, `no-card`, `full`, `old-driver` or `segfault`.
"""

import atexit
import json
import math
import os
import signal

import numpy as np

from pycuda import _card
from pycuda._card import card, log
from pycuda._types import (
    Error,  # noqa: F401
    LaunchError,
    LogicError,
    RuntimeError,
    contiguous,
    device_attribute,
    exactly,
    function_attribute,
    unsigned,
)

_trouble = os.environ.get("STAND_IN_TROUBLE")
if _library := {"no-driver": "libcuda.so.1", "no-toolkit": "libcurand.so.10"}.get(_trouble):
    raise ImportError(f"{_library}: cannot open shared object file: No such file or directory")


def init(flags=0):
    unsigned(flags, 32)
    if _trouble == "no-card":
        raise RuntimeError("cuInit failed: no CUDA-capable device is detected")
    card.is_initialized = True


class Device:
    def __init__(self, ordinal, /):
        if not card.is_initialized:
            raise LogicError("cuDeviceGet failed: initialization error")
        if exactly(int, ordinal):
            raise LogicError("cuDeviceGet failed: invalid device ordinal")

    def name(self):
        return _card.NAME

    def compute_capability(self):
        return 9, 0

    def get_attribute(self, attribute, /):
        return {
            device_attribute.MULTIPROCESSOR_COUNT: _card.MULTIPROCESSORS,
            device_attribute.MAX_THREADS_PER_MULTIPROCESSOR: _card.THREADS_PER_MULTIPROCESSOR,
            device_attribute.L2_CACHE_SIZE: _card.L2_BYTES,
            device_attribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: _card.SHARED_BYTES_PER_BLOCK,
        }[exactly(device_attribute, attribute)]

    def make_context(self, flags=0):
        unsigned(flags, 32)
        card.has_context = True
        atexit.register(os.abort)  # "The context stack was not empty upon module cleanup."
        log("context", os.getpid())
        return Context()


class Context:
    @staticmethod
    def synchronize():
        card.enter("cuCtxSynchronize")
        card.wait("cuCtxSynchronize")


class DeviceAllocation:
    def __init__(self, size):
        self._address, self._data = card.allocate(size)

    def __int__(self):
        return self._address


def mem_alloc(size, /):
    card.enter("cuMemAlloc")
    if not unsigned(size):
        raise LogicError("cuMemAlloc failed: invalid argument")
    return DeviceAllocation(size)


def memcpy_htod(dest, src):
    source = contiguous(src)
    card.enter("cuMemcpyHtoD")
    card.wait("cuMemcpyHtoD")
    card.view("cuMemcpyHtoD", unsigned(dest), source.nbytes)[:] = np.frombuffer(source, np.uint8)
    card.is_cache_warm = True


def memcpy_dtoh(dest, src):
    target = contiguous(dest, writable=True)
    card.enter("cuMemcpyDtoH")
    card.wait("cuMemcpyDtoH")
    target[:] = card.view("cuMemcpyDtoH", unsigned(src), target.nbytes).data


def memcpy_dtod_async(dest, src, size, stream=None):
    exactly(type(None), stream)
    card.enter("cuMemcpyDtoDAsync")
    source = card.view("cuMemcpyDtoDAsync", unsigned(src), unsigned(size))
    card.view("cuMemcpyDtoDAsync", unsigned(dest), size)[:] = source
    card.queue_transfer(size)
    card.is_cache_warm = True


def memset_d32_async(dest, data, size, stream=None):
    """`size` is in words."""
    exactly(type(None), stream)
    card.enter("cuMemsetD32Async")
    target = card.view("cuMemsetD32Async", unsigned(dest), 4 * unsigned(size))
    target.view(np.uint32)[:] = unsigned(data, 32)
    card.queue_transfer(target.size)
    if target.size >= 2 * _card.L2_BYTES:
        card.is_cache_warm = False


def module_from_buffer(buffer, options=(), message_handler=None):
    image = bytes(contiguous(buffer))
    card.enter("cuModuleLoadDataEx")
    if _trouble == "old-driver" or not image.startswith(b"\x7fELF"):
        raise LogicError("cuModuleLoadDataEx failed: device kernel image is invalid - ")
    description = json.loads(image.rpartition(b"\0")[2])
    if description["arch"] not in ("sm_90", "sm_90a"):
        raise RuntimeError("cuModuleLoadDataEx failed: no kernel image is available - ")
    log("module", description["kernel"], *description["flags"])
    return Module(description)


class Module:
    def __init__(self, description):
        from pycuda._kernels import Code

        self._description = description
        self._code = Code(description)

    def get_function(self, name):
        card.enter("cuModuleGetFunction")
        if exactly(str, name) != self._description["entry"]:
            raise LogicError("cuModuleGetFunction failed: named symbol not found")
        return Function(self._code, self._description["kernel"])

    def get_global(self, name):
        card.enter("cuModuleGetGlobal")
        if exactly(str, name) not in self._code.variables:
            raise LogicError("cuModuleGetGlobal failed: named symbol not found")
        _, address, data = self._code.variables[name]
        return address, data.size


class Function:
    def __init__(self, code, name):
        self._code = code
        self._name = name
        self._most_dynamic_shared = 48 << 10

    def get_attribute(self, attribute, /):
        card.enter("cuFuncGetAttribute")
        is_static = exactly(function_attribute, attribute) is function_attribute.SHARED_SIZE_BYTES
        return 0 if is_static else self._most_dynamic_shared

    def set_attribute(self, attribute, value, /):
        card.enter("cuFuncSetAttribute")
        is_static = exactly(function_attribute, attribute) is function_attribute.SHARED_SIZE_BYTES
        if is_static or unsigned(value, 31) > _card.SHARED_BYTES_PER_BLOCK:
            raise LogicError("cuFuncSetAttribute failed: invalid argument")
        self._most_dynamic_shared = value

    def _launch_kernel(self, grid, block, parameter_buffer, shared_bytes, stream, /):
        for extent in (*exactly(tuple, grid), *exactly(tuple, block), shared_bytes):
            unsigned(extent, 32)
        exactly(type(None), stream)
        packed = bytes(contiguous(parameter_buffer))
        card.enter("cuLaunchKernel")
        if 0 in grid + block or math.prod(block) > 1024 or shared_bytes > self._most_dynamic_shared:
            raise LogicError("cuLaunchKernel failed: invalid argument")
        if len(packed) != max((offset + size for offset, size in self._code.slots), default=0):
            raise LaunchError("cuLaunchKernel failed: too many resources requested for launch")
        if _trouble == "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        log("launch", self._name)
        self._code.run(grid, block, shared_bytes, packed)


class Event:
    def __init__(self, flags=0):
        unsigned(flags, 32)
        card.enter("cuEventCreate")
        self._at_ms = None

    def record(self, stream=None):
        exactly(type(None), stream)
        card.enter("cuEventRecord")
        self._at_ms = card.queue(0)
        return self

    def query(self):
        card.enter("cuEventQuery")
        return self._at_ms is None or self._at_ms <= card.host_ms

    def synchronize(self):
        card.enter("cuEventSynchronize")
        card.wait("cuEventSynchronize", self._at_ms or 0)
        return self

    def time_since(self, start, /):
        card.enter("cuEventElapsedTime")
        if None in (self._at_ms, exactly(Event, start)._at_ms):
            raise LogicError("cuEventElapsedTime failed: invalid resource handle")
        if max(self._at_ms, start._at_ms) > card.host_ms:
            raise RuntimeError("cuEventElapsedTime failed: device not ready")
        return float(np.float32(self._at_ms - start._at_ms))
