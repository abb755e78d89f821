"""Whether a size that the interpreter found for a launch can be taken at its word.

The interpreter misses what is written through a kept address or by code that did not parse, and
takes both sides of a test against a limit that only the device knows.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.effects import THIS, EffectFinder, Use
from cudalint.analysis.interpreter.memory import root_of
from cudalint.analysis.trace import LaunchSite
from cudalint.source import Sources, Span
from cudalint.source.lexing import WORD

_DEVICE_LIMITS = ("maxThreads", "maxGridSize", "sharedMem")


class Stage(NamedTuple):
    """One of the functions on the way to a launch."""

    function: ir.Function
    exits: list[ir.Node]
    """The launch, or the calls that may lead on to it."""
    nodes: list[ir.Node]
    """Those that may run before."""

    @property
    def tests(self) -> Iterator[tuple[ir.If | ir.Conditional, bool]]:
        """Each with whether the way to the launch goes through it."""
        for node in self.nodes:
            if isinstance(node, ir.If | ir.Conditional):
                yield node, any(node.span.contains(each.span) for each in self.exits)


def route_to(site: LaunchSite) -> list[Stage]:
    """Outermost first."""
    functions = [each.function for each in site.callers]
    stages = []
    for function, callee in pairwise([*functions, None]):
        assert function
        nodes = list(ir.nodes_in([function]))
        if callee:
            exits = [node for node in nodes if callee_of(node) is callee]
        else:
            exits = [n for n in nodes if isinstance(n, ir.Launch) and n.span == site.span]
        loops = [node for node in nodes if isinstance(node, ir.Loop)]
        around = [loop for loop in loops if any(loop.span.contains(e.span) for e in exits)]
        end = max((each.span.end for each in (*exits, *around)), default=function.span.end)
        later = function.span._replace(start=end)
        stages.append(Stage(function, exits, [n for n in nodes if not later.contains(n.span)]))
    return stages


class Origins:
    """All that one part of a launch, such as its block, is worked out from."""

    def __init__(self, parts: Iterable[ir.Expression], route: list[Stage], sources: Sources):
        self._route = route
        self._sources = sources
        self._variables: set[ir.Variable] = set()
        self._nodes: list[ir.Node] = []
        flows = [flow for stage in route for flow in _flows(stage)]
        waiting = list(parts)
        for expression in waiting:
            nodes = list(ir.walk(expression))
            self._nodes += nodes
            fresh = _variables_in(nodes) - self._variables
            self._variables |= fresh
            waiting += [value for variable, value in flows if variable in fresh]
        self._names = self._names_in(self._nodes)

    @property
    def are_all_seen(self) -> bool:
        """Nothing can have changed the value behind the interpreter's back."""
        if any(isinstance(node, ir.Builtin) or _is_obscure(node) for node in self._nodes):
            return False
        before = [node for stage in self._route for node in stage.nodes]
        for node in before:
            if isinstance(node, ir.Opaque) and node.lost and self._names & self._words(node.span):
                return False
            if _is_obscure(node) and self._variables & _lent_by(node):
                return False
        bodies = (stage.function.body for stage in self._route)
        escaped = EffectFinder().of(*filter(None, bodies)).variables(Use.ESCAPE)
        return not any(each.type.kind is not ir.Kind.ARRAY for each in self._variables & escaped)

    @property
    def may_be_excluded(self) -> bool:
        """A test on the way may keep this very value from the launch."""
        tests = (each for stage in self._route for each in stage.tests)
        return any(self._may_exclude(test, encloses=encloses) for test, encloses in tests)

    def _may_exclude(self, test: ir.If | ir.Conditional, *, encloses: bool) -> bool:
        condition, inside = list(ir.walk(test.condition)), list(ir.walk(test))
        may_leave_unseen = any(map(_may_not_return, inside))
        if not (encloses or may_leave_unseen or any(map(_leaves, inside))):
            return False
        if any(isinstance(n, ir.Member) and n.name.startswith(_DEVICE_LIMITS) for n in condition):
            return True
        if not self._names & self._names_in(condition):
            return False
        asks = any(callee_of(node) for node in condition)
        is_open = asks or not _variables_in(condition) <= self._variables
        return is_open or (may_leave_unseen and not encloses)

    def _names_in(self, nodes: Iterable[ir.Node]) -> set[str]:
        """Of variables and constants. A number that is too large for a block is as good as one."""
        names = set()
        for node in nodes:
            if isinstance(node, ir.Name):
                names.add(node.variable.name)
            elif isinstance(node, ir.Constant) and isinstance(node.value, int):
                words = self._words(node.span)
                if len(words) == 1 and (
                    node.value > MOST_THREADS_PER_BLOCK or min(words).isidentifier()
                ):
                    names |= words
        return names

    def _words(self, span: Span) -> set[str]:
        if not any(span.path == stage.function.span.path for stage in self._route):
            return set()
        found = WORD.findall(self._sources[span.path].data, span.start, span.end)
        return {word.decode() for word in found}


def _flows(stage: Stage) -> Iterator[tuple[ir.Variable | None, ir.Expression]]:
    """Each value that a variable is given."""
    for node in stage.nodes:
        if isinstance(node, ir.Declare) and node.value:
            yield node.variable, node.value
        elif isinstance(node, ir.Assign):
            yield root_of(node.target) or THIS, node.value
    for node in stage.exits:
        if isinstance(node, ir.Call | ir.Construct) and (callee := callee_of(node)):
            yield from zip(callee.parameters, node.arguments, strict=False)
            if isinstance(node, ir.Call) and node.receiver:
                yield THIS, node.receiver


def _variables_in(nodes: Iterable[ir.Node]) -> set[ir.Variable]:
    named = (node for node in nodes if isinstance(node, ir.Name | ir.This))
    return {node.variable if isinstance(node, ir.Name) else THIS for node in named}


def _is_obscure(node: ir.Node) -> bool:
    """A call that the interpreter enters, though other code than it sees may run."""
    callee = callee_of(node)
    reach = ir.reachable(callee) if callee else []
    return not any(each.launches for each in reach) and any(
        each.is_virtual or each.losses for each in reach
    )


def _lent_by(call: ir.Node) -> set[ir.Variable]:
    """What it hands over in such a way that the callee could change it."""
    callee = callee_of(call)
    if not callee or not isinstance(call, ir.Call):
        return set()
    pairs = zip(callee.parameters, call.arguments, strict=False)
    lent = [value for to, value in pairs if to.type.element and not to.type.const_element]
    return _variables_in(n for each in (call.receiver, *lent) if each for n in ir.walk(each))


def _leaves(node: ir.Node) -> bool:
    callee = callee_of(node)
    return isinstance(node, ir.Jump | ir.Return) or bool(
        callee and callee.name in ("exit", "abort")
    )


def _may_not_return(node: ir.Node) -> bool:
    """A `throw`, or a call such as `die()`."""
    callee = callee_of(node)
    return isinstance(node, ir.Opaque) or bool(
        callee and (not callee.library or callee.name in ("terminate", "_exit", "quick_exit"))
    )
