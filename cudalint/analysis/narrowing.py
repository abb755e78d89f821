"""Branches in a loop whose outcome tells something about the next trip. These are estimates."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.counting import as_written, constant_of, variable_of
from cudalint.analysis.effects import EffectFinder, Use

_HALVINGS = (("/", 2), (">>", 1))


def branches_in(loop: ir.Loop) -> Iterator[ir.If]:
    """With what follows an arm that ends in `continue` as the other arm."""
    for node in ir.walk(loop.body):
        if branch := node if isinstance(node, ir.If) else choice_of(node):
            yield branch
        statements = node.statements if isinstance(node, ir.Block) else ()
        for position, each in enumerate(statements, 1):
            if isinstance(each, ir.If) and not each.otherwise and _ends_in_continue(each.then):
                yield each._replace(otherwise=ir.Block(node.span, statements[position:]))


def choice_of(statement: ir.Node) -> ir.If | None:
    """The `if` that a statement `test ? one : other;` stands for."""
    match statement:
        case ir.Evaluate(expression=ir.Conditional() as choice):
            then, otherwise = (ir.Evaluate(x.span, x) for x in (choice.if_true, choice.if_false))
            return ir.If(statement.span, choice.condition, then, otherwise)
    return None


def bisects(branch: ir.If, loop: ir.Loop, finder: EffectFinder) -> bool:
    """Whether it tests the middle of a range, and each arm moves that range in its own way."""
    if not branch.otherwise:
        return False
    definitions = [
        (variable, value, finder.of(value).variables(Use.READ))
        for variable, value in _definitions(loop)
    ]
    changed = finder.of(loop.body).variables(Use.WRITE)
    middles: set[ir.Variable] = set()
    ends: set[ir.Variable] = set()
    # Twice, since one trip may work out the middle for the next.
    for variable, value, reads in definitions * 2:
        halved = finder.of(*filter(_halves, ir.walk(value))).variables(Use.READ)
        if reads & middles or halved & changed:
            middles.add(variable)
            ends |= reads
        if variable in ends:
            ends |= reads
    arms = (branch.then, branch.otherwise)
    one, other = (finder.of(arm).variables(Use.WRITE) & ends for arm in arms)
    is_tested = finder.of(branch.condition).variables(Use.READ) & middles
    return bool(is_tested and one and other and one != other)


def stays_false(branch: ir.If, loop: ir.Loop, finder: EffectFinder) -> bool:
    """Whether only the arm that its condition guards can change that condition."""
    test = finder.of(branch.condition)
    read = test.variables(Use.READ)
    if test.loads or not test.is_pure or not read & finder.of(branch.then).variables(Use.WRITE):
        return False
    # nvcc peels off the one trip that sets a flag.
    settings = (node for node in ir.walk(branch.then) if isinstance(node, ir.Assign))
    if any(
        variable_of(each.target) in read
        and not each.operator
        and constant_of(each.value) is not None
        for each in settings
    ):
        return False
    parts = filter(None, (loop.condition, loop.step, loop.body))
    others = (each for part in parts for each in _apart_from(branch.then, part))
    return not read & finder.of(*others).variables(Use.WRITE)


def _definitions(loop: ir.Loop) -> Iterator[tuple[ir.Variable, ir.Expression]]:
    """Those that every trip makes, in order."""
    waiting: list[ir.Node] = list(filter(None, (loop.step, loop.body, loop.condition)))
    while waiting:
        match waiting.pop():
            case ir.Block(statements=statements):
                waiting += reversed(statements)
            case ir.Declare(variable=variable, value=value) if value:
                yield variable, value
            case ir.Assign(target=ir.Name(variable=variable)) as assignment:
                yield variable, _assigned(assignment)
            case ir.Evaluate() | ir.Binary() | ir.Cast() as node:
                waiting += reversed(list(ir.children(node)))


def _assigned(assignment: ir.Assign) -> ir.Expression:
    span, type, operator, target, value = assignment
    return ir.Binary(span, type, operator, target, value) if operator else value


def _ends_in_continue(arm: ir.Statement) -> bool:
    last = arm.statements[-1] if isinstance(arm, ir.Block) and arm.statements else arm
    return isinstance(last, ir.Jump) and last.keyword == "continue"


def _halves(node: ir.Node) -> bool:
    return (
        isinstance(node, ir.Binary)
        and node.type.kind is ir.Kind.INTEGER
        and (node.operator, constant_of(as_written(node.right))) in _HALVINGS
    )


def _apart_from(left_out: ir.Node, node: ir.Node) -> Iterator[ir.Node]:
    """The largest parts of `node` that do not hold `left_out`."""
    if not any(each is left_out for each in ir.walk(node)):
        yield node
    elif node is not left_out:
        for child in ir.children(node):
            yield from _apart_from(left_out, child)
