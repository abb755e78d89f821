"""A function's nodes with their parents, and the calls that lead to the function."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Protocol

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.numeric.folding import value_of
from cudalint.source import Span

FUNCTIONS_KEPT = 64


class Place(Protocol):
    """An expression, and the function that it is in."""

    @property
    def node(self) -> ir.Expression: ...

    @property
    def owner(self) -> ir.Function: ...


class Tree:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.nodes: list[ir.Node] = [function.body] if function.body else []
        """Each comes after its parent."""
        self._parents: dict[int, ir.Node] = {}
        for node in self.nodes:
            for child in ir.children(node):
                self._parents[id(child)] = node
                self.nodes.append(child)

    def parent(self, node: ir.Node) -> ir.Node | None:
        return self._parents.get(id(node))

    def steps_up(self, node: ir.Node) -> Iterator[tuple[ir.Node, ir.Node]]:
        """Each child and its parent, from `node` to the body."""
        while parent := self.parent(node):
            yield node, parent
            node = parent

    def user_of(self, node: ir.Node) -> ir.Node | None:
        """The nearest above it that is not an implied conversion."""
        return next((above for _, above in self.steps_up(node) if not is_implied(above)), None)

    def is_live(self, node: ir.Node) -> bool:
        """Whether no constant condition keeps it from running."""
        return not any(_is_skipped(child, parent) for child, parent in self.steps_up(node))


@lru_cache(FUNCTIONS_KEPT)
def tree_of(function: ir.Function) -> Tree:
    return Tree(function)


@lru_cache(1)
def routes_from(kernel: ir.Function) -> dict[ir.Function, tuple[Span, ...]]:
    """The user's functions that it runs, each with the shortest chain of calls to it."""
    routes: dict[ir.Function, tuple[Span, ...]] = {kernel: ()}
    callers = [kernel]
    for caller in callers:
        tree = tree_of(caller)
        for node in tree.nodes:
            callee = callee_of(node)
            if callee and not callee.library and callee not in routes and tree.is_live(node):
                routes[callee] = (*routes[caller], node.span)
                callers.append(callee)
    return routes


def is_implied(node: ir.Node) -> bool:
    """Clang does the converting below a written cast, which so has its operand's type."""
    return isinstance(node, ir.Cast) and node.type.name != node.operand.type.name


def unconverted(node: ir.Expression) -> ir.Expression:
    while isinstance(node, ir.Cast) and is_implied(node):
        node = node.operand
    return node


def written_type(node: ir.Expression) -> ir.Type:
    """Before any implied conversion."""
    plain = unconverted(node)
    return (plain.converted_from or plain.type) if isinstance(plain, ir.Constant) else plain.type


def decides_something(place: Place) -> bool:
    """Whether its value goes straight to a comparison or an integer, where one bit can matter."""
    above = (parent for _, parent in tree_of(place.owner).steps_up(place.node))
    for node in (place.node, *above):
        if not isinstance(node, ir.Cast | ir.Binary | ir.Unary | ir.Call | ir.Conditional):
            break
        if node.type.kind in (ir.Kind.INTEGER, ir.Kind.BOOL):
            return True
    return False


def _is_skipped(child: ir.Node, parent: ir.Node) -> bool:
    match parent:
        case (
            ir.If(condition=test, then=taken)
            | ir.Conditional(condition=test, if_true=taken)
            | ir.Binary(operator="&&", left=test, right=taken)
        ) if child is not test:
            value = value_of(test)
            return value is not None and bool(value) != (child is taken)
    return False
