"""Telling, before a loop, whether it will reach some expression."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.accumulators import Body, target_of
from cudalint.analysis.counting import as_written, constant_of, counting_of, variable_of
from cudalint.analysis.effects import Use
from cudalint.analysis.residence import is_passed_by_reference
from cudalint.rewrites.code import Code
from cudalint.rewrites.promote_register.spelling import declared_type, is_written_out, operand_text
from cudalint.rewrites.steps import Loop, escaping_jumps, step_at
from cudalint.source.edits import Edit

_COMPARISONS = ("<", "<=", ">", ">=", "!=")


class Guard(NamedTuple):
    """It holds if the expression is reached, and if it does not the element is never touched."""

    tests: tuple[str, ...] = ()
    may_skip_loop: bool = True
    """If it fails, the loop does nothing that matters."""
    loads: bool = False

    @property
    def text(self) -> str:
        return " && ".join(self.tests)


def guard_of(
    code: Code, body: Body, loop: ir.Loop, mention: ir.Node, mentions: Sequence[ir.Node]
) -> Guard | None:
    """`mentions` are all of the element's in `loop`."""
    nest = _loops_entered(body, loop, mention)
    if nest is None:
        return None
    tests, loads = [], False
    for inner in nest:
        if _is_always_entered(code, inner):
            continue
        within = {id(each) for each in ir.walk(inner.body)}
        test = _first_test(code, body, inner, loop)
        if test is None or any(id(each) not in within for each in mentions):
            return None
        tests.append(test)
        loads |= body.finder.of(*_head(inner)).loads
    is_perfect = all(_only_statement(outer.body) is inner for outer, inner in pairwise(nest))
    may_skip = is_perfect and _is_idle(body, nest, loop)
    return Guard(tuple(dict.fromkeys(tests)), may_skip, loads)


def _loops_entered(body: Body, loop: ir.Loop, mention: ir.Node) -> list[ir.Loop] | None:
    """Those that must make a trip for it to be reached, outermost first; None if more must hold."""
    nest: list[ir.Loop] = []
    for part, whole in pairwise(body.ancestors(mention)):
        match whole:
            case ir.Loop() if part is whole.body:
                nest.insert(0, whole)
            case ir.Loop() if part is whole.step or whole.keyword == "do":
                return None
            case ir.Block(statements=statements):
                earlier = statements[: next(n for n, s in enumerate(statements) if s is part)]
                if any(any(escaping_jumps(each)) for each in earlier):
                    return None
            case ir.If(condition=test) | ir.Conditional(condition=test) | ir.Switch(value=test):
                if part is not test:
                    return None
            case ir.Binary(operator="&&" | "||", right=right) if part is right:
                return None
            case ir.BlockValue():
                return None
            case ir.Evaluate() | ir.Declare() if any(escaping_jumps(whole)):
                return None
            case ir.Call() | ir.Construct() if target_of(whole) is not part:
                is_place = isinstance(part, ir.Subscript | ir.Deref | ir.Member | ir.Name)
                if is_place and is_passed_by_reference(part, whole):
                    return None
        if whole is loop:
            break
    return nest


def _head(loop: ir.Loop) -> list[ir.Node]:
    return [each for each in (loop.start, loop.condition) if each]


def _is_always_entered(code: Code, loop: ir.Loop) -> bool:
    """By what is written there, since a macro or a constant may be changed."""
    if loop.keyword == "do" or not loop.condition:
        return True
    counting = counting_of(loop)
    if not counting:
        return code.spelling(loop.condition.span) in (["true"], ["1"])
    ends = [each for each in (counting.first, counting.bound) if each]
    are_small = all(0 <= (constant_of(each) or 0) < 2**7 for each in ends[:1])
    are_literal = all("".join(code.spelling(each.span)).isdigit() for each in ends)
    first, bound = (constant_of(each) or 0 for each in (ends[0], ends[-1]))
    return are_literal and are_small and first != bound and bool(counting.trips)


def _first_test(code: Code, body: Body, loop: ir.Loop, outermost: ir.Loop) -> str | None:
    """Its condition with the first values put in, as code that can stand before `outermost`."""
    step = step_at(code, loop.span.start, [loop])
    firsts = _first_values(loop.start)
    if not isinstance(step, Loop) or not step.condition or not loop.condition or firsts is None:
        return None
    values = body.finder.of(*firsts.values())
    effects = body.finder.of(loop.condition, *firsts.values())
    if not effects.is_pure or effects.is_volatile or firsts.keys() & values.uses.keys():
        return None
    if (effects.loads or loop is not outermost) and body.exposed & {*effects.uses, *firsts}:
        return None
    if loop is not outermost:
        written = body.finder.of(outermost).variables(Use.WRITE)
        if effects.loads or (effects.uses.keys() - firsts.keys()) & written:
            return None
    edits = []
    for node in ir.walk(loop.condition):
        if isinstance(node, ir.Call) and firsts.keys() & body.finder.of(node).uses.keys():
            return None
        if isinstance(node, ir.Name) and node.variable in firsts:
            first = _first_text(code, body, node.variable, firsts[node.variable], loop.condition)
            if first is None or code.spelling(node.span) != [node.variable.name]:
                return None
            edits.append(Edit(node.span, first))
    if any(code.is_in_macro(each.span) for each in edits):
        return None
    used = {word for each in (loop.condition, *firsts.values()) for word in code.words(each.span)}
    own = {each.name for each in firsts}
    declared = {each.variable.name for each in ir.walk(outermost) if isinstance(each, ir.Declare)}
    if (used - own) & declared or any(own & code.words(each.span) for each in firsts.values()):
        return None
    text = code.text(step.condition.span, edits)
    is_tight = isinstance(loop.condition, ir.Binary) and loop.condition.operator in _COMPARISONS
    is_alone = not any(isinstance(each, ir.Loop) for each in ir.walk(outermost.body))
    return text if is_tight or is_alone else f"({text})"


def _first_values(start: ir.Node | None) -> dict[ir.Variable, ir.Expression] | None:
    """None if it does more than give plain variables their values."""
    match start:
        case None:
            return {}
        case ir.Declare(variable=variable, value=value) if value:
            is_plain = variable.type.kind in (ir.Kind.INTEGER, ir.Kind.POINTER, ir.Kind.FLOAT)
            return {variable: value} if is_plain and variable.space is ir.Space.LOCAL else None
        case ir.Assign(operator="", target=ir.Name(variable=variable), value=value):
            return _first_values(ir.Declare(start.span, variable, value))
        case ir.Evaluate() | ir.Block() | ir.Binary(operator=","):
            parts = [_first_values(each) for each in ir.children(start)]
            pairs = [pair for each in parts for pair in (each or {}).items()]
            return None if None in parts or len(dict(pairs)) < len(pairs) else dict(pairs)
    return None


def _first_text(
    code: Code, body: Body, variable: ir.Variable, value: ir.Expression, test: ir.Expression
) -> str | None:
    """With a cast, unless the test comes out the same without."""
    if not is_written_out(code, body, [value]) or code.spelling(value.span)[:1] == ["{"]:
        return None
    text = operand_text(code, value)
    is_literal = text.isdigit()
    if is_literal and str(constant_of(value)) == text and _compares_alike(variable, test):
        return text
    is_folded = isinstance(value, ir.Constant) and not is_literal
    if not is_literal and not is_folded and as_written(value).type.name == variable.type.name:
        return text
    if is_literal and variable.type.name == ir.INT.name and str(constant_of(value)) == text:
        return text
    type = declared_type(code, body, variable, pointers=0)
    return f"static_cast<{type}>({code.text(value.span)})" if type else None


def _compares_alike(variable: ir.Variable, test: ir.Expression) -> bool:
    """Whether the counter is compared with something that needs no converting for its sake."""
    if not isinstance(test, ir.Binary) or test.operator not in _COMPARISONS:
        return False
    return any(
        variable_of(side) is variable
        and as_written(other) is other
        and not isinstance(other, ir.Constant)
        for side, other in ((test.left, test.right), (test.right, test.left))
    )


def _only_statement(statement: ir.Statement) -> ir.Statement:
    while isinstance(statement, ir.Block) and len(statement.statements) == 1:
        [statement] = statement.statements
    return statement


def _is_idle(body: Body, nest: Sequence[ir.Loop], outermost: ir.Loop) -> bool:
    """Whether, if the innermost makes no trip, their heads change nothing that is read later."""
    steps = (each.step for each in nest[:-1] if each.step)
    effects = body.finder.of(*(part for each in nest for part in _head(each)), *steps)
    changed = effects.variables(Use.WRITE | Use.ESCAPE)
    if effects.changes_memory or changed & body.exposed:
        return False
    declared = {each.variable for each in ir.walk(outermost) if isinstance(each, ir.Declare)}
    return all(_is_set_before_use(body, each, outermost) for each in changed - declared)


def _is_set_before_use(body: Body, counter: ir.Variable, outermost: ir.Loop) -> bool:
    """Whether all of its uses are in loops that start by setting it, and do not hold this one."""
    around = {id(each) for each in body.ancestors(outermost)[1:]}

    def sets_it(node: ir.Node) -> bool:
        firsts = _first_values(node.start) if isinstance(node, ir.Loop) else None
        if not firsts or counter not in firsts or id(node) in around:
            return False
        return counter not in body.finder.of(*firsts.values()).uses

    uses = (
        node
        for node in body.nodes
        if isinstance(node, ir.Name | ir.Call | ir.Lambda) and counter in body.finder.of(node).uses
    )
    return all(any(map(sets_it, body.ancestors(each))) for each in uses)
