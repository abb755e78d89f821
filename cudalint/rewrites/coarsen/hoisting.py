"""The uniform loads and costly operations within an action that each sub-thread must run."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.effects import THIS, EffectFinder, Effects, Use
from cudalint.ir import Kind
from cudalint.rewrites.coarsen.actions import Action
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.source import Span

_SCALARS = (Kind.BOOL, Kind.INTEGER, Kind.FLOAT, Kind.POINTER)
_COPYABLE = (*_SCALARS, Kind.RECORD)
_LARGEST_COPY = 32


class Hoist(NamedTuple):
    span: Span
    subject: str
    """What to name the value after."""
    effects: Effects


class Hoister:
    def __init__(self, dependence: Dependence, indices: Indices) -> None:
        self._dependence = dependence
        self._indices = indices
        self._code = dependence.body.code
        self._effects = dependence.body.subject.effects
        self._found: dict[Action, list[Hoist]] = {}

    def hoists(self, action: Action) -> list[Hoist]:
        """Those that every instance has, and that it evaluates whenever it runs."""
        if action not in self._found:
            by_node = [{h.span: h for h in self._within(action, node)} for node in action.nodes]
            self._found[action] = [
                hoist
                for span, hoist in sorted(by_node[0].items() if by_node else ())
                if all(span in others for others in by_node)
            ]
        return self._found[action]

    def _within(self, action: Action, root: ir.Node) -> Iterator[Hoist]:
        waiting = [(root, not isinstance(root, ir.Evaluate))]
        while waiting:
            node, is_value = waiting.pop()
            if is_value and self._can_hoist(action, node, root):
                effects = self._effects.of(node)
                if _is_worthwhile(node, effects):
                    yield Hoist(node.span, _subject_of(node), effects)
                continue
            operands = list(_sure_operands(node, is_value=is_value))
            # Moving a load ahead of a store in the same statement could change what it reads.
            storing = [each for each in ir.children(node) if self._effects.of(each).changes_memory]
            waiting += (
                operand for operand in operands if all(each is operand[0] for each in storing)
            )

    def _can_hoist(self, action: Action, node: ir.Node, root: ir.Node) -> bool:
        if isinstance(node, ir.Statement | ir.Case | ir.Initializer | ir.Lambda | ir.Construct):
            return False
        type, span, varying = node.type, node.span, self._dependence.variables
        if type.kind not in _COPYABLE or type.size > _LARGEST_COPY:
            return False
        if type.lifetime not in (ir.Lifetime.PLAIN, ir.Lifetime.VALUE) or _is_bit_field(node):
            return False
        if _is_implied_call(node) and not self._is_macro(span):
            return False
        if not action.span.contains(span) or self._indices.is_read_in(span):
            return False
        # A conversion that is not written has its operand's text, whose own type `auto` keeps.
        if isinstance(node, ir.Cast) and node.operand.span == span and not self._is_macro(span):
            return False
        if self._code.free_words(span) & {local.name for local in action.mentions & varying}:
            return False
        effects = self._effects.of(node)
        if {variable.span for variable in effects.uses} & {local.span for local in varying}:
            return False
        return effects.is_pure and not effects.is_volatile and self._stands_alone(node, root)

    def _is_macro(self, span: Span) -> bool:
        return span in self._code.invocations

    def _stands_alone(self, node: ir.Node, root: ir.Node) -> bool:
        """Whether its text is that expression and no more, which a macro could make untrue."""
        code, span = self._code, node.span
        if not code.positions(span) or code.is_in_macro(span) or not code.is_balanced(span):
            return False
        if not any(map(span.overlaps, code.invocations)):
            return True
        own = {id(each) for each in ir.walk(node)}
        return not any(
            id(other) not in own
            and other.span.overlaps(span)
            and (other.span == span or not any(each is node for each in ir.walk(other)))
            for other in ir.walk(root)
        ) and not _ends_open(code.macros.hidden_tokens(code.spelling(span)))


def _is_implied_call(node: ir.Node) -> bool:
    """A conversion operator, whose text is only its object's."""
    return isinstance(node, ir.Call) and bool(node.receiver and node.receiver.span == node.span)


def _ends_open(tokens: set[str]) -> bool:
    return bool(tokens & {";", "{", "}"})


def _sure_operands(node: ir.Node, *, is_value: bool) -> Iterator[tuple[ir.Node, bool]]:
    """Those evaluated whenever `node` is, each with whether only its value is used."""
    match node:
        case ir.Evaluate(expression=expression):
            yield expression, False
        case ir.Declare(variable=variable, value=value) if value:
            yield value, variable.type.kind is not Kind.REFERENCE
        case ir.Assign(target=target, value=value):
            yield from ((target, False), (value, True))
        case ir.Increment(target=place) | ir.AddressOf(operand=place) | ir.Member(base=place):
            yield place, False
        case ir.Binary(operator="&&" | "||", left=first) | ir.Conditional(condition=first):
            yield first, True
        case ir.Binary(operator=","):
            return
        case ir.Cast(operand=operand):
            yield operand, is_value and operand.type.kind is not Kind.ARRAY
        case ir.Binary() | ir.Unary() | ir.Subscript() | ir.Deref() | ir.Initializer():
            yield from ((child, True) for child in ir.children(node))
        case ir.Call(receiver=receiver) if receiver and _is_implied_call(node):
            yield receiver, bool((callee := callee_of(node)) and callee.pure)
        case ir.Call() | ir.Construct() if callee := callee_of(node):
            # With NDEBUG, an assertion's operand is not evaluated at all.
            if callee.name == "__cudalint_assert":
                return
            if isinstance(node, ir.Call) and node.receiver:
                yield node.receiver, _only_reads_all_of(callee, None, node.receiver.type)
            for argument, parameter in zip_longest(node.arguments, callee.parameters):
                is_copied = parameter and parameter.type.kind is not Kind.REFERENCE
                if argument and parameter:
                    yield (
                        argument,
                        is_copied or _only_reads_all_of(callee, parameter, argument.type),
                    )


def _only_reads_all_of(callee: ir.Function, parameter: ir.Variable | None, type: ir.Type) -> bool:
    """Whether a copy serves for a reference, or for `this`, and loads no more than the callee."""
    if not callee.body or callee.result.kind is Kind.REFERENCE:
        return False
    nodes = list(ir.walk(callee.body))
    if any(map(_may_skip_or_keep, nodes)):
        return False
    summary = EffectFinder().summary(callee)
    if not summary or summary.changes_memory or summary.uses.get(parameter or THIS) != Use.READ:
        return False
    if type.kind is not Kind.RECORD:
        return True

    def is_object(node: ir.Node) -> bool:
        if isinstance(node, ir.Deref):
            return parameter is None and isinstance(node.pointer, ir.This)
        return isinstance(node, ir.Name) and node.variable is parameter

    fields = [node for node in nodes if isinstance(node, ir.Member) and is_object(node.base)]
    roots = [n for n in nodes if (is_object(n) if parameter else isinstance(n, ir.This))]
    sizes = {each.offset: each.type.size for each in fields if each.type.kind in _SCALARS}
    return len(roots) == len(fields) and sum(sizes.values()) == type.size


def _may_skip_or_keep(node: ir.Node) -> bool:
    """Whether it might leave an operand unread, or take its address."""
    if callee := callee_of(node):
        return any(each.type.kind is Kind.REFERENCE for each in callee.parameters)
    is_lazy = isinstance(node, ir.Binary) and node.operator in ("&&", "||")
    return is_lazy or isinstance(node, ir.If | ir.Loop | ir.Switch | ir.Conditional | ir.AddressOf)


def _is_bit_field(node: ir.Node) -> bool:
    """An unsigned one is promoted to `int`, which a copy of it would not be."""
    return isinstance(node, ir.Member) and node.is_bit_field


def _is_worthwhile(node: ir.Node, effects: Effects) -> bool:
    """The compiler shares cheap arithmetic and reads of constant memory by itself."""
    if isinstance(node, ir.Name):
        return node.variable.space in (ir.Space.SHARED, ir.Space.GLOBAL)
    return effects.is_costly


def _subject_of(node: ir.Node) -> str:
    for each in ir.walk(node):
        if isinstance(each, ir.Member) and each.name:
            return f"{_subject_of(each.base)}_{each.name}"
        if isinstance(each, ir.Subscript | ir.Deref):
            return _subject_of(each.pointer)
        if isinstance(each, ir.FunctionName) and each.function.name.isidentifier():
            return each.function.name.strip("_")
        if isinstance(each, ir.Binary) and each.operator in ("/", "%"):
            return "quotient" if each.operator == "/" else "remainder"
    names = (each.variable.name for each in ir.walk(node) if isinstance(each, ir.Name))
    return next((name.strip("_") for name in names if name.isascii()), "common")
