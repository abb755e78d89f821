"""A launch as a rule sees it: its sizes, its kernel, and how far either can be trusted."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import Literal, NamedTuple, Protocol

from cudalint import ir
from cudalint.analysis.architectures import Architecture
from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.interpreter import interpret
from cudalint.analysis.launch_doubts import Origins, Stage, route_to
from cudalint.analysis.trace import LaunchSite, Shape
from cudalint.source import Sources

Extents = tuple[int | None, ...]
"""None for one that only run time knows."""
Part = Literal["grid", "block", "shared"]

_MOST_CHOICES = 256


class Surroundings(Protocol):
    """What the rest of the project says of a kernel. Each answer may cost a search or a parse."""

    @property
    def sources(self) -> Sources: ...

    @property
    def architecture(self) -> Architecture: ...

    @property
    def lacks_types(self) -> bool:
        """Whether the launch's translation unit names a type that it does not declare."""

    def definition(self, kernel: ir.Function, having: str) -> ir.Instance | None:
        """It need not be looked for unless the text `having` could bear on it."""

    def may_opt_in(self, kernel: ir.Function) -> bool:
        """Whether anything may raise its limit of dynamic shared memory."""


class Launch:
    """One launch of one kernel, as one chain of calls reaches it."""

    def __init__(self, site: LaunchSite, kernel: ir.Function, around: Surroundings) -> None:
        self.site = site
        self.kernel = kernel
        self.around = around
        self.grids = _choices(site.grid)
        self.blocks = _choices(site.block)
        """All that it may have. Some may be arms of a choice that is never taken."""
        self.dynamic_bytes = min(size or 0 for (size,) in _choices([site.shared_bytes]))
        """The least shared memory that it asks for."""

    @cached_property
    def route(self) -> list[Stage]:
        return route_to(self.site)

    def origins(self, part: Part) -> Origins:
        launches = (each for each in self.route[-1].exits if isinstance(each, ir.Launch))
        return Origins([getattr(each, part) for each in launches], self.route, self.around.sources)

    def is_sure_of(self, part: Part) -> bool:
        """Whether the launch really is made with what was found for that part."""
        origins = self.origins(part)
        return self.is_exact(origins) and not origins.may_be_excluded

    def is_exact(self, origins: Origins) -> bool:
        # Clang makes up a size for a type that is built on a missing one.
        is_made_up = self.around.lacks_types and origins.measures_a_named_type
        return origins.are_all_seen and not is_made_up

    @property
    def may_depend_on_the_device(self) -> bool:
        """Whether it is under a test that could be one of the GPU's generation."""
        is_enclosed = any(encloses for stage in self.route for _, encloses in stage.tests)
        return is_enclosed or any(relation == "<" for relation, _ in self.site.facts)


class StaticShared(NamedTuple):
    kernel: ir.Function

    @property
    def at_most(self) -> int:
        nodes = ir.nodes_in(ir.reachable(self.kernel))
        named = {node.variable for node in nodes if isinstance(node, ir.Name)}
        return sum(each.type.size for each in named if each.space is ir.Space.SHARED)

    def at_least(self, shape: Shape) -> int:
        """nvcc drops an array that is never read or never written."""
        accesses = interpret(self.kernel, shape).accesses if self.at_most else []
        written = {each.region for each in accesses if each.is_write}
        kept = written & {each.region for each in accesses if not each.is_write}
        return sum(each.type.size for each in kept if each.space is ir.Space.SHARED)


def least_size(extents: Extents) -> int:
    return prod(1 if extent is None else extent for extent in extents)


def least_shape(extents: Extents) -> Shape:
    x, y, z = (1 if extent is None else extent for extent in extents)
    return x, y, z


def _choices(values: Sequence[Polynomial]) -> list[Extents]:
    symbols = sorted({symbol for value in values for symbol in value.symbols})
    if prod(len(symbol.options) for symbol in symbols) > _MOST_CHOICES:
        symbols = []
    found = set()
    for picks in product(*(symbol.options for symbol in symbols)):
        fixed = {s: pick for s, pick in zip(symbols, picks, strict=True) if pick is not None}
        found.add(tuple(value.substitute(fixed).constant for value in values))
    return sorted(found, key=lambda each: (least_size(each), str(each)))
