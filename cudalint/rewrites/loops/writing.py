"""Taking a loop's text apart, comments and all, and putting new text in its place."""

from collections.abc import Sequence
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import as_written, counting_of
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.steps import Block, Plain, Step, statements_of
from cudalint.source import Span
from cudalint.source.edits import Edit
from cudalint.source.tokens import Token, logical_lines

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "==", "==": "!="}


class Remarked(NamedTuple):
    """A statement with the comments and blank lines above it, and the comment beside it."""

    above: list[str]
    step: Step
    beside: str


class Passage(NamedTuple):
    """An arm or a loop's body, without its braces."""

    opening: str
    """The comment beside the opening brace."""
    statements: list[Remarked]
    closing: list[str]


def passage_of(chosen: Chosen, body: Step, after: int, before: int | None = None) -> Passage:
    """The comments between the offsets `after` and `before` belong to `body`."""
    steps, whole = statements_of(body), body.span
    inside = whole.between(whole.start + 1, whole.end - 1) if isinstance(body, Block) else whole
    starts = [inside.start if isinstance(body, Block) else after, *(s.span.end for s in steps)]
    ends = [*(s.span.start for s in steps), inside.end if isinstance(body, Block) else before]
    gaps = [_gap(chosen, whole.between(a, b or a)) for a, b in zip(starts, ends, strict=True)]
    statements = [Remarked(gaps[n][1], step, gaps[n + 1][0]) for n, step in enumerate(steps)]
    opening = gaps[0][0]
    if isinstance(body, Block) and not opening:
        opening = _gap(chosen, whole.between(after, whole.start))[0]
    return Passage(opening, statements, gaps[-1][1])


def body_of(chosen: Chosen) -> Passage:
    return passage_of(chosen, chosen.loop.body, chosen.loop.head.end)


def lines_of(chosen: Chosen, span: Span, edits: Sequence[Edit] = ()) -> list[str]:
    return chosen.layout.lines(chosen.code.text(span, edits), span.start)


def copy_of(chosen: Chosen, statement: Remarked, edits: Sequence[Edit] = ()) -> list[str]:
    *lines, last = lines_of(chosen, statement.step.span, edits)
    return [*statement.above, *lines, *logical_lines(last + statement.beside)]


def braced(chosen: Chosen, head: Sequence[str], body: Sequence[str], remark: str = "") -> list[str]:
    """`remark` goes beside the opening brace."""
    lines = chosen.layout.braced(head, trimmed(body))
    opening = len(lines) - len(trimmed(body)) - 2
    return [*lines[:opening], *logical_lines(lines[opening] + remark), *lines[opening + 1 :]]


def trimmed(lines: Sequence[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return list(lines[filled[0] : filled[-1] + 1]) if filled else []


def bare(text: str) -> str:
    """`str.strip` would also take the bytes 0x85 and 0xA0, in which a UTF-8 letter may end."""
    return text.strip(" \t\r")


def with_body(chosen: Chosen, body: Sequence[str], head: Sequence[str] = ()) -> list[str]:
    """The loop, with its prefix. It keeps its own head unless one is given."""
    loop, code = chosen.loop, chosen.code
    lines = braced(chosen, head or lines_of(chosen, loop.head), body, body_of(chosen).opening)
    if loop.keyword == "do":
        ending = loop.span._replace(start=code[code.position(loop.body.span.end)].start)
        lines = chosen.layout.continued(lines, lines_of(chosen, ending))
    return [*prefix_of(chosen), *lines]


def prefix_of(chosen: Chosen) -> list[str]:
    text = chosen.code.text(chosen.span._replace(end=chosen.loop.span.start))
    return [bare(line) for line in logical_lines(text) if bare(line)]


def advance_of(chosen: Chosen) -> list[str]:
    """The step of a `for`, as a statement."""
    advance = chosen.loop.advance
    return _framed(chosen, "", advance.span, ";") if advance else []


def exit_test_of(chosen: Chosen) -> list[str]:
    """What leaves the loop when its condition fails."""
    test = chosen.loop.condition
    if not test or chosen.code.spelling(test.span) in (["true"], ["1"]):
        return []
    if declared := variable_of_test(chosen):
        return [*_framed(chosen, "", test.span, ";"), f"if (!{declared.name}) break;"]
    operator = comparison_in(chosen, test)
    # Only integers and pointers are sure to be ordered: a NaN fails both `<` and `>=`.
    is_ordered = all(map(counting_of, chosen.nodes)) and has_known_types(chosen) and _is_exact(test)
    if operator and is_ordered and not _may_regroup(chosen, test):
        flip = Edit(test.span.between(operator.start, operator.end), _OPPOSITES[operator.text])
        return _framed(chosen, "if (", test.span, ") break;", [flip])
    callees = (callee_of(node) for node in test.nodes)
    is_object = any(callee and callee.name.startswith("operator ") for callee in callees)
    return _framed(chosen, "if (!bool(" if is_object else "if (!(", test.span, ")) break;")


def variable_of_test(chosen: Chosen) -> ir.Variable | None:
    """As in `while (int digit = rest % 10)`."""
    test = chosen.nodes[0].condition
    if isinstance(test, ir.BlockValue) and chosen.code.spelling(test.span)[:1] != ["("]:
        value = as_written(test.value)
        if not isinstance(value, ir.Name) or not chosen.loop.condition:
            raise chosen.refusal("what this condition declares is not a number or a pointer")
        if chosen.code.spelling(value.span) == [value.variable.name]:
            return value.variable
    return None


def comparison_in(chosen: Chosen, test: Plain) -> Token | None:
    """The operator that parts the whole of `test` in two, where no macro or bracket hides it."""
    code, found = chosen.code, set()
    for node in test.nodes:
        if not isinstance(node, ir.Binary) or node.operator not in _OPPOSITES:
            return None
        between = range(code.position(node.left.span.end), code.position(node.right.span.start))
        outermost = code.outermost(code.positions(test.span))
        own = [code[at] for at in outermost if at in between and code[at].text == node.operator]
        if len(own) != 1:
            return None
        found.add(own[0])
    return found.pop() if len(found) == 1 else None


def has_known_types(chosen: Chosen) -> bool:
    """Not so in a helper that is a template, which other kernels may instantiate otherwise."""
    is_guessed = any(instance.guessed for instance in chosen.subject.instances)
    return not is_guessed and not chosen.is_in_template_helper


def replacement(chosen: Chosen, lines: Sequence[str]) -> tuple[Edit, ...]:
    """A comment that found no place in `lines` goes above them."""
    layout, span = chosen.layout, chosen.span
    text = " ".join(" ".join(lines).split())
    lost = [c for c in chosen.code.comments(span) if " ".join(c.text.split()) not in text]
    lines = [*(line for each in lost for line in layout.lines(each.text, each.start)), *lines]
    margin = layout.margin_at(chosen.loop.span.start)
    if layout.starts_line(span.start):
        start = chosen.code.source.line_bounds(span.start)[0]
        keeps_place = chosen.prefix and lines[0] == bare(chosen.prefix[0].text)
        first = (layout.margin_at(span.start) if keeps_place else margin) + lines[0]
        return tuple(layout.replacing(span._replace(start=start), [first, *lines[1:]], margin))
    if lines[0].startswith("#"):
        return tuple(layout.replacing(with_space_before(chosen), ["", *lines], margin))
    return tuple(layout.replacing(span, lines, margin))


def with_space_before(chosen: Chosen) -> Span:
    span = chosen.span
    return span._replace(start=len(chosen.code.source.latin1[: span.start].rstrip(" \t")))


def _may_regroup(chosen: Chosen, test: Plain) -> bool:
    """Whether another definition of a macro in it has an operator as weak as a comparison."""
    macros = chosen.code.macros
    hidden = macros.hidden_tokens(macros.switchable(chosen.code.spelling(test.span)))
    return bool(hidden & {*_OPPOSITES, "&&", "||", "?", "&", "|", "^", ","})


def _is_exact(test: Plain) -> bool:
    return all(isinstance(n, ir.Binary) and n.left.type.kind != ir.Kind.FLOAT for n in test.nodes)


def _framed(
    chosen: Chosen, before: str, span: Span, after: str, edits: Sequence[Edit] = ()
) -> list[str]:
    return chosen.layout.lines(before + chosen.code.text(span, edits) + after, span.start)


def _gap(chosen: Chosen, span: Span) -> tuple[str, list[str]]:
    """Between two statements: the comment beside the first, and the lines above the second."""
    code = chosen.code
    line_end = code.source.line_bounds(span.start)[1]
    cut = max((c.end for c in code.comments(span) if c.start < line_end), default=span.start)
    beside = code.text(span._replace(end=cut))
    margin = chosen.layout.margin_at(span.end)
    if code[code.position(span.end)].text == "}":
        margin += chosen.layout.indent
    _, *above = chosen.layout.lines_under(code.text(span._replace(start=cut)), margin)
    if above and not above[-1].strip():
        above.pop()
    return beside, above
