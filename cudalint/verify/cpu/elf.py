"""Just enough of 64-bit little-endian ELF to find variables and calls."""

import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_RELOCATION = struct.Struct("<QIIq")
_CALL_OPERAND_BYTES = 4
_DATA_OBJECT = 1


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    offset: int
    size: int
    alignment: int


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    section: Section


class Elf:
    def __init__(self, path: Path) -> None:
        self._bytes = path.read_bytes()
        (table,) = struct.unpack_from("<Q", self._bytes, 0x28)
        count, names = struct.unpack_from("<HH", self._bytes, 0x3C)
        headers = list(_SECTION.iter_unpack(self._bytes[table:][: count * _SECTION.size]))
        names_offset = headers[names][4]
        self._sections = [
            Section(self._string(names_offset + name), address, offset, size, alignment)
            for name, _, _, address, offset, size, _, _, alignment, _ in headers
        ]

    def section(self, name: str) -> Section:
        return next(each for each in self._sections if each.name == name)

    def contents_of_sections(self, prefix: str) -> list[bytes]:
        return [self._contents(each) for each in self._sections if each.name.startswith(prefix)]

    def data_symbols(self) -> list[Symbol]:
        return [
            Symbol(name, address, size, self._sections[section])
            for name, info, section, address, size in self._symbols()
            if info & 0xF == _DATA_OBJECT and 0 < section < len(self._sections)
        ]

    def return_addresses(self, functions: Collection[str]) -> list[int]:
        """Of the calls to `functions`, in an executable that was linked with `--emit-relocs`."""
        numbers = {i for i, (name, *_) in enumerate(self._symbols()) if name in functions}
        relocations = _RELOCATION.iter_unpack(self._contents(self.section(".rela.text")))
        return [at + _CALL_OPERAND_BYTES for at, _, symbol, _ in relocations if symbol in numbers]

    def words(self, address: int, count: int) -> tuple[int, ...]:
        """The 8-byte values that an executable has at `address` when it starts."""
        section = next(
            each
            for each in self._sections
            if each.address and 0 <= address - each.address < each.size
        )
        at = section.offset + address - section.address
        return struct.unpack_from(f"<{count}Q", self._bytes, at)

    def _symbols(self) -> Iterator[tuple[str, int, int, int, int]]:
        names = self.section(".strtab").offset
        table = self._contents(self.section(".symtab"))
        for name, info, _, section, address, size in _SYMBOL.iter_unpack(table):
            yield self._string(names + name), info, section, address, size

    def _contents(self, section: Section) -> bytes:
        return self._bytes[section.offset : section.offset + section.size]

    def _string(self, start: int) -> str:
        return self._bytes[start : self._bytes.index(0, start)].decode(errors="surrogateescape")
