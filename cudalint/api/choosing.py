"""From `FILE --kernel K` to the kernel that is meant."""

import os
from typing import NamedTuple

from cudalint import ir
from cudalint.api.options import Overrides
from cudalint.api.survey import Sighting, survey
from cudalint.api.targets import Target, Targets
from cudalint.errors import CudalintError, unknown_name


class Version(NamedTuple):
    """One instance of a kernel, in one file."""

    target: Target
    sighting: Sighting
    instance: ir.Instance


class Found(NamedTuple):
    kernel: ir.Kernel
    versions: list[Version]
    sightings: list[Sighting]

    @property
    def signature(self) -> list[str]:
        return [
            each.type.name for v in self.versions[:1] for each in v.instance.function.parameters
        ]


def target_of(path: str, overrides: Overrides) -> Target:
    if os.path.isdir(path):
        raise CudalintError(f"{path}: a folder, where one file is needed")
    found = Targets([path], overrides, heeds_excludes=False)
    for error in found.errors:
        raise CudalintError(f"{error.path}: {error.message}")
    [target] = found.by_path.values()
    return target


def kernels_of(target: Target, name: str | None = None) -> list[Found]:
    """All of them, or those that `name` means."""
    if name:
        plain = name.partition("<")[0].rpartition("::")[2].strip()
        # With none of that name, the others are needed to suggest one.
        return named(_surveyed(target, plain) or kernels_of(target), name, target.shown)
    if not (found := _surveyed(target, "")):
        raise CudalintError(f"{target.shown}: no kernel was found")
    return found


def _surveyed(target: Target, only: str) -> list[Found]:
    try:
        surveyed = survey(target, (), with_layouts=True, only=only)
    except CudalintError as error:
        raise CudalintError(f"{target.shown}: {error}") from None
    return [found_in(target, sightings) for sightings in surveyed]


def found_in(target: Target, sightings: list[Sighting]) -> Found:
    versions: dict[str, Version] = {}
    for sighting in sightings:
        for instance in sighting.kernel.instances:
            versions.setdefault(instance.name, Version(target, sighting, instance))
    return Found(sightings[0].kernel, list(versions.values()), sightings)


def named(kernels: list[Found], name: str, path: str) -> list[Found]:
    plain, bracket, arguments = name.replace(" ", "").partition("<")
    chosen = [each for each in kernels if plain in (each.kernel.name, each.kernel.qualified_name)]
    if not chosen:
        names = dict.fromkeys(each.kernel.name for each in kernels)
        raise CudalintError(f"{path}: {unknown_name('kernel', plain, names)}")
    if not bracket:
        return chosen
    narrowed = [
        each._replace(versions=wanted)
        for each in chosen
        if (wanted := [version for version in each.versions if _arguments(version) == arguments])
    ]
    if not narrowed:
        instances = [version.instance.name for each in chosen for version in each.versions]
        raise CudalintError(f"{path}: {unknown_name('instantiation', name, instances)}")
    return narrowed


def _arguments(version: Version) -> str:
    return version.instance.name.replace(" ", "").partition("<")[2]
