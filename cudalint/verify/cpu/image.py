"""Where variables lie in an executable: far apart, so that an overrun lands in no other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from cudalint.verify.cpu.elf import Elf, Symbol

# An attribute is all that survives from a qualifier to the object file, so these mark the spaces.
CONSTANT_ALIGNMENT = 2048
SHARED_ALIGNMENT = 16384

_GRANULE_BYTES = 64 << 10
"""As in `runtime/memory.h`."""
_DYNAMIC_SHARED_BYTES = 256 << 10
_DYNAMIC_SHARED_REACH = 16 << 20
_COMPILERS_OWN = ("_ZT", "_ZGV", "_ZStL8__ioinit", "cudalint_", "DW.ref")


class Space(IntEnum):
    GLOBAL = 0
    SHARED = 1
    CONSTANT = 2


@dataclass(frozen=True)
class Variable:
    symbol: str
    address: int
    size: int
    reach: int
    """How much empty space it owns on either side."""
    space: Space


def own_symbols(compiled: Elf) -> list[Symbol]:
    """The variables of an object file that was compiled with a section for each."""
    by_section = {
        symbol.section.name: symbol
        for symbol in compiled.data_symbols()
        if symbol.section.name.endswith(f".{symbol.name}")
        and symbol.section.name.startswith((".data", ".bss", ".rodata"))
        and not symbol.name.startswith(_COMPILERS_OWN)
    }
    return list(by_section.values())


def linker_script(symbols: Sequence[Symbol]) -> str:
    data = [each for each in symbols if not _is_zeroed(each)]
    zeroed = [each for each in symbols if _is_zeroed(each)]
    dynamic = f"cudalint_dynamic_shared = .; . += {_DYNAMIC_SHARED_BYTES};"
    return "\n".join(
        [
            "SECTIONS { .cudalint.data : {",
            # This keeps the section, and keeps it writable, whatever else is in it.
            "*(.cudalint.anchor)",
            *_placements(data),
            "} } INSERT AFTER .data;",
            "SECTIONS { .cudalint.bss (NOLOAD) : {",
            *_placements(zeroed),
            _spaced(dynamic, _DYNAMIC_SHARED_REACH),
            "} } INSERT AFTER .bss;\n",
        ]
    )


def placed_variables(symbols: Sequence[Symbol], linked: Elf) -> list[Variable]:
    """In the order of their addresses. The last is the dynamic shared memory."""
    placed = {s.name: s for s in linked.data_symbols() if s.section.name.startswith(".cudalint.")}
    variables = [
        Variable(each.name, placed[each.name].address, each.size, _reach(each), _space(each))
        for each in symbols
        if each.name in placed
    ]
    section = linked.section(".cudalint.bss")
    address = section.address + section.size - _DYNAMIC_SHARED_REACH - _DYNAMIC_SHARED_BYTES
    dynamic = Variable("", address, _DYNAMIC_SHARED_BYTES, _DYNAMIC_SHARED_REACH, Space.SHARED)
    return [*sorted(variables, key=lambda each: each.address), dynamic]


def _placements(symbols: Sequence[Symbol]) -> Iterator[str]:
    for each in symbols:
        yield _spaced(f'*("{each.section.name}")', _reach(each))


def _spaced(contents: str, reach: int) -> str:
    gap = f". = ALIGN({_GRANULE_BYTES}) + {reach};"
    return f"{gap} {contents} {gap}"


def _is_zeroed(symbol: Symbol) -> bool:
    return symbol.section.name.startswith(".bss")


def _reach(symbol: Symbol) -> int:
    """Gaps between initialised variables take room in the file."""
    return 16 * _GRANULE_BYTES if _is_zeroed(symbol) else _GRANULE_BYTES


def _space(symbol: Symbol) -> Space:
    if symbol.section.alignment == SHARED_ALIGNMENT:
        return Space.SHARED
    if symbol.section.alignment == CONSTANT_ALIGNMENT or symbol.section.name.startswith(".rodata"):
        return Space.CONSTANT
    return Space.GLOBAL
