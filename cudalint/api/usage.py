"""Finding every translation unit that names a kernel, where `check`'s survey takes a sample."""

import os
import re
from collections.abc import Iterator
from functools import cache

from cudalint import ir
from cudalint.analysis.launches import find_launches
from cudalint.analysis.trace import LaunchSite
from cudalint.api.survey import Sighting
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.frontend.load import Request, load_unit
from cudalint.project.paths import distance
from cudalint.rewrites.subject import Caller, Usage
from cudalint.source import Span
from cudalint.source.lexing import code_only, without_comments

_LOOKS_UP_KERNELS = re.compile(rb"GetFunction|GetKernel|nvrtc")
_MOST_RELAYS = 12
"""About how many units are parsed for the sake of calls to a kernel's wrappers."""


class Neighbourhood:
    """The translation units that hold a kernel's definition, and those that only declare it."""

    def __init__(self, target: Target, sightings: list[Sighting]) -> None:
        self._target = target
        self._project = target.project
        self._sightings = sightings
        self._kernel = sightings[0].kernel
        self._home = self._kernel.span.path

    def unseen_units(self) -> list[str]:
        """Those that define the kernel and may use it, but that the survey left out."""
        seen = {each.unit.path for each in self._sightings}
        units = self._project.units_with(self._home)
        return [path for path in units if path not in seen and self._mentions_beyond_home(path)]

    def views(self) -> list[Sighting]:
        """The kernel in each unit that defines it. Any of them may instantiate it in a new way."""
        found = list(self._sightings)
        for path in self.unseen_units():
            unit = self._load(path, Request(self._home.__eq__, only=[self._kernel.name]))
            launches = find_launches(unit.launchers)
            found += (Sighting(unit, k, launches) for k in unit.kernels if self._is_ours(k))
        real = [each for each in found if any(not i.guessed for i in each.kernel.instances)]
        return real or self._sightings

    def usage(self, views: list[Sighting]) -> Usage:
        name = self._kernel.name
        request = Request(self._home.__eq__, entry_points=[name], mentions_of=name, only=[name])
        paths = dict.fromkeys(
            [*(each.unit.path for each in views), *self._project.units_with(self._home)]
        )
        known = {each.unit.path: each for each in views}
        callers = [
            self._defining(self._load(path, request), known.get(path))
            for path in paths
            if path in known or self._mentions_beyond_home(path)
        ]
        doubts = [*self._lookups_by_name(), *self._in_definitions()]
        for path in self._linkable(set(paths)):
            unit = self._load(path, request._replace(lowers=lambda _: False))
            rival = self._nearest_rival(path, unit)
            if rival is None or distance(path, self._home) < distance(path, rival):
                callers.append(Caller(unit, _sites(unit, self._symbols)))
            elif distance(path, self._home) == distance(path, rival):
                reason = f"this may be the `{name}` here, or the one in {os.path.basename(rival)}"
                doubts += ((each.span, reason) for each in unit.mentions if not each.definition)
        naming = {mention.span.path for each in callers for mention in each.unit.mentions}
        ours = {each.unit.path for each in callers}
        strangers = {
            path: unit
            for path in naming - {self._home}
            for unit in self._project.units_with(path)
            if unit not in ours
        }
        doubts += (doubt for each in callers for doubt in self._in_skipped_headers(each.unit))
        has_rivals = any(path != self._home for path in self._project.defining(name))
        relayed = cache(lambda: list(self._relayed([each.unit for each in callers])))
        return Usage(callers, doubts, has_rivals, strangers, relayed)

    def _relayed(self, units: list[ir.Unit]) -> Iterator[LaunchSite]:
        """From the units that call a wrapper in `units`, and then from those that call them."""
        symbols, known = self._symbols, {each.path for each in units}
        reached = (f for unit in units for root in unit.launchers for f in ir.reachable(root))
        kernels = {each for each in reached if each.symbol in symbols}
        for unit in units:
            wrappers = [
                each
                for each in unit.launchers
                if each.is_exported
                and each.parameters
                and not kernels.isdisjoint(ir.reachable(each))
            ]
            names = sorted({each.name for each in wrappers} - {"main"})
            for path in sorted(self._calling(names, unit) - known - {unit.path})[:_MOST_RELAYS]:
                other = self._load(path, Request(entry_points=names))
                ir.link(other, wrappers)
                units.append(other)
                found = find_launches(other.launchers)
                yield from (site for each in found if each in kernels for site in found[each])
            if len(units) >= _MOST_RELAYS:
                return

    def _calling(self, names: list[str], unit: ir.Unit) -> set[str]:
        """The units that may call these functions of `unit`, with no other definition as near."""
        project = self._project
        return {
            caller
            for name in names
            for path in project.mentioning(name)
            if path not in unit.files
            for caller in project.units_with(path)
            if all(
                distance(caller, unit.path) < distance(caller, rival)
                for rival in project.defining(name)
                if rival not in unit.files
            )
        }

    def _in_skipped_headers(self, unit: ir.Unit) -> Iterator[tuple[Span, str]]:
        for path in self._project.reached_from(unit.path):
            if path in unit.files or path == self._home:
                continue
            if token := re.search(self._word, self._project.sources[path].code):
                reason = "under other macros this file is included too, and it names the kernel"
                yield Span(path, *token.span()), reason

    def _defining(self, unit: ir.Unit, view: Sighting | None) -> Caller:
        """A view has also followed the wrappers round a launch into their callers."""
        return Caller(unit, view.sites if view else _sites(unit, self._symbols))

    @property
    def _symbols(self) -> set[str]:
        return {i.function.symbol for each in self._sightings for i in each.kernel.instances}

    def _is_ours(self, kernel: ir.Kernel) -> bool:
        return (kernel.name_span, kernel.name) == (self._kernel.name_span, self._kernel.name)

    def _mentions_beyond_home(self, unit: str) -> bool:
        """Whether it could use the kernel: by name, or through a wrapper beside the definition."""
        own = self._project.sources[self._home].code
        if len(re.findall(self._word, own)) > 1:
            return True
        mentioning = set(self._project.mentioning(self._kernel.name)) - {self._home}
        return not mentioning.isdisjoint(self._project.reached_from(unit))

    def _linkable(self, holders: set[str]) -> Iterator[str]:
        """The other units that may declare it. Unrelated programs often reuse a kernel's name."""
        instances = [i for each in self._sightings for i in each.kernel.instances]
        if not any(each.function.is_exported for each in instances):
            return
        prototype = re.compile(
            self._word + rb"\s*(?:<[^;{}]*>\s*)?\((?:[^;{()]|\([^;{()]*\))*\)\s*;"
        )
        marked = re.compile(rb"(?:\bvoid|__global__)\b[^;{}=]*?" + prototype.pattern)
        launched = re.compile(self._word + rb"\s*(?:<[^;{}()]*>\s*)?<\s*<\s*<")
        for path in self._project.mentioning(self._kernel.name):
            code = self._project.sources[path].code
            declares = prototype.search(code) and marked.search(code)
            if not declares and not launched.search(code):
                continue
            for unit in self._project.units_with(path) or [path]:
                if unit not in holders and (declares or not self._has_own_definition(unit)):
                    holders.add(unit)
                    yield unit

    def _has_own_definition(self, unit: str) -> bool:
        rivals = self._project.defining(self._kernel.name)
        return not set(rivals).isdisjoint(self._project.reached_from(unit))

    def _nearest_rival(self, path: str, unit: ir.Unit) -> str | None:
        rivals = (
            each
            for each in self._project.defining(self._kernel.name)
            if each != self._home
            and each not in unit.files
            and self._kernel.name in self._project.seeming_kernels(each)
        )
        return min(rivals, key=lambda rival: distance(path, rival), default=None)

    def defines(self, views: list[Sighting]) -> list[str]:
        """Of every unit that may hold the kernel or a launch of it."""
        project, units = self._project, [each.unit.path for each in views]
        if project.database:
            naming = project.mentioning(self._kernel.name)
            units += [unit for path in naming for unit in project.units_with(path)]
        found = (
            x for unit in dict.fromkeys(units) for x in self._target.parse_options(unit).defines
        )
        return list(dict.fromkeys(found))

    def _in_definitions(self) -> Iterator[tuple[Span, str]]:
        for define in (*self._target.options.defines, *self._project.database.all_defines):
            value = code_only(os.fsencode(define.partition("=")[2]))
            if re.search(self._word, value):
                reason = f"`-D{define}` names the kernel, and a launch through that is not updated"
                yield self._kernel.name_span, reason

    def _lookups_by_name(self) -> Iterator[tuple[Span, str]]:
        name = os.fsencode(self._kernel.name)
        quoted = re.compile(rb'"(?:%s["<]|_Z\w*\d%s)' % (re.escape(name), re.escape(name)))
        rivals = set(self._project.defining(self._kernel.name)) - {self._home}
        for path in self._project.containing(self._kernel.name):
            data = self._project.sources[path].data
            reach = distance(path, self._home)
            if not _LOOKS_UP_KERNELS.search(data) or any(distance(path, r) < reach for r in rivals):
                continue
            if string := quoted.search(without_comments(data)):
                reason = "the kernel may be looked up by this name, and that launch is not updated"
                yield Span(path, *string.span()), reason

    @property
    def _word(self) -> bytes:
        return rb"(?<![\w$])" + re.escape(os.fsencode(self._kernel.name)) + rb"(?![\w$])"

    def _load(self, path: str, request: Request) -> ir.Unit:
        try:
            return load_unit(path, self._target.parse_options(path), self._project.sources, request)
        except CudalintError as error:
            raise CudalintError(f"{path}: {error}") from None


def _sites(unit: ir.Unit, symbols: set[str]) -> list[LaunchSite]:
    found = find_launches(unit.launchers).items()
    return [site for function, sites in found if function.symbol in symbols for site in sites]
