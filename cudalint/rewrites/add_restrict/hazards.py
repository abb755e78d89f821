"""The uses of a pointer parameter that `__restrict__` would break."""

from collections.abc import Iterator, Sequence
from itertools import product

from cudalint import ir
from cudalint.analysis.aliasing import UNKNOWN, Touch, touches_of
from cudalint.analysis.cooperation import callee_of, is_atomic, reached
from cudalint.analysis.effects import Use
from cudalint.analysis.elements import form_of
from cudalint.analysis.ordering import is_fence, orders_memory
from cudalint.rewrites.legality import require_no_goto, require_no_waiting
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "-")
_WHY = "and `__restrict__` lets nvcc move accesses past it"


def require_no_sharing(subject: Subject, kernel: ir.Function) -> None:
    """Between two pointers, or, other than by way of a barrier, between threads."""
    touches, nodes = touches_of(kernel), list(ir.nodes_in([kernel]))
    for touch in touches:
        if UNKNOWN in touch.origins:
            raise RefusalError(touch.at, "which memory this touches cannot be told")
        if touch.is_volatile and any(each.space is ir.Space.GLOBAL for each in touch.origins):
            raise RefusalError(touch.at, "threads may signal to each other by this volatile access")
    for node, at, _ in reached(*nodes[:1]):
        if (callee := callee_of(node)) and is_fence(callee):
            raise RefusalError(at, f"`{callee.name}` is for other threads' sake, {_WHY}")
    require_no_waiting(subject, *nodes[:1], because=_WHY)
    pointers = {each for each in kernel.parameters if each.type.element}
    used = {name for touch in touches for name in touch.parameters}
    written = {name for touch in touches if touch.writes for name in touch.parameters}
    for node in nodes:
        if changed := sorted(each.name for each in pointers & _repointed(subject, node)):
            raise RefusalError(node.span, f"this may point `{changed[0]}` into another array")
        if isinstance(node, ir.Binary) and node.operator in _RELATIONS:
            sides = (pointers & _sources(node.left), pointers & _sources(node.right))
            for one, other in product(*({each.name for each in side} & used for side in sides)):
                if one != other and written & {one, other}:
                    reason = f"this takes it that `{one}` and `{other}` may be one array"
                    raise RefusalError(node.span, reason)


def ordered_by_barriers(kernel: ir.Function) -> set[str]:
    """The parameters whose stores one may order. It refuses if values seem to be passed on so."""
    found = set()
    barriers = list(_barriers(kernel.body, None)) if kernel.body else []
    if barriers and kernel.body:
        require_no_goto(kernel.body)
    for parameter in kernel.parameters:
        own = [each for each in touches_of(kernel) if parameter.name in each.parameters]
        for call, extent, repeats in barriers:
            if not _may_separate(extent, own, repeats=repeats):
                continue
            found.add(parameter.name)
            is_own_element = len({(form_of(each.node), each.calls) for each in own}) == 1
            if any(each.reads and not _is_atomic(each) for each in own) and not is_own_element:
                what = f"threads may pass values through `{parameter.name}` across this barrier"
                raise RefusalError(call, f"{what}, {_WHY}")
    return found


def _barriers(node: ir.Node, outer: ir.Node | None) -> Iterator[tuple[Span, Span, bool]]:
    """Each call with one, the loop or else the statement that holds it, and which that is."""
    outer = outer or (node if isinstance(node, ir.Loop | ir.Evaluate | ir.Declare) else None)
    if callee_of(node) and any(
        (callee := callee_of(each.node)) and orders_memory(callee) for each in reached(node)
    ):
        yield node.span, (outer or node).span, isinstance(outer, ir.Loop)
    for child in ir.children(node):
        yield from _barriers(child, outer)


def _may_separate(extent: Span, touches: Sequence[Touch], *, repeats: bool) -> bool:
    before = [each for each in touches if each.at.start < extent.end]
    after = [each for each in touches if each.at.end > extent.start]
    return any(
        (first.writes or second.writes) and (first is not second or repeats or bool(first.calls))
        for first, second in product(before, after)
    )


def _is_atomic(touch: Touch) -> bool:
    callee = callee_of(touch.node)
    return callee is not None and is_atomic(callee)


def _repointed(subject: Subject, node: ir.Node) -> set[ir.Variable]:
    """The variables that it may set to something other than a step from where they were."""
    match node:
        case ir.Assign(operator="", target=target, value=value) if target.type.element:
            changed = subject.effects.of(node).variables(Use.WRITE)
            return {each for each in changed if _sources(value) - {each}}
        case ir.Call() | ir.AddressOf() | ir.Declare():
            return subject.effects.of(node).variables(
                Use.ESCAPE | (Use.WRITE if isinstance(node, ir.Call) else Use.NONE)
            )
    return set()


def _sources(value: ir.Expression) -> set[ir.Variable]:
    """The variables that a pointer is worked out from, other than its offset."""
    match value:
        case ir.Name(variable=variable):
            return {variable}
        case ir.Binary(operator="+" | "-") if value.type.element:
            return _sources(value.left if value.left.type.element else value.right)
        case ir.Conditional(if_true=if_true, if_false=if_false):
            return _sources(if_true) | _sources(if_false)
        case ir.Cast(operand=inner) | ir.AddressOf(operand=ir.Subscript(pointer=inner)):
            return _sources(inner)
    names = (each for each in ir.walk(value) if isinstance(each, ir.Name))
    return {each.variable for each in names} if value.type.element else set()
