"""Following pointers through a kernel and its helpers, until nothing more is learnt."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, get_args

from cudalint import ir
from cudalint.analysis.aliasing.origins import UNKNOWN, Origin, Source, Touch, without_fields
from cudalint.analysis.aliasing.storage import (
    ANYWHERE,
    NOWHERE,
    POINTER_SIZE,
    Own,
    Place,
    Places,
    Storage,
)
from cudalint.analysis.cooperation import Cooperation, cooperation_of, is_group_function
from cudalint.ir import Kind, Space

_MOST_CALLS = 3000
_COMPOSITES = (Kind.RECORD, Kind.ARRAY)


@lru_cache(maxsize=64)
def touches_of(kernel: ir.Function) -> tuple[Touch, ...]:
    return _Tracker(kernel).run()


def touches_in(kernels: Iterable[ir.Function], nodes: Iterable[ir.Node]) -> list[Touch]:
    """Those that `nodes` may make, in any of the `kernels`, which are instances of one."""
    spans = {each.span for root in nodes for each in ir.walk(root)}
    return [
        touch
        for kernel in kernels
        for touch in touches_of(kernel)
        if touch.node.span in spans or not spans.isdisjoint(touch.calls)
    ]


class _Frame:
    """One call of a function, by way of one chain of calls."""

    def __init__(self, function: ir.Function, caller: "_Frame | None", at: ir.Node | None) -> None:
        self.function = function
        self.functions: tuple[ir.Function, ...] = (*(caller.functions if caller else ()), function)
        self.calls: tuple[ir.Node, ...] = (*caller.calls, at) if caller and at else ()
        self.variables: dict[ir.Variable, Places] = {}
        self.temporaries: dict[int, Places] = defaultdict(_new_object)
        self.callees: dict[int, _Frame] = {}
        self.this, self.result = _new_object(), _new_object()
        self.is_lambda = False


class _Tracker:
    def __init__(self, kernel: ir.Function) -> None:
        self._frame = _Frame(kernel, None, None)
        self._frames = [self._frame]
        self._storage = Storage()
        self._touches: list[Touch] = []
        self._is_blind = any(each.losses for each in ir.reachable(kernel))
        """Code that is not followed may have changed any variable."""
        for each in kernel.parameters:
            self._frame.variables[each] = frozenset({Place(Own(each.name or "?"), 0)})

    def run(self) -> tuple[Touch, ...]:
        body, known = self._frame.function.body, None
        while body and known != (known := (self._storage.facts, self._is_blind)):
            self._touches = []
            self._statement(body)
        return tuple(self._touches)

    def _statement(self, node: ir.Node) -> None:
        _STATEMENTS.get(type(node), _Tracker._value)(self, node)

    def _parts(self, node: ir.Node) -> None:
        for child in ir.children(node):
            self._statement(child)

    def _declare(self, node: ir.Declare) -> None:
        own = self._frame.variables.setdefault(node.variable, _new_object())
        if node.variable.type.lifetime is ir.Lifetime.HIDDEN:
            self._is_blind = True
            self._touch(node, ANYWHERE, reads=True, writes=True)
        if node.value:
            self._initialise(own, node.variable.type, node.value)

    def _return(self, node: ir.Return) -> None:
        if node.value:
            self._initialise(self._frame.result, self._frame.function.result, node.value)

    def _initialise(self, target: Places, type: ir.Type, value: ir.Expression) -> None:
        if type.kind is Kind.REFERENCE:
            self._storage.store(target, POINTER_SIZE, self._place(value))
        else:
            self._store(target, type, self._value(value))

    def _store(self, target: Places, type: ir.Type, value: Places) -> None:
        if type.kind is Kind.FLOAT or (
            type.kind not in _COMPOSITES and 0 < type.size < POINTER_SIZE
        ):
            # A pointer that is loaded from memory is not taken to be made of such numbers.
            target = frozenset(each for each in target if isinstance(each.owner, Own))
        self._storage.store(target, type.size, value, is_copy=type.kind in _COMPOSITES)

    def _value(self, node: ir.Expression) -> Places:
        """Where a pointer points, or a record lies. A number could be made into any pointer."""
        if evaluate := _VALUES.get(type(node)):
            return evaluate(self, node)
        place = self._place(node)
        if type(node) not in (ir.Assign, ir.Increment):
            self._touch(node, place, reads=True)
        return self._loaded(place, node)

    def _constant(self, node: ir.Constant) -> Places:
        return ANYWHERE if node.type.kind is Kind.INTEGER and node.value else NOWHERE

    def _this(self, _: ir.This) -> Places:
        frames = self._frames if self._frame.is_lambda else [self._frame]
        return self._storage.load(place for each in frames for place in each.this)

    def _address(self, node: ir.AddressOf) -> Places:
        return frozenset(Place(each.owner, each.offset) for each in self._place(node.operand))

    def _binary(self, node: ir.Binary) -> Places:
        left, right = self._value(node.left), self._value(node.right)
        if node.operator in ("+", "-") and node.type.kind is Kind.POINTER:
            return _moved(left if node.left.type.element else right, None)
        return right if node.operator == "," else ANYWHERE

    def _either_value(self, node: ir.Conditional) -> Places:
        self._value(node.condition)
        return self._value(node.if_true) | self._value(node.if_false)

    def _block_value(self, node: ir.BlockValue) -> Places:
        for statement in node.statements:
            self._statement(statement)
        return self._value(node.value)

    def _number(self, node: ir.Unary | ir.Builtin) -> Places:
        self._parts(node)
        return ANYWHERE

    def _loaded(self, place: Places, node: ir.Expression) -> Places:
        if node.type.kind is Kind.POINTER:
            return self._storage.load(place, node.name if isinstance(node, ir.Member) else "")
        return place if node.type.kind in _COMPOSITES else ANYWHERE

    def _converted(self, node: ir.Cast) -> Places:
        before, after = node.operand.type.kind, node.type.kind
        if before is Kind.ARRAY and after is not Kind.ARRAY:
            return self._place(node.operand)
        value = self._value(node.operand)
        if before is Kind.POINTER and after is Kind.INTEGER:
            self._storage.release(value)
            return ANYWHERE
        return value

    def _place(self, node: ir.Expression) -> Places:
        """Where the object that it names may lie; for a mere value, in a temporary."""
        return _PLACES.get(type(node), _Tracker._temporary)(self, node)

    def _named(self, node: ir.Name) -> Places:
        place = self._variable(node.variable)
        return self._storage.load(place) if node.variable.type.kind is Kind.REFERENCE else place

    def _member(self, node: ir.Member) -> Places:
        return _moved(self._place(node.base), node.offset)

    def _element(self, node: ir.Subscript) -> Places:
        self._value(node.position)
        return _moved(self._pointee(node), None)

    def _pointee(self, node: ir.Subscript | ir.Deref) -> Places:
        value = self._value(node.pointer)
        return ANYWHERE if node.pointer.type.kind is Kind.ARRAY else value

    def _either_place(self, node: ir.Conditional) -> Places:
        self._value(node.condition)
        return self._place(node.if_true) | self._place(node.if_false)

    def _last_place(self, node: ir.Binary) -> Places:
        if node.operator != ",":
            return self._temporary(node)
        self._value(node.left)
        return self._place(node.right)

    def _recast(self, node: ir.Cast) -> Places:
        if node.operand.type.kind is not node.type.kind:
            return self._temporary(node)
        # The tree does not tell a cast to a reference from one that makes a copy.
        place = self._place(node.operand)
        self._touch(node.operand, place, reads=True)
        return place

    def _temporary(self, node: ir.Expression) -> Places:
        own = self._frame.temporaries[id(node)]
        self._store(own, node.type, self._value(node))
        return own

    def _aggregate(self, node: ir.Initializer) -> Places:
        own = self._frame.temporaries[id(node)]
        for offset, part in node.parts:
            self._store(_moved(own, offset), part.type, self._value(part))
        return own

    def _construct(self, node: ir.Construct) -> Places:
        own = self._frame.temporaries[id(node)]
        if node.constructor.body or node.arguments or node.type.lifetime is not ir.Lifetime.PLAIN:
            self._invoke(node, node.constructor, own)
        return own

    def _closure(self, node: ir.Lambda) -> Places:
        for declaration in node.declarations:
            self._statement(declaration)
        return self._frame.temporaries[id(node)]

    def _variable(self, variable: ir.Variable) -> Places:
        if variable.space is not Space.LOCAL:
            return frozenset({Place(Origin(Source.VARIABLE, variable.name, variable.space))})
        if own := self._frame.variables.get(variable):
            return own
        # A lambda's copy is not told from the variable that it captured.
        captured = (each.variables.get(variable, NOWHERE) for each in self._frames)
        return NOWHERE.union(*captured) or ANYWHERE

    def _assign(self, node: ir.Assign | ir.Increment) -> Places:
        value = self._value(node.value) if isinstance(node, ir.Assign) else NOWHERE
        place = self._place(node.target)
        is_update = isinstance(node, ir.Increment) or bool(node.operator)
        self._touch(node.target, place, reads=is_update, writes=True)
        if is_update:
            value = _moved(self._loaded(place, node.target), None)
        self._store(place, node.target.type, value)
        return place

    def _call(self, node: ir.Call) -> Places:
        if not isinstance(node.callee, ir.FunctionName) or node.callee.function.is_virtual:
            return self._unfollowed(node)
        receiver = self._bound(node.receiver) if node.receiver else NOWHERE
        return self._invoke(node, node.callee.function, receiver)

    def _bound(self, argument: ir.Expression) -> Places:
        binding = {id(without_fields(argument))}
        return frozenset(
            each._replace(bindings=each.bindings | binding)
            if isinstance(each.owner, Origin)
            else each
            for each in self._place(argument)
        )

    def _invoke(self, node: ir.Call | ir.Construct, callee: ir.Function, this: Places) -> Places:
        caller = self._frame
        if callee.library and (not callee.body or cooperation_of(callee)):
            return self._library(node, callee, this)
        is_too_much = len(self._frames) > _MOST_CALLS and id(node) not in caller.callees
        is_variadic = len(node.arguments) > len(callee.parameters)
        if not callee.body or callee in caller.functions or is_too_much or is_variadic:
            self._storage.release(this)
            return self._unfollowed(node)
        if not (frame := caller.callees.get(id(node))):
            frame = caller.callees[id(node)] = _Frame(callee, caller, node)
            frame.is_lambda = isinstance(node, ir.Call) and _is_closure(node.receiver)
            self._frames.append(frame)
        self._storage.store(frame.this, POINTER_SIZE, this)
        for parameter, argument in zip(callee.parameters, node.arguments, strict=False):
            own = frame.variables.setdefault(parameter, _new_object())
            if parameter.type.kind is Kind.REFERENCE:
                self._storage.store(own, POINTER_SIZE, self._bound(argument))
            else:
                self._store(own, parameter.type, self._value(argument))
        self._frame = frame
        self._statement(callee.body)
        self._frame = caller
        is_reference = callee.result.kind is Kind.REFERENCE
        return self._storage.load(frame.result) if is_reference else frame.result

    def _library(self, node: ir.Call | ir.Construct, callee: ir.Function, this: Places) -> Places:
        """It touches what its arguments lead to, unless it may have kept pointers from before."""
        has_objects = bool(this) or any(each.type.kind is Kind.RECORD for each in node.arguments)
        is_unknown = cooperation_of(callee) is Cooperation.UNKNOWN
        if (is_unknown and (has_objects or "wait" in callee.name)) or any(
            _is_closure(each) or isinstance(each, ir.FunctionName) for each in node.arguments
        ):
            self._storage.release(this)
            return self._unfollowed(node)
        given = [(this, callee.pure or is_group_function(callee))]
        for position, argument in enumerate(node.arguments):
            is_declared = position < len(callee.parameters)
            type = (callee.parameters[position] if is_declared else argument).type
            if type.kind is Kind.REFERENCE:
                given.append((self._bound(argument), callee.pure or type.const_element))
            elif type.kind is Kind.POINTER:
                given.append((self._value(argument), callee.pure or type.const_element))
            else:
                self._value(argument)
        for places, only_reads in given:
            self._touch(node, places, reads=True, writes=not only_reads)
            self._storage.release_contents(places if len(given) > 2 else NOWHERE)
            if not only_reads:
                self._storage.store(_moved(places, None), 0, ANYWHERE)
        passed = frozenset(each._replace(offset=None) for places, _ in given for each in places)
        if callee.result.kind is Kind.REFERENCE:
            return passed or ANYWHERE
        result = self._frame.temporaries[id(node)]
        is_identity = callee.name == "__builtin_assume_aligned"
        if callee.result.kind in (Kind.POINTER, Kind.RECORD) and not is_identity:
            self._storage.release(passed)
        self._storage.store(result, 0, passed if is_identity else ANYWHERE)
        return result

    def _unfollowed(self, node: ir.Expression) -> Places:
        for child in ir.children(node):
            assert not isinstance(child, ir.Statement | ir.Case)
            self._is_blind |= _is_closure(child)
            is_input = isinstance(node, ir.Opaque) and child not in node.writes
            self._storage.release(self._value(child) if is_input else self._place(child))
        self._touch(node, ANYWHERE, reads=True, writes=True)
        return ANYWHERE

    def _touch(
        self, node: ir.Node, places: Places, *, reads: bool = False, writes: bool = False
    ) -> None:
        found: dict[frozenset[int], set[Origin]] = defaultdict(set)
        for owner, _, bindings in places:
            if isinstance(owner, Origin):
                found[bindings].add(owner)
        is_volatile = False
        while not isinstance(node, ir.Statement | ir.Case):
            is_volatile |= node.type.is_volatile
            if not isinstance(node, ir.Member):
                break
            node = node.base
        is_indirect = isinstance(node, ir.Subscript | ir.Deref) or (
            isinstance(node, ir.Name) and node.variable.type.kind is Kind.REFERENCE
        )
        if self._is_blind and is_indirect:
            found[frozenset()].add(UNKNOWN)
        may_be_own = any(isinstance(each.owner, Own) for each in places)
        calls = tuple(each.span for each in self._frame.calls)
        self._touches += (
            Touch(node, calls, frozenset(origins), reads, writes, is_volatile, may_be_own, bindings)
            for bindings, origins in found.items()
        )


# These are tables because a `match` over so many kinds of node is very slow to type-check.
_STATEMENTS: dict[type, Callable[[_Tracker, Any], object]] = {
    **dict.fromkeys((*get_args(ir.Statement), ir.Case), _Tracker._parts),
    ir.Declare: _Tracker._declare,
    ir.Return: _Tracker._return,
}
_VALUES: dict[type, Callable[[_Tracker, Any], Places]] = {
    ir.Constant: _Tracker._constant,
    ir.FunctionName: lambda *_: NOWHERE,
    ir.This: _Tracker._this,
    ir.AddressOf: _Tracker._address,
    ir.Cast: _Tracker._converted,
    ir.Binary: _Tracker._binary,
    ir.Conditional: _Tracker._either_value,
    ir.BlockValue: _Tracker._block_value,
    ir.Unary: _Tracker._number,
    ir.Builtin: _Tracker._number,
}
_PLACES: dict[type, Callable[[_Tracker, Any], Places]] = {
    ir.Name: _Tracker._named,
    ir.Member: _Tracker._member,
    ir.Subscript: _Tracker._element,
    ir.Deref: _Tracker._pointee,
    ir.Assign: _Tracker._assign,
    ir.Increment: _Tracker._assign,
    ir.Conditional: _Tracker._either_place,
    ir.Binary: _Tracker._last_place,
    ir.Cast: _Tracker._recast,
    ir.Call: _Tracker._call,
    ir.Initializer: _Tracker._aggregate,
    ir.Construct: _Tracker._construct,
    ir.Lambda: _Tracker._closure,
    ir.Opaque: _Tracker._unfollowed,
    ir.Launch: _Tracker._unfollowed,
}


def _new_object() -> Places:
    return frozenset({Place(Own(), 0)})


def _moved(places: Places, distance: int | None) -> Places:
    return frozenset(each.moved(distance) for each in places)


def _is_closure(node: ir.Expression | None) -> bool:
    return node is not None and "(lambda at " in node.type.name
