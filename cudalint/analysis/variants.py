"""Copies of a kernel with some nodes changed, to estimate what a rewrite would gain."""

from collections.abc import Callable
from copy import copy
from typing import Any, get_args

from cudalint import ir

_NODE_TYPES = frozenset(get_args(ir.Node))


def variant(kernel: ir.Function, change: Callable[[ir.Node], ir.Node]) -> ir.Function:
    """`change` is given each node of the kernel and its helpers, after the nodes below it."""
    copies = {each: copy(each) for each in ir.reachable(kernel) if each.body and not each.library}

    def rebuilt(field: Any) -> Any:
        if type(field) in _NODE_TYPES:
            return change(field._make(map(rebuilt, field)))
        if type(field) is tuple:
            return tuple(map(rebuilt, field))
        return copies.get(field, field) if isinstance(field, ir.Function) else field

    for each in copies.values():
        each.body, each.callees = rebuilt(each.body), rebuilt(each.callees)
    return copies.get(kernel, kernel)
