"""Cutting the arms into what they share and what they do not."""

from itertools import product
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import as_written
from cudalint.analysis.unrolling import has_lasting_loop
from cudalint.rewrites.distribute_branch.choosing import Chosen, Statement
from cudalint.rewrites.distribute_branch.matching import Match, is_converted_object, match
from cudalint.rewrites.distribute_branch.variables import Variables
from cudalint.rewrites.distribute_branch.weighing import SUBSTANTIAL, common_work
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Plain

_MOST_PAIRS = 10_000
_LEAST_GAIN = 16
"""With less, another branch cost as much as was saved."""
_NUMBERS = (ir.Kind.BOOL, ir.Kind.INTEGER, ir.Kind.FLOAT)


class Apart(NamedTuple):
    """What stays in a branch."""

    first: list[Statement]
    second: list[Statement]


class Alignment(NamedTuple):
    chosen: Chosen
    parts: list[Apart | Match]

    @property
    def matches(self) -> list[Match]:
        return [each for each in self.parts if isinstance(each, Match)]

    @property
    def selects(self) -> bool:
        return any(each.choices or each.assignments for each in self.matches)

    @property
    def score(self) -> int:
        return sum(map(_score, self.matches))

    @property
    def gain(self) -> int:
        """Beyond nvcc, which hoists all straight-line code with which both arms start alike."""
        gain, is_at_head = 0, True
        for part in self.parts:
            is_at_head &= isinstance(part, Match) and not part.choices
            if isinstance(part, Match):
                is_at_head &= not any(map(has_lasting_loop, part.first.instances[0]))
                gain += 0 if is_at_head else _score(part)
        return gain if gain >= _LEAST_GAIN else 0


class _Run(NamedTuple):
    score: int
    length: int
    first: int
    second: int


def align(chosen: Chosen, variables: Variables) -> Alignment:
    first, second = chosen.arms
    if len(first) * len(second) > _MOST_PAIRS:
        raise RefusalError(chosen.branch.head, "the arms are too long to compare")
    matches = {
        (i, j): found
        for i, j in product(range(len(first)), range(len(second)))
        if (found := _best_match(chosen, variables, first[i], second[j]))
    }

    def cut(ours: range, theirs: range, *, is_whole: bool) -> list[Apart | Match]:
        runs = (_run_from(matches, i, j, ours, theirs) for i, j in product(ours, theirs))
        worthy = (run for run in runs if run and is_worth_a_cut(run, is_whole=is_whole))
        if not (best := max(worthy, key=lambda run: run[:2], default=None)):
            rest = Apart([first[i] for i in ours], [second[j] for j in theirs])
            return [rest] if ours or theirs else []
        _, length, i, j = best
        return [
            *cut(range(ours.start, i), range(theirs.start, j), is_whole=False),
            *(matches[i + step, j + step] for step in range(length)),
            *cut(range(i + length, ours.stop), range(j + length, theirs.stop), is_whole=False),
        ]

    def is_worth_a_cut(run: _Run, *, is_whole: bool) -> bool:
        """One at either end adds no branch."""
        ends = run.first + run.length, run.second + run.length
        is_outer = run.first == run.second == 0 or ends == (len(first), len(second))
        own = (matches[run.first + step, run.second + step] for step in range(run.length))
        is_exact = any(not each.choices and _score(each) for each in own)
        return run.score >= SUBSTANTIAL or (is_exact and (is_whole or is_outer))

    alignment = Alignment(chosen, cut(range(len(first)), range(len(second)), is_whole=True))
    if not alignment.matches:
        raise RefusalError(chosen.branch.head, "the arms have no work in common")
    return alignment


def _best_match(
    chosen: Chosen, variables: Variables, first: Statement, second: Statement
) -> Match | None:
    whole = match(chosen, variables, first, second)
    whole = whole if whole and _is_worth_having(whole) else None
    if whole and all(each.first.type.kind is not ir.Kind.POINTER for each in whole.choices):
        return whole
    ours, theirs = _value_of(chosen, first), _value_of(chosen, second)
    part = match(chosen, variables, ours, theirs) if ours and theirs else None
    if part and _score(part) >= SUBSTANTIAL:
        return part._replace(assignments=(first, second))
    return whole


def _value_of(chosen: Chosen, statement: Statement) -> Statement | None:
    """Of an assignment, if it can be worked out before the target is."""
    code, values = chosen.code, []
    for nodes in statement.instances:
        match nodes:
            case [ir.Evaluate(expression=ir.Assign(target=target, value=value) as assignment)]:
                if not chosen.subject.effects.of(target, value).is_pure:
                    return None
                values.append(as_written(value))
            case _:
                return None
    positions = code.positions(statement.step.span)
    signs = [at for at in code.outermost(positions) if code[at].text == f"{assignment.operator}="]
    if len(signs) != 1 or code[positions[-1]].text != ";" or code[signs[0] + 1].text == "{":
        return None
    span = code.span_of(range(signs[0] + 1, positions[-1]))
    # Within a macro, a cast that is written looks like one that is implied.
    is_plain = span.contains(value.span) and not any(
        m.contains(value.span) for m in code.invocations
    )
    if not is_plain or any(
        each.type.kind not in _NUMBERS or is_converted_object(each) for each in values
    ):
        return None
    return Statement(Plain(span, values), [[ir.Evaluate(span, each)] for each in values])


def _run_from(
    matches: dict[tuple[int, int], Match], i: int, j: int, ours: range, theirs: range
) -> _Run | None:
    score = length = 0
    while (i + length, j + length) in matches and i + length in ours and j + length in theirs:
        score += _score(matches[i + length, j + length])
        length += 1
    return _Run(score, length, i, j) if length else None


def _score(found: Match) -> int:
    chosen = [each.first for each in found.choices]
    return max(sum(common_work(node, chosen) for node in found.first.instances[0]), 0)


def _is_worth_having(found: Match) -> bool:
    """`y = c ? sinf(a) : expf(a)` is the same branch, and harder to read."""
    apart = sum(common_work(side) for each in found.choices for side in (each.first, each.second))
    return _score(found) >= SUBSTANTIAL or (apart < SUBSTANTIAL and len(found.choices) <= 1)
