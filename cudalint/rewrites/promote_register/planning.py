"""Deciding when an accumulator is to be loaded and stored, round one loop."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.accumulators import Accumulator, Body, target_of
from cudalint.analysis.elements import form_of
from cudalint.analysis.residence import Stretch
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.loops.choosing import Chosen, Occurrence, chosen_at
from cudalint.rewrites.promote_register.entry import Guard, guard_of, head_of
from cudalint.rewrites.promote_register.spelling import (
    element_type,
    is_built_in,
    is_written_out,
    types_declared,
)
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


class Promotion(NamedTuple):
    accumulator: Accumulator
    chosen: Chosen
    stretch: Stretch
    text: str
    """Of the element."""
    type: str | None
    seed: ir.Assign | None = None
    """A statement before the loop that is sure to store the element."""
    guard: Guard | None = None
    """When to load it before the loop. Without this or a seed, the first update does."""
    flagged: tuple[ir.Evaluate, ...] = ()
    """The statements that write it, if it may be that none is reached."""
    is_type_assumed: bool = False
    """`type` is what the element has under these macros."""

    @property
    def loop(self) -> ir.Loop:
        return self.chosen.nodes[0]

    @property
    def span(self) -> Span:
        return self.chosen.span._replace(start=(self.seed or self.chosen).span.start)

    @property
    def is_sociable(self) -> bool:
        """Whether others may be promoted with it: its guard cannot read one of them."""
        return not (self.guard and self.guard.loads)


def promotion_in(subject: Subject, accumulator: Accumulator, loop: ir.Loop) -> Promotion:
    body, code = accumulator.body, subject.code
    stretch = Stretch(accumulator, [loop])
    _require_legal(code, accumulator, stretch)
    chosen = chosen_at(subject, [Occurrence(loop, body.function, 0)])
    legality.require_no_waiting(subject, loop, because="which may use the element")
    is_template = any(each.name != subject.kernel.name for each in subject.instances)
    type = element_type(code, body, accumulator.place, is_template=is_template)
    promotion = Promotion(accumulator, chosen, stretch, code.text(accumulator.place.span), type)
    with suppress(RefusalError):
        if seeded := _seeded(code, promotion):
            return seeded
    mentions = stretch.mentions
    updates = [each for each in mentions if target_of(body.ancestors(each)[1]) is each]
    if not (guard := _any_guard(code, body, loop, updates, mentions)):
        written = filter(stretch.is_written, mentions)
        promotion = promotion._replace(flagged=tuple(_statement_of(code, body, w) for w in written))
        guard = _any_guard(code, body, loop, mentions, mentions)
    can_deduce = guard and (guard.may_skip_loop or not guard.tests)
    if not type and not can_deduce and not is_template and is_built_in(accumulator.place.type):
        promotion = promotion._replace(type=accumulator.place.type.name, is_type_assumed=True)
    return promotion._replace(guard=guard)


def statement_span(code: Code, body: Body, statement: ir.Node) -> Span:
    """With its semicolon. It refuses one that a macro has a part in making."""
    first, last = code.position(statement.span.start), code.position(statement.span.end) - 1
    while code[first - 1].text == "(" and code.partner(first - 1) > last:
        first -= 1
    ends = (at for at in code.outermost(range(first, len(code.tokens))) if code[at].text == ";")
    span = code.span_of(range(first, next(ends, first) + 1))
    related = {id(each) for each in (*ir.walk(statement), *body.ancestors(statement))}
    others = (each for each in body.nodes if id(each) not in related)
    is_alone = code[first - 1].text in (";", "{", "}", ")", ":", "else", "do")
    if (
        not (is_alone or code[first - 1].directive)
        or code.is_in_macro(span)
        or not code.is_balanced(span)
        or code.words(span) & {"if", "else", "do", "for", "while", "{"}
        or any(span.start <= each.span.start < span.end for each in others)
    ):
        raise RefusalError(statement.span, "a macro hides where this statement starts or ends")
    return span


def is_in_block(code: Code, body: Body, statement: ir.Node) -> bool:
    """Whether statements, and declarations too, can be put beside it."""
    parent, *outer = body.ancestors(statement)[1:]
    positions = code.positions(parent.span)
    return (
        isinstance(parent, ir.Block)
        and not (outer and isinstance(outer[0], ir.Case))
        and code[positions.start].text == "{"
        and code.partner(positions.start) == positions.stop - 1
    )


def _require_legal(code: Code, accumulator: Accumulator, stretch: Stretch) -> None:
    legality.require_modelled(*stretch.statements)
    if stretch.obstacle:
        raise RefusalError(*stretch.obstacle)
    place, body = accumulator.place, accumulator.body
    span = stretch.statements[0].span._replace(end=stretch.statements[-1].span.end)
    legality.require_no_directives(code, span)
    for at in code.positions(span):
        if code[at].text == "if" and code[at + 1].text == "constexpr":
            reason = "what this `if constexpr` discards has not been seen"
            raise RefusalError(code.span_of(range(at, at + 2)), reason)
    if not is_written_out(code, body, stretch.mentions):
        raise RefusalError(place.span, "a macro's body names this element, and is never edited")
    for mention in stretch.mentions:
        if _unbracketed(code, mention) != _unbracketed(code, place):
            raise RefusalError(mention.span, "this may be the same element, but is spelt otherwise")
    _require_same_types(code, accumulator, stretch, span)
    words = code.free_words(place.span)
    for node in (each for root in stretch.statements for each in ir.walk(root)):
        is_moved = any(node is each for each in stretch.definitions)
        if isinstance(node, ir.Declare) and node.variable.name in words and not is_moved:
            reason = f"the element's address cannot be written without this `{node.variable.name}`"
            raise RefusalError(node.span, reason)
        if isinstance(node, ir.Return):
            legality.require_written_out(code, node.span, "return")
            if node.value:
                raise RefusalError(node.span, "the element cannot be stored before this returns")


def _unbracketed(code: Code, node: ir.Node) -> list[str]:
    """Two with the same tree differ only by brackets that do nothing, unless a macro needs them."""
    has_macros = any(each.overlaps(node.span) for each in code.invocations)
    return [each for each in code.spelling(node.span) if has_macros or each not in ("(", ")")]


def _require_same_types(code: Code, accumulator: Accumulator, stretch: Stretch, span: Span) -> None:
    """That what may be copied to before the loop means the same there."""
    nodes = (each for root in stretch.statements for each in ir.walk(root))
    heads = (part for each in nodes if isinstance(each, ir.Loop) for part in head_of(each))
    declared = types_declared(code, span)
    for node in (accumulator.place, *stretch.definitions, *heads):
        if names := declared & code.free_words(node.span):
            raise RefusalError(node.span, f"declare `{min(names)}` before the loop first")


def _seeded(code: Code, promotion: Promotion) -> Promotion | None:
    """If simple statements alone come between the loop and a store of the element."""
    accumulator, loop = promotion.accumulator, promotion.loop
    body, place = accumulator.body, accumulator.place
    block = body.ancestors(loop)[1]
    if not isinstance(block, ir.Block) or not is_in_block(code, body, loop):
        return None
    end = next(at for at, each in enumerate(block.statements) if each is loop)
    for start in reversed(range(end)):
        statement = block.statements[start]
        if not isinstance(statement, ir.Declare | ir.Evaluate):
            return None
        seed = statement.expression if isinstance(statement, ir.Evaluate) else None
        if isinstance(seed, ir.Assign) and form_of(seed.target) == form_of(place):
            break
    else:
        return None
    stretch = Stretch(accumulator, block.statements[start : end + 1])
    _require_legal(code, accumulator, stretch)
    text = code.positions(statement_span(code, body, statement))
    sign = code.position(seed.target.span.end)
    is_plain = code[sign].text == f"{seed.operator}=" and code[text.start].text != "("
    has_jumps = any(isinstance(each, ir.BlockValue) for each in _before(stretch.statements))
    if not is_plain or has_jumps or stretch.definitions or promotion.stretch.definitions:
        return None
    if not promotion.type or any(map(seed.value.span.overlaps, _written(stretch))):
        return promotion._replace(guard=Guard())
    return promotion._replace(stretch=stretch, seed=seed)


def _before(statements: Sequence[ir.Node]) -> list[ir.Node]:
    return [each for statement in statements[:-1] for each in ir.walk(statement)]


def _written(stretch: Stretch) -> list[Span]:
    return [each.span for each in stretch.mentions if stretch.is_written(each)]


def _any_guard(
    code: Code, body: Body, loop: ir.Loop, sure: Sequence[ir.Node], mentions: Sequence[ir.Node]
) -> Guard | None:
    return next(filter(None, (guard_of(code, body, loop, each, mentions) for each in sure)), None)


def _statement_of(code: Code, body: Body, written: ir.Expression) -> ir.Evaluate:
    _, update, statement, holder, *_ = body.ancestors(written)
    is_in_head = isinstance(holder, ir.Loop) and statement is holder.start
    if target_of(update) is not written or not isinstance(statement, ir.Evaluate) or is_in_head:
        reason = "the loop may not write the element, and no flag can be set beside this write"
        raise RefusalError(written.span, reason)
    statement_span(code, body, statement)
    return statement
