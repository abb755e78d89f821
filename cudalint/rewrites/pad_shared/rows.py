"""Each access to a shared array as a row and a place in it, which hold for any padding."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.scenarios import Run
from cudalint.analysis.trace import Access, Shape
from cudalint.analysis.variants import variant
from cudalint.rewrites.pad_shared.arrays import SharedArray
from cudalint.rewrites.pad_shared.flat import split
from cudalint.rewrites.pad_shared.reach import Reach
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_FAR = 1 << 48
"""The kernel is run once with rows this many bytes apart, so an address shows both of its parts."""


class Fit(Enum):
    INSIDE = auto()
    UNKNOWN = auto()
    DOUBTFUL = auto()
    """Unknown, but with a range or a step that is too large for the row."""
    PAST = auto()


class RowAccess(NamedTuple):
    access: Access
    row: Polynomial
    column: Polynomial
    """In bytes."""
    row_type: ir.Type

    def padded(self, padding: int) -> Access:
        pitch = self.row_type.size + padding * self.row_type.target.size
        return self.access._replace(offset=self.row.scaled(pitch) + self.column)

    @property
    def fit(self) -> Fit:
        """In its row."""
        access, column = self.access, self.column
        low, high = _bounds(column, access.threads)
        is_exact = all(symbol.is_counter and symbol.high < inf for symbol in column.symbols)
        size, is_guarded = self.row_type.target.size, False
        for relation, gap in access.facts:
            if relation != "<" or gap.symbols.isdisjoint(column.symbols):
                continue
            is_guarded = True
            if (limit := (column - gap.scaled(size)).constant) is not None:
                high = min(high, limit - size)
            else:
                is_exact = False
        last = self.row_type.size - access.type.size
        if low >= 0 and high <= last:
            return Fit.INSIDE
        if is_exact:
            return Fit.PAST
        steps = (lanes.values_among(c, access.threads) for c in column.symbolic_part.terms.values())
        leaps = any(abs(step) >= self.row_type.size for each in steps for step in each)
        overhangs = not is_guarded and (-inf < low < 0 or last < high < inf)
        return Fit.DOUBTFUL if leaps or overhangs else Fit.UNKNOWN


def checked_rows(
    subject: Subject, array: SharedArray, reach: Reach
) -> tuple[list[list[RowAccess]], list[str]]:
    """The accesses of each run, and what is assumed. It refuses if one leaves its row."""
    runs: list[list[RowAccess]] = []
    checked, doubts = set(), set()
    for instance in subject.instances:
        probe = _Probe(instance.function, array)
        for scenario in subject.scenarios_of(instance):
            found = [list(probe.accesses(run)) for run in scenario.runs]
            faults = [_fault(array, reach, accesses) for accesses in found]
            # A block that was only guessed, and does not fit the array, is not the real one.
            if faults and faults[0] and all(faults):
                raise faults[0]
            results = zip(scenario.runs, found, faults, strict=True)
            fitting = {run.shape: accesses for run, accesses, fault in results if not fault}
            runs += _likeliest(fitting)
            doubts |= set() if array.is_flat else _doubts(fitting.values())
            if scenario.evidence:
                checked |= {each.access.site.span for accesses in found for each in accesses}
    lines = sorted(set(map(subject.line_of, doubts | (reach.in_doubt - checked))))
    return runs, [f"no index at line {line} runs past its row of `{array.name}`" for line in lines]


def _likeliest(guesses: Mapping[Shape, list[RowAccess]]) -> list[list[RowAccess]]:
    """A tile is most often made for a block as wide as its rows."""
    snug = [run for shape, run in guesses.items() if run and run[0].row_type.length == shape[0]]
    return snug or list(guesses.values())


def _doubts(runs: Iterable[list[RowAccess]]) -> set[Span]:
    """Where the code looks as if it counts on one row following another."""
    accesses = [each for run in runs for each in run]
    by_rows = {each.access.site.span for each in accesses if each.row.terms}
    return {
        each.access.site.span
        for each in accesses
        if each.fit is Fit.DOUBTFUL
        or (each.fit is Fit.UNKNOWN and each.access.site.span not in by_rows)
    }


def _fault(array: SharedArray, reach: Reach, accesses: list[RowAccess]) -> RefusalError | None:
    for each in accesses:
        span, fit = each.access.site.span, each.fit
        if fit is Fit.PAST:
            return RefusalError(span, f"this index runs past its row of `{array.name}`")
        if fit is not Fit.INSIDE and (reach.kept or span in reach.in_doubt):
            return RefusalError(span, f"this index may run past its row of `{array.name}`")
    return None


class _Probe:
    """A kernel in which the rows of one array are far apart."""

    def __init__(self, kernel: ir.Function, array: SharedArray) -> None:
        # No other region has such a name.
        self._stand_ins = {
            each: ir.Variable(f"{each.name} {number}", _spread(each.type), each.space, each.span)
            for number, each in enumerate(array.variables)
        }
        self._rows = {new.name: array.row_in(old) for old, new in self._stand_ins.items()}
        self._is_flat = array.is_flat
        self._kernel = variant(kernel, self._changed)

    def accesses(self, run: Run) -> Iterator[RowAccess]:
        for access in run.trace(self._kernel).accesses:
            if row_type := self._rows.get(access.region.name):
                terms = access.offset.terms.items()
                rows = ((monomial, lanes.combine(_nearest, c, _FAR)) for monomial, c in terms)
                row = Polynomial({monomial: c for monomial, c in rows if c != 0})
                yield RowAccess(access, row, access.offset - row.scaled(_FAR), row_type)

    def _changed(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Name(variable=variable) if stand_in := self._stand_ins.get(variable):
                return ir.Name(node.span, stand_in.type, stand_in)
            case ir.Subscript(pointer=ir.Cast(operand=array)) if array.type.target.size >= _FAR:
                return node._replace(type=array.type.target)
            case ir.Subscript(pointer=ir.Cast(operand=ir.Name(variable=variable))) if (
                self._is_flat and (row_type := self._rows.get(variable.name))
            ):
                return _by_rows(node, row_type)
        return node


def _by_rows(node: ir.Subscript, row_type: ir.Type) -> ir.Subscript:
    """`tile[y][x]` for `tile[y * 32 + x]`."""
    terms, column = split(node.position, row_type.length)
    pointer = node.pointer
    for term in terms:
        row = ir.Subscript(node.span, _spread(row_type), pointer, term.row)
        pointer = ir.Cast(node.span, pointer.type, row)
    return node._replace(pointer=pointer, position=column)


def _spread(type: ir.Type) -> ir.Type:
    if type.target.kind is not ir.Kind.ARRAY:
        return type._replace(size=_FAR)
    element = _spread(type.target)
    return type._replace(size=type.length * element.size, element=element)


def _nearest(dividend: int, divisor: int) -> int:
    return (dividend + divisor // 2) // divisor


def _bounds(value: Polynomial, threads: int) -> tuple[float, float]:
    low, high = value.symbolic_part.bounds()
    known = list(lanes.values_among(value.known_part, threads))
    return low + min(known), high + max(known)
