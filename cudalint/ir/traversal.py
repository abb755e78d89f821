"""Visiting nodes."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, get_args

from cudalint.ir.nodes import Function, Node

_PLAIN_FIELDS = frozenset({"span", "type", "operator", "name", "variable", "function", "keyword"})

_CHILD_FIELDS = {
    kind: [at for at, name in enumerate(kind._fields) if name not in _PLAIN_FIELDS][::-1]
    for kind in get_args(Node)
}
"""The positions of the fields that may hold nodes, last first."""


def walk(root: Node) -> Iterator[Node]:
    """`root` and every node below it, in source order. Calls are not followed."""
    pending: list[Any] = [root]
    while pending:
        item = pending.pop()
        if (fields := _CHILD_FIELDS.get(type(item))) is not None:
            yield item
            for position in fields:
                pending.append(item[position])
        elif type(item) is tuple:
            pending += reversed(item)


def children(parent: tuple[Any, ...]) -> Iterator[Node]:
    """The nodes directly below a node."""
    for field in parent:
        if type(field) in _CHILD_FIELDS:
            yield field
        elif type(field) is tuple:
            yield from children(field)


def nodes_in(functions: Iterable[Function]) -> Iterator[Node]:
    """Every node in the bodies of those that have one."""
    return chain.from_iterable(map(_nodes_of, functions))


def _nodes_of(function: Function) -> list[Node]:
    if function.body is None:
        return []
    if not function.walked or function.walked[0] is not function.body:
        function.walked = list(walk(function.body))
    return function.walked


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
