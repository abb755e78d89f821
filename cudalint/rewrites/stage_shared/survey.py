"""One pass over a kernel, which notes each access to global memory and how threads get to it."""

from collections.abc import Iterator, Sequence
from operator import is_
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import as_written, counting_of, is_steady
from cudalint.analysis.domain.polynomial import Symbol, symbolic
from cudalint.analysis.effects import Use
from cudalint.ir import Kind, Space
from cudalint.rewrites import steps
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.controls import (
    OPPOSITES,
    Circuit,
    Comparison,
    Control,
    Count,
    Test,
)
from cudalint.rewrites.stage_shared.excerpts import replaceable_text, stands_alone, text_of
from cudalint.rewrites.stage_shared.statements import (
    assignment_of,
    declared_by,
    exit_of,
    is_bare_exit,
    jumps_from,
    keyword_of,
    nodes_of,
    outcome_of,
)
from cudalint.rewrites.stage_shared.terms import (
    Algebra,
    Array,
    Binding,
    Excerpt,
    Scope,
    Term,
    Values,
    cached_load_of,
    operands_of,
    unknown,
)
from cudalint.rewrites.steps import Block, Branch, Loop, Plain, Step
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


class Place(NamedTuple):
    """What holds on the way into a statement."""

    values: Values
    scope: Scope
    controls: tuple[Control, ...]
    """Outermost first."""

    @property
    def is_uniform(self) -> bool:
        return all(each.is_uniform for each in self.controls)

    @property
    def circuits(self) -> list[Circuit]:
        return [each for each in self.controls if isinstance(each, Circuit)]

    def leads_to(self, controls: Sequence[Control]) -> bool:
        return len(self.controls) <= len(controls) and all(map(is_, self.controls, controls))

    def under(self, *controls: Control) -> "Place":
        return self._replace(controls=(*self.controls, *controls))


class Access(NamedTuple):
    """An element of global memory, or a field of one, whose value is read or assigned."""

    excerpt: Excerpt
    """Its term is the address."""
    array: Array
    use: Use
    controls: tuple[Control, ...]
    statement: Plain

    @property
    def span(self) -> Span:
        return self.excerpt.span

    @property
    def address(self) -> Term:
        return self.excerpt.term

    @property
    def type(self) -> ir.Type:
        return self.excerpt.node.type

    @property
    def circuits(self) -> list[Circuit]:
        return [each for each in self.controls if isinstance(each, Circuit)]


class Survey:
    """Of one instance."""

    def __init__(self, subject: Subject, function: ir.Function) -> None:
        assert function.body
        self.subject = subject
        self.function = function
        self.code = subject.code
        self.algebra = Algebra(subject)
        self.places: dict[Step, Place] = {}
        self.parents: dict[Step, Step] = {}
        self.accesses: list[Access] = []
        self.declarations: dict[ir.Variable, Plain] = {}
        self.constants: dict[ir.Variable, Binding] = {}
        """The variables that start as a number. The tree has that in place of a `const` one."""
        self.harmless: set[Step] = set()
        """The assignments that threads which have returned may as well make too."""
        root = steps.step_at(self.code, function.body.span.start, [function.body])
        if not isinstance(root, Block) or self.code.is_in_macro(root.span):
            reason = (
                "a macro makes this kernel or part of its outline, and its body is never edited"
            )
            raise RefusalError(subject.kernel.name_span, reason)
        self.root = root
        self._exposed = subject.effects.of(function.body).variables(Use.ESCAPE)
        self._flags: dict[Binding, list[Test]] = {}
        parameters = [each for each in function.parameters if each not in self._exposed]
        values = {each: Binding(each, self.algebra.entering(each)) for each in parameters}
        self._step(root, Place(values, {each.name: each for each in function.parameters}, ()))
        self.accesses = list(filter(self._is_all_that_its_text_means, self.accesses))

    def lineage(self, step: Step) -> list[Step]:
        """From the kernel's body down to `step`."""
        return [*self.lineage(self.parents[step]), step] if step in self.parents else [step]

    def throughout(self, step: Step) -> Place:
        """What holds before it, and still does at any time while it runs and when it ends."""
        return self._forgetting(self.places[step], *nodes_of(step))

    def require_unread_after(self, loop: Loop) -> None:
        """That nothing uses the value with which its counter leaves it."""
        counting = counting_of(loop.nodes[0])
        assert counting
        nodes = list(ir.nodes_in([self.function]))
        restarts = [
            each.span
            for each in nodes
            if isinstance(each, ir.Loop)
            and (other := counting_of(each))
            and other.counter is counting.counter
            and other.first
            and not any(_names(part, other.counter) for part in ir.walk(other.first))
        ]
        for node in nodes:
            if _names(node, counting.counter) and not any(x.contains(node.span) for x in restarts):
                raise RefusalError(node.span, "this may need the last value of the loop's counter")
        if sum(each.contains(loop.head) for each in restarts) > 1:
            raise RefusalError(loop.head, "a loop round this one has the same counter")

    def tests(self, node: ir.Expression, holds: bool, place: Place, root: ir.Node) -> list[Test]:
        """All of them pass just when `node` is `holds`."""
        inner = as_written(node)
        parts = operands_of(inner)
        is_plain = all(stands_alone(self.code, each, root) for each in (node, *parts))
        if is_plain and isinstance(inner, ir.Unary) and inner.operator == "!":
            return self.tests(inner.operand, not holds, place, root)
        if is_plain and isinstance(inner, ir.Binary) and inner.operator == ("||", "&&")[holds]:
            return [test for each in parts for test in self.tests(each, holds, place, root)]
        if holds and isinstance(inner, ir.Name) and place.values.get(inner.variable) in self._flags:
            return self._flags[place.values[inner.variable]]
        excerpt = self._excerpt(node, place)
        test = Test(excerpt.span, excerpt.term, None, holds)
        if stands_alone(self.code, node, root):
            test = test._replace(excerpt=excerpt)
        is_compared = is_plain and isinstance(inner, ir.Binary) and inner.operator in OPPOSITES
        if is_compared and isinstance(inner, ir.Binary) and inner.left.type.kind is Kind.INTEGER:
            left, right = (self._excerpt(each, place) for each in parts)
            operator = inner.operator if holds else OPPOSITES[inner.operator]
            test = test._replace(comparison=Comparison(left, operator, right))
        return [test]

    def _is_all_that_its_text_means(self, access: Access) -> bool:
        """A macro may use its argument several times."""
        if not self.code.is_in_macro(access.span):
            return True
        seen = [each for each in self.accesses if each.span == access.span]
        nodes = (each for root in access.statement.nodes for each in ir.walk(root))
        alike = [n for n in nodes if n.span == access.span and type(n) is type(access.excerpt.node)]
        return len(alike) == len(seen) and all(x.address.form == access.address.form for x in seen)

    def _excerpt(self, node: ir.Expression, place: Place) -> Excerpt:
        term = self.algebra.term(node, place.values)
        return Excerpt(node, text_of(self.code, node), term, place.scope)

    def _step(self, step: Step, place: Place) -> Place:
        """It returns what holds afterwards."""
        self.places[step] = place
        self.parents |= dict.fromkeys(steps.parts_of(step), step)
        if isinstance(step, Plain):
            after = self._plain(step, place)
        elif isinstance(step, Branch):
            return self._branch(step, place)
        else:
            after = self._forgetting(place, *nodes_of(step))
            if isinstance(step, Loop):
                self._loop(step, place, after)
            else:
                for each in step.steps:
                    place = self._step(each, place)
        return after.under(Test(step.span, unknown())) if jumps_from(step) else after

    def _branch(self, branch: Branch, place: Place) -> Place:
        [condition] = branch.condition.nodes
        assert isinstance(condition, ir.Expression)
        place = self._step(branch.condition, place)
        sides = [self.tests(condition, holds, place, condition) for holds in (True, False)]
        for arm, tests in zip(branch.arms, sides, strict=False):
            self._step(arm, place.under(*tests))
        if exit_of(branch):
            return place.under(*sides[1])
        after = self._forgetting(place, *nodes_of(branch))
        if binding := self._amendment(branch, place):
            return after._replace(values={**after.values, binding.variable: binding})
        return after.under(Test(branch.head, unknown())) if jumps_from(branch) else after

    def _amendment(self, branch: Branch, place: Place) -> Binding | None:
        """The value that a clamp such as `if (x < 0) x = 0;` leaves."""
        variable, value = outcome_of(branch)
        if not variable or not value or variable not in place.values:
            return None
        term = self.algebra.term(value, place.values)
        is_plain = not self.code.comments(branch.span) and term.is_total
        if not is_plain or place.values[variable] not in term.operands:
            return None
        if not place.is_uniform:
            if not self._is_unseen_by_others(variable, branch):
                return None
            self.harmless.add(branch)
        definition = Excerpt(value, branch.span, term, place.scope)
        return Binding(variable, term, definition, is_amendment=True)

    def _loop(self, loop: Loop, before: Place, inside: Place) -> None:
        if loop.start:
            repeated = nodes_of(*steps.parts_of(loop)[1:])
            inside = self._forgetting(self._step(loop.start, before), *repeated)
        count = self._count(loop, before, inside)
        if count:
            inside = inside._replace(values={**inside.values, count.variable: count.counter})
        is_uniform = count is not None and not count.counter.term.axes | count.bound.term.axes
        inside = inside.under(Circuit(loop, count, is_uniform))
        for part in filter(None, (loop.condition, loop.advance)):
            self._step(part, inside.under(Test(part.span, unknown())))
        self._step(loop.body, inside)

    def _count(self, loop: Loop, before: Place, inside: Place) -> Count | None:
        [node] = loop.nodes
        counting, subject = counting_of(node), self.subject
        if not counting or not counting.first or counting.others or not counting.approaches:
            return None
        if any(keyword_of(jump) != "continue" for jump in jumps_from(loop.body)):
            return None
        if not is_steady(node, counting, ir.reachable(self.function), subject.effects):
            return None
        first, bound = self._excerpt(counting.first, before), self._excerpt(counting.bound, inside)
        limits = [first, bound, *([self._excerpt(counting.step, inside)] if counting.step else [])]
        if not all(
            each.term.is_total and stands_alone(self.code, each.node, node) for each in limits
        ):
            return None
        symbol = Symbol(counting.counter.name)
        depends = frozenset({symbol}).union(*(each.term.depends for each in limits[::2]))
        counter = Binding(counting.counter, Term(symbolic(symbol), depends))
        return Count(counting, counter, symbol, first, bound)

    def _plain(self, plain: Plain, place: Place) -> Place:
        if not plain.nodes:
            # It may declare a type.
            return place._replace(scope={**place.scope, **declared_by(self.code, plain)})
        for node in plain.nodes:
            for part in node.statements if isinstance(node, ir.Block) else [node]:
                place = self._part(part, plain, place)
                if any(steps.escaping_jumps(part)):
                    place = place.under(Test(part.span, unknown()))
        return place

    def _part(self, node: ir.Node, plain: Plain, place: Place) -> Place:
        inner = node.expression if isinstance(node, ir.Evaluate) else node
        variable, value = assignment_of(inner)
        place = self._forgetting(place, value or node)
        if isinstance(inner, ir.Declare):
            self.declarations[inner.variable] = plain
            place = self._forgetting(place, inner)
            place = place._replace(scope={**place.scope, inner.variable.name: inner.variable})
        if isinstance(inner, ir.Expression | ir.Declare):
            self._collect(inner, Use.READ, place, plain)
        if variable and value and (binding := self._binding(variable, value, inner, plain, place)):
            return place._replace(values={**place.values, variable: binding})
        return self._forgetting(place, node)

    def _binding(
        self, variable: ir.Variable, value: ir.Expression, node: ir.Node, plain: Plain, place: Place
    ) -> Binding | None:
        if variable in self._exposed or variable.space is not Space.LOCAL:
            return None
        is_reference, is_new = variable.type.kind is Kind.REFERENCE, isinstance(node, ir.Declare)
        term = (self.algebra.address if is_reference else self.algebra.term)(value, place.values)
        if is_reference and not (is_new and term.is_total):
            return None
        if not place.is_uniform:
            # It will have to be worked out by the threads that a guard stops, too.
            is_alone = len(plain.nodes) == 1 and isinstance(plain.nodes[0], ir.Evaluate)
            is_unseen = is_new or (is_alone and self._is_unseen_by_others(variable, plain))
            if not term.is_total or not is_unseen:
                return None
            self.harmless.add(plain)
        is_written = not isinstance(node, ir.Assign) or not node.operator
        can_copy = is_written and term.is_pure and stands_alone(self.code, value, node)
        definition = Excerpt(value, text_of(self.code, value), term, place.scope)
        binding = Binding(variable, term, definition if can_copy else None)
        if is_new and self.algebra.number(term.form) is not None:
            self.constants[variable] = binding
        if can_copy and variable.type.kind is Kind.BOOL and term.is_total:
            self._flags[binding] = self.tests(value, True, place, node)
        return binding

    def _is_unseen_by_others(self, variable: ir.Variable, assignment: Step) -> bool:
        """Whether threads that skip the assignment never use the variable again."""
        home = self.parents[self.declarations[variable]] if variable in self.declarations else None
        block = self.parents[assignment]
        if block is not (home or self.root) or not isinstance(block, Block):
            return False
        earlier = block.steps[: block.steps.index(assignment)]
        return all(map(is_bare_exit, filter(jumps_from, earlier)))

    def _forgetting(self, place: Place, *nodes: ir.Node) -> Place:
        written = self.subject.effects.of(*nodes).variables(Use.WRITE)
        if written.isdisjoint(place.values):
            return place
        return place._replace(values={v: b for v, b in place.values.items() if v not in written})

    def _collect(self, node: ir.Node, use: Use, place: Place, plain: Plain) -> None:
        is_element = isinstance(node, ir.Subscript | ir.Deref | ir.Member) or cached_load_of(node)
        if is_element and isinstance(node, ir.Expression):
            self._note(node, use, place, plain)
        for child, how, tests in self._operands(node, use, place, plain.nodes[0]):
            self._collect(child, how, place.under(*tests), plain)

    def _note(self, node: ir.Expression, use: Use, place: Place, plain: Plain) -> None:
        if not use or Use.ESCAPE in use or node.type.kind is Kind.ARRAY or node.type.is_volatile:
            return
        address = self.algebra.address(node, place.values)
        array = address.array
        if not array or array.variable.space not in (Space.LOCAL, Space.GLOBAL):
            return
        if span := replaceable_text(self.code, node, plain.nodes[0]):
            excerpt = Excerpt(node, span, address, place.scope)
            self.accesses.append(Access(excerpt, array, use, place.controls, plain))

    def _operands(
        self, node: ir.Node, use: Use, place: Place, root: ir.Node
    ) -> Iterator[tuple[ir.Expression, Use, Sequence[Test]]]:
        """Each with what becomes of it, and the tests that must pass for it to be reached."""
        match node:
            case ir.Declare(variable=variable, value=value) if value:
                yield value, Use.ESCAPE if variable.type.kind is Kind.REFERENCE else Use.READ, ()
            case ir.Assign(operator=operator, target=target, value=value):
                yield value, Use.READ, ()
                yield (
                    target,
                    Use.WRITE | (Use.READ if operator else Use.NONE) | use & Use.ESCAPE,
                    (),
                )
            case ir.Increment(target=target):
                yield target, Use.READ | Use.WRITE | use & Use.ESCAPE, ()
            case ir.Member(base=base):
                yield base, Use.NONE, ()
            case ir.AddressOf(operand=operand):
                yield operand, Use.ESCAPE, ()
            case ir.Cast(operand=operand):
                yield operand, Use.ESCAPE if node.type.kind is Kind.VOID else use, ()
            case ir.Conditional(condition=condition, if_true=if_true, if_false=if_false):
                how = Use.READ if use is Use.READ else Use.ESCAPE
                yield condition, Use.READ, ()
                yield if_true, how, self.tests(condition, True, place, root)
                yield if_false, how, self.tests(condition, False, place, root)
            case ir.Binary(operator="&&" | "||" as operator, left=left, right=right):
                yield left, Use.READ, ()
                yield right, Use.READ, self.tests(left, operator == "&&", place, root)
            case ir.Binary(operator=",", left=left, right=right):
                yield left, Use.READ, ()
                yield right, Use.READ if use is Use.READ else Use.ESCAPE, ()
            case ir.Call() | ir.Construct():
                yield from ((each, how, ()) for each, how in self._arguments(node))
            case ir.Subscript() | ir.Deref() | ir.Unary() | ir.Binary() | ir.Initializer():
                yield from ((each, Use.READ, ()) for each in operands_of(node))

    def _arguments(self, call: ir.Call | ir.Construct) -> Iterator[tuple[ir.Expression, Use]]:
        callee = callee_of(call)
        if not callee or callee.name.startswith("__builtin"):
            return
        if isinstance(call, ir.Call) and call.receiver:
            is_conversion = callee.library and callee.name.startswith("operator ")
            yield call.receiver, Use.READ if is_conversion else Use.ESCAPE
        for argument, parameter in zip(call.arguments, callee.parameters, strict=False):
            is_value = parameter.type.kind is not Kind.REFERENCE or self._only_reads(
                callee, parameter
            )
            yield argument, Use.READ if is_value else Use.ESCAPE

    def _only_reads(self, callee: ir.Function, reference: ir.Variable) -> bool:
        """A tile is not `const`, so it might choose another overload."""
        if not reference.type.const_element or callee.result.element:
            return False
        if callee.library:
            return True
        summary = self.subject.effects.summary(callee)
        namesakes = {each.span for each in self.subject.functions if each.name == callee.name}
        is_read = summary is not None and summary.uses.get(reference) is Use.READ
        return is_read and reference.type.target.kind is Kind.RECORD and len(namesakes) == 1


def _names(node: ir.Node, variable: ir.Variable) -> bool:
    return isinstance(node, ir.Name) and node.variable is variable
