"""Whether an accumulator could be kept in a register throughout some statements."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.accumulators import Accumulator, is_through, mentions_of, target_of
from cudalint.analysis.aliasing import Origin, Source, Touch, touches_of, without_fields
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.effects import THIS, Use
from cudalint.analysis.elements import are_apart
from cudalint.analysis.ordering import signals_in
from cudalint.ir import Kind
from cudalint.source import Span


class Obstacle(NamedTuple):
    span: Span
    reason: str


class Stretch:
    """Some statements, throughout which an accumulator might be kept in a register."""

    def __init__(self, accumulator: Accumulator, statements: Sequence[ir.Node]) -> None:
        self._accumulator = accumulator
        self._body = accumulator.body
        self.statements = statements
        self._nodes = [each for root in statements for each in ir.walk(root)]
        self._declared = {n.variable: n for n in self._nodes if isinstance(n, ir.Declare)}
        self.mentions = mentions_of(accumulator.place, statements)
        self.rivals: set[tuple[Origin, Origin]] = set()
        """The pairs that a launch must not make overlap."""
        self.definitions: list[ir.Declare] = []
        """Those in it that the address is made of, and that give the same value every time."""
        self.neighbours = [each for each in self._places() if are_apart(accumulator.place, each)]
        """Other elements of its array, at a constant distance."""
        self.obstacle = next(self._obstacles(), None)

    def is_written(self, mention: ir.Expression) -> bool:
        return any(each.writes for each in self._touches if is_through(each, [mention]))

    @cached_property
    def _touches(self) -> list[Touch]:
        calls, spans = self._accumulator.calls, {each.span for each in self._nodes}
        return [
            each
            for each in touches_of(self._body.kernel)
            if each.calls[: len(calls)] == calls
            and (*each.calls, each.node.span)[len(calls)] in spans
        ]

    def _obstacles(self) -> Iterator[Obstacle]:
        place = self._accumulator.place
        root = without_fields(place)
        is_rebound = isinstance(root, ir.Name) and root.variable in self._declared
        if is_rebound or not self._is_steady(_address_parts(place)):
            yield Obstacle(place.span, "the address of this element may change in the loop")
        for at, callee in signals_in(*self.statements):
            yield Obstacle(at, f"by way of `{callee.name}`, another thread may use the element")
        if self._body.finder.of(*self.statements).is_volatile:
            at = next((each.at for each in self._touches if each.is_volatile), place.span)
            yield Obstacle(at, "by way of a volatile access, another thread may use the element")
        for mention in filter(self._escapes, self.mentions):
            yield Obstacle(mention.span, "the address of the element is taken here")
        for touch in self._touches:
            if not is_through(touch, [*self.mentions, *self.neighbours]):
                yield from self._compare(self._accumulator.origins, touch)
        address = {id(each) for part in _address_parts(place) for each in ir.walk(part)}
        for read in (each for each in self._touches if id(each.node) in address):
            for write in (each for each in self._touches if each.writes):
                yield from self._compare(read.origins, write)

    def _compare(self, origins: frozenset[Origin], touch: Touch) -> Iterator[Obstacle]:
        at = (*touch.calls, touch.node.span)[len(self._accumulator.calls)]
        for own in origins:
            for other in touch.origins:
                if Source.UNKNOWN in (own.source, other.source):
                    yield Obstacle(at, "what this touches cannot be told, and may be the element")
                elif own.may_be(other):
                    yield Obstacle(at, f"this may be to the same element of {own.description}")
                elif not own.is_apart_from(other):
                    self.rivals.add((own, other))

    def _places(self) -> Iterator[ir.Expression]:
        """Each with all of its fields."""
        for node in self._nodes:
            if isinstance(node, ir.Subscript | ir.Deref | ir.Member) and not isinstance(
                self._body.ancestors(node)[1], ir.Member
            ):
                yield node

    def _is_steady(self, parts: Sequence[ir.Expression]) -> bool:
        """But for what it loads, which cannot be a variable if no address of one is taken."""
        finder = self._body.finder
        effects = finder.of(*parts)
        if not effects.is_pure or effects.is_volatile:
            return False
        declared = self._declared
        written = finder.of(*self.statements).variables(Use.WRITE) | self._body.exposed
        if effects.loads and self._body.exposed:
            return False
        return all(
            self._is_steady_definition(declared[each]) if each in declared else each not in written
            for each in effects.uses
        )

    def _is_steady_definition(self, declaration: ir.Declare) -> bool:
        variable, value = declaration.variable, declaration.value
        if declaration in self.definitions:
            return True
        changes = (
            each for each in self._nodes if isinstance(each, ir.Assign | ir.Increment | ir.Call)
        )
        finder = self._body.finder
        if not value or variable.type.kind not in (Kind.INTEGER, Kind.POINTER):
            return False
        if variable in self._body.exposed or variable in finder.of(*changes).variables(Use.WRITE):
            return False
        effects = finder.of(value)
        if effects.loads or variable in effects.uses or not self._is_steady([value]):
            return False
        self.definitions.append(declaration)
        return True

    def _escapes(self, mention: ir.Expression) -> bool:
        for part, user in pairwise(self._body.ancestors(mention)):
            match user:
                case ir.AddressOf() | ir.Opaque() | ir.Construct() if not _is_value(part, user):
                    return True
                case ir.Declare(variable=variable):
                    return variable.type.kind is Kind.REFERENCE
                case ir.Return():
                    return self._body.function.result.kind is Kind.REFERENCE
                case ir.Cast(operand=operand) if operand.type.kind is Kind.ARRAY:
                    return True
                case ir.Call() if (callee := callee_of(user)) and not _is_value(part, user):
                    summary = self._body.finder.summary(callee)
                    if summary and summary.variables(Use.ESCAPE) & {THIS, *callee.parameters}:
                        return True
                    if callee.result.kind is not Kind.REFERENCE:
                        return False
                case ir.Member() | ir.Cast() | ir.Conditional() | ir.Binary(operator=","):
                    pass
                case _ if target_of(user) is not part:
                    return False
        return False


def is_passed_by_reference(argument: ir.Node, call: ir.Node) -> bool:
    callee = callee_of(call)
    if not callee or not isinstance(call, ir.Call | ir.Construct):
        return False
    pairs = zip(callee.parameters, call.arguments, strict=False)
    return all(each.type.kind is Kind.REFERENCE for each, given in pairs if given is argument)


def _is_value(part: ir.Node, user: ir.Node) -> bool:
    return callee_of(user) is not None and not is_passed_by_reference(part, user)


def _address_parts(place: ir.Expression) -> list[ir.Expression]:
    match without_fields(place):
        case ir.Subscript(pointer=ir.Cast(operand=array), position=position) if (
            array.type.kind is Kind.ARRAY
        ):
            return [*_address_parts(array), position]
        case ir.Subscript(pointer=pointer, position=position):
            return [pointer, position]
        case ir.Deref(pointer=pointer):
            return [pointer]
        case ir.Name():
            return []
        case other:
            return [other]
