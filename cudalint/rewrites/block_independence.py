"""Proving that a kernel's threads do the same however they are dealt into blocks."""

import re
from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, reached
from cudalint.rewrites import legality, thread_order
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.swap_axes.indices import require_all_arms_seen

_OF_ONE_BLOCK = re.compile(r"(?:atomic\w+|__threadfence)_(?:block|cluster)")
_FIXED_WORDS = re.compile(
    r"threadIdx|blockIdx|blockDim|gridDim|[xyz]|static_cast|const|(?:un)?signed|int|long|std"
    r"|(?:u?int(?:32|64)|s?size|ptrdiff)_t|uint"
)


def require_independence(subject: Subject, axis: int) -> None:
    bodies = subject.bodies
    legality.require_parsed(subject)
    legality.require_no_directives(subject.code, subject.kernel.span)
    legality.require_harmless_arms(subject)
    legality.require_modelled(*bodies)
    require_all_arms_seen(subject)
    thread_order.require_free_shape(subject)
    because = "and resizing blocks changes which threads run together"
    legality.require_no_cooperation(bodies, allowed=[], because=because)
    thread_order.require_no_lockstep(subject)
    thread_order.require_unordered_atomics(subject)
    nodes = list(reached(*bodies))
    harmless: set[int] = set()
    for node, _, _ in nodes:
        # No part may serve twice, as the product would in `x + (block + x)`.
        if harmless.isdisjoint(parts := set(map(id, _of_the_whole_grid(node, axis)))):
            harmless |= parts
    for node, at, _ in nodes:
        if isinstance(node, ir.Name) and node.variable.space is ir.Space.SHARED:
            raise RefusalError(at, f"`{node.variable.name}` is shared by the threads of one block")
        if isinstance(node, ir.Builtin) and node.axis == axis and id(node) not in harmless:
            name = f"{node.name}.{'xyz'[axis]}"
            raise RefusalError(at, f"`{name}` is read here in a way that shows the block's size")
        if isinstance(node, ir.AddressOf) and isinstance(node.operand, ir.Builtin):
            raise RefusalError(at, "this address may lead to any axis of an index")
        if (callee := callee_of(node)) and callee.library and _OF_ONE_BLOCK.fullmatch(callee.name):
            raise RefusalError(at, f"`{callee.name}` holds only among the threads of one block")


def type_assumptions(subject: Subject, axis: int) -> Iterator[str]:
    """A part of an index that is cast to a narrower type wraps at a point that the size moves."""
    for node in ir.nodes_in(subject.functions) if subject.macros.has_conditionals else ():
        parts = set(map(id, _of_the_whole_grid(node, axis)))
        for cast in ir.walk(node) if parts else ():
            if isinstance(cast, ir.Cast) and not parts.isdisjoint(map(id, ir.walk(cast))):
                for name in _type_names(subject, cast):
                    yield f"no other -D changes the type `{name}`"


def _type_names(subject: Subject, cast: ir.Cast) -> Iterator[str]:
    words, macros = subject.code_at(cast.span).words(cast.span), subject.macros
    words -= {each.variable.name for each in ir.walk(cast) if isinstance(each, ir.Name)}
    for word in sorted(filter(str.isidentifier, words)):
        if macros.switchable([word]) if word in macros else not _FIXED_WORDS.fullmatch(word):
            yield word


def _of_the_whole_grid(node: ir.Node, axis: int) -> Iterator[ir.Builtin]:
    """The parts of a thread's index in the grid, or of the number of threads in it."""
    if not isinstance(node, ir.Binary) or node.type.kind is not ir.Kind.INTEGER:
        return
    if node.operator == "*":
        yield from _named(list(_operands(node, "*")), ("gridDim", "blockDim"), axis)
    elif node.operator == "+":
        summands = list(_operands(node, "+"))
        for product in (each for each in summands if isinstance(each, ir.Binary)):
            factors = list(_operands(product, "*"))
            block = _named(factors, ("blockIdx", "blockDim"), axis) if len(factors) == 2 else []
            thread = _named(summands, ("threadIdx",), axis)
            if block and thread:
                yield from (*block, *thread)
                return


def _operands(node: ir.Expression, operator: str) -> Iterator[ir.Expression]:
    """It stops at a conversion to another width, which would show where a part wraps."""
    if isinstance(node, ir.Binary) and node.operator == operator:
        yield from (*_operands(node.left, operator), *_operands(node.right, operator))
    elif isinstance(node, ir.Cast) and _keeps_its_bits(node):
        yield from _operands(node.operand, operator)
    else:
        yield node


def _keeps_its_bits(cast: ir.Cast) -> bool:
    source, target = cast.operand.type, cast.type
    is_widened_index = isinstance(cast.operand, ir.Builtin) and target.size > source.size
    is_integer = source.kind is target.kind is ir.Kind.INTEGER
    return is_integer and (source.size == target.size or is_widened_index)


def _named(nodes: list[ir.Expression], names: tuple[str, ...], axis: int) -> list[ir.Builtin]:
    """The first of each, or none unless all are there."""
    builtins = [each for each in nodes if isinstance(each, ir.Builtin) and each.axis == axis]
    found = {each.name: each for each in reversed(builtins) if each.name in names}
    return list(found.values()) if len(found) == len(names) else []
