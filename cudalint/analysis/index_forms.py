"""What the form of a loop or an index says, before anything is known of its values."""

from cudalint import ir
from cudalint.analysis.counting import constant_of
from cudalint.analysis.interpreter.memory import root_of
from cudalint.ir import Kind


def moved_by(loop: ir.Loop) -> set[ir.Variable]:
    """The scalars that it gives a value made from their last, or that it tests and changes."""
    tested = names_in(loop.condition) if loop.condition else set()
    parts = filter(None, (loop.condition, loop.body, loop.step))
    updates = (
        n for part in parts for n in ir.walk(part) if isinstance(n, ir.Assign | ir.Increment)
    )
    return {
        variable
        for each in updates
        if isinstance(each.target, ir.Name) and (variable := root_of(each.target))
        if isinstance(each, ir.Increment)
        or each.operator
        or variable in tested | names_in(each.value)
    }


def names_in(node: ir.Expression) -> set[object]:
    nodes = list(ir.walk(node))
    builtins = {(each.name, each.axis) for each in nodes if isinstance(each, ir.Builtin)}
    return {*builtins, *(each.variable for each in nodes if isinstance(each, ir.Name))}


def conjuncts(test: ir.Expression) -> list[ir.Expression]:
    if isinstance(test, ir.Binary) and test.operator == "&&":
        return [*conjuncts(test.left), *conjuncts(test.right)]
    return [test]


def range_of(index: ir.Expression) -> int | None:
    """How many values it can have, if its form says so."""
    match index:
        case ir.Cast(operand=operand):
            return 2 if operand.type.kind is Kind.BOOL else range_of(operand)
        case ir.Binary(operator="%" | "&", right=right) if size := constant_of(right):
            return size + (index.operator == "&")
    return None
