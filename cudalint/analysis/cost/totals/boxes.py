"""Sets of a warp's executions: boxes of block indices and loop counters, many at once."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cudalint.analysis.cost.algebra.integers import flat_operands
from cudalint.analysis.cost.algebra.terms import LARGEST, Atom, Integers, Mask, Term

Weights = NDArray[Any]
"""Python's own integers, where numpy's would overflow."""

_MOST_COST = 1 << 12
"""Of one request, with room to spare."""


class Axis(NamedTuple):
    """One digit of a variable. Splitting it into digits makes `variable / 8` linear in one."""

    variable: Atom
    unit: int


LAPS = Axis(Atom("counter", range=(0, 0)), 1)
"""It runs along a diagonal of the other axes."""


class Boxes(NamedTuple):
    axes: tuple[Axis, ...]
    warps: Integers
    starts: Integers
    counts: Integers
    """These two have a row for each box, and a column for each axis."""
    shifts: Integers | None = None
    """Where the last axis is `LAPS`: how far each of its steps moves a box along the others."""

    @property
    def size(self) -> int:
        return len(self.warps)

    def only(self, rows: Mask | Integers) -> "Boxes":
        shifts = None if self.shifts is None else self.shifts[rows]
        return Boxes(self.axes, self.warps[rows], self.starts[rows], self.counts[rows], shifts)

    @property
    def wide_counts(self) -> Weights:
        """Their products can be added up without overflow."""
        executions = self.counts.astype(float).prod(axis=1).sum()
        return self.counts if executions * _MOST_COST < LARGEST else self.counts.astype(object)

    @property
    def weights(self) -> Weights:
        return np.asarray(self.wide_counts.prod(axis=1))


def axes_for(variables: Sequence[Atom], terms: Sequence[Term]) -> tuple[Axis, ...]:
    axes = []
    for variable in variables:
        periods = _Periods(variable)
        for term in terms:
            periods.of_term(term)
        units = [1]
        for period in sorted(periods.found):
            if units[-1] < lcm(period, units[-1]) <= variable.high / 2:
                units.append(lcm(period, units[-1]))
        axes += [Axis(variable, unit) for unit in reversed(units)]
    return tuple(axes)


def whole_space(axes: tuple[Axis, ...], warps: int) -> Boxes:
    variables = dict.fromkeys(axis.variable for axis in axes)
    ways = (_digit_boxes(each, [x.unit for x in axes if x.variable is each]) for each in variables)
    boxes = [[span for spans in pick for span in spans] for pick in product(*ways)]
    spans = np.array(boxes, np.int64).reshape(len(boxes), len(axes), 2).repeat(warps, axis=0)
    starts, counts = spans[..., 0], spans[..., 1]
    shifts = np.zeros_like(starts) if LAPS in axes else None
    return Boxes(axes, np.tile(np.arange(warps), len(boxes)), starts, counts, shifts)


def joined(parts: Iterable[Boxes]) -> Boxes:
    axes, *columns, shifts = zip(*parts, strict=True)
    warps, starts, counts = map(np.concatenate, columns)
    return Boxes(axes[0], warps, starts, counts, None if shifts[0] is None else np.vstack(shifts))


def _digit_boxes(variable: Atom, units: list[int]) -> list[list[tuple[int, int]]]:
    """The numbers below 253 are those that begin 0 or 1, those from 20 to 24, and 250 to 252."""
    rest, boxes = int(variable.high) + 1, []
    fixed: list[tuple[int, int]] = []
    for position, unit in enumerate(units):
        digit, rest = divmod(rest, unit)
        lower = zip(units[position:], units[position + 1 :], strict=False)
        if digit:
            boxes.append([*fixed, (0, digit), *((0, above // each) for above, each in lower)])
        fixed.append((digit, 1))
    return boxes


class _Periods:
    """After how many steps of a variable each quotient has grown by a whole number."""

    def __init__(self, variable: Atom) -> None:
        self.found: set[int] = set()
        self._known: dict[Atom, tuple[int, int] | None] = {variable: (1, 1)}
        self._variable = variable

    def of_term(self, term: Term) -> tuple[int, int] | None:
        """A period, and the gain over it."""
        gains, is_periodic = [], True
        for monomial, factor in term.parts.items():
            moving = [self._of_atom(each) for each in monomial if self._variable in each.leaves]
            for each in moving:
                if each is None or (each[1] and len(monomial) > 1):
                    is_periodic = False
                else:
                    gains.append((each[0], each[1] * factor))
        period = lcm(*(each for each, _ in gains))
        return (period, sum(period // each * gain for each, gain in gains)) if is_periodic else None

    def _of_atom(self, atom: Atom) -> tuple[int, int] | None:
        if atom not in self._known:
            self._known[atom] = self._of_operation(atom)
        return self._known[atom]

    def _of_operation(self, atom: Atom) -> tuple[int, int] | None:
        operands = list(filter(None, map(self.of_term, flat_operands(atom))))
        if len(operands) < len(atom.operands):
            return None
        if atom.kind == "/" and (divisor := flat_operands(atom)[1].constant):
            period, gain = operands[0]
            repeats = divisor // gcd(gain, divisor)
            self.found.add(period * repeats)
            return period * repeats, gain * repeats // divisor
        is_steady = not any(gain for _, gain in operands)
        return (lcm(*(period for period, _ in operands)), 0) if is_steady else None
