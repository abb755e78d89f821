"""Telling, before a loop, whether it will reach some expression."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.accumulators import Body, target_of
from cudalint.analysis.cooperation import callee_of, reached
from cudalint.analysis.counting import as_written, constant_of, counting_of, variable_of
from cudalint.analysis.effects import Use
from cudalint.analysis.residence import is_passed_by_reference
from cudalint.rewrites.code import Code
from cudalint.rewrites.promote_register.spelling import declared_type, is_written_out, operand_text
from cudalint.rewrites.steps import Loop, escaping_jumps, step_at
from cudalint.source.edits import Edit

_COMPARISONS = ("<", "<=", ">", ">=", "!=")
_PLACES = (ir.Subscript, ir.Deref, ir.Member, ir.Name)
_STOPPING = ("__trap", "__cudalint_assert", "__assert_fail")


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
        loads |= body.finder.of(*head_of(inner)).loads
    is_perfect = all(_only_statement(outer.body) is inner for outer, inner in pairwise(nest))
    may_skip = is_perfect and _is_idle(body, nest, loop)
    return Guard(tuple(dict.fromkeys(tests)), may_skip, loads)


def _loops_entered(body: Body, loop: ir.Loop, mention: ir.Node) -> list[ir.Loop] | None:
    """Those that must make a trip for it to be reached, outermost first; None if more must hold."""
    nest: list[ir.Loop] = []
    for part, whole in pairwise(body.ancestors(mention)):
        if isinstance(whole, ir.Loop) and part is whole.body:
            nest.insert(0, whole)
        elif _may_pass_over(whole, part):
            return None
        if whole is loop:
            break
    return nest


def _may_pass_over(whole: ir.Node, part: ir.Node) -> bool:
    """Whether `whole` may run without `part` being read or written."""
    if isinstance(whole, ir.Loop):
        return part is whole.step or whole.keyword == "do"
    if isinstance(whole, ir.Block):
        return any(map(_may_leave, takewhile(lambda each: each is not part, whole.statements)))
    if callee_of(whole):
        is_place = type(part) in _PLACES and target_of(whole) is not part
        return is_place and is_passed_by_reference(part, whole)
    if isinstance(whole, ir.Binary):
        return whole.operator in ("&&", "||") and part is whole.right
    if type(whole) in (ir.If, ir.Conditional, ir.Switch):
        return part is not next(iter(ir.children(whole)))
    is_simple = type(whole) in (ir.Evaluate, ir.Declare)
    return type(whole) is ir.BlockValue or (is_simple and _may_leave(whole))


def _may_leave(statement: ir.Node) -> bool:
    """An assertion may be what keeps an address from being used."""
    callees = filter(None, (callee_of(each.node) for each in reached(statement)))
    return any(escaping_jumps(statement)) or any(each.name in _STOPPING for each in callees)


def head_of(loop: ir.Loop) -> list[ir.Node]:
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
    if start is None:
        return {}
    if isinstance(start, ir.Declare):
        return _first_value(start.variable, start.value)
    if isinstance(start, ir.Assign):
        target = start.target
        is_plain = isinstance(target, ir.Name) and not start.operator
        return _first_value(variable_of(target), start.value) if is_plain else None
    is_list = isinstance(start, ir.Binary) and start.operator == ","
    if not is_list and type(start) not in (ir.Evaluate, ir.Block):
        return None
    parts = [_first_values(each) for each in ir.children(start)]
    pairs = [pair for each in parts for pair in (each or {}).items()]
    return None if None in parts or len(dict(pairs)) < len(pairs) else dict(pairs)


def _first_value(
    variable: ir.Variable | None, value: ir.Expression | None
) -> dict[ir.Variable, ir.Expression] | None:
    if not variable or not value or variable.space is not ir.Space.LOCAL:
        return None
    is_plain = variable.type.kind in (ir.Kind.INTEGER, ir.Kind.POINTER, ir.Kind.FLOAT)
    return {variable: value} if is_plain else None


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
    effects = body.finder.of(*(part for each in nest for part in head_of(each)), *steps)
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
