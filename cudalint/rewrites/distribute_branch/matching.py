"""Whether one statement can stand for two, once the operands in which they differ are selected.

The trees must agree, which shows that the two mean the same as they were parsed. So must the
tokens, which shows it for what the trees leave out, such as a constant's name.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple, cast, get_args

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import as_written
from cudalint.analysis.effects import Effects, Use
from cudalint.analysis.interpreter.memory import root_of
from cudalint.ir import Kind
from cudalint.rewrites.distribute_branch.choosing import Chosen, Statement
from cudalint.rewrites.distribute_branch.variables import (
    ONE_OF_A_KIND,
    Variables,
    require_renamable,
    uses_of,
)
from cudalint.rewrites.distribute_branch.weighing import common_work
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import RefusalError
from cudalint.source import Span
from cudalint.source.edits import Edit

_NODES = frozenset(get_args(ir.Node))
_SCALARS = (Kind.BOOL, Kind.INTEGER, Kind.FLOAT, Kind.POINTER)
_REAL = r"(?:\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+)"
_LITERALS = {
    "int": r"\d{1,9}|0x[\da-f]{1,7}",
    "unsigned int": r"(?:\d{1,9}|0x[\da-f]{1,8})u",
    "float": f"{_REAL}f",
    "double": _REAL,
    "bool": "true|false",
}


class Choice(NamedTuple):
    """An operand that differs."""

    first: ir.Expression
    second: ir.Expression
    spans: tuple[Span, Span]


class Match(NamedTuple):
    first: Statement
    second: Statement
    choices: list[Choice]
    renamings: list[Edit]
    """They give the variables declared within the second the names that the first has for them."""
    assignments: tuple[Statement, Statement] | None = None
    """If the two are only the values of these, which stay apart."""

    @property
    def statements(self) -> tuple[Statement, Statement]:
        return self.assignments or (self.first, self.second)


def match(
    chosen: Chosen, variables: Variables, first: Statement, second: Statement
) -> Match | None:
    code = chosen.code
    if (code.words(first.step.span) | code.words(second.step.span)) & ONE_OF_A_KIND:
        return None
    found = []
    for owner, *nodes in zip(chosen.occurrences, first.instances, second.instances, strict=True):
        matcher = _Matcher(chosen, variables, (first.step.span, second.step.span), owner.owner)
        choices = matcher.fields(tuple(nodes[0]), tuple(nodes[1]), ())
        if choices is None:
            return None
        found.append((sorted(choices, key=lambda each: each.spans), matcher.inner))
    choices, inner = found[0]
    if any([c.spans for c in own] != [c.spans for c in choices] for own, _ in found):
        return None
    with suppress(RefusalError):
        result = Match(first, second, choices, _renamings(chosen, second, inner))
        if _tokens(chosen, variables, result, 0) == _tokens(chosen, variables, result, 1):
            return result
    return None


def _renamings(
    chosen: Chosen, second: Statement, inner: dict[ir.Variable, ir.Variable]
) -> list[Edit]:
    code, span = chosen.code, second.step.span
    hidden = code.macros.hidden_tokens(code.spelling(span))
    names = (each for each in ir.walk(ir.Block(span, tuple(second.instances[0]))))
    named = {n.span.start for n in names if isinstance(n, ir.Name) and n.variable in inner}
    edits: list[Edit] = []
    for old, new in sorted({(theirs.name, ours.name) for theirs, ours in inner.items()}):
        if old == new:
            continue
        uses = uses_of(code, old, span)
        namesakes = [ours.name for theirs, ours in inner.items() if theirs.name == old]
        is_only_theirs = sum(use.start not in named for use in uses) == len(namesakes)
        is_free = new not in code.words(span) and not hidden & {old, PASTE}
        is_own = all((theirs.name == old) == (ours.name == new) for theirs, ours in inner.items())
        if not (is_only_theirs and is_free and is_own):
            raise RefusalError(span, f"`{old}` cannot be renamed")
        require_renamable(code, uses)
        edits += (Edit(use, new) for use in uses)
    return edits


def _tokens(chosen: Chosen, variables: Variables, found: Match, side: int) -> list[object]:
    """A variable of the arm is given as its pair, and each choice as None."""
    renamed = {edit.span.start: edit.text for edit in found.renamings}
    spans = [each.spans[side] for each in found.choices]
    tokens: list[object] = []
    for token in chosen.code.within((found.second if side else found.first).step.span):
        if any(span.start == token.start for span in spans):
            tokens.append(None)
        elif not any(span.start < token.start < span.end for span in spans):
            own = renamed.get(token.start) or variables.by_token.get(token.start)
            tokens.append(own or token.text)
    return tokens


class _Matcher:
    """Each method gives the choices that make two things one, or None if none do."""

    def __init__(
        self, chosen: Chosen, variables: Variables, spans: tuple[Span, Span], owner: ir.Function
    ) -> None:
        self.inner: dict[ir.Variable, ir.Variable] = {}
        """For each variable declared within the second statement, that of the first."""
        self._code = chosen.code
        self._pairs = variables.by_variable
        self._spans = spans
        self._effects = chosen.subject.effects
        # `decltype(auto)` would make a reference of `c ? a : b`.
        self._returns_a_value = (
            owner.result.kind is not Kind.REFERENCE and "decltype" not in chosen.signature
        )

    def fields(
        self, first: object, second: object, values: tuple[ir.Node, ...]
    ) -> list[Choice] | None:
        """`values` are the nodes of the first of which no more than the value is used."""
        if type(first) in _NODES and type(second) in _NODES:
            is_value = any(first is each for each in values)
            return self._nodes(cast("ir.Node", first), cast("ir.Node", second), is_value=is_value)
        if type(first) is tuple and type(second) is tuple:
            return self._all(first, second, values)
        if isinstance(first, ir.Variable) and isinstance(second, ir.Variable):
            ours, theirs = self._pairs.get(first, first), self._pairs.get(second, second)
            return [] if ours is self.inner.get(second, theirs) else None
        is_place = isinstance(first, Span) and isinstance(second, Span)
        return [] if is_place or first == second else None

    def _all(
        self, first: tuple[object, ...], second: tuple[object, ...], values: tuple[ir.Node, ...]
    ) -> list[Choice] | None:
        if len(first) != len(second):
            return None
        choices = []
        for ours, theirs in zip(first, second, strict=True):
            if (found := self.fields(ours, theirs, values)) is None:
                return None
            choices += found
        return choices

    def _nodes(self, first: ir.Node, second: ir.Node, *, is_value: bool) -> list[Choice] | None:
        choices = self._alike(first, second, is_value=is_value)
        if not is_value or choices == []:
            return choices
        if choices and (len(choices) == 1 or common_work(first, _firsts(choices)) > len(choices)):
            return choices
        return self._choice(cast("ir.Expression", first), cast("ir.Expression", second)) or choices

    def _alike(self, first: ir.Node, second: ir.Node, *, is_value: bool) -> list[Choice] | None:
        if type(first) is not type(second) or isinstance(first, ir.Lambda | ir.BlockValue):
            return None
        if isinstance(first, ir.Declare) and isinstance(second, ir.Declare):
            if first.variable.type != second.variable.type:
                return None
            if first.variable not in self._pairs and second.variable not in self._pairs:
                self.inner[second.variable] = first.variable
        choices = self._all(first, second, tuple(self._values_in(first, is_value=is_value)))
        if not choices:
            return choices
        both = first, second
        fixed = [part for each in both for part in (*_precious(each), *self._unsequenced(each))]
        spans = (span for choice in choices for span in choice.spans)
        return None if any(part.span.overlaps(s) for s in spans for part in fixed) else choices

    def _unsequenced(self, node: ir.Node) -> Iterator[ir.Node]:
        """The operands whose order is the compiler's choice, and shows, as in `v + bump(v)`."""
        is_open = isinstance(node, ir.Binary) and node.operator not in ("&&", "||", ",")
        if is_open or isinstance(node, ir.Call | ir.Construct):
            operands = [(each, self._effects.of(each)) for each in ir.children(node)]
            for (writer, ours), (other, theirs) in permutations(operands, 2):
                if _disturbs(ours, theirs):
                    yield from (writer, other)

    def _values_in(self, node: ir.Node, *, is_value: bool) -> Iterator[ir.Node]:
        """Those of its children of which no more than the value is used."""
        match node:
            case ir.Cast(operand=operand) if is_value:
                yield operand
            case ir.Conditional():
                yield from ir.children(node) if is_value else [node.condition]
            case ir.Binary(operator=","):
                return
            case ir.Binary() | ir.Unary() | ir.Initializer():
                yield from ir.children(node)
            case ir.Subscript(pointer=pointer, position=position):
                yield from [position] if is_value else [position, pointer]
            case ir.Deref(pointer=pointer) if not is_value:
                yield pointer
            case ir.Assign(value=value) | ir.If(condition=value) | ir.Switch(value=value):
                yield value
            case ir.Declare(value=value) if value and node.variable.type.kind is not Kind.REFERENCE:
                yield value
            case ir.Return(value=value) if value and self._returns_a_value:
                yield value
            case ir.Call() | ir.Construct() if callee := callee_of(node):
                pairs = zip(callee.parameters, node.arguments, strict=False)
                yield from (value for to, value in pairs if to.type.kind is not Kind.REFERENCE)

    def _choice(self, first: ir.Expression, second: ir.Expression) -> list[Choice] | None:
        """`c ? a : b` converts neither if the two are written with one type."""
        type = self._written_type(first)
        spans = self._operand(first, self._spans[0]), self._operand(second, self._spans[1])
        if type and type == self._written_type(second) and spans[0] and spans[1]:
            return [Choice(first, second, (spans[0], spans[1]))]
        return None

    def _written_type(self, node: ir.Expression) -> str | None:
        node = as_written(node)
        if node.type.kind not in _SCALARS or (isinstance(node, ir.Member) and node.is_bit_field):
            return None
        if is_converted_object(node):
            return None
        if not isinstance(node, ir.Constant):
            return node.type.name + " const" * node.type.const_element
        if node.type.kind is Kind.POINTER or not self._code.span.contains(node.span):
            return None
        # A constant's node has the type that it was converted to.
        text = self._code.text(node.span).lower()
        return next((name for name, form in _LITERALS.items() if re.fullmatch(form, text)), None)

    def _operand(self, node: ir.Expression, statement: Span) -> Span | None:
        """Its text with any brackets of its own, if that can be put after `?` as it is."""
        code, span = self._code, node.span
        if not statement.contains(span) or not code.is_balanced(span) or code.is_in_macro(span):
            return None
        first, last = code.positions(span).start, code.positions(span).stop - 1
        edges = [code[first].start, code[last].start]
        if last < first or any(m.start <= at < m.end for m in code.invocations for at in edges):
            return None
        if any(code[at].text == "," for at in code.outermost(range(first, last + 1))):
            return None
        while code[first - 1].text == "(" and code.partner(first - 1) == last + 1:
            if code[first - 2].is_word or code[first - 2].text in (")", "]", ">", ">>"):
                break
            first, last = first - 1, last + 1
        return code.span_of(range(first, last + 1))


def is_converted_object(node: ir.Expression) -> bool:
    """Whether its text has another type than it has, as a `half` does that is used as a `float`."""
    return isinstance(node, ir.Call) and bool(node.receiver and node.receiver.span == node.span)


def _firsts(choices: list[Choice]) -> list[ir.Expression]:
    return [each.first for each in choices]


def _disturbs(first: Effects, second: Effects) -> bool:
    meet_in_memory = first.changes_memory and (second.loads or second.changes_memory)
    return meet_in_memory or not first.variables(Use.WRITE).isdisjoint(second.uses)


def _precious(node: ir.Node) -> Iterator[ir.Node]:
    """Those of its operands that nvcc, or the language, needs to know as constants."""
    parts: list[ir.Node | None] = []
    match node:
        case ir.Binary(operator="/" | "%", right=part) | ir.Assign(operator="/" | "%", value=part):
            parts = [part]
        case ir.Call(arguments=arguments):
            parts = [*arguments]
        case ir.Subscript(pointer=pointer, position=position) if _is_own_array(pointer):
            parts = [position]
        case ir.Initializer():
            # Braces narrow a constant, and nothing else.
            parts = [*ir.children(node)]
            yield from (part for _, part in node.parts if as_written(part) is not part)
        case ir.Declare(value=value) if node.variable.type.kind is not Kind.FLOAT:
            parts = [value]
        case ir.Loop():
            heads = filter(None, (node.start, node.condition, node.step))
            parts = [
                each for head in heads for each in ir.walk(head) if isinstance(each, ir.Constant)
            ]
    for each in filter(None, parts):
        if not any(isinstance(inner, ir.Name | ir.Builtin | ir.This) for inner in ir.walk(each)):
            yield each


def _is_own_array(pointer: ir.Expression) -> bool:
    """One that stays in registers only while its indices are constants."""
    array = as_written(pointer)
    root = root_of(array) if array.type.kind is Kind.ARRAY else None
    return root is not None and root.space is ir.Space.LOCAL
