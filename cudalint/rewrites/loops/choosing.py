"""Choosing the loop to rewrite, and finding its text."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import constant_of
from cudalint.analysis.effects import USUAL_TRIPS
from cudalint.analysis.unrolling import constant_trips, is_unrolled_in_full, size_of
from cudalint.rewrites.code import Code
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.legality import require_parsed, require_written_out
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.steps import Loop, step_at
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.tokens import Token

_PRAGMA_OPERATORS = frozenset({"_Pragma", "__pragma"})


class Occurrence(NamedTuple):
    """A loop in one instance of the function that holds it."""

    node: ir.Loop
    owner: ir.Function
    cost: int


class Chosen(NamedTuple):
    subject: Subject
    occurrences: list[Occurrence]
    code: Code
    """Of the function that holds the loop."""
    layout: Layout
    loop: Loop
    """From its keyword on."""
    prefix: list[Token]
    """The pragmas before the keyword, or the macros that stand for them."""

    @property
    def nodes(self) -> list[ir.Loop]:
        return [each.node for each in self.occurrences]

    @property
    def span(self) -> Span:
        """With the prefix."""
        return (
            self.loop.span._replace(start=self.prefix[0].start) if self.prefix else self.loop.span
        )

    @property
    def repeated(self) -> list[ir.Node]:
        """All that runs on every trip."""
        parts = (part for node in self.nodes for part in (node.condition, node.body, node.step))
        return [part for part in parts if part]

    @property
    def is_in_kernel(self) -> bool:
        return self.subject.kernel.span.contains(self.span)

    @property
    def is_in_template_helper(self) -> bool:
        return not self.is_in_kernel and any(">" in each.owner.symbol for each in self.occurrences)

    def refusal(self, reason: str) -> RefusalError:
        return RefusalError(self.loop.head, reason)


def first_plan(subject: Subject, line: int | None, plan: Callable[[Chosen], Plan]) -> Plan:
    """For the loop at `line`, or else the most costly one that is not refused."""
    require_parsed(subject)
    refusals = []
    for occurrences in _at_line(subject, line) if line else _by_cost(subject):
        try:
            return plan(chosen_at(subject, occurrences))
        except RefusalError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    reason = (
        f"the kernel runs no loop at line {line}"
        if line
        else "the kernel runs no loop in this file"
    )
    raise RefusalError(subject.kernel.name_span, reason)


def _loops(subject: Subject) -> dict[Span, list[Occurrence]]:
    found = defaultdict(list)
    for function in subject.functions:
        if function.body and not function.library:
            for each in _within(function.body, function, 1):
                found[each.node.span].append(each)
    return found


def _within(node: ir.Node, owner: ir.Function, repeats: int) -> Iterator[Occurrence]:
    if isinstance(node, ir.Loop) and not (node.keyword == "do" and _is_false(node.condition)):
        repeats *= constant_trips(node) or USUAL_TRIPS
        inner = [each for each in ir.walk(node.body) if isinstance(each, ir.Loop)]
        own_size = size_of(node.body) - size_of(*inner)
        yield Occurrence(node, owner, repeats * max(own_size, 1))
    for child in ir.children(node):
        yield from _within(child, owner, repeats)


def _is_false(condition: ir.Expression | None) -> bool:
    return condition is not None and constant_of(condition) == 0


def _by_cost(subject: Subject) -> list[list[Occurrence]]:
    """The kernel's own come first, and of those the ones that are still loops once compiled.

    A header, which others may rely on, is not edited unasked.
    """
    kernel, loops = subject.kernel.span, _loops(subject)

    def rank(span: Span) -> tuple[bool, bool, int]:
        is_gone = all(is_unrolled_in_full(each.node) for each in loops[span])
        return not kernel.contains(span), is_gone, -max(each.cost for each in loops[span])

    return [loops[span] for span in sorted(loops, key=rank) if span.path == kernel.path]


def _at_line(subject: Subject, line: int) -> list[list[Occurrence]]:
    """Those that start there, or else the innermost round it. The kernel's file comes first."""
    loops = _loops(subject)

    def first_line(span: Span) -> int:
        return subject.line_of(loops[span][0].node.pragma or span)

    starting = [span for span in loops if first_line(span) <= line <= subject.line_of(span)]
    own = [span for span in loops if span.path == subject.kernel.span.path]
    around = [
        span
        for span in sorted(own, key=lambda span: span.end - span.start)
        if first_line(span) <= line <= subject.line_of(span._replace(start=span.end))
    ]
    spans = [span for span in starting if span in own] or around[:1] or starting
    return [loops[span] for span in spans]


def chosen_at(subject: Subject, occurrences: list[Occurrence]) -> Chosen:
    first, owner, _ = occurrences[0]
    home = subject.kernel.span if subject.kernel.span.contains(first.span) else owner.span
    code = subject.code_at(home)
    require_written_out(code, first.span, first.keyword)
    keyword = code.position(first.span.start)
    if code.is_in_macro(code.span_of(range(keyword, keyword + 1))):
        raise RefusalError(first.span, "this loop is an argument of a macro")
    loop = step_at(code, first.span.start, [_with_plain_test(each.node) for each in occurrences])
    if not isinstance(loop, Loop):
        raise RefusalError(first.span, "this loop is not of the form start, test, step and body")
    if any(_shares_text(code, each, loop.span) for each in occurrences):
        raise RefusalError(loop.body.span, "a macro hides where this loop's body ends")
    prefix = _prefix(code, keyword, first.pragma)
    return Chosen(subject, occurrences, code, subject.layout_at(home), loop, prefix)


def _with_plain_test(loop: ir.Loop) -> ir.Loop:
    """`while (int digit = rest % 10)` has its parts in the usual places."""
    if loop.keyword == "while" and isinstance(loop.condition, ir.BlockValue):
        return loop._replace(condition=loop.condition.value)
    return loop


def _shares_text(code: Code, occurrence: Occurrence, text: Span) -> bool:
    """Whether a statement that is not in the loop, other than an empty one, starts in its text."""
    loop, owner, _ = occurrence
    waiting: list[ir.Node] = [owner.body] if owner.body else []
    for node in waiting:
        if node is not loop:
            is_inside = text.start < node.span.start < text.end and node.span.path == text.path
            if is_inside and code.spelling(node.span) != [";"]:
                return True
            waiting += ir.children(node)
    return False


def _prefix(code: Code, keyword: int, pragma: Span | None) -> list[Token]:
    first = min(keyword, code.position(pragma.start)) if pragma else keyword
    for invocation in code.invocations:
        # Under these macros it may stand for nothing.
        if invocation.end == code[first - 1].end and code.words(invocation) & _PRAGMA_OPERATORS:
            first = code.position(invocation.start)
    while code[first - 1].directive == "pragma":
        first -= 1
    for position in range(first - 1, keyword):
        is_conditional = code[position].directive.startswith(("if", "el", "endif"))
        if is_conditional and code[position - 1].directive == "pragma":
            span = code.span_of(range(position - 1, position))
            raise RefusalError(span, "an `#if` comes between this pragma and its loop")
    return code.tokens[first:keyword]
