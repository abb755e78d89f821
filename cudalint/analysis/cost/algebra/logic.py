"""Conditions."""

from collections.abc import Collection, Iterable, Iterator
from math import gcd
from typing import Literal, TypeAlias

from cudalint.analysis.cost.algebra.operations import operation
from cudalint.analysis.cost.algebra.terms import CONDITIONS, ONE, ZERO, Atom, Term, number, unknown

Path: TypeAlias = tuple[Term, ...]
"""Conditions that all hold."""

TRUE, FALSE = ONE, ZERO
_BIT = (0, 1)
_MOST_NESTING = 3
"""Conditions share their parts, so going all the way down takes exponential time."""


def negative(term: Term) -> Term:
    if term.high < 0 or term.low >= 0:
        return number(term.high < 0)
    # Equal conditions are then equal terms.
    unit = gcd(*(factor for monomial, factor in term.parts.items() if monomial))
    reduced = Term({monomial: factor // unit for monomial, factor in term.parts.items()})
    if is_condition(reduced + 1):
        return negated(reduced + 1)
    return -reduced if is_condition(-reduced) else operation("negative", (reduced,), _BIT)


def less(left: Term, right: Term) -> Term:
    return negative(left - right)


def zero(term: Term) -> Term:
    if term.low >= 0:
        return negative(term - 1)
    if term.high <= 0:
        return negative(-term - 1)
    return operation("zero", (term,), _BIT)


def nonzero(term: Term) -> Term:
    return term if is_condition(term) else negated(zero(term))


def undecided(varies: bool) -> Term:
    return operation("nonzero", (unknown(varies),), _BIT)


def is_condition(term: Term) -> bool:
    return term.constant in _BIT or (term.atom is not None and term.atom.kind in CONDITIONS)


def negated(condition: Term) -> Term:
    atom = condition.atom
    if atom is None:
        return FALSE if condition.constant else zero(condition)
    if atom.opposite is None:
        atom.opposite = _opposite(atom)
    return atom.opposite


def _opposite(atom: Atom) -> Term:
    match atom.kind, atom.operands:
        case "negative", (operand,):
            return operation("negative", (-operand - 1,), _BIT)
        case "zero", operands:
            return operation("nonzero", operands, _BIT)
        case "nonzero", operands:
            return operation("zero", operands, _BIT)
        case "all", operands:
            return _joined("any", map(negated, operands))
        case "any", operands:
            return _joined("all", map(negated, operands))
    return zero(atom.term)


def all_of(conditions: Iterable[Term]) -> Term:
    return _simplified("all", conditions)


def any_of(conditions: Iterable[Term]) -> Term:
    return _simplified("any", conditions)


def conjuncts(condition: Term) -> Path:
    return () if condition == TRUE else tuple(_members("all", [condition]))


def operand_of(condition: Term, kind: str) -> Term | None:
    """What is tested, if it is a test of that kind."""
    atom = condition.atom
    return atom.operands[0] if atom and atom.kind == kind else None


def given(path: Collection[Term], condition: Term, depth: int = _MOST_NESTING) -> Term:
    """It is simpler, and equal wherever `path` holds."""
    atom = condition.atom
    if atom is None or not path:
        return condition
    if _follows(path, condition):
        return TRUE
    if atom.kind in ("all", "any") and depth:
        parts = [given(path, each, depth - 1) for each in atom.operands]
        return all_of(parts) if atom.kind == "all" else any_of(parts)
    return FALSE if _follows(path, negated(condition)) else condition


def choice(condition: Term, if_true: Term, if_false: Term) -> Term:
    if if_true == if_false:
        return if_true
    if is_condition(if_true) and is_condition(if_false):
        return any_of([all_of([condition, if_true]), all_of([negated(condition), if_false])])
    return if_false + condition * (if_true - if_false)


def _follows(path: Collection[Term], condition: Term) -> bool:
    if condition in path:
        return True
    if (unequal := operand_of(condition, "nonzero")) is not None:
        return _follows(path, negative(unequal)) or _follows(path, negative(-unequal))
    tested = operand_of(condition, "negative")
    if tested is None:
        return False
    facts = (operand_of(each, "negative") for each in path)
    return any(fact and fact.atoms == tested.atoms and (tested - fact).high <= 0 for fact in facts)


def _simplified(kind: Literal["all", "any"], conditions: Iterable[Term]) -> Term:
    deciding, dual = (FALSE, "any") if kind == "all" else (TRUE, "all")
    members = dict.fromkeys(_members(kind, conditions))
    members.pop(negated(deciding), None)
    if deciding in members or len(members) < 2:
        return deciding if deciding in members else next(iter(members), negated(deciding))
    opposites = {negated(each) for each in members}
    if not opposites.isdisjoint(members):
        return deciding
    for member in members:
        # As `a && (!a || b)` is `a && b`.
        if member.atom and member.atom.kind == dual and opposites & set(member.atom.operands):
            left = [each for each in member.atom.operands if each not in opposites]
            shorter = any_of(left) if kind == "all" else all_of(left)
            return _simplified(kind, [shorter if each is member else each for each in members])
    return _joined(kind, members)


def _joined(kind: Literal["all", "any"], members: Iterable[Term]) -> Term:
    ordered = sorted(members, key=lambda each: each.atom.serial if each.atom else 0)
    return operation(kind, tuple(ordered), _BIT)


def _members(kind: str, conditions: Iterable[Term]) -> Iterator[Term]:
    for each in conditions:
        yield from each.atom.operands if each.atom and each.atom.kind == kind else [each]
