"""Running a launch on the CPU device, over the stand-in's memory."""

import hashlib
import pickle
import sys
import time
from functools import cache

import numpy as np

from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Address, Buffer, Launch, Limits, Parameter, Program
from pycuda._card import FIRST_ADDRESS, card
from pycuda._types import LaunchError, LogicError

_DRIVER_ERRORS = {
    "out-of-bounds": (LogicError, "an illegal memory access was encountered"),
    "misaligned": (LogicError, "misaligned address"),
    "assertion": (LogicError, "device-side assert triggered"),
}
_outcomes = {}
"""Timing repeats one launch hundreds of times."""


class Code:
    def __init__(self, description):
        self.slots = description["slots"]
        self.variables = {}
        """The name, address and storage for each symbol."""
        self._program = Program(
            description["text"].encode("latin-1"),
            description["kernel"],
            tuple(name for name, _ in description["variables"].values()),
            tuple(description["include_folders"]),
        )
        _build(self._program)
        self._initial = self._initial_values() if self._program.variables else {}
        for symbol, (name, size) in description["variables"].items():
            address, data = card.allocate(size)
            data[:] = self._initial[name]
            self.variables[symbol] = (name, address, data)

    def run(self, grid, block, shared_bytes, packed):
        names = {address: name for name, address, _ in self.variables.values()}
        unvisited = list(names)

        def addresses_in(data):
            words = np.frombuffer(data, "<u8", len(data) // 8)
            found = []
            for index in np.flatnonzero((words >= FIRST_ADDRESS) & (words < card.next_address)):
                pointer = int(words[index])
                if (start := card.owner(pointer)) is not None:
                    if start not in names:
                        names[start] = f"allocation {len(names)}"
                        unvisited.append(start)
                    found.append(Address(8 * int(index), names[start], pointer - start))
            return tuple(found)

        arguments = (packed[offset : offset + size] for offset, size in self.slots)
        parameters = tuple(Parameter(data, addresses_in(data)) for data in arguments)
        buffers = {}
        for start in unvisited:
            name, data = names[start], card.memory[start]
            # A const variable cannot be set, even to what it already holds.
            is_untouched = name in self._initial and np.array_equal(data, self._initial[name])
            given = None if is_untouched else data
            buffers[start] = Buffer(name, given, addresses_in(data), name in self._initial)

        launch = Launch(grid, block, shared_bytes, parameters, tuple(buffers.values()))
        outcome = self._execute(launch)
        # A card notices neither a race nor a divergent barrier, and the CPU device carries on.
        if outcome.faults and not outcome.buffers:
            _stop_on(outcome.faults[-1])
            return
        for start, buffer in buffers.items():
            after = outcome.buffers[buffer.name].copy()
            for address in buffer.addresses:
                pointer = slice(address.at, address.at + 8)
                after[pointer] = card.memory[start][pointer]
            card.memory[start][:] = after
        card.queue(_milliseconds(outcome.counts))
        card.is_cache_warm = True

    def _execute(self, launch):
        key = (self._program, hashlib.sha1(pickle.dumps(launch)).digest())
        if key not in _outcomes:
            _outcomes[key] = _build(self._program).run(launch, Limits())
        return _outcomes[key]

    def _initial_values(self):
        parameters = tuple(Parameter(bytes(size)) for _, size in self.slots)
        buffers = tuple(Buffer(name, None, is_variable=True) for name in self._program.variables)
        nothing = Launch((1, 1, 1), (1, 1, 1), 0, parameters, buffers, only_blocks=())
        return self._execute(nothing).buffers


def _milliseconds(counts):
    per_sector = 0.00002 if card.is_cache_warm else 0.0001
    return 0.002 + per_sector * counts.sectors + 0.00002 * counts.bank_conflicts


def _stop_on(fault):
    while fault.kind == "timeout":
        time.sleep(60)
    if fault.kind == "assertion":
        print(
            f"{fault.place.path}:{fault.place.line}: void kernel(): "
            "block: [0,0,0], thread: [0,0,0] Assertion `condition` failed.",
            file=sys.stderr,
            flush=True,
        )
    card.queue_fault(*_DRIVER_ERRORS.get(fault.kind, (LaunchError, "unspecified launch failure")))


@cache
def _build(program):
    return _cpu().build(program)


@cache
def _cpu():
    return CpuDevice().__enter__()
