"""The block shapes and arguments to run a kernel with, and the evidence for them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis import shapes
from cudalint.analysis.architectures import is_valid_block
from cudalint.analysis.arguments import Argument, known_arguments
from cudalint.analysis.domain.conditions import Fact, fixed_by
from cudalint.analysis.domain.polynomial import Symbol
from cudalint.analysis.interpreter import UNKNOWN_GRID, Grid, interpret
from cudalint.analysis.trace import LaunchSite, Shape, Trace
from cudalint.source import Span

_MOST_OPTIONS = 16
_MOST_RUNS_PER_SHAPE = 3
_TRACES_KEPT = 8


class Run(NamedTuple):
    shape: Shape
    grid: Grid = UNKNOWN_GRID
    arguments: tuple[Argument, ...] = ()

    def trace(self, kernel: ir.Function) -> Trace:
        values = {each.position: each.as_value(kernel) for each in self.arguments}
        return interpret(kernel, self.shape, self.grid, values)


class Scenario(NamedTuple):
    """One way that a kernel is used. With several runs, it is not known which of them is real."""

    runs: tuple[Run, ...]
    evidence: str = ""
    """Where a known shape comes from; empty if it is a guess."""
    launch: Span | None = None

    def traces(self, kernel: ir.Function) -> Iterator[Trace]:
        return (_traced(run, kernel, self.launch is None) for run in self.runs)


def scenarios(
    instance: ir.Instance,
    launches: Sequence[LaunchSite],
    *,
    forced: Shape | None = None,
    configured: Shape | None = None,
) -> list[Scenario]:
    if forced:
        return [Scenario((Run(forced),), "--block")]
    declared = shapes.declared_shape(instance, configured)
    found = [scenario for launch in launches for scenario in _of_launch(instance, launch, declared)]
    if found:
        return _without_repeats(found)
    if declared:
        return [Scenario((Run(declared.shape),), declared.evidence)]
    return [Scenario(tuple(map(Run, shapes.plausible_shapes(instance))))]


def known_extents(launch: LaunchSite, axis: int) -> set[int]:
    """The values that one axis of the block is seen to take."""
    extents = (launch.block[axis].substitute(values).constant for values in _choices(launch))
    return {extent for extent in extents if extent}


@lru_cache(_TRACES_KEPT)
def _traced(run: Run, kernel: ir.Function, is_shape_guessed: bool) -> Trace:
    """A rule's fixes ask for the traces that it has just read."""
    trace = run.trace(kernel)
    trace.is_shape_guessed = is_shape_guessed
    return trace


def _of_launch(
    instance: ir.Instance, launch: LaunchSite, declared: shapes.Declared | None
) -> Iterator[Scenario]:
    for values in _choices(launch):
        block = [extent.substitute(values) for extent in launch.block]
        x, y, z = (extent.constant for extent in block)
        if x is not None and y is not None and z is not None:
            if is_valid_block((x, y, z)):
                yield Scenario(
                    (_run(instance, launch, (x, y, z), values),), "the launch", launch.span
                )
            continue
        if declared and shapes.fits(declared.shape, block):
            candidates, evidence = [declared.shape], declared.evidence
        else:
            candidates, evidence = shapes.plausible_shapes(instance, block), ""
        runs = []
        for shape in candidates:
            pairs = zip(block, shape, strict=True)
            implied = {extent.symbol: size for extent, size in pairs if extent.symbol}
            runs.append(_run(instance, launch, shape, values | implied))
        yield Scenario(tuple(runs), evidence)


def _choices(launch: LaunchSite) -> Iterator[dict[Symbol, int]]:
    """Each way to fix the symbols in the block's size that the path to the launch allows."""
    symbols = sorted({symbol for extent in launch.block for symbol in extent.symbols})
    options = [_options(symbol, launch.facts) for symbol in symbols]
    for picks in islice(product(*options), _MOST_OPTIONS):
        values = {
            symbol: pick for symbol, pick in zip(symbols, picks, strict=True) if pick is not None
        }
        if not any(_is_refuted(fact, values) for fact in launch.facts):
            yield values


def _options(symbol: Symbol, facts: frozenset[Fact]) -> list[int | None]:
    if symbol in (fixed := fixed_by(facts)):
        return [fixed[symbol]]
    return sorted(symbol.options, key=lambda option: (option is None, -(option or 0)))


def _is_refuted(fact: Fact, values: dict[Symbol, int]) -> bool:
    relation, value = fact[0], fact[1].substitute(values).constant
    return value is not None and not {"<": value < 0, "==": value == 0, "!=": value != 0}[relation]


def _run(instance: ir.Instance, launch: LaunchSite, shape: Shape, values: dict[Symbol, int]) -> Run:
    x, y, z = (max(extent.substitute(values).constant or 0, 0) or None for extent in launch.grid)
    return Run(shape, (x, y, z), tuple(known_arguments(instance.function, launch, values)))


def _without_repeats(found: list[Scenario]) -> list[Scenario]:
    """Many launches of one shape are run as one, keeping only what they agree on."""
    by_shape: dict[tuple[Shape, ...], dict[tuple[Run, ...], Scenario]] = {}
    for scenario in found:
        alike = by_shape.setdefault(tuple(run.shape for run in scenario.runs), {})
        alike.setdefault(scenario.runs, scenario)
    kept: list[Scenario] = []
    for alike in by_shape.values():
        if len(alike) <= _MOST_RUNS_PER_SHAPE:
            kept += alike.values()
        else:
            runs = tuple(map(_common, zip(*alike, strict=True)))
            kept.append(next(iter(alike.values()))._replace(runs=runs))
    return kept


def _common(runs: tuple[Run, ...]) -> Run:
    first = runs[0]
    x, y, z = (
        size if all(run.grid[axis] == size for run in runs) else None
        for axis, size in enumerate(first.grid)
    )
    arguments = tuple(
        each for each in first.arguments if all(each in run.arguments for run in runs)
    )
    return Run(first.shape, (x, y, z), arguments)
