"""The scalars inside a type, and their bytes."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cudalint import ir
from cudalint.ir import Kind
from cudalint.verify.device import Bytes

Records: TypeAlias = Mapping[str, tuple[ir.Field, ...]]
Numbers: TypeAlias = NDArray[Any]

_BFLOAT = "__nv_bfloat16"
_SMALL_FLOATS = frozenset({"__half", _BFLOAT})
_LONGEST_ARRAY = 1024
"""In a record. The rest of a longer one is left as zeros."""


class Leaf(NamedTuple):
    """A number or a pointer, at `offset` in some object."""

    name: str
    offset: int
    type: ir.Type

    @property
    def is_float(self) -> bool:
        return self.type.kind is Kind.FLOAT or self.type.name in _SMALL_FLOATS

    @property
    def is_pointer(self) -> bool:
        return self.type.kind is Kind.POINTER


def leaves(type: ir.Type, records: Records, name: str = "", offset: int = 0) -> Iterator[Leaf]:
    if type.kind is Kind.ARRAY:
        for index in range(min(type.length, _LONGEST_ARRAY)):
            at = offset + index * type.target.size
            yield from leaves(type.target, records, f"{name}[{index}]", at)
    elif type.kind is Kind.RECORD and type.name not in _SMALL_FLOATS:
        for field in records.get(type.name, ()):
            path = f"{name}.{field.name}" if field.name else name
            yield from leaves(field.type, records, path, offset + field.offset)
    elif type.size in (1, 2, 4, 8):
        yield Leaf(name, offset, type)


def innermost(type: ir.Type) -> ir.Type:
    while type.kind is Kind.ARRAY:
        type = type.target
    return type


def encode(numbers: Numbers, leaf: Leaf) -> Bytes:
    """One row of bytes for each number. Integers wrap, as in C."""
    if leaf.type.name == _BFLOAT:
        stored = (numbers.astype("<f4").view("<u4") >> 16).astype("<u2")
    else:
        with np.errstate(over="ignore"):
            stored = numbers.astype(_stored_as(leaf))
    return np.reshape(stored.view(np.uint8), (len(numbers), leaf.type.size))


def decode(data: Bytes, element_size: int, leaf: Leaf) -> Numbers:
    """`leaf` of each whole element in `data`."""
    rows = data[: len(data) // element_size * element_size].reshape(-1, element_size)
    column = np.ascontiguousarray(rows[:, leaf.offset : leaf.offset + leaf.type.size]).reshape(-1)
    if leaf.type.name == _BFLOAT:
        return np.asarray(column.view("<u2").astype("<u4") << 16).view("<f4")
    return column.view(_stored_as(leaf))


def _stored_as(leaf: Leaf) -> str:
    letter = "f" if leaf.is_float else "i" if leaf.type.signed else "u"
    return f"<{letter}{leaf.type.size}"
