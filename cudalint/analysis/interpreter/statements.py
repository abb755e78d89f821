"""Running statements."""

from cudalint import ir
from cudalint.analysis.domain.values import UNSET
from cudalint.analysis.interpreter import branches, memory, sharing
from cudalint.analysis.interpreter.conversions import as_condition, convert
from cudalint.analysis.interpreter.loops import run_loop
from cudalint.analysis.interpreter.machine import Machine
from cudalint.analysis.timeline import Fence
from cudalint.analysis.trace import Arm, Branch
from cudalint.ir import Kind, Space


def run(machine: Machine, statement: ir.Statement) -> None:
    match statement:
        case ir.Evaluate():
            machine.value(statement.expression)
        case ir.Declare():
            declare(machine, statement)
        case ir.Block():
            _block(machine, statement)
        case ir.If():
            _if(machine, statement)
        case ir.Loop():
            run_loop(machine, statement)
        case ir.Return():
            _return(machine, statement)
        case ir.Switch():
            branches.run_switch(machine, statement)
        case ir.Jump():
            machine.frame.exits += statement.keyword == "goto"
            machine.escape(f"{statement.keyword} {statement.label}".rstrip())
        case ir.Label():
            machine.rejoin(machine.take_escapes(f"goto {statement.name}", 0))


def declare(machine: Machine, declaration: ir.Declare) -> None:
    variable, written = declaration.variable, declaration.value
    bindings = machine.frame.bindings
    if variable.space is not Space.LOCAL:
        return
    if variable.type.kind is Kind.REFERENCE and written:
        bindings[variable] = machine.place(written)
        return
    if variable.type.lifetime is ir.Lifetime.HIDDEN:
        sharing.note_fence(machine, Fence.END)  # Its destructor may hold a barrier.
    if variable not in bindings:
        bindings[variable] = machine.allocate(variable.name, variable.type)
    value = UNSET if written is None else machine.value(written)
    if written and written.type.kind is not variable.type.kind:
        value = convert(machine, value, written.type, variable.type)
    memory.store_own(machine, bindings[variable], variable.type, value)


def _block(machine: Machine, block: ir.Block) -> None:
    # After `if (c) { ...; return; }` the rest of the block is the other arm.
    open_branches: list[tuple[Branch, int]] = []
    for statement in block.statements:
        if not machine.flow.possible and not _is_labelled(statement):
            continue
        if not isinstance(statement, ir.If):
            machine.run(statement)
        elif (branch := _if(machine, statement)) and not branch.arms[
            0
        ].threads & machine.flow.possible:
            open_branches.append((branch, machine.work))
    for branch, work in open_branches:
        rest = branch.arms[1]
        branch.arms[1] = Arm(rest.threads, rest.work + machine.work - work)


def _is_labelled(statement: ir.Statement) -> bool:
    while isinstance(statement, ir.Block) and statement.statements:
        statement = statement.statements[0]
    return isinstance(statement, ir.Label)


def _if(machine: Machine, statement: ir.If) -> Branch | None:
    test = statement.condition
    condition = as_condition(machine, machine.value(test))
    otherwise = statement.otherwise
    _, branch = branches.fork(
        machine,
        test.span,
        condition,
        lambda: machine.run(statement.then),
        (lambda: machine.run(otherwise)) if otherwise else branches.nothing,
    )
    return branch


def _return(machine: Machine, statement: ir.Return) -> None:
    frame = machine.frame
    frame.exits += 1
    if statement.value:
        by_reference = frame.function.result.kind is Kind.REFERENCE
        value = machine.place(statement.value) if by_reference else machine.value(statement.value)
        machine.flow.memory[frame.result] = value
    if len(machine.frames) == 1:
        machine.stop()
    else:
        machine.escape("return")
