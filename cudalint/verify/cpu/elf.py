"""Just enough of 64-bit little-endian ELF to find variables."""

import struct
from dataclasses import dataclass
from pathlib import Path

_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_SYMBOL_TABLE = 2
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
        self._headers = list(_SECTION.iter_unpack(self._bytes[table:][: count * _SECTION.size]))
        self._sections = [
            Section(self._string(names, name), address, offset, size, alignment)
            for name, _, _, address, offset, size, _, _, alignment, _ in self._headers
        ]

    def section(self, name: str) -> Section:
        return next(each for each in self._sections if each.name == name)

    def data_symbols(self) -> list[Symbol]:
        symbols = []
        for _, kind, _, _, offset, size, names, *_ in self._headers:
            if kind != _SYMBOL_TABLE:
                continue
            table = self._bytes[offset : offset + size]
            for name, info, _, section, address, length in _SYMBOL.iter_unpack(table):
                if info & 0xF == _DATA_OBJECT and 0 < section < len(self._sections):
                    text = self._string(names, name)
                    symbols.append(Symbol(text, address, length, self._sections[section]))
        return symbols

    def words(self, address: int, count: int) -> tuple[int, ...]:
        """The 8-byte values that an executable has at `address` when it starts."""
        section = next(
            each
            for each in self._sections
            if each.address and 0 <= address - each.address < each.size
        )
        at = section.offset + address - section.address
        return struct.unpack_from(f"<{count}Q", self._bytes, at)

    def _string(self, table: int, at: int) -> str:
        start = self._headers[table][4] + at
        return self._bytes[start : self._bytes.index(0, start)].decode(errors="surrogateescape")
