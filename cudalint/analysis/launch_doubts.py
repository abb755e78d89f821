"""Whether a size that the interpreter found for a launch can be taken at its word.

The interpreter misses what is written through a kept address or by code that did not parse, and
takes both sides of a test against a limit that only the device knows.
"""

import re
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
_OF_MEMORY = ("cudaMalloc", "cudaMem", "cudaHostAlloc", "malloc", "calloc")
_NAMED_SIZE = re.compile(rb"sizeof\b(?!\s*\(\s*(?:unsigned|char|short|int|long|float|double)\b)")
_FACTORS = re.compile(rb"\w+\s*[*/](?!=)\s*\w*|\)\s*[*/]\s*\w+")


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
        for function, _, nodes in self._route:
            lost = (n for n in nodes if isinstance(n, ir.Opaque) and n in function.losses)
            if any(self._names & self._at_stake_in(each.span) for each in lost):
                return False
            if any(_is_obscure(node) and self._variables & _lent_by(node) for node in nodes):
                return False
            if any(self._may_change(node) for node in nodes if isinstance(node, ir.Lambda)):
                return False
        if any(each.type.is_volatile for each in self._variables):
            return False
        bodies = (stage.function.body for stage in self._route)
        escaped = EffectFinder().of(*filter(None, bodies)).variables(Use.ESCAPE)
        return not any(each.type.kind is not ir.Kind.ARRAY for each in self._variables & escaped)

    @property
    def measures_a_named_type(self) -> bool:
        """Whether `sizeof` is applied to anything other than one of the language's own types."""
        flows = (flow for stage in self._route for flow in _flows(stage))
        # A constant leaves only its name where it is used.
        constants = (value for to, value in flows if to and to.name in self._names)
        spans = (each.span for each in (*self._nodes, *constants))
        return any(_NAMED_SIZE.search(self._sources[s.path].data, s.start, s.end) for s in spans)

    @property
    def may_be_excluded(self) -> bool:
        """A test on the way may keep this very value from the launch."""
        tests = ((stage, *each) for stage in self._route for each in stage.tests)
        return any(self._may_exclude(stage, test, encloses=inside) for stage, test, inside in tests)

    def _may_exclude(self, stage: Stage, test: ir.If | ir.Conditional, *, encloses: bool) -> bool:
        condition, inside = list(_asked_in(test.condition)), list(ir.walk(test))
        may_leave_unseen = any(map(_may_not_return, inside))
        if not (encloses or may_leave_unseen or any(_skips(each, stage) for each in inside)):
            return False
        if any(isinstance(n, ir.Member) and n.name.startswith(_DEVICE_LIMITS) for n in condition):
            return True
        if not self._names & self._names_in(condition):
            return False
        asks = any(callee_of(node) for node in condition)
        is_open = asks or not _variables_in(condition) <= self._variables
        return is_open or (may_leave_unseen and not encloses)

    def _may_change(self, closure: ir.Lambda) -> bool:
        """Code that the interpreter does not enter, such as `std::for_each`, may call it."""
        if any(closure.span.contains(each.span) for each in self._route[-1].exits):
            return False
        lent = {each.name for each in self._variables.difference(closure.copies)}
        return bool(lent & self._at_stake_in(closure.span))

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

    def _at_stake_in(self, lost: Span) -> set[str]:
        """The names that it could change or test. One that is multiplied is only read."""
        text = self._sources[lost.path].data[lost.start : lost.end]
        is_a_test = not {b"if", b"while"}.isdisjoint(WORD.findall(text))
        return {
            word.decode() for word in WORD.findall(text if is_a_test else _FACTORS.sub(b" ", text))
        }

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


def _asked_in(test: ir.Node) -> Iterator[ir.Node]:
    """That `cudaMalloc` succeeds, say, tells nothing of the size that it was given."""
    callee = callee_of(test)
    if not (callee and callee.library and callee.name.startswith(_OF_MEMORY)):
        yield test
        for child in ir.children(test):
            yield from _asked_in(child)


def _skips(node: ir.Node, stage: Stage) -> bool:
    """Whether it may go past the way to the launch."""
    if isinstance(node, ir.Jump) and node.keyword != "goto":
        around = (n.span for n in stage.nodes if isinstance(n, ir.Loop | ir.Switch))
        return any(
            s.contains(node.span) and s.contains(e.span) for s in around for e in stage.exits
        )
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
