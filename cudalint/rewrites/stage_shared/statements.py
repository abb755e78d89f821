"""Questions about statements as they are written."""

from cudalint import ir
from cudalint.analysis.counting import variable_of
from cudalint.ir import Kind
from cudalint.rewrites import steps
from cudalint.rewrites.code import Code
from cudalint.rewrites.steps import Branch, Plain, Step

_DECLARES_NOTHING = (";", "{", "static_assert")


def nodes_of(*parts: Step) -> list[ir.Node]:
    """Of all the plain statements and heads within them, in the order written."""
    plain = (each for part in parts for each in steps.descendants(part) if isinstance(each, Plain))
    return [node for each in plain for node in each.nodes]


def jumps_from(step: Step) -> list[ir.Jump | ir.Return]:
    if isinstance(step, Plain | steps.Loop):
        return [jump for node in step.nodes for jump, _ in steps.escaping_jumps(node)]
    return [jump for part in steps.parts_of(step) for jump in jumps_from(part)]


def keyword_of(jump: ir.Jump | ir.Return) -> str:
    return jump.keyword if isinstance(jump, ir.Jump) else "return"


def exit_of(step: Step) -> ir.Jump | ir.Return | None:
    """The jump of `if (...) { ...; return; }`, which every thread that passes the test makes."""
    if not isinstance(step, Branch) or step.otherwise or len(jumps := jumps_from(step)) != 1:
        return None
    [*_, last] = steps.statements_of(step.then)
    return jumps[0] if isinstance(last, Plain) and list(last.nodes) == jumps else None


def is_bare_exit(step: Step) -> bool:
    """`if (...) return;`"""
    jump = exit_of(step)
    is_alone = isinstance(step, Branch) and len(steps.statements_of(step.then)) == 1
    return is_alone and isinstance(jump, ir.Return) and jump.value is None


def declarations_of(step: Step) -> list[ir.Declare]:
    """Those that later statements can see."""
    nodes = step.nodes if isinstance(step, Plain) else ()
    parts = (
        p for node in nodes for p in (node.statements if isinstance(node, ir.Block) else [node])
    )
    return [each for each in parts if isinstance(each, ir.Declare)]


def declared_by(code: Code, step: Step) -> dict[str, object]:
    """By name. A statement that the tree does not show, as a `typedef`, may declare any word."""
    if isinstance(step, Plain) and not step.nodes:
        is_inert = code.spelling(step.span)[0] in _DECLARES_NOTHING
        return {} if is_inert else dict.fromkeys(code.words(step.span), step)
    return {each.variable.name: each.variable for each in declarations_of(step)}


def assignment_of(node: ir.Node) -> tuple[ir.Variable | None, ir.Expression | None]:
    """The variable that is given a value, and that value."""
    match node:
        case ir.Declare(variable=variable, value=value):
            return variable, value
        case ir.Assign(
            operator="" | "+" | "-" as operator, target=ir.Name() as target, value=value
        ):
            is_exact = target.type.kind is Kind.POINTER or value.type.size >= target.type.size
            if not operator:
                return variable_of(target), value
            if is_exact and value.type.kind is Kind.INTEGER:
                return target.variable, ir.Binary(node.span, target.type, operator, target, value)
    return None, None


def outcome_of(step: Step) -> tuple[ir.Variable | None, ir.Expression | None]:
    """The same, for a statement that only assigns one variable, or chooses among assignments."""
    match steps.statements_of(step):
        case [Plain(nodes=[ir.Evaluate(expression=expression)])]:
            return assignment_of(expression)
        case [Branch(condition=Plain(nodes=[test])) as branch] if isinstance(test, ir.Expression):
            variable, then = outcome_of(branch.then)
            if not variable or not then or variable.type.kind is not Kind.INTEGER:
                return None, None
            unchanged = variable, ir.Name(branch.span, variable.type, variable)
            other, otherwise = outcome_of(branch.otherwise) if branch.otherwise else unchanged
            if other is variable and otherwise:
                return variable, ir.Conditional(branch.span, variable.type, test, then, otherwise)
    return None, None
