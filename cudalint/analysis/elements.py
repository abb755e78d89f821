"""Whether two expressions name the same element, or different ones, while no variable changes."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from cudalint import ir
from cudalint.ir import Kind
from cudalint.source import Span

_LEAST_RANGE = 2**31
"""Indices that differ by less are still different when they have wrapped round."""


def form_of(node: object) -> Hashable:
    """Equal for code that is the same but for where it stands."""
    if isinstance(node, Span):
        return None
    if isinstance(node, ir.Type):
        return node.name, node.is_volatile
    return (type(node), *map(form_of, node)) if isinstance(node, tuple) else node


def are_apart(first: ir.Expression, second: ir.Expression) -> bool:
    """As are `p[i].x` and `p[i].y`, or `p[3 * i]` and `p[3 * i + 1]`."""
    one, other = _address(first), _address(second)
    gap = other.offset - one.offset
    is_clear = gap >= first.type.size > 0 or -gap >= second.type.size > 0
    return one.base == other.base and is_clear and abs(gap) < _LEAST_RANGE


class _Address(NamedTuple):
    base: Hashable
    offset: int = 0


def _address(place: ir.Expression) -> _Address:
    match place:
        case ir.Member(base=whole, offset=offset, is_bit_field=False):
            base, start = _address(whole)
            return _Address(base, start + offset)
        case ir.Deref(pointer=pointer):
            return _Address((form_of(pointer), frozenset()))
        case ir.Subscript(pointer=pointer, position=position):
            terms = _terms(position)
            constant = terms.pop(None, 0) * place.type.size
            varying = frozenset(
                (term, times, position.type.name) for term, times in terms.items() if times
            )
            return _Address((form_of(pointer), varying), constant)
    return _Address(form_of(place))


def _terms(index: ir.Expression) -> Counter[Hashable]:
    """How often it adds each thing, with None for the number 1."""
    match index:
        case ir.Constant(value=int(value)):
            return Counter({None: value})
        case ir.Binary(operator="+" | "-" as operator) if index.left.type.kind is Kind.INTEGER:
            terms = _terms(index.left)
            (terms.update if operator == "+" else terms.subtract)(_terms(index.right))
            return terms
    return Counter({form_of(index): 1})
