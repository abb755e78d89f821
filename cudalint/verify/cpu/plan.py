"""What the runtime is to do, in the numbers and counted strings of `runtime/startup.cpp`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cudalint.verify.cpu.build import Binary
from cudalint.verify.device import Address, Launch, Limits

_MAX_SHARED_KIB = {70: 96, 72: 96, 75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}
_USUAL_MAX_SHARED_KIB = 99


@dataclass(frozen=True)
class Extent:
    """Where a buffer is in the file that holds them all."""

    offset: int
    size: int
    variable_address: int = 0


def setting(binary: Binary, limits: Limits, report_file: int) -> bytes:
    shared_kib = _MAX_SHARED_KIB.get(binary.compute_capability, _USUAL_MAX_SHARED_KIB)
    milliseconds = round(min(limits.seconds, 1e9) * 1000)
    return b"".join(
        [
            _numbers(report_file, milliseconds, limits.memory_bytes, shared_kib << 10),
            _numbers(len(binary.vector_sites), *binary.vector_sites, len(binary.variables)),
            *(
                _numbers(each.address, each.size, each.reach, each.space)
                + _text(os.fsencode(each.symbol))
                for each in binary.variables
            ),
        ]
    )


def launch_plan(launch: Launch, buffer_file: int, extents: Sequence[Extent]) -> bytes:
    numbers = {buffer.name: number for number, buffer in enumerate(launch.buffers)}
    only_blocks = launch.only_blocks or ()
    return b"".join(
        [
            _numbers(buffer_file, len(launch.buffers)),
            *(
                _numbers(extent.offset, extent.size, extent.variable_address)
                + _numbers(buffer.data is not None)
                + _text(buffer.name.encode(errors="replace"))
                for buffer, extent in zip(launch.buffers, extents, strict=True)
            ),
            *(_addresses(buffer.addresses, numbers) for buffer in launch.buffers),
            _numbers(len(launch.parameters)),
            *(_text(each.data) + _addresses(each.addresses, numbers) for each in launch.parameters),
            # What does not fit must stay invalid, rather than wrap round.
            _numbers(*(max(0, min(each, 2**32 - 1)) for each in (*launch.grid, *launch.block))),
            _numbers(launch.shared_bytes, launch.only_blocks is not None, len(only_blocks)),
            *(_numbers(*index) for index in only_blocks),
        ]
    )


def _addresses(addresses: Sequence[Address], numbers: Mapping[str, int]) -> bytes:
    return _numbers(len(addresses)) + b"".join(
        _numbers(each.at, numbers[each.buffer], each.offset) for each in addresses
    )


def _numbers(*values: int) -> bytes:
    return b"".join(b"%d " % value for value in values)


def _text(value: bytes) -> bytes:
    return b"%d %s" % (len(value), value)
