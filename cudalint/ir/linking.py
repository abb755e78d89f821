"""Letting one translation unit call into another."""

from collections.abc import Iterable

from cudalint.ir.nodes import Function
from cudalint.ir.traversal import reachable
from cudalint.ir.unit import Unit


def link(unit: Unit, definitions: Iterable[Function]) -> None:
    """Gives the functions that `unit` only declares the bodies that they have in `definitions`."""
    by_symbol = {function.symbol: function for function in definitions}
    for function in {each for launcher in unit.launchers for each in reachable(launcher)}:
        if not function.is_defined and (definition := by_symbol.get(function.symbol)):
            function.parameters, function.body = definition.parameters, definition.body
            function.callees, function.launches = definition.callees, definition.launches
