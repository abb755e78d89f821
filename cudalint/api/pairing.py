"""Which kernels of two files are to be compared."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cudalint import ir
from cudalint.api.options import Overrides
from cudalint.api.survey import Sighting, survey
from cudalint.api.targets import Target, Targets
from cudalint.errors import CudalintError, unknown_name
from cudalint.verify.sides import Side, prepare

_MOST_INSTANCES = 4


class Version(NamedTuple):
    """One instance of a kernel, in one of the files."""

    target: Target
    sighting: Sighting
    instance: ir.Instance

    def prepared(self, nvcc_flags: Sequence[str]) -> Side:
        unit, kernel, launches = self.sighting
        options, sources = self.target.parse_options(unit.path), self.target.project.sources
        own = launches.get(self.instance.function, ())
        return prepare(unit, kernel, self.instance, own, options, sources, nvcc_flags)


class Pair(NamedTuple):
    kernel: ir.Kernel
    versions: tuple[Version, Version] | None
    problem: str = ""
    instances: int = 1
    """How many the original has, of which only some may be paired."""


class _Found(NamedTuple):
    kernel: ir.Kernel
    versions: list[Version]

    @property
    def signature(self) -> list[str]:
        return [
            each.type.name for v in self.versions[:1] for each in v.instance.function.parameters
        ]


def pair_kernels(
    path: str, against: str, overrides: Overrides, name: str | None, other_name: str | None
) -> list[Pair]:
    everything = _kernels_of(path, overrides)
    others = everything if against == path else _kernels_of(against, overrides)
    originals = _named(everything, name, path) if name else everything
    if other_name and len(originals) > 1:
        raise CudalintError("--against-kernel needs --kernel to say what it is compared with")
    pairs: list[Pair] = []
    for original in originals:
        if other_name:
            matches = _named(others, other_name, against)
        elif others is everything:
            matches = [each for each in others if each.kernel is original.kernel]
        else:
            matches = _counterparts(original, others, is_alone=len(everything) == 1)
        pairs += _instances(original, matches, against)
    return pairs


def target_of(path: str, overrides: Overrides) -> Target:
    if os.path.isdir(path):
        raise CudalintError(f"{path}: a folder, where one file is needed")
    found = Targets([path], overrides, heeds_excludes=False)
    for error in found.errors:
        raise CudalintError(f"{error.path}: {error.message}")
    [target] = found.by_path.values()
    return target


def _kernels_of(path: str, overrides: Overrides) -> list[_Found]:
    target = target_of(path, overrides)
    kernels = []
    try:
        surveyed = survey(target, (), with_layouts=True)
    except CudalintError as error:
        raise CudalintError(f"{path}: {error}") from None
    for sightings in surveyed:
        versions: dict[str, Version] = {}
        for sighting in sightings:
            for instance in sighting.kernel.instances:
                versions.setdefault(instance.name, Version(target, sighting, instance))
        kernels.append(_Found(sightings[0].kernel, list(versions.values())))
    if not kernels:
        raise CudalintError(f"{path}: no kernel was found")
    return kernels


def _named(kernels: list[_Found], name: str, path: str) -> list[_Found]:
    plain, bracket, arguments = name.replace(" ", "").partition("<")
    chosen = [each for each in kernels if plain in (each.kernel.name, each.kernel.qualified_name)]
    if not chosen:
        names = dict.fromkeys(each.kernel.name for each in kernels)
        raise CudalintError(f"{path}: {unknown_name('kernel', plain, names)}")
    if not bracket:
        return chosen
    narrowed = [
        _Found(kernel, wanted)
        for kernel, versions in chosen
        if (
            wanted := [
                v
                for v in versions
                if v.instance.name.replace(" ", "").partition("<")[2] == arguments
            ]
        )
    ]
    if not narrowed:
        instances = [version.instance.name for each in chosen for version in each.versions]
        raise CudalintError(f"{path}: {unknown_name('instantiation', name, instances)}")
    return narrowed


def _counterparts(original: _Found, others: list[_Found], *, is_alone: bool) -> list[_Found]:
    """Those of its name, and its parameters if that decides; or else the only kernel there is."""
    kernel = original.kernel
    named = [each for each in others if each.kernel.qualified_name == kernel.qualified_name]
    named = named or [each for each in others if each.kernel.name == kernel.name]
    alike = [each for each in named if each.signature == original.signature]
    return alike or named or (others if is_alone and len(others) == 1 else [])


def _instances(original: _Found, matches: list[_Found], against: str) -> Iterator[Pair]:
    kernel, versions = original
    if not matches:
        advice = "name one with --against-kernel"
        yield Pair(kernel, None, f"{against} has no kernel of this name; {advice}")
        return
    other = matches[0]
    if not versions or not other.versions:
        culprit = other.kernel if versions else kernel
        yield Pair(kernel, None, f"`{culprit.name}` could not be read: {culprit.problem}")
        return
    by_name = {each.instance.name: each for each in other.versions}
    count = 1 if versions[0].instance.guessed else min(len(versions), _MOST_INSTANCES)
    for turn in range(count):
        position = turn * (len(versions) - 1) // max(count - 1, 1)
        version = versions[position]
        counterpart = (
            by_name.get(version.instance.name) or other.versions[position % len(other.versions)]
        )
        yield Pair(kernel, (version, counterpart), instances=len(versions))
