"""Finding the reads of an array that lie at small, fixed distances from one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known
from cudalint.analysis.effects import Use
from cudalint.rewrites.stage_shared.controls import Circuit, Count
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.terms import Algebra

_FURTHEST = (128, 16)
"""Along x and y, in elements."""


class Sweep(NamedTuple):
    """A loop of constant trips that moves a read along one axis of the block."""

    circuit: Circuit
    counted: Count
    axis: int
    sign: int
    values: range

    @property
    def home(self) -> int:
        """The counter's value at which each thread loads for its neighbours too."""
        return 0 if 0 in self.values else self.values[0]


class Point(NamedTuple):
    access: Access
    offset: tuple[int, ...]
    """In threads along x and y, where the counters of its sweeps are 0."""
    sweeps: tuple[Sweep, ...]
    constants: frozenset[Symbol]
    """The constants that these figures rest on."""

    def reach(self, axis: int) -> range:
        moves = [
            x.sign * v for x in self.sweeps if x.axis == axis for v in (x.values[0], x.values[-1])
        ]
        return range(
            self.offset[axis] + min(moves or [0]), self.offset[axis] + max(moves or [0]) + 1
        )


class Stencil(NamedTuple):
    points: list[Point]

    @property
    def accesses(self) -> list[Access]:
        return [each.access for each in self.points]

    @property
    def size(self) -> int:
        """How many elements one thread reads."""
        swept = prod(len(each.values) for each in self.points[0].sweeps)
        return swept * len({each.offset for each in self.points})

    def reach(self, axis: int) -> range:
        ranges = [each.reach(axis) for each in self.points]
        return range(min(each.start for each in ranges), max(each.stop for each in ranges))


def stencils(survey: Survey, accesses: Sequence[Access]) -> Iterator[Stencil]:
    algebra = survey.algebra
    families: dict[object, list[Stencil]] = defaultdict(list)
    for access in accesses:
        if access.use is not Use.READ or not access.address.is_total:
            continue
        form, sweeps = access.address.form, _sweeps(algebra, access)
        slope = algebra.slope(form, 0)
        is_clamped = slope is None and any(each.axis == 0 for each in sweeps)
        if slope == known(access.type.size) or is_clamped:
            # The distance between two clamped reads is not one between threads.
            kind = form if is_clamped else access.array
            family = families[kind, access.type, *(x.loop for x in access.circuits)]
            _join(algebra, family, access, sweeps)
    return (each for family in families.values() for each in family if each.size > 1)


def _join(
    algebra: Algebra, family: list[Stencil], access: Access, sweeps: tuple[Sweep, ...]
) -> None:
    ends = (x.term.form for each in sweeps for x in (each.counted.first, each.counted.bound))
    constants = frozenset(symbol for form in ends for symbol in form.symbols)
    for stencil in family:
        first = stencil.points[0].access
        if stencil.points[0].sweeps != sweeps:
            continue
        if found := _distance(algebra, first, access.address.form - first.address.form):
            stencil.points.append(Point(access, found[0], sweeps, constants | found[1]))
            return
    family.append(Stencil([Point(access, (0, 0), sweeps, constants)]))


def _sweeps(algebra: Algebra, access: Access) -> tuple[Sweep, ...]:
    """Among its innermost loops."""
    found: list[Sweep] = []
    for circuit in reversed(access.circuits):
        count = circuit.counted
        if not count or count.counting.stride != 1 or count.counting.operator == "!=":
            break
        first, last = (algebra.number(each.term.form) for each in (count.first, count.bound))
        ways = [
            (axis, sign)
            for axis in access.address.axes & {0, 1}
            for sign in (1, -1)
            if algebra.slides(access.address.form, axis, count.symbol, sign)
        ]
        is_plain = count.counting.step is None and count.variable.type.size >= ir.INT.size
        if first is None or last is None or len(ways) != 1 or not is_plain:
            break
        [(axis, sign)] = ways
        values = range(first, last + (count.counting.operator == "<="))
        is_exact = first >= 0 or count.bound.node.type.signed
        if not values or not is_exact:
            break
        if len(values) > 2 * _FURTHEST[axis] + 1 or any(each.axis == axis for each in found):
            break
        found.insert(0, Sweep(circuit, count, axis, sign, values))
    return tuple(found)


def _distance(
    algebra: Algebra, access: Access, difference: Polynomial
) -> tuple[tuple[int, int], frozenset[Symbol]] | None:
    """In threads along x and y, with the named constants whose values it took."""
    size, row = access.type.size, algebra.slope(access.address.form, 1) or known(0)
    constants = algebra.constants
    for taken in (frozenset(), frozenset(difference.symbols & constants.keys()) - row.symbols):
        values = {symbol: constants[symbol] for symbol in taken}
        rest = difference.substitute(values)
        down = _quotient(rest, row)
        across = (rest - row.scaled(down)).constant
        if across is None or across % size:
            continue
        if abs(across // size) <= _FURTHEST[0] and abs(down) <= _FURTHEST[1]:
            return (across // size, down), taken
    return None


def _quotient(dividend: Polynomial, divisor: Polynomial) -> int:
    """To the nearest whole number, going by the divisor's highest term."""
    if not divisor.terms:
        return 0
    monomial = max(divisor.terms, key=len)
    above, below = dividend.terms.get(monomial, 0), divisor.terms[monomial]
    assert isinstance(above, int)
    assert isinstance(below, int)
    return round(above / below)
