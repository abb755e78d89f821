"""What is known exactly about a value or a path, as opposed to estimated."""

import operator
from functools import reduce
from math import inf

from cudalint.analysis.arguments import AS_LAUNCHED
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.claims import Claim, Junction, relations_in
from cudalint.analysis.domain.lanes import EVERYONE
from cudalint.analysis.domain.polynomial import Polynomial, Symbol

TESTS = {"<": operator.lt, "==": operator.eq, "!=": operator.ne}


def is_exact(value: Polynomial) -> bool:
    """Whether it is known for each thread, given the symbols that all of them share."""
    return all(each.endswith(AS_LAUNCHED) for each in value.assumptions) and not any(
        symbol.spread for symbol in value.symbols
    )


def candidates(claim: Claim) -> int:
    """The threads that meet `claim`, or that some values of the block's symbols might make to."""
    if isinstance(claim, int):
        return claim
    if isinstance(claim, Junction):
        return reduce(
            operator.and_ if claim.needs_all else operator.or_, map(candidates, claim.parts)
        )
    value = claim.value
    if not is_exact(value):
        return 0
    if value.is_concrete:
        return lanes.where(TESTS[claim.operator], value.known_part, 0, _all_threads(value))
    low, _ = value.symbolic_part.bounds()
    if claim.operator == "!=" or low == -inf:
        return EVERYONE
    test = operator.lt if claim.operator == "<" else operator.le
    return lanes.where(test, value.known_part, -int(low), EVERYONE)


def _all_threads(value: Polynomial) -> int:
    known = value.known_part
    return EVERYONE if isinstance(known, int) else (1 << len(known.values)) - 1


def symbols_in(claim: Claim) -> set[Symbol]:
    return {symbol for each in relations_in(claim) for symbol in roots(each.value)}


def roots(value: Polynomial) -> set[Symbol]:
    found: set[Symbol] = set()
    for symbol in value.symbols:
        if symbol.definition:
            found |= roots(symbol.definition[1]) | roots(symbol.definition[2])
        else:
            found.add(symbol)
    return found
