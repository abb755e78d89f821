"""Choosing the branch, finding its text, and checking that its arms may be cut up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Block, Branch, Step, statements_of, step_at
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_NOT_FOLLOWED = frozenset(
    {
        *("typedef", "using", "struct", "class", "union", "enum"),
        *("decltype", "typeof", "__typeof__", "offsetof", "__builtin_offsetof"),
    }
)
_HARMLESS = frozenset({";", "{", "asm", "static_assert"})
_ARITHMETIC = re.compile(r"bool|float|double|(?:unsigned )?(?:char|short|int|long|long long)")
_TYPE_WORDS = frozenset({"char", "short", "int", "long", "unsigned", "float", "double", "half"})


class Occurrence(NamedTuple):
    """A branch in one instance of the function that holds it."""

    node: ir.If
    owner: ir.Function
    block: ir.Block | None = None
    """The one whose later statements stand for the `else`, as the first arm ends in a jump."""


class Statement(NamedTuple):
    """One of an arm's own."""

    step: Step
    instances: list[list[ir.Statement]]
    """Its nodes in each. A macro may make several."""

    @property
    def nodes(self) -> list[ir.Statement]:
        return [node for own in self.instances for node in own]


class Chosen(NamedTuple):
    subject: Subject
    occurrences: list[Occurrence]
    code: Code
    """Of the function that holds the branch."""
    layout: Layout
    branch: Branch
    arms: tuple[list[Statement], list[Statement]]

    @property
    def nodes(self) -> list[ir.If]:
        return [each.node for each in self.occurrences]

    @property
    def is_in_template(self) -> bool:
        return any(">" in each.owner.symbol for each in self.occurrences)

    @property
    def signature(self) -> set[str]:
        """The words before the body of the function that holds the branch."""
        owner = self.occurrences[0].owner
        end = owner.body.span.start if owner.body else owner.span.end
        return self.code.words(owner.span._replace(end=end))

    def can_spell(self, type: ir.Type) -> bool:
        """Whether a type that was deduced is the same in every build, and has a plain name."""
        is_fixed = not self.is_in_template and not self.code.macros.has_conditionals
        return is_fixed and is_arithmetic(type.name)

    @property
    def may_have_other_types(self) -> bool:
        """In a build, or an instance of a template, that has not been seen."""
        macros, words = self.code.macros, self.code.words(self.code.span)
        is_guessed = any(each.guessed for each in self.subject.instances)
        is_helper = not self.subject.kernel.span.contains(self.branch.span)
        switched = macros.hidden_tokens(macros.switchable(words))
        return is_guessed or (is_helper and self.is_in_template) or bool(switched & _TYPE_WORDS)


def is_arithmetic(type: str) -> bool:
    return bool(_ARITHMETIC.fullmatch(type))


def candidates(subject: Subject, line: int | None) -> list[list[Occurrence]]:
    """In the kernel's file: those whose head is on the line, or else the innermost round it."""
    found: dict[Span, list[Occurrence]] = defaultdict(list)
    for function in subject.functions:
        if function.span.path == subject.kernel.span.path:
            for each in _branches_in(function):
                found[each.node.span].append(each)
    if not line:
        return list(found.values())

    def holds(span: Span, end: int) -> bool:
        return subject.line_of(span) <= line <= subject.line_of(span._replace(start=end))

    heads = [span for span in found if holds(span, found[span][0].node.condition.span.end)]
    around = sorted((span for span in found if holds(span, span.end)), key=lambda s: -s.start)
    return [found[span] for span in heads or around[:1]]


def choose(subject: Subject, occurrences: list[Occurrence]) -> Chosen:
    first, owner, block = occurrences[0]
    home = subject.kernel.span if subject.kernel.span.contains(first.span) else owner.span
    code, nodes = subject.code_at(home), [each.node for each in occurrences]
    legality.require_written_out(code, first.span, "if")
    branch = _with_rest(code, occurrences) if block else step_at(code, first.span.start, nodes)
    if not isinstance(branch, Branch) or not branch.otherwise or code.is_in_macro(branch.span):
        raise RefusalError(first.span, "this branch is not a plain `if (test) ... else ...`")
    if not block and any(_shares_text(each, branch.span) for each in occurrences):
        raise RefusalError(branch.otherwise.span, "a macro hides where this arm ends")
    _require_plain_text(code, branch.span)
    _require_independent_threads(subject, nodes, branch)
    arms = (
        _statements(code, branch.then, [node.then for node in nodes]),
        _statements(code, branch.otherwise, [node.otherwise or node.then for node in nodes]),
    )
    return Chosen(subject, occurrences, code, subject.layout_at(home), branch, arms)


def _branches_in(function: ir.Function) -> Iterator[Occurrence]:
    for node in ir.nodes_in([function]):
        if isinstance(node, ir.If) and node.otherwise:
            yield Occurrence(node, function)
        elif isinstance(node, ir.Block):
            for position, each in enumerate(node.statements[:-1]):
                if isinstance(each, ir.If) and not each.otherwise and _works_and_leaves(each.then):
                    rest = ir.Block(node.span, node.statements[position + 1 :])
                    yield Occurrence(each._replace(otherwise=rest), function, node)


def _works_and_leaves(arm: ir.Statement) -> bool:
    *work, last = (isinstance(arm, ir.Block) and arm.statements) or (arm,)
    has_work = bool(work or (isinstance(last, ir.Return) and last.value))
    return has_work and isinstance(last, ir.Return | ir.Jump)


def _with_rest(code: Code, occurrences: list[Occurrence]) -> Branch | None:
    """Its span takes in the rest of the block, up to the space before the closing brace."""
    blocks, start = (
        [each.block for each in occurrences if each.block],
        occurrences[0].node.span.start,
    )
    outer = step_at(code, blocks[0].span.start, blocks)
    if not isinstance(outer, Block) or len(blocks) != len(occurrences):
        return None
    own, *rest = [each for each in outer.steps if each.span.end > start]
    if not isinstance(own, Branch) or own.span.start != start or own.otherwise or not rest:
        return None
    inside = own.span._replace(end=outer.span.end - 1)
    span = inside._replace(end=start + len(code.text(inside).rstrip(" \t\r\n")))
    otherwise = Block(outer.span._replace(start=own.span.end - 1), rest)
    return Branch(span, own.head, own.condition, own.then, otherwise)


def _require_plain_text(code: Code, span: Span) -> None:
    legality.require_no_directives(code, span)
    for position in code.positions(span):
        at = code.span_of(range(position, position + 1))
        if words := code.words(at) & _NOT_FOLLOWED:
            raise RefusalError(at, f"this `{min(words)}` could mean something else once moved")
        if "if" in code.words(at) and "constexpr" in code.words(at) | {code[position + 1].text}:
            raise RefusalError(at, "`if constexpr` may hold code that no instance shows")


def _require_independent_threads(subject: Subject, nodes: list[ir.If], branch: Branch) -> None:
    arms = [arm for node in nodes for arm in (node.then, node.otherwise) if arm]
    because = "and the threads that run it together would change"
    legality.require_modelled(*arms)
    legality.require_no_goto(*nodes)
    legality.require_no_cooperation(arms, because=because)
    legality.require_no_waiting(subject, *arms, because=because)
    legality.require_harmless_arms(subject)
    if subject.effects.of(*arms).is_volatile:
        raise RefusalError(branch.head, "the arms may order their `volatile` accesses on purpose")


def _shares_text(occurrence: Occurrence, text: Span) -> bool:
    """Whether a statement outside the branch, other than an empty one, starts in its text."""
    waiting: list[ir.Node] = [occurrence.owner.body] if occurrence.owner.body else []
    for node in waiting:
        if node is not occurrence.node:
            is_inside = node.span.path == text.path and text.start < node.span.start < text.end
            if is_inside and not _is_empty(node):
                return True
            waiting += ir.children(node)
    return False


def _statements(code: Code, arm: Step, bodies: list[ir.Statement]) -> list[Statement]:
    steps = statements_of(arm)
    found = []
    for step in steps:
        instances = [list(_own(body, step, is_whole=step is arm)) for body in bodies]
        # A function's declaration, say, leaves no node.
        is_silent = all(_is_empty(node) for own in instances for node in own)
        first = code.spelling(step.span)[0]
        if not all(instances) or (
            is_silent and first not in _HARMLESS and first not in code.macros
        ):
            raise RefusalError(step.span, "this is not a statement that can be moved")
        found.append(Statement(step, instances))
    return found


def _own(body: ir.Statement, step: Step, *, is_whole: bool) -> Iterator[ir.Statement]:
    if is_whole or not isinstance(body, ir.Block):
        yield body
    else:
        yield from (s for s in body.statements if step.span.start <= s.span.start < step.span.end)


def _is_empty(node: ir.Node) -> bool:
    return isinstance(node, ir.Block) and not node.statements
