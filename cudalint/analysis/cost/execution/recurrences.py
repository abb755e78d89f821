"""What each variable holds on trip `k` of a loop, from what one trip does to it."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.cost.algebra import integers, logic
from cudalint.analysis.cost.algebra.terms import Atom, Term, number, of, slope, unknown
from cudalint.analysis.cost.execution import operators
from cudalint.analysis.cost.execution.machine import Memory
from cudalint.analysis.cost.execution.values import (
    Blank,
    Cell,
    Pointer,
    Record,
    Region,
    Value,
    anything,
    field,
    manageable,
)
from cudalint.ir import Kind, Space

Slot: TypeAlias = tuple[Region, int]


class Changing(NamedTuple):
    """A scalar that the loop changes."""

    type: ir.Type
    first: Value
    previous: Atom
    """It stands for the number, or the pointer's address, as a trip begins."""
    pointer: Pointer | None
    """All that can be said of a pointer on any trip, but for its address."""

    @property
    def start(self) -> Term | None:
        return _number_in(self.first)

    def holding(self, term: Term) -> Value:
        if self.pointer:
            return self.pointer._replace(address=term)
        if self.type.kind is Kind.BOOL:
            return logic.nonzero(term)
        return term if self.type.kind is Kind.INTEGER else Blank(self.previous.varies)


class Recurrences:
    def __init__(self, entry: Memory, adrift: set[Region]) -> None:
        self._entry = dict(entry)
        self._adrift = adrift
        self.changing: dict[Slot, Changing] = {}
        self.nexts: dict[Atom, Term] = {}
        """What each `previous` is one trip later."""
        self._steps: dict[Atom, Term] = {}
        self._alternates: dict[Atom, Term] = {}
        self._lagging: set[Atom] = set()
        """Those that a trip overwrites, with something that has a formula."""

    def at_any_trip(self) -> Memory:
        return self._with({slot: of(each.previous) for slot, each in self.changing.items()})

    def learn(self, before: Memory, after: Memory) -> bool:
        """Whether a trip from `before` to `after` changed anything that was not expected to."""
        is_news = False
        for region, old in before.items():
            new = after.get(region, old)
            if new is old:
                continue
            if new.rest != old.rest and not old.rest.varies and old.rest != Blank(new.rest.varies):
                self._entry[region] = self._entry[region]._replace(rest=Blank(new.rest.varies))
                is_news = True
            for at, cell in {**new.cells, **old.cells}.items():
                if new.cells.get(at) != old.cells.get(at):
                    is_news |= self._note((region, at), cell.type, field(new, at, cell.type))
        return is_news

    def solve(self, after: Memory, born: int) -> None:
        """Atoms from the serial `born` on were made in the trip, and may differ in the next."""
        for (region, at), each in self.changing.items():
            following = _number_in(field(after[region], at, each.type))
            if following is None or each.start is None or each.type.kind is Kind.FLOAT:
                continue
            self.nexts[each.previous] = following
            step = following - of(each.previous)
            if all(leaf.serial < born for leaf in step.leaves):
                self._steps[each.previous] = step
            elif all(leaf.serial < born for leaf in following.leaves - {each.previous}):
                second = integers.substituted(following, {each.previous: each.start})
                if integers.substituted(following, {each.previous: second}) == each.start:
                    self._alternates[each.previous] = second - each.start
        self._lagging = {
            previous
            for previous, following in self.nexts.items()
            if all(leaf.serial < born or leaf in self._steps for leaf in following.leaves)
        } - self._steps.keys()

    def values_at(self, trip: Term) -> dict[Atom, Term]:
        """Of each `previous`. Those with no formula are unknown."""
        values = self._stepped(trip)
        earlier = self._stepped(trip - 1) if self._lagging else {}
        for each in self.changing.values():
            previous, start = each.previous, each.start
            if previous in values:
                continue
            if start is not None and previous in self._lagging:
                left = integers.substituted(self.nexts[previous], earlier)
                values[previous] = manageable(logic.choice(logic.zero(trip), start, left))
            elif start is not None and previous in self._alternates:
                parity = integers.remainder(trip, number(2))
                values[previous] = manageable(start + self._alternates[previous] * parity)
            else:
                some = anything(each.type, previous.varies or trip.varies)
                values[previous] = _number_in(some) or unknown(some.varies)
        return values

    def at(self, trip: Term) -> Memory:
        values = self.values_at(trip)
        terms = {
            slot: operators.wrapped((), values[each.previous], each.type)
            if each.type.kind is Kind.INTEGER and each.type.size < 4
            else values[each.previous]
            for slot, each in self.changing.items()
        }
        return self._with(terms, varies=trip.varies)

    @property
    def has_lost_a_formula(self) -> bool:
        """Something that no data decides has none."""
        solved = self._steps.keys() | self._alternates.keys() | self._lagging
        starts = {each.previous: each.start for each in self.changing.values()}
        return any(
            previous not in solved and not following.is_data and not start.is_data
            for previous, following in self.nexts.items()
            if (start := starts[previous]) is not None
        )

    def scaled(self) -> Iterator[tuple[Changing, int, bool]]:
        """Those that each trip multiplies or divides: by what, and whether they grow."""
        for each in self.changing.values():
            following = self.nexts.get(each.previous)
            if following is None:
                continue
            factor = (slope(following, each.previous) or following).constant
            if factor and factor > 1 and following == of(each.previous) * factor:
                yield each, factor, True
            natural = Atom("previous", range=(0, inf))
            shrunk = integers.substituted(following, {each.previous: of(natural)}).atom
            if shrunk and shrunk.kind == "/":
                dividend, divisor = shrunk.operands
                if dividend == of(natural) and divisor.constant:
                    yield each, divisor.constant, False

    def _stepped(self, trip: Term) -> dict[Atom, Term]:
        return {
            each.previous: manageable(each.start + self._steps[each.previous] * trip)
            for each in self.changing.values()
            if each.start is not None and each.previous in self._steps
        }

    def _note(self, slot: Slot, type: ir.Type, value: Value) -> bool:
        known = self.changing.get(slot)
        first = known.first if known else field(self._entry[slot[0]], slot[1], type)
        varies = first.varies or value.varies or (known is not None and known.previous.varies)
        pointer = None
        if isinstance(first, Pointer):
            pointer = self._widened(known.pointer or first if known else first, value, varies)
        if known and known.previous.varies == varies and known.pointer == pointer:
            return False
        self.changing[slot] = Changing(type, first, Atom("previous", varies=varies), pointer)
        return True

    def _widened(self, pointer: Pointer, later: Value, varies: bool) -> Pointer:
        if not isinstance(later, Pointer):
            later = Pointer(Space.UNKNOWN, None, pointer.address, logic.undecided(varies))
        if later.region is not pointer.region:
            both = (pointer, later)
            self._adrift.update(x.region for x in both if x.region and x.space is Space.LOCAL)
        exists = pointer.exists
        is_open = exists.is_data and exists.varies >= varies
        return Pointer(
            pointer.space if later.space is pointer.space else Space.UNKNOWN,
            pointer.region if later.region is pointer.region else None,
            pointer.address,
            exists if is_open or later.exists == exists else logic.undecided(varies),
        )

    def _with(self, terms: dict[Slot, Term], *, varies: bool = False) -> Memory:
        memory = dict(self._entry)
        for (region, at), term in terms.items():
            each = self.changing[region, at]
            value = each.holding(term)
            if varies and isinstance(value, Blank):
                value = Blank(varies)
            if isinstance(value, Pointer) and value.exists.is_data:
                value = value._replace(exists=logic.undecided(value.varies))
            record = memory[region]
            memory[region] = Record({**record.cells, at: Cell(each.type, value)}, record.rest)
        return memory


def _number_in(value: Value) -> Term | None:
    return (
        value.address if isinstance(value, Pointer) else value if isinstance(value, Term) else None
    )
