"""The kernel that a rewrite is given, with all that is known of its surroundings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.effects import EffectFinder
from cudalint.analysis.scenarios import Scenario
from cudalint.analysis.trace import LaunchSite, Shape, Trace
from cudalint.rewrites.code import Code
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.macros import Macros
from cudalint.rewrites.names import Names
from cudalint.source import Sources, Span


class Caller(NamedTuple):
    """A translation unit that names the kernel."""

    unit: ir.Unit
    launches: Sequence[LaunchSite]
    """What the interpreter estimates of the kernel's launches there."""


class Usage(NamedTuple):
    """Everywhere in the project that the kernel is named."""

    callers: Sequence[Caller] = ()
    doubts: Sequence[tuple[Span, str]] = ()
    """Places that may name it too, each with the reason why that cannot be told."""
    has_rivals: bool = False
    """Another file seems to define a function of its name."""
    strangers: Mapping[str, str] = {}
    """For a file that names it, a unit that includes that file and is not among the callers."""
    relayed: Callable[[], Sequence[LaunchSite]] = tuple
    """Its launches as other units reach them, through wrappers. It parses those units."""


class Subject:
    def __init__(
        self,
        views: Sequence[tuple[ir.Unit, ir.Kernel]],
        sources: Sources,
        defines: Iterable[str],
        scenarios_of: Callable[[ir.Instance], Sequence[Scenario]],
        find_usage: Callable[[], Usage],
        block: Shape | None = None,
        *,
        has_fast_math: bool = False,
    ) -> None:
        """`views` has the kernel as each translation unit sees it."""
        self.kernel = views[0][1]
        self.views = views
        self.instances = [instance for _, kernel in views for instance in kernel.instances]
        self.sources = sources
        self.scenarios_of = scenarios_of
        self.block = block
        """What the user says that it is launched with."""
        self.has_fast_math = has_fast_math
        self.effects = EffectFinder()
        self._defines = tuple(defines)
        self._find_usage = find_usage
        self._usage: Usage | None = None

    @property
    def usage(self) -> Usage:
        """It may parse many files, so ask for it last."""
        if self._usage is None:
            self._usage = self._find_usage()
        return self._usage

    @property
    def units(self) -> list[ir.Unit]:
        """All that have been parsed for the kernel's sake."""
        callers = self._usage.callers if self._usage else ()
        units = [*(unit for unit, _ in self.views), *(each.unit for each in callers)]
        return list({unit.path: unit for unit in units}.values())

    @cached_property
    def traces(self) -> list[Trace]:
        """Of each instance, however it may be launched. They guide choices, but prove nothing."""
        return [
            trace
            for instance in self.instances
            for scenario in self.scenarios_of(instance)
            for trace in scenario.traces(instance.function)
        ]

    @property
    def bodies(self) -> list[ir.Block]:
        return [each.function.body for each in self.instances if each.function.body]

    @cached_property
    def functions(self) -> list[ir.Function]:
        """Each instance, and all that they call."""
        reached = (each for instance in self.instances for each in ir.reachable(instance.function))
        return list(dict.fromkeys(reached))

    @cached_property
    def files(self) -> list[str]:
        return sorted({path for unit, _ in self.views for path in unit.files})

    @cached_property
    def macros(self) -> Macros:
        return self.macros_in(self.files)

    def macros_in(self, paths: Iterable[str]) -> Macros:
        return Macros([self.sources[path] for path in paths], self._defines)

    @cached_property
    def code(self) -> Code:
        """The kernel's definition."""
        return self.code_at(self.kernel.span)

    def code_at(self, span: Span) -> Code:
        return Code(self.sources[span.path], span, self.macros)

    def layout_at(self, span: Span) -> Layout:
        return Layout(self.sources[span.path], span)

    def names(self) -> Names:
        """A new supply of names that mean nothing yet in the kernel."""
        return Names(self.code.words(self.kernel.span), self.macros)

    def line_of(self, span: Span) -> int:
        return self.sources[span.path].position(span.start).line
