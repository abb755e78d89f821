"""Proved bounds on an index, from constants, counted loops and the size of every launch's block."""

from functools import cached_property
from typing import TypeAlias

from cudalint import ir
from cudalint.analysis.counting import counting_of, is_steady
from cudalint.analysis.effects import Use
from cudalint.rewrites.launch_shapes import proved_extents, unseen_launches
from cudalint.rewrites.launch_text import launch_text
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses

Interval: TypeAlias = tuple[int, int]
"""Both ends are included."""

_LARGEST = (1 << 31) - 1
_MAY_CHANGE = (ir.Assign, ir.Increment, ir.Call, ir.Construct, ir.AddressOf, ir.Declare, ir.Opaque)


class Bounds:
    def __init__(self, subject: Subject) -> None:
        self.assumptions: list[str] = []
        self._subject = subject
        self._nodes = list(ir.nodes_in(subject.functions))
        self._open: set[ir.Variable] = set()

    def of(self, node: ir.Expression) -> Interval | None:
        """None unless it and all of its parts are proved to be neither negative nor wrapped."""
        if node.type.kind is not ir.Kind.INTEGER or node.type.size < ir.INT.size:
            return None
        found = None
        match node:
            case ir.Constant(value=int(value)):
                found = value, value
            case ir.Cast(operand=operand):
                found = self.of(operand)
            case ir.Builtin(name="threadIdx", axis=axis) if extents := self._extents(axis):
                found = 0, max(extents) - 1
            case ir.Builtin(name="blockDim", axis=axis) if extents := self._extents(axis):
                found = min(extents), max(extents)
            case ir.Binary():
                found = self._of_operation(node)
            case ir.Name(variable=variable) if variable not in self._open:
                self._open.add(variable)
                found = self._of_variable(node)
                self._open.remove(variable)
        return found if found and 0 <= found[0] <= found[1] <= _LARGEST else None

    def _of_operation(self, node: ir.Binary) -> Interval | None:
        if not (right := self.of(node.right)):
            return None
        if node.operator == "&":
            return 0, right[1]
        if node.operator == "%" and right[0] and (not node.type.signed or self.of(node.left)):
            return 0, right[1] - 1
        if not (left := self.of(node.left)):
            return None
        match node.operator:
            case "+":
                return left[0] + right[0], left[1] + right[1]
            case "-":
                return left[0] - right[1], left[1] - right[0]
            case "*":
                return left[0] * right[0], left[1] * right[1]
            case "/" if right[0]:
                return left[0] // right[1], left[1] // right[0]
            case ">>" if right[1] < _LARGEST.bit_length():
                return left[0] >> right[1], left[1] >> right[0]
        return None

    def _of_variable(self, name: ir.Name) -> Interval | None:
        variable, effects = name.variable, self._subject.effects
        if variable.space is not ir.Space.LOCAL or variable.type.kind is not ir.Kind.INTEGER:
            return None
        changes = [each for each in self._nodes if isinstance(each, _MAY_CHANGE)]
        own = next(
            (n for n in changes if isinstance(n, ir.Declare) and n.variable is variable), None
        )
        if not own or not own.value:
            return None
        others = (each for each in changes if each is not own)
        if variable not in effects.of(*others).variables(Use.WRITE | Use.ESCAPE):
            return self.of(own.value)
        loops = (each for each in self._nodes if isinstance(each, ir.Loop) and each.start is own)
        loop = next((each for each in loops if each.body.span.contains(name.span)), None)
        return self._of_counter(loop, variable) if loop else None

    def _of_counter(self, loop: ir.Loop, variable: ir.Variable) -> Interval | None:
        subject, counting = self._subject, counting_of(loop)
        if not counting or counting.counter is not variable or not counting.first:
            return None
        if counting.direction < 0 or counting.operator not in ("<", "<="):
            return None
        first, bound = self.of(counting.first), self.of(counting.bound)
        step = self.of(counting.step) if counting.step else (1, 1)
        if not first or not bound or not step or bound[1] + step[1] > _LARGEST:
            return None
        if not is_steady(loop, counting, subject.functions, subject.effects):
            return None
        last = bound[1] - (counting.operator == "<")
        if first[0] == first[1] and step[0] == step[1] > 0:
            last -= (last - first[0]) % step[0]
        return first[0], last

    @cached_property
    def _uses(self) -> Uses:
        uses = Uses(self._subject)
        self.assumptions += unseen_launches(self._subject, uses)
        return uses

    def _extents(self, axis: int) -> list[int]:
        """Of the block in every launch, or none."""
        proved = [
            proved_extents(self._subject, launch, "block", axis, launch_text(launch).block)
            for launch in self._uses.launches
        ]
        return [extent for each in proved for extent in each] * all(proved)
