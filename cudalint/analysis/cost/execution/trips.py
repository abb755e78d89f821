"""How long a loop goes on, from the conditions on which a lane stays in it."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.terms import ZERO, Atom, Term, number, of, slope
from cudalint.analysis.cost.execution.recurrences import Recurrences
from cudalint.analysis.cost.execution.values import range_of


class Stay(NamedTuple):
    """A lane goes from trip `k` to the next if all of these hold."""

    counter: Atom
    limits: tuple[tuple[Term, Term], ...]
    """Each `start + step * k < 0`, which fails for good once it has failed."""
    settled: tuple[Term, ...]
    """These hold for good if they hold on the first trip."""
    others: tuple[Term, ...]

    @property
    def last(self) -> Term | None:
        """The trip on which a lane leaves, unless one of the `others` fails before."""
        ends = [integers.quotient_up(-start, step) for start, step in self.limits]
        if not ends:
            return ZERO if logic.FALSE in self.settled else None
        return integers.greatest(reduce(integers.least, ends), ZERO) * logic.all_of(self.settled)

    def within(self, trip: Term) -> Term:
        return logic.all_of(logic.negative(start + step * trip) for start, step in self.limits)

    def reaches(self, trip: Term) -> Term:
        """Whether a lane begins that trip."""
        earlier = [logic.negative(start + step * (trip - 1)) for start, step in self.limits]
        if self.others:
            earlier.append(logic.undecided(any(each.varies for each in self.others)))
        conditions = (logic.any_of([logic.zero(trip), each]) for each in (*earlier, *self.settled))
        return logic.all_of(conditions)


def stay_of(conditions: Iterable[Term], counter: Atom, born: int, *, is_sole: bool = False) -> Stay:
    """Atoms from the serial `born` on, but for `counter`, may differ from trip to trip.

    `is_sole` says that the loop has only one way out.
    """
    limits, settled, others = [], [], []
    for condition in conditions:
        tested = logic.operand_of(condition, "negative") or _towards_zero(
            condition, counter, is_sole
        )
        step = None if tested is None else slope(tested, counter)
        if any(leaf.serial >= born for leaf in condition.leaves - {counter}):
            others.append(condition)
        elif counter not in condition.leaves:
            settled.append(condition)
        elif tested is None or step is None:
            others.append(condition)
        elif step.high <= 0:
            settled.append(integers.substituted(condition, {counter: ZERO}))
        elif step.low >= 1 or _is_size(step):
            limits.append((tested - step * of(counter), step))
        else:
            others.append(condition)
    return Stay(counter, tuple(limits), tuple(settled), tuple(others))


def geometric_ends(
    staying: Term, recurrences: Recurrences, born: int, *, is_sole: bool
) -> Iterator[Term]:
    """No lane gets beyond these trips, since something that is tested doubles or halves."""
    for changing, factor, grows in recurrences.scaled():
        previous, start = changing.previous, changing.start
        for condition in logic.conjuncts(staying):
            if start is None or any(x.serial >= born for x in condition.leaves - {previous}):
                continue
            tested = logic.operand_of(condition, "negative")
            step = None if tested is None else slope(tested, previous)
            if tested is None or step is None or step.constant is None:
                if not grows and logic.operand_of(condition, "nonzero") == of(previous):
                    yield integers.logarithm(_size(start, changing.type) + 1, number(factor))
                continue
            rest = tested - step * of(previous)
            # From 0 it would never grow, so the loop would need another way out.
            if grows and step.constant > 0 and start.low >= (0 if is_sole else 1):
                yield integers.logarithm(-rest, number(factor))
            elif not grows and step.constant < 0 and rest.low >= 0:
                yield integers.logarithm(start + 1, number(factor))


def _size(value: Term, type: ir.Type) -> Term:
    if value.low >= 0:
        return value
    return integers.greatest(value, -value) if type.signed else number(int(range_of(type)[1]))


def _is_size(step: Term) -> bool:
    """Such a step is taken to be positive, or the loop would never end."""
    return step.low >= 0 and all(leaf.kind == "parameter" for leaf in step.leaves)


def _towards_zero(condition: Term, counter: Atom, is_sole: bool) -> Term | None:
    """`i != n` is `i < n`, where `i` cannot miss `n`, or must come to it for the loop to end."""
    tested = logic.operand_of(condition, "nonzero")
    step = None if tested is None else slope(tested, counter)
    if tested is None or step is None or not step.constant:
        return None
    rising = tested if step.constant > 0 else -tested
    cannot_miss = abs(step.constant) == 1 and (rising - of(counter)).high <= 0
    return rising if is_sole or cannot_miss else None
