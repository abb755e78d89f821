"""The CUDA driver, through pycuda. No other module imports it.

Everything goes to the default stream, so it runs in the order in which it was asked for. pycuda
converts only Python's own integers, never numpy's.
"""

from typing import Any

import numpy as np
from pycuda import driver as cuda

from cudalint.verify.device import Bytes, Shape
from cudalint.verify.gpu.messages import Card

DriverError: type[Exception] = cuda.Error
"""Its text is `cuSomething failed: ` and then what cuGetErrorString says."""

_SHARED_BYTES_WITHOUT_OPTING_IN = 48 * 1024


def open_card() -> Card:
    """Makes a context on the first visible card. The process must then end by `os._exit`."""
    cuda.init()
    device = cuda.Device(0)
    device.make_context()
    major, minor = device.compute_capability()
    attribute = cuda.device_attribute
    return Card(
        name=device.name(),
        compute_capability=10 * major + minor,
        multiprocessors=device.get_attribute(attribute.MULTIPROCESSOR_COUNT),
        threads_per_multiprocessor=device.get_attribute(attribute.MAX_THREADS_PER_MULTIPROCESSOR),
        l2_bytes=device.get_attribute(attribute.L2_CACHE_SIZE),
        shared_bytes_per_block=device.get_attribute(attribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    )


class Allocation:
    """Freed with the last reference to it."""

    def __init__(self, size: int) -> None:
        self._owner = cuda.mem_alloc(size)
        self.address = int(self._owner)
        self.size = size


class Kernel:
    """A freshly loaded module, so its variables have their initial values."""

    def __init__(self, image: bytes, entry: str) -> None:
        self._module = cuda.module_from_buffer(image)
        self._function = self._module.get_function(entry)
        self.static_shared_bytes: int = self._function.get_attribute(
            cuda.function_attribute.SHARED_SIZE_BYTES
        )

    def variable(self, symbol: str) -> tuple[int, int]:
        """Its address and size."""
        address, size = self._module.get_global(symbol)
        return address, size

    def allow_shared(self, dynamic_bytes: int) -> None:
        if self.static_shared_bytes + dynamic_bytes > _SHARED_BYTES_WITHOUT_OPTING_IN:
            attribute = cuda.function_attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES
            self._function.set_attribute(attribute, int(dynamic_bytes))

    def launch(self, grid: Shape, block: Shape, shared_bytes: int, parameters: bytes) -> None:
        # Every public way to launch packs the arguments by its own rules, and then calls this.
        self._function._launch_kernel(
            tuple(map(int, grid)), tuple(map(int, block)), parameters, int(shared_bytes), None
        )


class Stopwatch:
    def __init__(self) -> None:
        self._start: Any = cuda.Event()
        self._stop: Any = cuda.Event()

    def start(self) -> None:
        self._start.record()

    def stop(self) -> None:
        self._stop.record()

    def has_started(self) -> bool:
        """Whether the card has got through everything that was queued before `start`."""
        return bool(self._start.query())

    def milliseconds(self) -> float:
        self._stop.synchronize()
        return float(self._stop.time_since(self._start))


def upload(address: int, data: Bytes) -> None:
    if data.size:
        cuda.memcpy_htod(address, np.ascontiguousarray(data))


def download(address: int, size: int) -> Bytes:
    data = np.empty(size, np.uint8)
    if size:
        cuda.memcpy_dtoh(data, address)
    return data


def queue_copy(destination: int, source: int, size: int) -> None:
    cuda.memcpy_dtod_async(destination, source, size)


def queue_fill(allocation: Allocation, word: int) -> None:
    cuda.memset_d32_async(allocation.address, word, allocation.size // 4)


def synchronize() -> None:
    cuda.Context.synchronize()
