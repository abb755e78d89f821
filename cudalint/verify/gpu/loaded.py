"""A kernel on the card with its buffers, between guard zones, and its packed parameters."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np

from cudalint.errors import CudalintError
from cudalint.verify.device import Address, Buffer, Bytes, Fault
from cudalint.verify.gpu import driver
from cudalint.verify.gpu.faults import driver_fault, reason
from cudalint.verify.gpu.messages import Card, FaultError, Job, Running

GUARD_BYTES = 64 * 1024
_POINTER_BYTES = 8

Announce: TypeAlias = Callable[[Running], None]
Allocations: TypeAlias = dict[tuple[str, int], driver.Allocation]
"""By the buffer's name and size."""


class Region(NamedTuple):
    address: int
    size: int


class Loaded:
    def __init__(self, job: Job, card: Card, allocations: Allocations, announce: Announce) -> None:
        self._job = job
        self._allocations = allocations
        self._announce = announce
        self._kernel = _load(job)
        self._allow_shared(card)
        self.regions = {
            buffer.name: self._place(buffer)
            for buffer in job.launch.buffers
            if not buffer.is_variable or buffer.name in job.cubin.symbols
        }
        for buffer in job.launch.buffers:
            if buffer.name in self.regions:
                self._fill(buffer)
        self._parameters = self._pack_parameters()

    def variables(self) -> list[Region]:
        """All of them, whether or not the launch sets them."""
        return [Region(*self._kernel.variable(name)) for name in self._job.cubin.symbols.values()]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Time spent and errors met in here are the kernel's."""
        self._announce(Running(self._job.side))
        try:
            yield
        except driver.DriverError as error:
            raise FaultError(self._job.side, driver_fault(error)) from None
        self._announce(Running(None))

    def queue_launch(self) -> None:
        launch = self._job.launch
        self._kernel.launch(launch.grid, launch.block, launch.shared_bytes, self._parameters)

    def run(self) -> None:
        with self.running():
            self.queue_launch()
            driver.synchronize()
        for buffer in self._job.launch.buffers:
            if not buffer.is_variable and (fault := self._damage(buffer.name)):
                raise FaultError(self._job.side, fault)

    def contents(self) -> dict[str, Bytes]:
        contents = {}
        for buffer in self._job.launch.buffers:
            if buffer.name in self.regions:
                data = driver.download(*self.regions[buffer.name])
            else:
                data = np.zeros(0, np.uint8) if buffer.data is None else buffer.data.copy()
            for address in buffer.addresses:
                data[address.at : address.at + _POINTER_BYTES] = 0
            contents[buffer.name] = data
        return contents

    def _allow_shared(self, card: Card) -> None:
        dynamic = self._job.launch.shared_bytes
        needed, most = self._kernel.static_shared_bytes + dynamic, card.shared_bytes_per_block
        if needed > most:
            message = f"a block needs {needed} bytes of shared memory, and the card allows {most}"
            raise FaultError(self._job.side, Fault("launch", message))
        self._kernel.allow_shared(dynamic)

    def _place(self, buffer: Buffer) -> Region:
        if buffer.is_variable:
            return Region(*self._kernel.variable(self._job.cubin.symbols[buffer.name]))
        size = 0 if buffer.data is None else buffer.data.size
        key = (buffer.name, size)
        if key not in self._allocations:
            self._allocations[key] = driver.Allocation(size + 2 * GUARD_BYTES)
        address = self._allocations[key].address + GUARD_BYTES
        for offset, guard in _guards(buffer.name, size):
            driver.upload(address + offset, guard)
        return Region(address, size)

    def _fill(self, buffer: Buffer) -> None:
        region = self.regions[buffer.name]
        data = driver.download(*region) if buffer.data is None else buffer.data
        if data.size != region.size:
            message = f"`{buffer.name}` has {region.size} bytes, not {data.size}"
            raise FaultError(self._job.side, Fault("launch", message))
        if buffer.addresses:
            data = self._with_addresses(data, buffer.addresses)
        driver.upload(region.address, data)

    def _pack_parameters(self) -> bytes:
        slots = self._job.slots
        packed = np.zeros(max((offset + size for offset, size in slots), default=0), np.uint8)
        for (offset, size), parameter in zip(slots, self._job.launch.parameters, strict=True):
            data = np.frombuffer(parameter.data, np.uint8)
            packed[offset : offset + size] = self._with_addresses(data, parameter.addresses)
        return packed.tobytes()

    def _with_addresses(self, data: Bytes, addresses: tuple[Address, ...]) -> Bytes:
        data = data.copy()
        for address in addresses:
            pointer = self.regions[address.buffer].address + int(address.offset)
            pointer_bytes = pointer.to_bytes(_POINTER_BYTES, "little")
            data[address.at : address.at + _POINTER_BYTES] = np.frombuffer(pointer_bytes, np.uint8)
        return data

    def _damage(self, name: str) -> Fault | None:
        address, size = self.regions[name]
        for start, guard in _guards(name, size):
            changed = np.flatnonzero(driver.download(address + start, GUARD_BYTES) != guard)
            if changed.size:
                offset = start + int(changed[0])
                message = f"a thread wrote at byte {offset} of `{name}`, which has {size} bytes"
                return Fault("out-of-bounds", message, buffer=name, offset=offset)
        return None


def _load(job: Job) -> driver.Kernel:
    try:
        return driver.Kernel(job.cubin.image, job.cubin.entry)
    except driver.DriverError as error:
        raise CudalintError(
            f"the NVIDIA driver cannot load what nvcc built ({reason(error)}); "
            "if the driver is older than the toolkit, update it"
        ) from None


def _guards(name: str, size: int) -> list[tuple[int, Bytes]]:
    """The offset and contents of the zone after a buffer, and of the one before it.

    Each buffer has its own, or `out[n] = in[n]` would copy one guard onto its twin. Read as floats
    of any width they are small, since a NaN or a huge value would swallow `out[n] += x`.
    """
    random = np.random.default_rng(zlib.crc32(name.encode()))
    zones = random.integers(0x01, 0xFF, (2, GUARD_BYTES), np.uint8)
    zones[:, 1::2] = random.integers(0x38, 0x3F, (2, GUARD_BYTES // 2), np.uint8)
    return [(size, zones[0]), (-GUARD_BYTES, zones[1])]
