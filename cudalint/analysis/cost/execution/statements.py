"""Running statements."""

from cudalint import ir
from cudalint.analysis.cost.execution import expressions, operators
from cudalint.analysis.cost.execution.branches import fork, run_switch
from cudalint.analysis.cost.execution.loops import run_loop
from cudalint.analysis.cost.execution.machine import Machine
from cudalint.analysis.cost.execution.values import UNSET, as_condition, with_field
from cudalint.ir import Kind, Space


def run(machine: Machine, statement: ir.Statement) -> None:
    if not machine.is_live and not isinstance(statement, ir.Block | ir.Label):
        return
    match statement:
        case ir.Evaluate():
            expressions.discard(machine, statement.expression)
        case ir.Declare():
            _declare(machine, statement)
        case ir.Block():
            for each in statement.statements:
                machine.run(each)
        case ir.If():
            _if(machine, statement)
        case ir.Loop():
            run_loop(machine, statement)
        case ir.Return():
            _return(machine, statement)
        case ir.Switch():
            run_switch(machine, statement)
        case ir.Jump():
            machine.escape(f"{statement.keyword} {statement.label}".rstrip())
        case ir.Label():
            machine.rejoin(machine.take_escapes(f"goto {statement.name}", 0))


def _declare(machine: Machine, declaration: ir.Declare) -> None:
    variable, written = declaration.variable, declaration.value
    if variable.space is not Space.LOCAL:
        return
    if variable.type.kind is Kind.REFERENCE and written:
        machine.frame.bindings[variable] = machine.place(written)
        return
    if variable.type.lifetime is ir.Lifetime.HIDDEN:
        machine.omit(declaration.span, f"the destructor or inner constructors of `{variable.name}`")
    value = UNSET if written is None else machine.value(written)
    if written and written.type.kind is not variable.type.kind:
        value = operators.converted(machine.flow.path, value, written.type, variable.type)
    machine.frame.bindings[variable] = machine.allocate(variable.name, variable.type, value)


def _if(machine: Machine, statement: ir.If) -> None:
    condition, otherwise = as_condition(machine.value(statement.condition)), statement.otherwise
    if not isinstance(statement.condition, ir.Constant):
        machine.note_branch(statement.condition.span, condition)
    fork(
        machine,
        condition,
        lambda: machine.run(statement.then),
        lambda: machine.run(otherwise) if otherwise else None,
    )


def _return(machine: Machine, statement: ir.Return) -> None:
    type, result = machine.frame.function.result, machine.frame.result
    if statement.value:
        is_reference = type.kind is Kind.REFERENCE
        value = machine.place(statement.value) if is_reference else machine.value(statement.value)
        machine.flow.memory[result] = with_field(UNSET, 0, type, value, type.size)
    machine.escape("return")
