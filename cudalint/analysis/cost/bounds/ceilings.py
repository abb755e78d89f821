"""An upper bound of a term, in the kernel's parameters and the counters of outer loops."""

from collections.abc import Collection, Iterator
from fractions import Fraction
from math import inf, prod

from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import Atom, Monomial, Term, is_tabled, of
from cudalint.analysis.cost.bounds import formulas
from cudalint.analysis.cost.bounds.formulas import Formula, constant, named

_LARGEST_WORTH_SAYING = 1 << 16
"""A higher limit on what was loaded comes from its type."""
_MOST_FURTHER_FACTS = 2


def counter_name(counter: Atom) -> str:
    return f"#{counter.serial}"


def is_counter_name(name: str) -> bool:
    return name.startswith("#")


def smallest(candidates: Iterator[Formula | None]) -> Formula | None:
    """What is in terms of the arguments says more than what is in terms of the grid."""

    def rank(each: Formula) -> tuple[int, int, tuple[int, Fraction, Fraction]]:
        grids = sum(name.startswith("gridDim") for name in each.names)
        return each.size[0], grids, each.size

    return min((each for each in candidates if each is not None), key=rank, default=None)


class Ceilings:
    def __init__(self, path: Path, counters: Collection[Atom] = ()) -> None:
        """`path` holds, and `counters` may be named."""
        self._path = tuple(each for each in path if logic.operand_of(each, "negative"))
        self._counters = counters
        self._known: dict[Term, Formula | None] = {}
        self._uncounted = Ceilings(path) if counters else self

    def exactly(self, term: Term) -> Formula | None:
        parts = []
        for monomial, factor in term.parts.items():
            names = list(filter(None, map(self._name, monomial)))
            if len(names) < len(monomial):
                return None
            parts.append(Formula({tuple(sorted(names)): factor}))
        return formulas.added(parts)

    def of(self, term: Term) -> Formula | None:
        if term not in self._known:
            self._known[term] = self.exactly(term)  # A fact may lead back to this term.
            if self._known[term] is None:
                self._known[term] = smallest(iter([*self._by_facts(term), self._by_parts(term)]))
        return self._known[term]

    def natural(self, term: Term) -> Formula | None:
        """One with no counter and no negative part, and so never negative."""
        ceiling = self._uncounted.of(term)
        return None if ceiling is None else ceiling.positive_part

    def _name(self, atom: Atom) -> str | None:
        if atom.kind == "parameter":
            return atom.name
        if atom in self._counters:
            return counter_name(atom)
        if atom.kind not in ("/", "min", "max") or atom.low < 0:
            return None
        first, second = map(Ceilings(()).exactly, atom.operands)
        if first is None or second is None:
            return None
        if atom.kind == "max" and formulas.ZERO in (first, second):
            return formulas.Clamped(first + second)
        if atom.kind != "/":
            return f"{atom.kind}({first}, {second})"
        if atom.operands[1].low >= 1:
            return f"floor({first.bracketed}/{second.bracketed})"
        return f"floor({first.bracketed}/max(1, {second}))"

    def _by_facts(self, term: Term) -> Iterator[Formula | None]:
        """From `i - n < 0` it follows that `i` is at most `n - 1`."""
        open_parts = (each for each in term.parts if not all(map(self._name, each)))
        monomial = max(open_parts, key=lambda each: (not is_tabled(each), each))
        for condition in self._path:
            [fact] = condition.atoms[0].operands
            ratio = Fraction(
                term.parts[monomial], fact.parts.get(monomial) or -term.parts[monomial]
            )
            if ratio > 0:
                rest = term * ratio.denominator - (fact + 1) * ratio.numerator
                others = Ceilings(self._others(condition), self._counters)
                ceiling = others.exactly(rest) or others._by_parts(rest)
                yield None if ceiling is None else ceiling * Fraction(1, ratio.denominator)

    def _others(self, used: Term) -> Path:
        """Only the latest few, since each order of them is tried."""
        return tuple(each for each in self._path if each is not used)[-_MOST_FURTHER_FACTS:]

    def _by_parts(self, term: Term) -> Formula | None:
        if term.remainder:
            factor, divisor, rest = term.remainder
            return self.of(rest + (divisor - 1) * max(factor, 0))
        parts = [
            self._of_monomial(monomial, factor)
            for monomial, factor in term.parts.items()
            if not is_tabled(monomial)
        ]
        if any(each is None for each in parts):
            return None
        return formulas.added(filter(None, parts)) + int(term.thread_part.high)

    def _of_monomial(self, monomial: Monomial, factor: int) -> Formula | None:
        whole = Term({monomial: factor})
        if (exact := self.exactly(whole)) is not None:
            return exact
        if whole.high <= 0:
            return constant(int(whole.high))
        if len(monomial) == 1 and factor > 0:
            ceiling = self._of_atom(monomial[0])
            return None if ceiling is None else ceiling * factor
        if factor > 0 and sum(atom.low < 0 for atom in monomial) <= 1:
            ceilings = [self._of_atom(atom) for atom in monomial]
            if all(each is not None for each in ceilings):
                return prod((x.positive_part for x in ceilings if x), start=constant(factor))
        return constant(int(whole.high)) if whole.high <= _LARGEST_WORTH_SAYING else None

    def _of_atom(self, atom: Atom) -> Formula | None:
        if name := self._name(atom):
            return named(name)
        if atom.high <= _LARGEST_WORTH_SAYING and atom.kind not in ("/", "min", "max", "log"):
            return constant(int(atom.high))
        limit = constant(int(atom.high)) if atom.high <= _LARGEST_WORTH_SAYING else None
        if atom.kind == "log":
            value = self.natural(atom.operands[0])
            return limit if value is None or value.constant is not None else _log(value, atom)
        return smallest(iter([limit, self._of_operation(atom), *self._by_facts(of(atom))]))

    def _of_operation(self, atom: Atom) -> Formula | None:
        match atom.kind:
            case "block":
                return named(atom.name.replace("blockIdx", "gridDim")) + -1
            case "min":
                return smallest(map(self.of, atom.operands))
            case "max":
                ceilings = [self.of(each) for each in atom.operands]
                is_open = any(each is None for each in ceilings)
                return None if is_open else formulas.envelope(filter(None, ceilings))
            case "/":
                return self._of_quotient(*atom.operands)
        return constant(int(atom.high)) if atom.high < inf and not atom.is_data else None

    def _of_quotient(self, dividend: Term, divisor: Term) -> Formula | None:
        ceiling, exact = self.natural(dividend), Ceilings(()).exactly(divisor)
        if ceiling is None:
            return None
        is_divided = exact is not None and divisor.low >= 1
        return ceiling.over(exact if exact and is_divided else constant(int(max(divisor.low, 1))))


def _log(value: Formula, atom: Atom) -> Formula:
    base = atom.operands[1].offset
    halved = "" if base < 4 else f"/{base.bit_length() - 1}"
    return named(f"ceil(log2({value if value.parts.get(()) else value + 1}){halved})")
