"""Accesses that each thread's own data steers, as they are for some value of that data.

The bin of a histogram may be the first, and so may the entry of a table. Where a test of the data
guards an atomic, or the raising of a flag, any thread may pass that test.
"""

import operator

from cudalint.analysis.domain import claims, lanes
from cudalint.analysis.domain.claims import Claim, Relation
from cudalint.analysis.domain.lanes import is_own_data
from cudalint.analysis.domain.polynomial import Polynomial, Symbol
from cudalint.analysis.domain.values import Region
from cudalint.analysis.timeline import DataNeed, Touch
from cudalint.ir import Space


def with_data_chosen(touch: Touch) -> Touch:
    is_for_any_thread = touch.access.atomic is not None or _raises_a_flag(touch)
    if touch.access.is_write and not is_for_any_thread:
        return touch
    zeros = {
        symbol: 0
        for symbol in touch.offset.symbols
        # Any other symbol may stand for a choice among the thread's own words.
        if is_own_data(symbol.spread) and (is_for_any_thread or _is_from(Space.GLOBAL, symbol))
    }
    if not zeros and not is_for_any_thread:
        return touch

    def chosen(relation: Relation) -> Claim:
        value = relation.value.substitute(zeros)
        # What comes from shared memory, such as a ticket, may put the threads in order.
        is_ordering = any(_is_from(Space.SHARED, each) for each in value.symbols)
        if is_for_any_thread and is_own_data(value.spread) and not is_ordering:
            return _threads_with_data_in(value, touch.threads)
        return relation if value == relation.value else Relation(relation.operator, value)

    path = tuple(claims.mapped(claim, chosen) for claim in touch.path)
    if not zeros and path == touch.path:
        return touch
    need = DataNeed.PICK_THE_WORD if zeros else DataNeed.PASS_A_TEST
    return touch._replace(offset=touch.offset.substitute(zeros), path=path, needs_data=need)


def _raises_a_flag(touch: Touch) -> bool:
    stored = touch.stored
    if not stored or stored.source or stored.number is None:
        return False
    return stored.number.constant is not None and not touch.offset.spread


def _threads_with_data_in(value: Polynomial, among: int) -> int:
    threads = 0
    for monomial, coefficient in value.terms.items():
        if any(symbol.spread for symbol in monomial):
            threads |= lanes.where(operator.ne, coefficient, 0, among)
    return threads


def _is_from(space: Space, symbol: Symbol) -> bool:
    return any(
        isinstance(each.loaded_from, Region) and each.loaded_from.space is space
        for each in (symbol, *symbol.sources)
    )
