"""Making the atom of an operation, and working out operations on arrays."""

from collections.abc import Callable
from functools import reduce
from weakref import WeakValueDictionary

import numpy as np

from cudalint.analysis.cost.algebra.terms import (
    Atom,
    Integers,
    Operation,
    Range,
    Term,
    number,
    of,
    unknown,
)

_MOST_DEPTH = 40

ON_ARRAYS: dict[str, Callable[..., Integers]] = {
    "/": lambda dividend, divisor: dividend // np.maximum(divisor, 1),
    "min": np.minimum,
    "max": np.maximum,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "2**": lambda exponent: 1 << np.clip(exponent, 0, 62),
    "negative": lambda value: (value < 0).astype(np.int64),
    "zero": lambda value: (value == 0).astype(np.int64),
    "nonzero": lambda value: (value != 0).astype(np.int64),
    "all": lambda *values: reduce(np.minimum, values),
    "any": lambda *values: reduce(np.maximum, values),
}

_made: WeakValueDictionary[tuple[str, tuple[Term, ...]], Atom] = WeakValueDictionary()


def operation(kind: Operation, operands: tuple[Term, ...], range: Range) -> Term:
    """A number where it can have only one value, and unknown where it is nested too deeply."""
    atom = _made.get((kind, operands))
    if atom is None:
        tables = [each.table for each in operands]
        is_tabled = kind in ON_ARRAYS and all(each is not None for each in tables)
        table = ON_ARRAYS[kind](*tables) if is_tabled else None
        atom = _made[kind, operands] = Atom(kind, operands, range, table=table)
    if atom.low == atom.high:
        return number(int(atom.low))
    return unknown(atom.varies, (atom.low, atom.high)) if atom.depth > _MOST_DEPTH else of(atom)
