"""Which indices into a thread's own arrays are still unknown once nvcc has inlined and unrolled.

It is an estimate, which takes an index to be constant when in doubt.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import constant_of, counting_of
from cudalint.analysis.domain.values import is_composite
from cudalint.analysis.effects import THIS, EffectFinder
from cudalint.analysis.index_forms import conjuncts, moved_by, names_in, range_of
from cudalint.analysis.interpreter.machine import TooLongError
from cudalint.analysis.trace import Site
from cudalint.analysis.unrolling import (
    asked_factor,
    constant_trips,
    is_too_heavy_for_an_array,
    is_unrolled_in_part,
)
from cudalint.ir import Kind, Space
from cudalint.source import Sources, Span

_MOST_STEPS = 50_000


class Rolled(NamedTuple):
    """A loop that is still one in the machine code."""

    span: Span
    trips: int | None
    is_held: bool
    """By `#pragma unroll 1`."""
    is_unrolled_in_part: bool


class DynamicAccess(NamedTuple):
    site: Site
    array: ir.Variable
    is_write: bool
    reach: int
    """How many places it chooses from."""
    loops: frozenset[Rolled]
    """Those round it that move the index, while the array lives on."""
    is_from_outside: bool
    """The index depends on data, a parameter or the thread, and not only on `loops`."""
    is_repeated: bool
    """It is in a loop that the array outlives, whether or not that moves the index."""
    copies: int
    """Made by unrolling."""


class _Value(NamedTuple):
    causes: frozenset[Rolled | None] = frozenset()
    """What keeps it from being a constant. None is anything other than a loop."""
    number: int | None = None
    target: ir.Variable | None = None
    """What an address lies in."""
    field: int = 0
    reach: int = 1

    def also(self, *others: "_Value") -> "_Value":
        return self._replace(causes=self.causes.union(*(o.causes for o in others)), number=None)


_CONSTANT = _Value()
_FROM_OUTSIDE = _Value(frozenset({None}))


def dynamic_accesses(kernel: ir.Function, sources: Sources) -> list[DynamicAccess]:
    inliner = _Inliner(sources)
    with suppress(TooLongError, RecursionError):
        inliner.enter(kernel, [_FROM_OUTSIDE] * len(kernel.parameters))
    return [each for each in inliner.found if each.array in inliner.read]


def _decides(operand: _Value, operator: str) -> bool:
    """Whether it is a constant that settles `&&` or `||`."""
    is_logical = operator in ("&&", "||")
    return is_logical and operand.number is not None and bool(operand.number) == (operator == "||")


class _Inliner:
    def __init__(self, sources: Sources) -> None:
        self.found: list[DynamicAccess] = []
        self.read: set[ir.Variable] = set()
        self._sources = sources
        self._effects = EffectFinder()
        self._held: dict[ir.Variable, dict[int | None, _Value]] = {}
        """By the offset of a field; None for those that were not given a value of their own."""
        self._born: dict[ir.Variable, int] = {}
        """How long `_around` was."""
        self._around: list[Rolled] = []
        self._overwritten: dict[tuple[ir.Variable, int], _Value] = {}
        """Since the innermost test."""
        self._stored: dict[ir.Variable, tuple[bytes, set[object]]] = {}
        """The text and names of each array's last write, while a read could be given its value."""
        self._calls: list[Span] = []
        self._functions: list[ir.Function] = []
        self._result = _CONSTANT
        self._copies = 1
        self._steps = 0

    def enter(self, function: ir.Function, arguments: Iterable[_Value]) -> _Value:
        for parameter, value in zip(function.parameters, arguments, strict=False):
            self._declare(parameter, value)
        outer, self._result = self._result, _CONSTANT
        self._functions.append(function)
        if function.body:
            self._run(function.body)
        self._functions.pop()
        result, self._result = self._result, outer
        return result

    def _declare(self, variable: ir.Variable, value: _Value) -> None:
        self._held[variable], self._born[variable] = {None: value}, len(self._around)

    def _run(self, node: ir.Node) -> None:
        match node:
            case ir.Declare(variable=variable, value=value):
                self._declare(variable, self._bound(variable.type, value) if value else _CONSTANT)
            case ir.Evaluate(expression=expression):
                self._value(expression)
            case ir.Return(value=value) if value:
                self._result = self._bound(self._functions[-1].result, value)
            case ir.If(then=then, otherwise=otherwise):
                test = self._value(node.condition)
                arms = [then, otherwise]
                for arm in arms if test.number is None else [arms[not test.number]]:
                    self._under(test, arm)
            case ir.Switch(value=value, cases=cases):
                self._under(self._value(value), *cases)
            case ir.Loop():
                self._loop(node)
            case ir.Block() | ir.Case():
                for child in ir.children(node):
                    self._run(child)

    def _under(self, test: _Value, *nodes: ir.Node | None) -> None:
        """What changes only on some paths is no constant, as in `if (keep) a[n++] = x`."""
        outer, self._overwritten = self._overwritten, {}
        for node in filter(None, nodes):
            self._run(node)
        for (variable, field), old in self._overwritten.items():
            new = self._held[variable].get(field, old)
            is_a_choice = old.number is not None and new.number is not None
            if test.causes:
                self._held[variable][field] = new.also(old, _CONSTANT if is_a_choice else test)
            outer.setdefault((variable, field), old)
        self._overwritten = outer
        self._stored.clear()

    def _loop(self, loop: ir.Loop) -> None:
        if loop.start:
            self._run(loop.start)
        self._stored.clear()
        trips, factor = self._trips(loop), asked_factor(loop, self._sources)
        moved = moved_by(loop)
        for variable in moved:
            self._blur(variable, _CONSTANT)
        if any(isinstance(each, ir.If) for each in ir.walk(loop.body)):
            count = len(self.found)
            self._run(loop.body)  # A first trip shows what comes to depend on its tests.
            del self.found[count:]
            self._stored.clear()
        if trips is None:
            is_rolled = self._is_open_ended(loop)
        else:
            is_heavy = not loop.pragma and is_too_heavy_for_an_array(loop, trips)
            is_rolled = trips > 1 and (factor == 1 or is_heavy)
        in_part = not loop.pragma and trips is None and is_unrolled_in_part(loop, self._effects)
        rolled, copies = Rolled(loop.span, trips, factor == 1, in_part), self._copies
        for variable in moved if is_rolled else ():
            self._blur(variable, _Value(frozenset({rolled})))
        self._copies *= 1 if is_rolled else trips or 1
        heads = (ir.Evaluate(each.span, each) for each in (loop.condition, loop.step) if each)
        self._around += [rolled] * is_rolled
        self._under(_Value(frozenset([rolled] * is_rolled)), loop.body, *heads)
        del self._around[len(self._around) - is_rolled :]
        self._copies = copies

    def _blur(self, variable: ir.Variable, cause: _Value) -> None:
        if variable in self._held:
            self._held[variable] = {at: v.also(cause) for at, v in self._held[variable].items()}

    def _trips(self, loop: ir.Loop) -> int | None:
        """A helper's parameter may be a constant too."""
        counting = counting_of(loop)
        if not counting or not counting.first:
            return constant_trips(loop)
        first, bound = (
            ir.Constant(each.span, each.type, self._peek(each).number)
            for each in (counting.first, counting.bound)
        )
        return counting._replace(first=first, bound=bound).trips

    def _is_open_ended(self, loop: ir.Loop) -> bool:
        if not loop.condition:
            return False
        counting = counting_of(loop)
        if counting and counting.first and names_in(counting.first) & names_in(counting.bound):
            return False  # As from `row` to `row + 4`.
        step = self._peek(counting.step) if counting and counting.step else _CONSTANT
        return all(self._peek(each).also(step).causes for each in conjuncts(loop.condition))

    def _peek(self, node: ir.Expression) -> _Value:
        count = len(self.found)
        value = self._value(node)
        del self.found[count:]
        return value

    def _bound(self, type: ir.Type, node: ir.Expression) -> _Value:
        return self._place(node) if type.kind is Kind.REFERENCE else self._value(node)

    def _value(self, node: ir.Expression) -> _Value:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooLongError
        match node:
            case ir.Constant():
                return _Value(number=constant_of(node))
            case ir.Builtin():
                return _FROM_OUTSIDE
            case ir.Name() | ir.Member() | ir.Subscript() | ir.Deref():
                return self._load(self._place(node), node)
            case ir.This():
                return self._held.get(THIS, {}).get(None, _CONSTANT)
            case ir.Cast(operand=operand) if operand.type.kind is not Kind.ARRAY:
                return self._value(operand)
            case ir.Cast(operand=operand) | ir.AddressOf(operand=operand):
                return self._place(operand)
            case ir.Binary():
                return self._binary(node)
            case ir.Assign() | ir.Increment():
                return self._update(node)
            case ir.Conditional():
                if (test := self._value(node.condition).number) is not None:
                    return self._value(node.if_true if test else node.if_false)
                return _CONSTANT.also(self._value(node.if_true), self._value(node.if_false))
            case ir.Call() | ir.Construct():
                result, callee = self._call(node), callee_of(node)
                is_address = callee and callee.result.kind is Kind.REFERENCE
                return self._load(result, node) if is_address else result
            case ir.Unary(operand=operand):
                return self._value(operand).also()
            case ir.Initializer(parts=parts):
                values = [self._value(part) for _, part in parts]
                return _CONSTANT.also(*values) if node.type.kind is Kind.ARRAY else _CONSTANT
        return _CONSTANT

    def _place(self, node: ir.Expression) -> _Value:
        match node:
            case ir.Name(variable=variable) if variable.type.kind is Kind.REFERENCE:
                return self._held.get(variable, {}).get(None, _CONSTANT)
            case ir.Name(variable=variable):
                is_known = variable.space is Space.LOCAL or variable.constant_value
                return _Value(target=variable) if is_known else _FROM_OUTSIDE
            case ir.Member(base=base, offset=offset):
                owner = self._place(base)
                return owner._replace(field=owner.field + offset)
            case ir.Subscript(pointer=pointer, position=position):
                return self._moved(pointer, position)
            case ir.Deref(pointer=pointer):
                return self._value(pointer)
            case ir.Call() if (callee := callee_of(node)) and callee.result.kind is Kind.REFERENCE:
                return self._call(node)
        temporary = ir.Variable("", node.type, Space.UNKNOWN, node.span)
        self._declare(temporary, self._value(node))
        return _Value(target=temporary)

    def _moved(self, pointer: ir.Expression, distance: ir.Expression) -> _Value:
        base, index = self._value(pointer), self._value(distance)
        if not base.target or not index.causes:
            return base.also(index)
        is_whole = isinstance(pointer, ir.Cast) and pointer.operand.type.kind is Kind.ARRAY
        whole = pointer.operand.type if isinstance(pointer, ir.Cast) and is_whole else None
        length = (whole or base.target.type).size // (pointer.type.target.size or 1)
        reach = min(length, range_of(distance) or length)
        return base.also(index)._replace(reach=base.reach * reach if whole else reach)

    def _binary(self, node: ir.Binary) -> _Value:
        if node.type.kind is Kind.POINTER and node.left.type.kind is Kind.POINTER:
            return self._moved(node.left, node.right)
        left = self._value(node.left)
        if _decides(left, node.operator):
            return _Value(number=int(node.operator == "||"))
        right = self._value(node.right)
        if _decides(right, node.operator):
            return _Value(number=int(node.operator == "||"))
        if node.operator == "-" and left.causes & right.causes:
            return _CONSTANT  # They may cancel.
        known = (ir.Constant(node.span, node.type, each.number) for each in (left, right))
        number = constant_of(ir.Binary(node.span, node.type, node.operator, *known))
        return _Value(left.causes | right.causes, number)

    def _update(self, node: ir.Assign | ir.Increment) -> _Value:
        value = self._value(node.value) if isinstance(node, ir.Assign) else _CONSTANT
        place = self._place(node.target)
        self._note(place, node.target, is_write=True)
        if not (target := place.target) or target not in self._held:
            return value
        self._stored = {to: how for to, how in self._stored.items() if target not in how[1]}
        if isinstance(node, ir.Assign) and not node.operator and place.reach > 1:
            self._stored[target] = self._spelling(node.target)
        held = self._held[target]
        old = held.get(place.field, held[None])
        self._overwritten.setdefault((target, place.field), old)
        if isinstance(node, ir.Increment) or node.operator:
            value = old.also(value)
        elif target.type.kind is Kind.ARRAY:
            value = value.also(old)
        held[place.field] = value
        return value

    def _load(self, place: _Value, node: ir.Expression) -> _Value:
        if not place.target:
            return _Value(place.causes | {None}) if place.causes else _CONSTANT
        if place.target not in self._stored or self._stored[place.target] != self._spelling(node):
            self.read.add(place.target)
            self._note(place, node, is_write=False)
        held = self._held.get(place.target, {None: _CONSTANT})
        value = held.get(place.field, held[None])
        return value.also(place) if is_composite(place.target.type) else value

    def _spelling(self, node: ir.Expression) -> tuple[bytes, set[object]]:
        return self._sources[node.span.path].data[node.span.start : node.span.end], names_in(node)

    def _note(self, place: _Value, node: ir.Expression, *, is_write: bool) -> None:
        array = place.target
        if not array or array.space is not Space.LOCAL or place.reach < 2:
            return
        if array in self._born and array not in self._functions[0].parameters:
            around = frozenset(self._around[self._born[array] :])
            loops = around & place.causes
            site, is_open = Site(node.span, tuple(self._calls)), bool(place.causes - loops)
            self.found.append(
                DynamicAccess(
                    site, array, is_write, place.reach, loops, is_open, bool(around), self._copies
                )
            )

    def _call(self, node: ir.Call | ir.Construct) -> _Value:
        callee = callee_of(node)
        receiver = node.receiver if isinstance(node, ir.Call) else None
        this = self._place(receiver) if receiver else _CONSTANT
        if not callee or not callee.body or callee in self._functions:
            values = [self._value(each) for each in node.arguments]
            is_bounded = callee and callee.name in ("min", "max")
            return _CONSTANT if is_bounded else _CONSTANT.also(*values)
        pairs = zip(callee.parameters, node.arguments, strict=False)
        arguments = [self._bound(parameter.type, argument) for parameter, argument in pairs]
        outer = self._held.get(THIS, {})
        self._held[THIS] = (
            outer if callee.name == "operator()" and not this.target else {None: this}
        )
        self._calls.append(node.span)
        result = self.enter(callee, arguments)
        self._calls.pop()
        self._held[THIS] = outer
        return result
