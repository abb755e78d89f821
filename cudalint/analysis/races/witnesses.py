"""Whether two threads can each take a path in one and the same run."""

from collections.abc import Iterator

from cudalint.analysis.certainty import TESTS, is_exact, roots, symbols_in
from cudalint.analysis.domain import arithmetic
from cudalint.analysis.domain.claims import Claim, Junction, Relation, relations_in
from cudalint.analysis.domain.polynomial import Symbol
from cudalint.analysis.races.replay import Carried, Requirement, is_input

World = dict[Symbol, int]
"""A value for each symbol that is not worked out from others."""

_LARGE = 1 << 20
_MOST_REPAIRS = 6


def can_both_hold(
    first: list[Requirement], first_thread: int, second: list[Requirement], second_thread: int
) -> bool:
    if _may_exclude(first, second) or _may_exclude(second, first):
        return False
    goals = _goals(first, first_thread) + _goals(second, second_thread)
    world = _usual_world(goals)
    for _ in range(_MOST_REPAIRS):
        unmet = [goal for goal in goals if not _holds(goal, world)]
        if not unmet:
            return True
        world = min(
            _changes(unmet[0], world),
            key=lambda changed: sum(not _holds(goal, changed) for goal in goals),
            default=world,
        )
    return False


def holds_inside_the_grid(requirements: list[Requirement], thread: int) -> bool:
    """Whether `thread` meets them in a block far from the edges of a large problem."""
    symbols = (symbol for claim, _ in requirements for symbol in symbols_in(claim))
    if limits_thread_index(requirements) or not all(map(is_input, symbols)):
        return False
    goals = _goals(requirements, thread)
    world = _usual_world(goals)
    return all(_holds(goal, world) for goal in goals)


def limits_thread_index(requirements: list[Requirement]) -> bool:
    """As `threadIdx.x < n` does. Such an `n` may be small, by a contract that is not written."""
    return any(
        each.value.spread
        and (symbols := roots(each.value))
        and not any(symbol.name.startswith("blockIdx") for symbol in symbols)
        for claim, _ in requirements
        for each in relations_in(claim)
    )


def _may_exclude(mine: list[Requirement], theirs: list[Requirement]) -> bool:
    """Whether a value that I depend on may be tied, unseen, to the other's path or to the trip."""
    own, other = _not_among(mine, theirs), _not_among(theirs, mine)
    if any(
        isinstance(symbol, Carried)
        for claim, is_loop_test in own
        if not is_loop_test
        for symbol in symbols_in(claim)
    ):
        return True
    hidden = {symbol for claim, _ in own for symbol in symbols_in(claim) if not is_input(symbol)}
    return any(
        symbols_in(claim) and hidden - symbols_in(claim) and not (is_loop_test or _is_bound(claim))
        for claim, is_loop_test in other
    )


def _not_among(requirements: list[Requirement], others: list[Requirement]) -> list[Requirement]:
    known = {claim for claim, _ in others}
    return [each for each in requirements if each.claim not in known]


def _is_bound(claim: Claim) -> bool:
    return all(each.operator == "<" and each.value.spread for each in relations_in(claim))


def _goals(requirements: list[Requirement], thread: int) -> list[Claim]:
    goals = [_in_thread(claim, thread) for claim, _ in requirements]
    for goal in goals:
        if isinstance(goal, Junction) and goal.needs_all:
            goals += goal.parts
    return [each for each in goals if not (isinstance(each, Junction) and each.needs_all)]


def _in_thread(claim: Claim, thread: int) -> Claim:
    if isinstance(claim, int):
        return claim >> thread & 1
    if isinstance(claim, Junction):
        return claim._replace(parts=tuple(_in_thread(part, thread) for part in claim.parts))
    return Relation(claim.operator, claim.value.in_thread(thread)) if is_exact(claim.value) else 0


def _usual_world(goals: list[Claim]) -> World:
    """The second block of a small grid, and large sizes."""
    world = {}
    for symbol in (symbol for goal in goals for symbol in symbols_in(goal)):
        usual = {"blockIdx": 1, "gridDim": 4}.get(symbol.name.partition(".")[0], _LARGE)
        world[symbol] = _nearest(symbol, usual)
    return world


def _nearest(symbol: Symbol, wanted: int) -> int:
    """Of the values that it may take. No witness rests on a negative parameter."""
    if None not in symbol.options:
        return min(
            sorted(each or 0 for each in symbol.options), key=lambda each: abs(each - wanted)
        )
    return int(min(max(wanted, symbol.low, 0), symbol.high))


def _holds(claim: Claim, world: World) -> bool:
    if isinstance(claim, int):
        return bool(claim)
    if isinstance(claim, Junction):
        return (all if claim.needs_all else any)(_holds(part, world) for part in claim.parts)
    return bool(TESTS[claim.operator](arithmetic.evaluate(claim.value, world.__getitem__), 0))


def _changes(goal: Claim, world: World) -> Iterator[World]:
    """Worlds that differ in one symbol, and in which some unmet part of `goal` holds."""
    for relation in relations_in(goal):
        if _holds(relation, world):
            continue
        for symbol in sorted(roots(relation.value)):
            at_zero, far = (
                arithmetic.evaluate(relation.value, (world | {symbol: each}).__getitem__)
                for each in (0, _LARGE)
            )
            root = -at_zero * _LARGE // (far - at_zero) if far != at_zero else 0
            for wanted in (_LARGE * _LARGE, root, root + 1, root - 1, 0, 1):
                changed = world | {symbol: _nearest(symbol, wanted)}
                if _holds(relation, changed):
                    yield changed
