"""Visiting nodes."""

from collections.abc import Iterable, Iterator
from typing import cast, get_args

from cudalint.ir.nodes import Function, Node

_NODE_TYPES = frozenset(get_args(Node))


def walk(root: Node) -> Iterator[Node]:
    """`root` and every node below it, in source order. Calls are not followed."""
    pending: list[tuple[object, ...]] = [root]
    while pending:
        item = pending.pop()
        if type(item) in _NODE_TYPES:
            yield cast("Node", item)
        for field in reversed(item):
            if type(field) is tuple or type(field) in _NODE_TYPES:
                pending.append(cast("tuple[object, ...]", field))


def children(parent: tuple[object, ...]) -> Iterator[Node]:
    """The nodes directly below a node."""
    for field in parent:
        if type(field) in _NODE_TYPES:
            yield cast("Node", field)
        elif type(field) is tuple:
            yield from children(field)


def nodes_in(functions: Iterable[Function]) -> Iterator[Node]:
    """Every node in the bodies of those that have one."""
    return (node for function in functions if function.body for node in walk(function.body))


def reachable(function: Function) -> list[Function]:
    """`function` first, then everything that it may call."""
    found = [function]
    seen = {function}
    for caller in found:
        for callee in caller.callees:
            if callee not in seen:
                seen.add(callee)
                found.append(callee)
    return found
