"""The stand-in's memory and clocks.

As with a real card, work waits in a queue, and each call takes the host some time. So a
measurement comes out wrong here too if it starts on an idle card, or with its inputs in the cache.
"""

import os
import weakref

import numpy as np

from pycuda._types import LogicError, MemoryError

NAME = "Stand-in for tests (not a GPU)"
MULTIPROCESSORS = 2
THREADS_PER_MULTIPROCESSOR = 2048
L2_BYTES = 64 << 10
SHARED_BYTES_PER_BLOCK = 227 << 10
MEMORY_BYTES = 1000 if os.environ.get("STAND_IN_TROUBLE") == "full" else 2 << 30

FIRST_ADDRESS = 0x7A5E_0000_0000
_CALL_MS = 0.001
_LAUNCH_CALL_MS = 0.02
_BYTES_PER_MS = 1e9


class Card:
    def __init__(self):
        self.is_initialized = False
        self.has_context = False
        self.memory = weakref.WeakValueDictionary()
        """Each allocation by its address, for as long as something owns it."""
        self.next_address = FIRST_ADDRESS
        self.host_ms = 0.0
        self.idle_at_ms = 0.0
        self.is_cache_warm = False
        self._pending_fault = None
        self._fault = None

    def enter(self, routine):
        if not self.has_context:
            raise LogicError(f"{routine} failed: invalid device context")
        self.host_ms += _LAUNCH_CALL_MS if routine == "cuLaunchKernel" else _CALL_MS
        self._raise_fault(routine)

    def queue(self, milliseconds):
        """Gives the time at which the work will be done."""
        self.idle_at_ms = max(self.idle_at_ms, self.host_ms) + milliseconds
        return self.idle_at_ms

    def queue_transfer(self, size):
        self.queue(size / _BYTES_PER_MS)

    def queue_fault(self, kind, words):
        """It shows at the next wait, and in every call after that."""
        self._pending_fault = (kind, words)

    def wait(self, routine, until_ms=None):
        self.host_ms = max(self.host_ms, self.idle_at_ms if until_ms is None else until_ms)
        self._fault = self._pending_fault
        self._raise_fault(routine)

    def allocate(self, size):
        if size + sum(data.size for data in self.memory.values()) > MEMORY_BYTES:
            raise MemoryError("cuMemAlloc failed: out of memory")
        address, data = self.next_address, np.full(size, 0xCD, np.uint8)
        self.memory[address] = data
        self.next_address += (size + 511) // 256 * 256
        return address, data

    def owner(self, address):
        """The address of the allocation that holds this one."""
        spans = self.memory.items()
        return next((start for start, data in spans if start <= address <= start + data.size), None)

    def view(self, routine, address, size):
        start = self.owner(address)
        if start is None or address + size > start + self.memory[start].size:
            raise LogicError(f"{routine} failed: invalid argument")
        return self.memory[start][address - start : address - start + size]

    def _raise_fault(self, routine):
        if self._fault:
            kind, words = self._fault
            raise kind(f"{routine} failed: {words}")


def log(*words):
    with open(os.environ["STAND_IN_LOG"], "a") as file:
        print(*words, file=file)


card = Card()
