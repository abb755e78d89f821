"""Finds the wide accesses that are of a type aligned to 16 bytes, such as `float4`.

A hook is told an access's size but not its alignment. The records that `-fsanitize=alignment`
leaves in the object file have that, by line.
"""

import struct

from cudalint.verify.cpu.elf import Elf
from cudalint.verify.cpu.places import Places

_CHECK = struct.Struct("<8xI4x8xB")
_WIDE_HOOKS = frozenset(
    f"__tsan_{access}{size}" for access in ("read", "write") for size in ("16", "_range")
)


def vector_sites(compiled: Elf, linked: Elf, places: Places) -> list[int]:
    checks = map(_CHECK.unpack_from, compiled.contents_of_sections(".data..Lubsan_data"))
    lines = {line for line, log_alignment in checks if 1 << log_alignment >= 16}
    if not lines:
        return []
    sites = linked.return_addresses(_WIDE_HOOKS)
    places.look_up(sites)
    return [site for site in sites if places.innermost_line(site) in lines]
