"""What is enough for a thread to take a path. A claim may ask too much, but never too little."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final, NamedTuple, TypeAlias

from cudalint.analysis.domain.lanes import EVERYONE, Spread, is_own_data
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, symbolic

_MOST_RELATIONS = 48


class Relation(NamedTuple):
    """That `value` is `<`, `==` or `!=` zero."""

    operator: str
    value: Polynomial


class Junction(NamedTuple):
    needs_all: bool
    parts: "tuple[Claim, ...]"
    size: int


Claim: TypeAlias = int | Relation | Junction
"""An `int` is the set of threads for which it holds."""
Path: TypeAlias = tuple[Claim, ...]
"""All of them hold."""

UNSURE: Final = 0
"""No thread can be shown to meet it."""


def all_of(*claims: Claim) -> Claim:
    threads, rest = EVERYONE, []
    for claim in claims:
        if isinstance(claim, int):
            threads &= claim
        else:
            rest.append(claim)
    if not threads or not rest:
        return threads
    return _junction(rest if threads == EVERYONE else [threads, *rest], needs_all=True)


def any_of(*claims: Claim) -> Claim:
    threads, rest = 0, []
    for claim in claims:
        if isinstance(claim, int):
            threads |= claim
        else:
            rest.append(claim)
    if not rest:
        return threads
    return _junction([threads, *rest] if threads else rest, needs_all=False)


def either_way(spread: Spread) -> tuple[Claim, Claim]:
    """For the two sides of a test that is known only by how it varies."""
    if spread and not is_own_data(spread):
        return UNSURE, UNSURE
    outcome = symbolic(Symbol("?", spread, low=0, high=1))
    return Relation("!=", outcome), Relation("==", outcome)


def joined(first: Path, first_threads: int, second: Path, second_threads: int) -> Path:
    """The path of the threads that come from either of two."""
    if first is second:
        return first
    shared = 0
    for mine, theirs in zip(first, second, strict=False):
        if mine is not theirs:
            break
        shared += 1
    sides = all_of(first_threads, *first[shared:]), all_of(second_threads, *second[shared:])
    return (*first[:shared], any_of(*sides))


def mapped(claim: Claim, change: Callable[[Relation], Claim]) -> Claim:
    """The claim itself, if none of its relations changes."""
    if isinstance(claim, int):
        return claim
    if isinstance(claim, Relation):
        return change(claim)
    parts = tuple(mapped(part, change) for part in claim.parts)
    return claim if parts == claim.parts else (all_of if claim.needs_all else any_of)(*parts)


def relations_in(claim: Claim) -> Iterator[Relation]:
    if isinstance(claim, Relation):
        yield claim
    elif isinstance(claim, Junction):
        for part in claim.parts:
            yield from relations_in(part)


def _junction(parts: Sequence[Claim], *, needs_all: bool) -> Claim:
    if len(parts) == 1:
        return parts[0]
    size = sum(part.size if isinstance(part, Junction) else 1 for part in parts)
    return Junction(needs_all, tuple(parts), size) if size <= _MOST_RELATIONS else UNSURE
