"""How often one warp can come to an event."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from cudalint.analysis.cost.algebra import logic
from cudalint.analysis.cost.algebra.logic import Path
from cudalint.analysis.cost.algebra.terms import Term, of, slope
from cudalint.analysis.cost.bounds import formulas
from cudalint.analysis.cost.bounds.ceilings import Ceilings, counter_name, is_counter_name, smallest
from cudalint.analysis.cost.bounds.formulas import Formula, constant, named
from cudalint.analysis.cost.events import Branch, Loop, Scope
from cudalint.analysis.domain.lanes import WARP_SIZE


class Repeats(NamedTuple):
    formula: Formula
    explained: frozenset[Term]
    """The conditions that it accounts for exactly."""


class _Trips(NamedTuple):
    formula: Formula
    is_summable: bool
    """It is a whole number, and the counter stays below it."""
    exactly_by: Term | None = None


def repeats_of(scope: Scope) -> Repeats:
    found: dict[str, _Trips] = {}
    for depth, loop in enumerate(scope.loops):
        found[counter_name(loop.counter)] = _trips(loop, scope.loops[:depth], scope.path, found)
    total = formulas.ONE
    for name, trips in reversed(found.items()):
        total = total.summed(name, trips.formula)
    explained = (each.exactly_by for each in found.values())
    return Repeats(total, frozenset(filter(None, explained)))


def splits_of(branch: Branch) -> int | None:
    """A limit over all trips of the innermost loop."""
    limits = [
        _crossings(branch.scope, branch.selector),
        WARP_SIZE - 1 if branch.ends_loop else None,
    ]
    return min((each for each in limits if each is not None), default=None)


def _crossings(scope: Scope, selector: Term) -> int | None:
    """Where lanes pass one edge in turn."""
    tested = logic.operand_of(selector, "negative") or logic.operand_of(selector, "zero")
    if tested is None or not scope.loops or tested.is_data:
        return None
    step, table = slope(tested, scope.loops[-1].counter), tested.thread_part.table
    if step is None or table is None or step.varies or (tested - tested.thread_part).varies:
        return None
    least = max(step.low, -step.high)
    spread = int((table.max(axis=1) - table.min(axis=1)).max())
    spread += logic.operand_of(selector, "zero") is not None
    return -(-spread // int(least)) if least >= 1 else None


def _trips(loop: Loop, outer: tuple[Loop, ...], path: Path, known: dict[str, _Trips]) -> _Trips:
    summable = [x.counter for x in outer if known[counter_name(x.counter)].is_summable]
    ceilings = Ceilings(tuple(each for each in path if loop.counter not in each.leaves), summable)
    candidates = list(_limited(loop, path, ceilings, known))
    if loop.most is not None and (most := ceilings.natural(loop.most)):
        candidates.append(_Trips(most, is_summable=_is_whole(most)))
    best = smallest(each.formula for each in candidates)
    found = next((each for each in candidates if each.formula is best), None)
    return found or _Trips(named(loop.name) + loop.is_test, is_summable=True)


def _limited(
    loop: Loop, path: Path, ceilings: Ceilings, known: dict[str, _Trips]
) -> Iterator[_Trips]:
    for condition in path:
        tested = logic.operand_of(condition, "negative")
        step = None if tested is None else slope(tested, loop.counter)
        if tested is None or step is None or step.low < 0 or step.high < 1:
            continue
        room, exact_step = step * of(loop.counter) - tested, Ceilings(()).exactly(step)
        if exact_step is None and step.low < 1:
            continue
        divisor = exact_step or constant(int(step.low))
        ceiling = ceilings.of(room)
        if ceiling is None:
            continue
        natural = _never_negative(ceiling, known)
        is_exact = exact_step is not None and natural == ceilings.exactly(room)
        if not any(map(is_counter_name, natural.names)):
            trips = natural.over(divisor)
            yield _Trips(trips, _is_whole(trips), condition if is_exact else None)
        elif divisor == formulas.ONE:
            yield _Trips(natural, _is_whole(natural), condition if is_exact else None)
        else:
            size = max(int(step.low), 1)
            yield _Trips((natural + (size - 1)) * Fraction(1, size), is_summable=False)


def _never_negative(ceiling: Formula, known: dict[str, _Trips]) -> Formula:
    """At least `ceiling`, and at least 0 on every trip of the outer loops."""
    falling = {name for names, factor in ceiling.parts.items() if factor < 0 for name in names}
    if not any(map(is_counter_name, ceiling.names)):
        return named(formulas.Clamped(ceiling)) if falling else ceiling.positive_part
    lowest = ceiling
    for name in reversed(known):
        holders = [names for names in lowest.parts if name in names]
        if holders == [(name,)] and lowest.parts[name,] < 0:
            lowest = lowest.substituted(name, known[name].formula + -1)
    if any(factor < 0 for names, factor in lowest.parts.items() if names):
        return ceiling.positive_part
    return ceiling + constant(max(-lowest.parts.get((), 0), 0))


def _is_whole(formula: Formula) -> bool:
    return all(factor.denominator == 1 for factor in formula.parts.values())
