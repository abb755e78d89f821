"""A loop's body as the places where its paths part, and the statements between them."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from cudalint.analysis.narrowing import choice_of
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.loops.writing import Passage, Remarked, bare, passage_of
from cudalint.rewrites.steps import Block, Branch, Plain
from cudalint.source import Span


class Paths(NamedTuple):
    """How many of those through some statements go on to the next, and how many `continue`."""

    onward: int
    continuing: int = 0

    @property
    def total(self) -> int:
        return self.onward + self.continuing


class Whole(NamedTuple):
    """A statement that is copied as it is."""

    statement: Remarked
    paths: Paths
    scope_end: int
    """The offset at which what it declares goes out of scope."""


class Arm(NamedTuple):
    remark: str
    flow: "Flow"


class Fork(NamedTuple):
    above: list[str]
    head: Span
    """`if (...)`, or what comes before a `?`."""
    then: Arm
    otherwise: Arm


class Comments(NamedTuple):
    lines: list[str]


Flow: TypeAlias = tuple[Whole | Fork | Comments, ...]

_CONTINUES = Paths(0, 1)


def flow_of(chosen: Chosen, passage: Passage) -> Flow:
    end = passage.statements[-1].step.span.end if passage.statements else 0
    parts = [part for each in passage.statements for part in _parts(chosen, each, end)]
    return (*parts, Comments(passage.closing))


def paths_through(flow: Flow) -> Paths:
    onward, continuing = 1, 0
    for part in flow:
        if isinstance(part, Fork):
            own = _either(part.then.flow, part.otherwise.flow)
        else:
            own = part.paths if isinstance(part, Whole) else Paths(1)
        onward, continuing = onward * own.onward, continuing + onward * own.continuing
    return Paths(onward, continuing)


def wholes_in(flow: Flow) -> Iterator[Whole]:
    for part in flow:
        if isinstance(part, Fork):
            yield from wholes_in(part.then.flow + part.otherwise.flow)
        elif isinstance(part, Whole):
            yield part


def _parts(chosen: Chosen, statement: Remarked, scope_end: int) -> Flow:
    step, code = statement.step, chosen.code
    words = code.spelling(step.span)
    if isinstance(step, Plain) and words == ["continue", ";"]:
        return (Whole(statement, _CONTINUES, scope_end),)
    if isinstance(step, Plain) and words[0] in ("break", "return"):
        return (Whole(statement, Paths(0), scope_end),)
    opened: Flow = ()
    if isinstance(step, Block):
        inside = flow_of(chosen, passage_of(chosen, step, step.span.start))
        opened = (Comments(statement.above), *inside)
    elif isinstance(step, Branch) and words[1] != "constexpr":
        opened = (_fork(chosen, statement, step),)
    elif isinstance(step, Plain) and (choice := _choice(chosen, statement, step)):
        opened = (choice,)
    paths = paths_through(opened)
    return opened if paths.onward > 1 or paths.continuing else (Whole(statement, paths, scope_end),)


def _fork(chosen: Chosen, statement: Remarked, branch: Branch) -> Fork:
    code = chosen.code
    keyword = code[code.position(branch.then.span.end)]
    then = passage_of(
        chosen, branch.then, branch.head.end, keyword.start if branch.otherwise else None
    )
    otherwise = Passage("", [], [])
    if branch.otherwise:
        otherwise = _beside(passage_of(chosen, branch.otherwise, keyword.end), statement.beside)
    else:
        then = _beside(then, statement.beside)
    arms = (Arm(each.opening, flow_of(chosen, each)) for each in (then, otherwise))
    return Fork(statement.above, branch.head, *arms)


def _choice(chosen: Chosen, statement: Remarked, step: Plain) -> Fork | None:
    """A statement `test ? low = x : high = x;`, which is an `if` in all but spelling."""
    code, positions = chosen.code, chosen.code.positions(step.span)[:-1]
    if not step.nodes or not all(map(choice_of, step.nodes)) or code.spelling(step.span)[-1] != ";":
        return None
    test, *rest = code.split(positions, "?")
    arms = code.split(rest[0], ":") if len(rest) == 1 else []
    words = code.spelling(step.span)
    if (
        len(arms) != 2
        or not all(arms)
        or "{" in words
        or code.macros.hidden_tokens(words) & {"?", ";"}
    ):
        return None
    test, *arms = (
        part[1:-1]
        if code[part.start].text == "(" and code.partner(part.start) == part[-1]
        else part
        for part in (test, *arms)
    )
    ends = (";", ";" + statement.beside)
    wholes = (
        Whole(Remarked([], Plain(code.span_of(arm), step.nodes), end), Paths(1), step.span.end)
        for arm, end in zip(arms, ends, strict=True)
    )
    return Fork(statement.above, code.span_of(test), *(Arm("", (each,)) for each in wholes))


def _beside(passage: Passage, remark: str) -> Passage:
    """The comment after a branch belongs to its last statement."""
    if not passage.statements or passage.statements[-1].beside:
        return passage._replace(closing=[*passage.closing, *filter(None, [bare(remark)])])
    *others, last = passage.statements
    return passage._replace(statements=[*others, last._replace(beside=remark)])


def _either(first: Flow, second: Flow) -> Paths:
    one, other = paths_through(first), paths_through(second)
    return Paths(one.onward + other.onward, one.continuing + other.continuing)
