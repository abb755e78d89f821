"""What a piece of code may read and change. Unlike the interpreter's estimates, this is a bound."""

from enum import Flag, auto

from cudalint import ir
from cudalint.analysis import cooperation
from cudalint.ir import Kind, Space
from cudalint.source import Span

THIS = ir.Variable("this", ir.UNKNOWN, Space.LOCAL, Span("", 0, 0))
"""Stands for the object that a method is called on."""

ACCESS_WORK = 4
COSTLY_WORK = 8
"""Of a division or a library function, where a plain operation is 1."""
USUAL_TRIPS = 16


class Use(Flag):
    NONE = 0
    READ = auto()
    WRITE = auto()
    ESCAPE = auto()
    """Its address is kept, so later code may read and write it without naming it."""
    RETURN = auto()
    """A reference to it is the function's result."""


_CHANGE = Use.READ | Use.WRITE
_ANY = _CHANGE | Use.ESCAPE


class Effects:
    def __init__(self) -> None:
        self.uses: dict[ir.Variable, Use] = {}
        """Of the thread's own variables. All else is memory."""
        self.loads = False
        self.stores = False
        self.is_volatile = False
        self.is_repeatable = True
        """Threads that run it in step with equal operands do no more than one of them would."""
        self.work = 0
        """Roughly, in instructions. This and the next are estimates."""
        self.heavy_work = 0
        """The part of it that is accesses, divisions and library functions."""

    def variables(self, use: Use) -> set[ir.Variable]:
        return {variable for variable, how in self.uses.items() if how & use}

    @property
    def changes_memory(self) -> bool:
        return self.stores or not self.is_repeatable

    @property
    def is_costly(self) -> bool:
        return self.loads or self.work >= COSTLY_WORK

    @property
    def is_pure(self) -> bool:
        return not self.changes_memory and not self.variables(Use.WRITE | Use.ESCAPE)


class EffectFinder:
    """It remembers the functions that it has been through."""

    def __init__(self) -> None:
        self._summaries: dict[ir.Function, Effects | None] = {}

    def of(self, *nodes: ir.Node) -> Effects:
        visitor = _Visitor(self, None)
        for node in nodes:
            visitor.visit(node)
        return visitor.found

    def summary(self, function: ir.Function) -> Effects | None:
        """Its uses are of reference parameters, `THIS` and captures. None if it calls itself."""
        if function.body and function not in self._summaries:
            self._summaries[function] = None
            visitor = _Visitor(self, function)
            visitor.visit(function.body)
            self._summaries[function] = visitor.found
        return self._summaries.get(function)


class _Visitor:
    def __init__(self, finder: EffectFinder, function: ir.Function | None) -> None:
        self.found = Effects()
        self._finder = finder
        self._function = function
        self._parameters = function.parameters if function else ()
        self._own = {each for each in self._parameters if each.type.kind is not Kind.REFERENCE}

    def visit(self, node: ir.Node, use: Use = Use.READ) -> None:
        """`use` is what becomes of the object that an expression names."""
        match node:
            case ir.Name(variable=variable):
                self._name(variable, node.type, use)
            case ir.This():
                self._use(THIS, _ANY)
            case ir.Member(base=base):
                self.found.is_volatile |= node.type.is_volatile
                self.visit(base, use)
            case ir.Subscript(pointer=pointer, position=position):
                self.visit(position)
                self._pointee(pointer, node.type, use)
            case ir.Deref(pointer=pointer):
                self._pointee(pointer, node.type, use)
            case ir.AddressOf(operand=operand):
                self.visit(operand, Use.ESCAPE)
            case ir.Cast(operand=operand):
                self.visit(operand, Use.ESCAPE if operand.type.kind is Kind.ARRAY else use)
            case ir.Assign(operator=operator, target=target, value=value):
                self.visit(value)
                self.visit(target, (_CHANGE if operator else Use.WRITE) | use & ~Use.READ)
                self._spend(_work_of(operator, value))
            case ir.Increment(target=target):
                self.visit(target, _CHANGE | use)
                self._spend(1)
            case ir.Conditional(condition=condition, if_true=if_true, if_false=if_false):
                self.visit(condition)
                self.visit(if_true, use)
                self.visit(if_false, use)
            case ir.Binary(operator=operator, left=left, right=right):
                self.visit(left)
                self.visit(right, use if operator == "," else Use.READ)
                self._spend(_work_of(operator, right))
            case ir.Call(callee=ir.FunctionName(function=callee)) if not callee.is_virtual:
                self._call(callee, node.receiver, node.arguments, use)
            case ir.Construct(constructor=constructor, arguments=arguments):
                if constructor.body or arguments or node.type.lifetime is not ir.Lifetime.PLAIN:
                    self._call(constructor, None, arguments, use)
            case ir.Call() | ir.Opaque() | ir.Launch():
                self._anything()
                for child in ir.children(node):
                    self.visit(child, Use.READ if isinstance(node, ir.Launch) else _ANY)
            case _:
                self._statement(node)

    def _statement(self, node: ir.Node) -> None:
        work, heavy_work = self.found.work, self.found.heavy_work
        match node:
            case ir.Declare(variable=variable, value=value):
                if self._function:
                    self._own.add(variable)
                if value:
                    self.visit(value, _ANY if variable.type.kind is Kind.REFERENCE else Use.READ)
                    self._use(variable, Use.WRITE)
            case ir.Return(value=value) if value and self._function:
                is_reference = self._function.result.kind is Kind.REFERENCE
                self.visit(value, Use.RETURN if is_reference else Use.READ)
            case _:
                if isinstance(node, ir.Lambda):
                    self._captures(node)
                for child in ir.children(node):
                    self.visit(child)
        if isinstance(node, ir.Loop):
            self.found.work += (self.found.work - work) * (USUAL_TRIPS - 1)
            self.found.heavy_work += (self.found.heavy_work - heavy_work) * (USUAL_TRIPS - 1)

    def _captures(self, closure: ir.Lambda) -> None:
        for variable in closure.copies:
            self._use(variable, Use.READ)
        # Its body knows a helper's references by their own names, which mean nothing to a caller.
        for variable in (THIS, *self._parameters) if self._function else ():
            self._use(variable, _ANY)

    def _spend(self, work: int) -> None:
        self.found.work += work
        self.found.heavy_work += work if work >= ACCESS_WORK else 0

    def _name(self, variable: ir.Variable, type: ir.Type, use: Use) -> None:
        is_alias = variable.type.kind is Kind.REFERENCE and variable not in self._parameters
        if variable.space is not Space.LOCAL or is_alias:
            self._touch_memory(type, use)
        if variable.space is Space.LOCAL:
            self._use(variable, use | Use.READ if is_alias else use)

    def _use(self, variable: ir.Variable, use: Use) -> None:
        if variable not in self._own:
            use |= _ANY if Use.ESCAPE in use else Use.NONE
            self.found.uses[variable] = self.found.uses.get(variable, Use.NONE) | use

    def _pointee(self, pointer: ir.Expression, type: ir.Type, use: Use) -> None:
        self.found.is_volatile |= type.is_volatile
        match pointer:
            case ir.Cast(operand=array) if array.type.kind is Kind.ARRAY:
                self.visit(array, use)
            case ir.Cast(operand=other) if other.type.kind is Kind.POINTER:
                self._pointee(other, type, use)
            case ir.AddressOf(operand=operand):
                self.visit(operand, use)
            case ir.This():
                self._use(THIS, use)
            case _:
                self.visit(pointer)
                self._touch_memory(type, use)

    def _touch_memory(self, type: ir.Type, use: Use) -> None:
        self.found.loads |= Use.READ in use
        self.found.stores |= Use.WRITE in use
        self.found.is_volatile |= type.is_volatile
        self._spend(ACCESS_WORK * len(use & _CHANGE))

    def _call(
        self,
        callee: ir.Function,
        receiver: ir.Expression | None,
        arguments: tuple[ir.Expression, ...],
        use: Use,
    ) -> None:
        if callee.result.kind is Kind.REFERENCE:
            self._touch_memory(callee.result.target, use)
        if cooperation.is_ordering(callee):
            self.found.loads = self.found.stores = True
            self.found.is_volatile |= callee.name == "__ldcv"
            uses = dict.fromkeys((THIS, *callee.parameters), Use.READ)
        elif summary := self._finder.summary(callee):
            self._include(summary, callee)
            uses = summary.uses
        else:
            uses = self._unseen(callee)

        def passed(parameter: ir.Variable) -> Use:
            how = uses.get(parameter, Use.READ)
            return how & ~Use.RETURN | use if Use.RETURN in how else how

        if receiver:
            captured = (use for each, use in uses.items() if each not in (THIS, *callee.parameters))
            # What a lambda writes may be its own copy.
            has_state = any(Use.WRITE in use for use in captured)
            self.visit(receiver, passed(THIS) | (_CHANGE if has_state else Use.NONE))
        keeps_no_address = callee.library and not callee.body and callee.result.element is None
        for position, argument in enumerate(arguments):
            parameter = callee.parameters[position] if position < len(callee.parameters) else None
            if parameter and parameter.type.kind is Kind.REFERENCE:
                self.visit(argument, passed(parameter))
            elif argument.type.kind is Kind.POINTER and keeps_no_address:
                only_reads = callee.pure or argument.type.const_element
                self._pointee(argument, argument.type.target, Use.READ if only_reads else _CHANGE)
            else:
                self.visit(argument)

    def _include(self, summary: Effects, callee: ir.Function) -> None:
        found = self.found
        found.loads |= summary.loads
        found.stores |= summary.stores
        found.is_volatile |= summary.is_volatile
        found.is_repeatable &= summary.is_repeatable
        found.work += summary.work
        found.heavy_work += summary.heavy_work
        for variable, use in summary.uses.items():
            if variable is not THIS and variable not in callee.parameters:
                self._use(variable, _ANY if Use.RETURN in use else use)

    def _unseen(self, callee: ir.Function) -> dict[ir.Variable, Use]:
        """For a function with no body to go by."""
        self._spend(COSTLY_WORK if callee.result.kind is Kind.FLOAT else 1)
        if not callee.pure:
            self._anything()
        if not callee.library:
            return dict.fromkeys((THIS, *callee.parameters), _ANY)
        returned = Use.RETURN if callee.result.kind is Kind.REFERENCE else Use.NONE
        reads_only = callee.pure or cooperation.is_group_function(callee)
        uses = {THIS: (Use.READ if reads_only else _CHANGE) | returned}
        for parameter in callee.parameters:
            is_constant = callee.pure or parameter.type.const_element
            uses[parameter] = (Use.READ if is_constant else _CHANGE) | returned
        return uses

    def _anything(self) -> None:
        self.found.loads = self.found.stores = True
        self.found.is_repeatable = False


def _work_of(operator: str, right: ir.Expression) -> int:
    divides = operator in ("/", "%") and not isinstance(right, ir.Constant)
    return COSTLY_WORK if divides else int(bool(operator))
