"""Where a kernel expects each of its parameters, as its cubin records it.

pycuda hands the driver one block of bytes. C's rules do not give that block's layout: a parameter
aligned to 64 bytes can start at byte 48, depending on the architecture.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from cudalint.verify.device import BuildError

_SIZED_RECORD = 4
_PARAMETER = 0x17
_LARGE_PARAMETER = 0x45
"""Replaces `_PARAMETER` when they come to more than 4 KiB."""


class Slot(NamedTuple):
    offset: int
    size: int


def parameter_slots(image: bytes, entry: str) -> tuple[Slot, ...]:
    slots = {}
    for attribute, value in _records(_section(image, f".nv.info.{entry}")):
        if attribute in (_PARAMETER, _LARGE_PARAMETER):
            ordinal, offset, bits = struct.unpack_from("<4xHHI", value)
            slots[ordinal] = Slot(offset, bits >> 18 if attribute == _PARAMETER else bits & 0xFFFF)
    return tuple(slots[ordinal] for ordinal in sorted(slots))


def _section(image: bytes, name: str) -> bytes:
    table, stride, count, names_index = struct.unpack_from("<40xQ10xHHH", image)
    headers = [struct.unpack_from("<I20xQQ", image, table + n * stride) for n in range(count)]
    _, names, _ = headers[names_index]
    for name_offset, start, size in headers:
        if image.startswith(name.encode() + b"\0", names + name_offset):
            return image[start : start + size]
    raise BuildError(f"nvcc's cubin has no section `{name}`")


def _records(section: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(section):
        form, attribute, size = struct.unpack_from("<BBH", section, at)
        at += 4
        if form == _SIZED_RECORD:
            yield attribute, section[at : at + size]
            at += size
