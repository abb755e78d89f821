"""A term's value over whole boxes, as a linear function of the position in each."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from cudalint.analysis.cost.algebra.integers import flat_operands
from cudalint.analysis.cost.algebra.operations import ON_ARRAYS
from cudalint.analysis.cost.algebra.terms import Atom, Integers, Mask, Term, is_tabled
from cudalint.analysis.cost.totals.boxes import Boxes

_NOWHERE: Mask = np.zeros((1, 1), bool)
_ZEROS: Integers = np.zeros((1, 1), np.int64)


class Obstacle(NamedTuple):
    """Why a form does not hold for some lanes, which smaller boxes would mend."""

    lanes: Mask
    form: "Form"
    needs_sign: bool
    """It is enough that the form keeps one sign in a box. Otherwise it must be constant."""


class Form(NamedTuple):
    """Arrays have a row for each box and a column for each lane, or broadcast to that."""

    base: Integers
    slopes: Mapping[int, Integers] = {}
    """By axis; 0 where a box is only one wide."""
    loose: Mask = _NOWHERE
    """Where nothing is known."""
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def possible(self) -> Mask:
        """Where a condition may hold."""
        return np.asarray((self.base != 0) | self.loose)

    @property
    def sure(self) -> Mask:
        return np.asarray((self.base != 0) & ~self.loose)

    @property
    def moves(self) -> Mask:
        return reduce(np.logical_or, (each != 0 for each in self.slopes.values()), _NOWHERE)

    def plus(self, other: "Form", factor: int | Integers = 1) -> "Form":
        slopes = dict(self.slopes)
        for axis, each in other.slopes.items():
            slopes[axis] = slopes[axis] + each * factor if axis in slopes else each * factor
        base = self.base + other.base * factor
        return Form(base, slopes, self.loose | other.loose, self.obstacles + other.obstacles)

    def blocked(self, lanes: Mask, cause: "Form", *, needs_sign: bool) -> "Form":
        lanes = lanes & ~self.loose
        if not lanes.any():
            return self
        obstacles = (*self.obstacles, Obstacle(lanes, cause, needs_sign))
        return Form(self.base, self.slopes, self.loose | lanes, obstacles)

    def loose_only(self, lanes: Mask) -> "Form":
        """Elsewhere it holds, whatever is not known of its operands."""
        if not self.loose.any():
            return self
        narrowed = (each._replace(lanes=each.lanes & lanes) for each in self.obstacles)
        obstacles = tuple(each for each in narrowed if each.lanes.any())
        return Form(self.base, self.slopes, self.loose & lanes, obstacles)


class Evaluator:
    def __init__(self, boxes: Boxes) -> None:
        self.boxes = boxes
        self.operations = 0
        self._reaches = [each[:, None] - 1 for each in boxes.counts.T]
        self._forms: dict[Atom, Form] = {}

    def form(self, term: Term) -> Form:
        if term.overflows:
            return Form(_ZEROS, loose=~_NOWHERE)
        table = term.thread_part.table
        result = Form(_ZEROS, loose=~_NOWHERE) if table is None else Form(self._by_box(table))
        for monomial, factor in term.parts.items():
            if not is_tabled(monomial):
                self.operations += len(monomial)
                result = result.plus(reduce(_product, map(self._of_atom, monomial)), factor)
        return result

    def range(self, form: Form) -> tuple[Integers, Integers]:
        gains = [each * self._reaches[axis] for axis, each in form.slopes.items()]
        low = sum((np.minimum(each, 0) for each in gains), _ZEROS)
        high = sum((np.maximum(each, 0) for each in gains), _ZEROS)
        return form.base + low, form.base + high

    def _by_box(self, table: Integers) -> Integers:
        return table if len(table) == 1 else table[self.boxes.warps]

    def _of_atom(self, atom: Atom) -> Form:
        if atom not in self._forms:
            self.operations += 2
            self._forms[atom] = self._evaluated(atom)
        return self._forms[atom]

    def _evaluated(self, atom: Atom) -> Form:
        if atom.table is not None:
            return Form(self._by_box(atom.table))
        if atom.kind in ("block", "counter"):
            return self._variable(atom)
        if atom.kind not in ON_ARRAYS:
            return Form(_ZEROS, loose=~_NOWHERE)
        operands = [self.form(each) for each in flat_operands(atom)]
        match atom.kind:
            case "negative":
                return self._sign(operands[0])
            case "zero" | "nonzero":
                return self._equality(operands[0], is_negated=atom.kind == "nonzero")
            case "all" | "any":
                return _connective(operands, is_all=atom.kind == "all")
            case "min" | "max":
                return self._extreme(*operands, is_least=atom.kind == "min")
            case "/":
                return self._quotient(*operands)
        fixed = list(map(_constant, operands))
        return _from(fixed, ON_ARRAYS[atom.kind](*(each.base for each in fixed)))

    def _variable(self, variable: Atom) -> Form:
        base, slopes = _ZEROS, {}
        for position, axis in enumerate(self.boxes.axes):
            if axis.variable is variable:
                base = base + self.boxes.starts[:, position, None] * axis.unit
                if self._reaches[position].any():
                    slopes[position] = (self._reaches[position] > 0) * axis.unit
        if self.boxes.shifts is not None:
            units = [axis.unit * (axis.variable is variable) for axis in self.boxes.axes]
            if (lap := (self.boxes.shifts @ units)[:, None]).any():
                base = base + lap * self.boxes.starts[:, -1:]
                slopes[len(units) - 1] = lap * (self._reaches[-1] > 0)
        return Form(base, slopes)

    def _sign(self, form: Form) -> Form:
        low, high = self.range(form)
        result = _from([form], (high < 0).astype(np.int64))
        return result.blocked((low < 0) & (high >= 0), form, needs_sign=True)

    def _equality(self, form: Form, *, is_negated: bool) -> Form:
        low, high = self.range(form)
        result = _from([form], ((form.base == 0) != is_negated).astype(np.int64))
        cause = form._replace(base=form.base - (low == 0))
        return result.blocked((low <= 0) & (high >= 0) & (low < high), cause, needs_sign=True)

    def _extreme(self, first: Form, second: Form, *, is_least: bool) -> Form:
        gap = first.plus(second, -1)
        is_less = self._sign(gap)
        result = second.plus(gap, is_less.base if is_least else 1 - is_less.base)
        return result._replace(loose=is_less.loose, obstacles=is_less.obstacles)

    def _quotient(self, dividend: Form, divisor: Form) -> Form:
        divisor = _constant(divisor)
        size = np.maximum(divisor.base, 1)
        wholes = {axis: np.sign(x) * (abs(x) // size) for axis, x in dividend.slopes.items()}
        rest = Form(
            dividend.base, {axis: x - wholes[axis] * size for axis, x in dividend.slopes.items()}
        )
        low, high = (each // size for each in self.range(rest))
        result = _from([dividend, divisor], low)._replace(slopes=wholes)
        cause = rest._replace(base=rest.base - (low + high + 1) // 2 * size)
        return result.blocked(low != high, cause, needs_sign=True)


def _from(operands: list[Form], base: Integers) -> Form:
    loose = reduce(np.logical_or, (each.loose for each in operands))
    return Form(base, {}, loose, tuple(x for each in operands for x in each.obstacles))


def _constant(form: Form) -> Form:
    return form.blocked(form.moves, form, needs_sign=False)


def _product(first: Form, second: Form) -> Form:
    slopes = {axis: each * second.base for axis, each in first.slopes.items()}
    for axis, each in second.slopes.items():
        slopes[axis] = slopes.get(axis, _ZEROS) + each * first.base
    result = _from([first, second], first.base * second.base)._replace(slopes=slopes)
    if first.slopes and second.slopes:
        return result.blocked(first.moves & second.moves, first, needs_sign=False)
    return result


def _connective(operands: list[Form], *, is_all: bool) -> Form:
    join = np.logical_and if is_all else np.logical_or
    sure = reduce(join, (each.sure for each in operands))
    possible = reduce(join, (each.possible for each in operands))
    return _from(operands, sure.astype(np.int64)).loose_only(possible & ~sure)
