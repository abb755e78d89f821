"""Products that are computed in 32 bits, and only then converted to 64."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.numeric.folding import value_of
from cudalint.analysis.numeric.trees import Tree, is_implied, tree_of

_OF_BITS = frozenset({"^", "|", "&", "<<"})
_SMALLEST_HASH_FACTOR = 1 << 16


class Widening(NamedTuple):
    node: ir.Cast
    """The conversion, which is implied even under a written cast."""
    owner: ir.Function
    products: tuple[ir.Binary, ...]


def widenings_in(function: ir.Function) -> Iterator[Widening]:
    """Those where the code shows that 64 bits were wanted, however small the product is."""
    tree = tree_of(function)
    for node in tree.nodes:
        if isinstance(node, ir.Cast) and _has_bytes(node, 8) and _has_bytes(node.operand, 4):
            products = tuple(filter(None, map(_as_product, terms_of(node.operand))))
            if products and not any(map(_is_hash, products)) and _is_meant(node, tree):
                yield Widening(node, function, products)


def terms_of(root: ir.Expression) -> list[ir.Expression]:
    """It, and all below it that `operands_in_32_bits` leads to."""
    found = [root]
    for term in found:
        found += operands_in_32_bits(term)
    return found


def operands_in_32_bits(node: ir.Expression) -> tuple[ir.Expression, ...]:
    """None unless `node` is an operation whose result is as wide as they are made."""
    match node:
        case ir.Binary(operator="+" | "-" | "*", left=left, right=right):
            return left, right
        case ir.Binary(operator="/", left=left) if node.type.signed:
            return (left,)
        case ir.Unary(operator="-", operand=operand):
            return (operand,)
        case ir.Cast(operand=operand) if is_implied(node) and _has_bytes(operand, 4):
            return (operand,)
    return ()


def _has_bytes(node: ir.Expression, size: int) -> bool:
    return node.type.kind is ir.Kind.INTEGER and node.type.size == size


def _as_product(node: ir.Expression) -> ir.Binary | None:
    if isinstance(node, ir.Binary) and node.operator == "*" and value_of(node) is None:
        return node
    return None


def _is_hash(product: ir.Binary) -> bool:
    """A large odd factor is there to scramble bits, and no row is that long."""
    factors = (value_of(each) or 0 for each in (product.left, product.right))
    return any(abs(each) > _SMALLEST_HASH_FACTOR and each % 2 == 1 for each in factors)


def _is_meant(conversion: ir.Cast, tree: Tree) -> bool:
    match tree.parent(conversion):
        case ir.Binary(left=ir.Constant() as other) | ir.Binary(right=ir.Constant() as other):
            if other.type.name == "unsigned long" and not other.declared:
                return False  # It is only `sizeof` that makes it wide.
        case ir.Call() | ir.Construct() as call if (callee := callee_of(call)) and callee.library:
            return False
    for _, above in tree.steps_up(conversion):
        if isinstance(above, ir.Binary | ir.Assign) and above.operator in _OF_BITS:
            return False
        if not isinstance(above, ir.Binary | ir.Cast | ir.Unary | ir.Assign):
            break
        if not _has_bytes(above, 8):
            is_cut = above.type.kind is ir.Kind.INTEGER
            return not is_cut or _is_divided(conversion, tree)
    return True


def _is_divided(conversion: ir.Cast, tree: Tree) -> bool:
    """Whether a division needs the high bits, before the result is cut back to fewer.

    In `int share = (long)part * (rows * columns) / parts` they are for the outer product.
    """
    for below, above in tree.steps_up(conversion):
        if not isinstance(above, ir.Binary | ir.Cast) or not _has_bytes(above, 8):
            break
        if isinstance(above, ir.Binary) and above.operator not in ("+", "-"):
            return above.operator in ("/", "%", ">>") and above.left is below
    return False
