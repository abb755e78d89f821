"""Finding the kernels of one file, and their instances and launches wherever those may be."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.launches import find_launches, is_sized
from cudalint.analysis.scenarios import Scenario, scenarios
from cudalint.analysis.trace import LaunchSite
from cudalint.api.targets import Target
from cudalint.frontend.load import Request, load_unit
from cudalint.project.discovery import is_header
from cudalint.project.paths import distance
from cudalint.source import SourceFile, Span

_MOST_UNITS = 8
"""How many other translation units are parsed for the sake of one file."""
_PLENTY_OF_INSTANCES = 32
_LAUNCHED_BACKWARDS = re.compile(
    rb"<(?<!<<)\s*<\s*<[\s\\)]*(?:>[^;{}]*?<\s*|\][^;{}]*?\[\s*)?(\w+)"
)
"""The name before `<<<`, in text that is reversed. A blanked `<< "text" <<` is not one."""
_LAUNCH_CALL = re.compile(rb"cudaLaunch\w*Kernel\w*+(?!\s+\w)")


class Sighting(NamedTuple):
    """A kernel as one translation unit has it."""

    unit: ir.Unit
    kernel: ir.Kernel
    launches: dict[ir.Function, list[LaunchSite]]

    @property
    def losses(self) -> Iterator[ir.Opaque]:
        reached = (each for i in self.kernel.instances for each in ir.reachable(i.function))
        return (loss for function in reached for loss in function.losses)

    @property
    def is_whole(self) -> bool:
        return not self.kernel.problem and not any(self.losses)

    @property
    def sites(self) -> list[LaunchSite]:
        instances = self.kernel.instances
        return [site for each in instances for site in self.launches.get(each.function, ())]

    @property
    def credibility(self) -> tuple[bool, ...]:
        instances = self.kernel.instances
        is_real = any(not instance.guessed for instance in instances)
        return is_real, bool(instances), self.is_whole, bool(self.sites)


class Survey(NamedTuple):
    kernels: list[list[Sighting]]
    launches: Sequence[tuple[ir.Unit, dict[ir.Function, list[LaunchSite]]]] = ()
    """All that were found in each unit, whether or not it has their kernels."""
    launching_files: Sequence[str] = ()
    """Those whose launches were all looked for."""


def survey(
    target: Target, checked_elsewhere: Container[str], *, with_layouts: bool = False, only: str = ""
) -> list[list[Sighting]]:
    """For each kernel that the file defines, or launches from a header, the best views of it.

    It is quicker for `only` the kernels of one name.
    """
    request = Request(with_layouts=with_layouts, only=[only] if only else None)
    return _surveyed(target, checked_elsewhere, request).kernels


def survey_without_launches(
    target: Target, checked_elsewhere: Container[str], only: Container[str] | None
) -> Survey:
    return Survey(_surveyed(target, checked_elsewhere, Request(only=only)).kernels)


def survey_with_launches(
    target: Target, checked_elsewhere: Container[str], only: Container[str] | None
) -> Survey:
    """With the launches in the file, and in those of its headers that are not checked elsewhere."""
    path, project = target.path, target.project
    reached = [path] if is_header(path) else project.reached_from(path)
    files = [each for each in reached if each == path or each not in checked_elsewhere]
    names = {name for file in files for name in launched_in(project.sources[file])}
    request = Request(entry_points=sorted(x for x in names if only is None or x in only), only=only)
    found = _surveyed(target, checked_elsewhere, request)
    return found._replace(launching_files=files)


def launched_in(source: SourceFile) -> set[str]:
    """Words that lead to the functions that launch. It only narrows what is lowered."""
    if not source.may_launch:
        return set()
    code = source.code
    names = {name[::-1] for name in _LAUNCHED_BACKWARDS.findall(code[::-1])}
    return set(map(os.fsdecode, names.union(_LAUNCH_CALL.findall(code))))


def _surveyed(target: Target, checked_elsewhere: Container[str], request: Request) -> Survey:
    found = _Survey(target, request)
    path, project = target.path, target.project

    def is_ours(file: str) -> bool:
        return file == path or file not in checked_elsewhere

    files = [path] if is_header(path) else filter(is_ours, project.reached_from(path))
    if not request.entry_points and not any(map(project.may_hold_kernels, files)):
        return Survey([])
    if not is_header(path):
        found.visit(path, is_ours)
        found.visit_callers()
    if not found.is_settled() or (is_header(path) and request.entry_points):
        for unit in found.includers():
            found.visit(unit, path.__eq__)
            if found.has_plenty():
                break
    if is_header(path) and not any(each.kernel.instances for each in found.own_sightings()):
        found.visit(path, path.__eq__)
    return Survey(list(map(_most_credible, found.sightings.values())), found.launches)


def scenarios_among(
    sightings: Iterable[Sighting], target: Target, instance: ir.Instance
) -> list[Scenario]:
    """The ways that an instance in one of the `sightings` is launched."""
    own = next(each for each in sightings if instance in each.kernel.instances)
    forced, configured = target.options.forced_block, target.options.for_kernel(own.kernel).block
    launches = own.launches.get(instance.function, ())
    return scenarios(instance, launches, forced=forced, configured=configured)


class _Survey:
    def __init__(self, target: Target, request: Request) -> None:
        self._request = request
        self.sightings: dict[tuple[Span, str], list[Sighting]] = {}
        self.launches: list[tuple[ir.Unit, dict[ir.Function, list[LaunchSite]]]] = []
        self._target = target
        self._project = target.project
        self._units: list[ir.Unit] = []

    def own_sightings(self) -> list[Sighting]:
        path = self._target.path
        return [
            each for (at, _), views in self.sightings.items() if at.path == path for each in views
        ]

    def is_settled(self) -> bool:
        """Whether no file that includes this one could tell us more."""
        own = self.own_sightings()
        if not own:
            return not self._project.may_hold_kernels(self._target.path)
        return all(each.is_whole and each.sites for each in own)

    def has_plenty(self) -> bool:
        """Whether a library of templates has been seen in enough of its instantiations."""
        counts = [
            sum(not each.guessed for view in views for each in view.kernel.instances)
            for views in self.sightings.values()
        ]
        return sum(counts) >= _PLENTY_OF_INSTANCES * (1 if all(counts) else 2)

    def visit(self, path: str, lowers: Callable[[str], bool]) -> None:
        guess_in = [self._target.path] * (not self._units or path == self._target.path)
        unit = self._load(path, self._request._replace(lowers=lowers, guess_in=guess_in))
        self._units.append(unit)
        launches = find_launches(unit.launchers)
        self.launches.append((unit, launches))
        for kernel in unit.kernels:
            sighting = Sighting(unit, kernel, launches)
            if kernel.name_span.path == self._target.path or sighting.sites:
                self.sightings.setdefault((kernel.name_span, kernel.name), []).append(sighting)

    def includers(self) -> list[str]:
        """Those that name the file's kernels come first, a kernel at a time."""
        path, project = self._target.path, self._project
        units = [unit for unit in project.units_with(path) if unit != path]
        if len(units) <= _MOST_UNITS:
            return units
        users = [
            [
                unit
                for file in project.mentioning(name)
                if file != path
                for unit in project.units_with(file)
                if unit in units
            ]
            for name in project.seeming_kernels(path)
        ]
        in_turn = [unit for row in zip_longest(*users) for unit in row if unit]
        return list(dict.fromkeys(in_turn or units))[:_MOST_UNITS]

    def visit_callers(self) -> None:
        """Runs the code of other units that launches a kernel, or calls a wrapper that does."""
        [unit] = self._units
        unsized = [each for each in self.own_sightings() if not any(map(is_sized, each.sites))]
        kernels = {i.function for each in unsized for i in each.kernel.instances if not i.guessed}
        wrappers = [
            launcher
            for launcher in unit.launchers
            if any(map(_may_be_a_size, launcher.parameters))
            and not kernels.isdisjoint(ir.reachable(launcher))
        ]
        symbols = {kernel.symbol: kernel for kernel in kernels}
        launches = unsized[0].launches if unsized else {}
        names = sorted(
            {function.name for function in (*kernels, *wrappers) if function.is_exported}
        )
        for path in islice(self._callers(names, unit), _MOST_UNITS):
            other = self._load(path, Request(entry_points=names))
            ir.link(other, wrappers)
            for launched, sites in find_launches(other.launchers).items():
                if launched in kernels or (not launched.is_defined and launched.symbol in symbols):
                    own = launches.setdefault(symbols[launched.symbol], [])
                    # What was seen of a wrapper without its callers is now superseded.
                    spans = {site.span for site in sites}
                    own[:] = [s for s in own if is_sized(s) or s.span not in spans] + sites

    def _callers(self, names: Iterable[str], unit: ir.Unit) -> Iterator[str]:
        """Unrelated programs reuse names, so a caller counts only if no rival is as near to it."""
        own, project = self._target.path, self._project
        seen = set(unit.files)
        for name in names:
            rivals = [path for path in project.defining(name) if path not in unit.files]
            for path in sorted(project.mentioning(name), key=lambda each: distance(own, each)):
                reach = distance(path, own)[0]
                if path in seen or any(distance(path, rival)[0] <= reach for rival in rivals):
                    continue
                for caller in project.units_with(path)[:1] if is_header(path) else [path]:
                    if caller not in seen and own not in project.reached_from(caller):
                        seen.add(caller)
                        yield caller

    def _load(self, path: str, request: Request) -> ir.Unit:
        return load_unit(path, self._target.parse_options(path), self._project.sources, request)


def _may_be_a_size(parameter: ir.Variable) -> bool:
    return parameter.type.kind is ir.Kind.INTEGER or "dim3" in parameter.type.name


def _most_credible(sightings: list[Sighting]) -> list[Sighting]:
    best = max(each.credibility for each in sightings)
    return [each for each in sightings if each.credibility == best]
