"""Elements of global memory that a loop updates on trip after trip."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.aliasing import Origin, Touch, touches_of, without_fields
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import constant_of
from cudalint.analysis.effects import EffectFinder, Use
from cudalint.analysis.elements import form_of
from cudalint.ir import Kind, Space
from cudalint.source import Span

_COMPOUND = frozenset(f"operator{each}=" for each in ("+", "-", "*", "/", "|", "&", "^"))
_LARGEST_ELEMENT = 32


class Body:
    """One function that a kernel runs."""

    def __init__(self, kernel: ir.Function, function: ir.Function, finder: EffectFinder) -> None:
        self.kernel = kernel
        self.function = function
        self.finder = finder
        self.nodes = list(ir.nodes_in([function]))

    def accumulators(self) -> Iterator["Accumulator"]:
        """One for each update in a loop, and for each chain of calls that leads to it."""
        for node in self.nodes:
            place = target_of(node)
            if not place or not _may_be_global(place) or not self._is_update(node, place):
                continue
            if not (loops := self._loops_round(node)):
                continue
            contexts = {
                touch.calls[: len(touch.calls) - self._depth_below(touch, node)]: touch.origins
                for touch in touches_of(self.kernel)
                if touch.writes and not touch.may_be_own and is_through(touch, [place])
            }
            for calls, origins in contexts.items():
                if all(each.space is Space.GLOBAL for each in origins):
                    yield Accumulator(self, calls, place, origins, loops)

    def ancestors(self, node: ir.Node) -> list[ir.Node]:
        """`node` first."""
        found = [node]
        while parent := self._parents.get(id(found[-1])):
            found.append(parent)
        return found

    @cached_property
    def exposed(self) -> set[ir.Variable]:
        """Those that may change without being named."""
        return self.finder.of(*self.nodes[:1]).variables(Use.ESCAPE)

    @cached_property
    def _parents(self) -> dict[int, ir.Node]:
        return {id(child): node for node in self.nodes for child in ir.children(node)}

    def _loops_round(self, node: ir.Node) -> tuple[ir.Loop, ...]:
        return tuple(
            loop
            for part, loop in pairwise(self.ancestors(node))
            if isinstance(loop, ir.Loop)
            and part is not loop.start
            and not (loop.condition and constant_of(loop.condition) == 0)
        )

    def _is_update(self, node: ir.Node, place: ir.Expression) -> bool:
        """Whether the old value decides the new one, or whether there is a new one."""
        if not isinstance(node, ir.Assign) or node.operator:
            return True
        tests = (each.condition for each in self.ancestors(node)[:4] if isinstance(each, ir.If))
        return bool(mentions_of(place, [node.value, *tests]))

    @staticmethod
    def _depth_below(touch: Touch, update: ir.Node) -> int:
        is_within = isinstance(update, ir.Call) and update.span in touch.calls
        return len(touch.calls) - touch.calls.index(update.span) if is_within else 0


class Accumulator(NamedTuple):
    body: Body
    calls: tuple[Span, ...]
    place: ir.Expression
    origins: frozenset[Origin]
    loops: tuple[ir.Loop, ...]
    """Those round the update, innermost first."""

    @property
    def array(self) -> Origin:
        return min(self.origins, key=lambda each: each.name)


def target_of(node: ir.Node) -> ir.Expression | None:
    """What it is sure to write."""
    if isinstance(node, ir.Assign | ir.Increment):
        return node.target
    if isinstance(node, ir.Call) and (callee := callee_of(node)) and callee.name in _COMPOUND:
        return node.receiver or node.arguments[0]
    return None


def mentions_of(place: ir.Expression, roots: Sequence[ir.Node]) -> list[ir.Expression]:
    form = form_of(place)
    return [
        node
        for root in roots
        for node in ir.walk(root)
        if isinstance(node, type(place)) and form_of(node) == form
    ]


def _may_be_global(place: ir.Expression) -> bool:
    """A cheap test."""
    type, root = place.type, without_fields(place)
    is_plain = type.lifetime in (ir.Lifetime.PLAIN, ir.Lifetime.VALUE) and not type.is_volatile
    if not is_plain or type.kind is Kind.POINTER or not 0 < type.size <= _LARGEST_ELEMENT:
        return False
    if isinstance(place, ir.Member) and place.is_bit_field:
        return False
    match root:
        case ir.Name(variable=variable):
            return variable.space is Space.GLOBAL or variable.type.kind is Kind.REFERENCE
        case ir.Subscript(pointer=ir.Cast(operand=array)) if array.type.kind is Kind.ARRAY:
            return _may_be_global(array._replace(type=type))
    return isinstance(root, ir.Subscript | ir.Deref)


def is_through(touch: Touch, places: Sequence[ir.Expression]) -> bool:
    roots = map(without_fields, places)
    return any(touch.node is root or id(root) in touch.bindings for root in roots)
