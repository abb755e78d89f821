"""Polynomials over atoms, each of which is a leaf or an operation that is not `+` or `*`."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from math import inf, prod
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cudalint.analysis.cost.algebra.remembering import Remembered

Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Range: TypeAlias = tuple[float, float]
Leaf: TypeAlias = Literal["thread", "block", "counter", "parameter", "data", "previous"]
"""`data` is whatever is not followed, and `previous` a variable as a trip of a loop finds it."""
Operation: TypeAlias = Literal[
    "/", "min", "max", "&", "|", "^", "2**", "log", "negative", "zero", "nonzero", "all", "any"
]

CONDITIONS = frozenset({"negative", "zero", "nonzero", "all", "any"})
LARGEST = 2**61
"""Sums of a few such numbers still fit in numpy's integers."""

_serials = count()


class Atom:
    """Compared by identity: `operations.py` makes each operation on given operands only once."""

    def __init__(
        self,
        kind: Leaf | Operation,
        operands: tuple["Term", ...] = (),
        range: Range = (-inf, inf),
        *,
        name: str = "",
        varies: bool = False,
        table: Integers | None = None,
    ) -> None:
        self.kind = kind
        self.operands = operands
        self.name = name
        self.serial = next(_serials)
        self.table = table
        """Its value by warp and lane, if only thread indices decide it."""
        self.low: float = range[0] if table is None else int(table.min())
        self.high: float = range[1] if table is None else int(table.max())
        self.varies = (
            varies or any(each.varies for each in operands) if table is None else _varies(table)
        )
        """It may differ between the lanes of one warp."""
        self.leaves: frozenset[Atom] = (
            frozenset().union(*(each.leaves for each in operands))
            if operands
            else frozenset({self})
        )
        self.is_data: bool = kind == "data" or any(each.is_data for each in operands)
        self.depth: int = 1 + max((each.depth for each in operands), default=0)
        self.term = Term({(self,): 1})
        self.opposite: Term | None = None
        """Of a condition, once it has been worked out."""

    def __lt__(self, other: "Atom") -> bool:
        return self.serial < other.serial

    def __repr__(self) -> str:
        return f"{self.kind}{self.operands}" if self.operands else self.name or f"?{self.serial}"


Monomial: TypeAlias = tuple[Atom, ...]


class Term:
    """An integer of unlimited size. A condition is a term that is 0 or 1."""

    def __init__(self, parts: dict[Monomial, int]) -> None:
        """It keeps `parts`."""
        self.parts = {x: y for x, y in parts.items() if y} if 0 in parts.values() else parts
        self.offset = self.parts.get((), 0)
        self.constant = self.offset if len(self.parts) == bool(self.offset) else None

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Term) and self.parts == other.parts)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        shown = ("*".join(map(repr, (factor, *atoms))) for atoms, factor in self.parts.items())
        return " + ".join(shown) or "0"

    def __add__(self, other: "Term | int") -> "Term":
        if (other.constant if isinstance(other, Term) else other) == 0:
            return self
        parts = self.parts.copy()
        for monomial, factor in (other.parts if isinstance(other, Term) else {(): other}).items():
            parts[monomial] = parts.get(monomial, 0) + factor
        return Term(parts)

    def __neg__(self) -> "Term":
        return self * -1

    def __sub__(self, other: "Term | int") -> "Term":
        return self + -other

    def __mul__(self, other: "Term | int") -> "Term":
        if isinstance(other, Term) and other.constant is not None:
            other = other.constant
        if isinstance(other, int):
            if other == 1:
                return self
            return Term({monomial: factor * other for monomial, factor in self.parts.items()})
        parts: dict[Monomial, int] = {}
        for left, first in self.parts.items():
            for right, second in other.parts.items():
                fresh = (x for x in right if x.kind not in CONDITIONS or x not in left)
                monomial = tuple(sorted((*left, *fresh)))
                parts[monomial] = parts.get(monomial, 0) + first * second
        return Term(parts)

    def where(self, keeps: Callable[[Monomial], bool]) -> "Term":
        return Term({each: factor for each, factor in self.parts.items() if keeps(each)})

    @Remembered
    def _hash(self) -> int:
        return hash(frozenset(self.parts.items()))

    @Remembered
    def atom(self) -> Atom | None:
        """If it is just one."""
        match list(self.parts.items()):
            case [((atom,), 1)]:
                return atom
        return None

    @Remembered
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({atom for monomial in self.parts for atom in monomial}))

    @Remembered
    def leaves(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.leaves for atom in self.atoms))

    @Remembered
    def is_data(self) -> bool:
        return any(atom.is_data for atom in self.atoms)

    @Remembered
    def depth(self) -> int:
        return max((atom.depth for atom in self.atoms), default=0)

    @Remembered
    def thread_part(self) -> "Term":
        """With the constant."""
        tabled = self.where(is_tabled)
        return self if len(tabled.parts) == len(self.parts) else _shared(tabled)

    @Remembered
    def table(self) -> Integers | None:
        if not all(map(is_tabled, self.parts)) or self.magnitude > LARGEST:
            return None
        total = np.zeros((1, 1), np.int64)
        for monomial, factor in self.parts.items():
            total = total + factor * table_of(monomial)
        return total

    @Remembered
    def magnitude(self) -> float:
        """No step of working it out gives more than this."""
        return sum(
            abs(factor) * prod(max(-atom.low, atom.high, 1) for atom in monomial)
            for monomial, factor in self.parts.items()
        )

    @Remembered
    def overflows(self) -> bool:
        """It cannot be worked out in numpy's integers."""
        largest = max(map(abs, self.parts.values()), default=0)
        return largest > LARGEST or 2**63 <= self.magnitude < inf

    @Remembered
    def varies(self) -> bool:
        if not any(atom.varies for atom in self.atoms):
            return False
        if self.thread_part is self:
            return self.table is None or _varies(self.table)
        others = (atom for each in self.parts if not is_tabled(each) for atom in each)
        return any(atom.varies for atom in others) or self.thread_part.varies

    @Remembered
    def range(self) -> Range:
        if self.constant is not None:
            return self.constant, self.constant
        if self.atom:
            return self.atom.low, self.atom.high
        if self.thread_part is self and self.table is not None:
            return int(self.table.min()), int(self.table.max())
        tabled = self.thread_part
        has_table = tabled.constant is not None or tabled.table is not None
        ranges = [
            times((factor, factor), *((atom.low, atom.high) for atom in monomial))
            for monomial, factor in self.parts.items()
            if not has_table or monomial not in tabled.parts
        ]
        if has_table:
            ranges.append(tabled.range)
        low, high = map(sum, zip(*ranges, strict=True))
        if self.remainder:
            factor, divisor, rest = self.remainder
            least, most = times((factor, factor), (0, max(divisor.high, 1) - 1))
            return max(low, least + rest.low), min(high, most + rest.high)
        return low, high

    @property
    def low(self) -> float:
        return self.range[0]

    @property
    def high(self) -> float:
        return self.range[1]

    @Remembered
    def remainder(self) -> "tuple[int, Term, Term] | None":
        """`factor`, `divisor` and `rest`, if it is `factor * (x % divisor) + rest`.

        A remainder is kept as `x - divisor * (x / divisor)`, so that `x / n * n + x % n` is `x`.
        """
        for atom in reversed(self.atoms):
            if atom.kind != "/":
                continue
            dividend, divisor = atom.operands
            multiple = divisor * of(atom)
            monomial, unit = next(iter(multiple.parts.items()))
            factor = -self.parts.get(monomial, 0) // unit
            rest = self - (dividend - multiple) * factor
            if factor and atom not in rest.atoms and len(rest.parts) < len(self.parts):
                return factor, divisor, rest
        return None


@lru_cache(1024)
def number(value: int) -> Term:
    return Term({(): int(value)})


def of(atom: Atom) -> Term:
    return atom.term


def unknown(varies: bool, range: Range = (-inf, inf)) -> Term:
    return of(Atom("data", range=range, varies=varies))


def total(terms: Iterable[Term]) -> Term:
    return sum(terms, ZERO)


def is_tabled(monomial: Monomial) -> bool:
    return all(atom.table is not None for atom in monomial)


def table_of(monomial: Monomial) -> Integers:
    """The product of those of its atoms that have a table."""
    product = np.ones((1, 1), np.int64)
    for atom in monomial:
        if atom.table is not None:
            product = product * atom.table
    return product


def slope(term: Term, leaf: Atom) -> Term | None:
    """What it gains when `leaf` gains one; None if that depends on `leaf`."""
    parts = {}
    for monomial, factor in term.parts.items():
        others = tuple(atom for atom in monomial if atom is not leaf)
        if len(monomial) - len(others) > 1 or any(leaf in atom.leaves for atom in others):
            return None
        if others != monomial:
            parts[others] = factor
    return Term(parts)


def atoms_within(terms: Iterable[Term]) -> Iterator[Atom]:
    """At any depth, each once."""
    pending, seen = list(terms), set()
    while pending:
        for atom in pending.pop().atoms:
            if atom not in seen:
                seen.add(atom)
                pending += atom.operands
                yield atom


def times(first: Range, *others: Range) -> Range:
    for other in others:
        corners = [a * b if a and b else 0 for a in first for b in other]
        first = min(corners), max(corners)
    return first


@lru_cache(512)
def _shared(term: Term) -> Term:
    """An equal term, which may already have worked out its table."""
    return term


def _varies(table: Integers) -> bool:
    return bool((table != table[:, :1]).any())


ZERO, ONE = number(0), number(1)
