"""Between cudalint's positions, which count characters from 1, and the protocol's."""

from lsprotocol import types as lsp

from cudalint.source.text import Position

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Units:
    """What the client counts a column in."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._size = _CODECS[encoding]

    def outward(self, line: str, position: Position) -> lsp.Position:
        before = line[: position.column - 1].encode(self._codec, "surrogatepass")
        return lsp.Position(position.line - 1, len(before) // self._size)

    def characters_before(self, line: str, position: lsp.Position) -> int:
        before = line.encode(self._codec, "replace")[: position.character * self._size]
        return len(before.decode(self._codec, "ignore"))
