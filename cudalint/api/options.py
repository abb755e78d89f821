"""A file's settings, with the caller's options laid over them."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from cudalint.analysis.architectures import ARCHITECTURES, is_valid_block
from cudalint.api.grading import MEASURES
from cudalint.errors import CudalintError, unknown_name
from cudalint.project import Settings
from cudalint.project.flags import DEFINITION
from cudalint.project.settings import KernelSettings, Shape
from cudalint.rules import OFF_BY_DEFAULT, RULE_NAMES, SEVERITIES

if TYPE_CHECKING:
    from cudalint import ir


class Overrides(NamedTuple):
    """What the command line or a caller gives."""

    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    arch: str | None = None
    block: Shape | None = None
    compute_capability: int | None = None
    """That of a real card, which wins over any `arch`."""
    build: str | None = None


class Options(NamedTuple):
    rules: tuple[str, ...]
    include: tuple[str, ...]
    defines: tuple[str, ...]
    compute_capability: int | None
    """None leaves it to the build."""
    forced_block: Shape | None
    kernels: Mapping[str, KernelSettings]
    settings: Settings

    def for_kernel(self, kernel: "ir.Kernel") -> KernelSettings:
        return self.kernels.get(kernel.qualified_name) or self.kernels.get(
            kernel.name, KernelSettings()
        )


def combine(settings: Settings, overrides: Overrides) -> Options:
    """`select` replaces the settings' choice of rules; the other lists add to theirs."""
    try:
        _validate(settings, (each.block for each in settings.kernels.values()))
        _validate_grades(settings)
    except CudalintError as error:
        raise CudalintError(f"{settings.path}: {error}") from None
    _validate(overrides, [overrides.block])
    chosen = overrides.select
    if chosen is None:
        usual = {*RULE_NAMES} - OFF_BY_DEFAULT
        chosen = tuple(
            {*(usual if settings.select is None else settings.select)} - {*settings.ignore}
        )
    arch = overrides.arch or (settings.arch if settings.gives_arch else None)
    return Options(
        tuple(name for name in RULE_NAMES if name in chosen and name not in overrides.ignore),
        tuple(map(os.path.abspath, overrides.include + settings.include)),
        settings.defines + overrides.defines,
        overrides.compute_capability
        or (ARCHITECTURES[_plain_arch(arch)].compute_capability if arch else None),
        overrides.block,
        settings.kernels,
        settings,
    )


def _validate(given: Settings | Overrides, blocks: Iterable[Shape | None]) -> None:
    _require_rules([*(given.select or ()), *given.ignore])
    if given.arch is not None and _plain_arch(given.arch) not in ARCHITECTURES:
        if re.fullmatch(r"sm_[1-6]\d", given.arch):
            raise CudalintError(f"`{given.arch}` is too old; give sm_70, which is the oldest known")
        raise unknown_name("architecture", given.arch, ARCHITECTURES)
    for define in given.defines:
        if not DEFINITION.fullmatch(define):
            raise CudalintError(f"`{define}` is not a definition; write NAME or NAME=VALUE")
    for x, y, z in filter(None, blocks):
        if not is_valid_block((x, y, z)):
            raise CudalintError(
                f"no GPU runs a block of {x}x{y}x{z}: the limits are 1024 threads, and 64 along z"
            )


def _validate_grades(settings: Settings) -> None:
    ignored = (name for names in settings.per_file_ignores.values() for name in names)
    _require_rules([*settings.severity, *settings.thresholds, *ignored])
    for severity in settings.severity.values():
        if severity not in SEVERITIES:
            raise unknown_name("severity", severity, SEVERITIES)
    for rule, threshold in settings.thresholds.items():
        if rule not in MEASURES:
            raise CudalintError(f"`{rule}` has no threshold; only {' and '.join(MEASURES)} do")
        if not threshold >= MEASURES[rule].least:
            raise CudalintError(f"the threshold of `{rule}` must be {MEASURES[rule].least} or more")


def _require_rules(names: Iterable[str]) -> None:
    for name in names:
        if name not in RULE_NAMES:
            raise unknown_name("rule", name, RULE_NAMES)


def _plain_arch(name: str) -> str:
    """`sm_90a` and `sm_100f` have the limits of their base architectures."""
    return name.rstrip("af")
