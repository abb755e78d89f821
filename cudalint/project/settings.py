"""`cudalint.toml`, or `[tool.cudalint]` in `pyproject.toml`."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from cudalint.errors import CudalintError, unknown_name
from cudalint.project.paths import matches
from cudalint.source import read_text

FORMAT_VERSION = 1

_DEFAULT_ARCH = "sm_90"

_KEYS = (
    *("version", "select", "ignore", "severity", "thresholds", "per-file-ignores", "exclude"),
    *("build", "include", "defines", "arch", "fast-math", "kernels"),
)
_KERNEL_KEYS = ("block", "template-arguments", "grid", "shared", "args")

Shape = tuple[int, int, int]
SETTINGS_FILES = ("cudalint.toml", "pyproject.toml")


class KernelSettings(NamedTuple):
    block: Shape | None = None
    grid: Shape | None = None
    shared: int | None = None
    args: Mapping[str, str] = {}
    """As they would be written after `--arg NAME=`."""
    template_arguments: tuple[str, ...] = ()
    """For each instantiation, what stands between its angle brackets."""


class Settings(NamedTuple):
    path: str = ""
    """The file that they were read from, if any."""
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    arch: str = _DEFAULT_ARCH
    exclude: tuple[str, ...] = ()
    kernels: Mapping[str, KernelSettings] = {}
    gives_arch: bool = False
    """Then `arch` wins over the build's."""
    build: str | None = None
    fast_math: bool | None = None
    severity: Mapping[str, str] = {}
    thresholds: Mapping[str, float] = {}
    per_file_ignores: Mapping[str, tuple[str, ...]] = {}

    @property
    def choice_of_rules(self) -> object:
        return self.select, self.ignore, self.severity, self.thresholds, self.per_file_ignores

    def excludes(self, path: str) -> bool:
        return any(matches(pattern, path, os.path.dirname(self.path)) for pattern in self.exclude)

    def ignores(self, rule: str, path: str) -> bool:
        """Whether `per-file-ignores` does."""
        patterns = (pattern for pattern, rules in self.per_file_ignores.items() if rule in rules)
        return any(matches(x, os.path.realpath(path), os.path.dirname(self.path)) for x in patterns)


class SettingsFinder:
    """Finds the nearest settings for a folder, reading each file once."""

    def __init__(self) -> None:
        self._found: dict[str, Settings] = {}

    def for_folder(self, folder: str) -> Settings:
        if folder not in self._found:
            parent = os.path.dirname(folder)
            own = _read_folder(folder)
            self._found[folder] = own or (
                Settings() if parent == folder else self.for_folder(parent)
            )
        return self._found[folder]


def parse_shape(written: object) -> Shape:
    """From `256`, `[32, 8]`, `"32,8"` or `"32x8"`."""
    extents: list[Any] = list(written) if isinstance(written, list | tuple) else [written]
    if isinstance(written, str):
        parts = re.split("[,x]", written)
        extents = [int(part) if re.fullmatch(r" *[0-9]{1,10} *", part) else part for part in parts]
    if not 1 <= len(extents) <= 3 or any(type(each) is not int or each < 1 for each in extents):
        raise CudalintError(f"`{written}` is not a shape; give one to three positive integers")
    x, y, z = (*extents, 1, 1)[:3]
    return x, y, z


def _read_folder(folder: str) -> Settings | None:
    for name in SETTINGS_FILES:
        path = os.path.join(folder, name)
        try:
            if os.path.isfile(path) and (table := _read_table(path)) is not None:
                return _settings(path, table)
        except CudalintError as error:
            raise CudalintError(f"{path}: {error}") from None
    return None


def _read_table(path: str) -> object:
    is_shared = os.path.basename(path) == "pyproject.toml"
    text = read_text(path)
    if is_shared and "cudalint" not in text:
        return None
    import tomllib  # Its import would show in the time to check a file with no settings.

    try:
        document = tomllib.loads(re.sub(r"\r+\n?", "\n", text))
    except (ValueError, RecursionError) as error:
        raise CudalintError(f"not valid TOML: {error}") from None
    return _table(document.get("tool", {}), "tool").get("cudalint") if is_shared else document


def _settings(path: str, written: object) -> Settings:
    version = _table(written, "tool.cudalint").get("version", FORMAT_VERSION)
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise CudalintError(f"`version` is {version!r}, but this cudalint reads {FORMAT_VERSION}")
    table = _table(written, "tool.cudalint", _KEYS)
    arch, build = table.get("arch", _DEFAULT_ARCH), table.get("build", "")
    if not isinstance(build, str) or "\0" in build:
        raise CudalintError("`build` must be the path of a folder with compile_commands.json")
    if not isinstance(arch, str):
        raise CudalintError('`arch` must be a string, such as "sm_90"')
    if not isinstance(table.get("fast-math", False), bool):
        raise CudalintError("`fast-math` must be true or false")
    kernels = {
        name: _table(entry, f"kernels.{name}", _KERNEL_KEYS)
        for name, entry in _table(table.get("kernels", {}), "kernels").items()
    }
    folder = os.path.dirname(path)
    ignores = _table(table.get("per-file-ignores", {}), "per-file-ignores")
    return Settings(
        path,
        _strings(table, "select") if "select" in table else None,
        _strings(table, "ignore"),
        tuple(os.path.join(folder, each) for each in _strings(table, "include")),
        _strings(table, "defines"),
        arch,
        _strings(table, "exclude"),
        {name: _kernel_settings(entry, folder) for name, entry in kernels.items()},
        "arch" in table,
        os.path.join(folder, build) if build else None,
        table.get("fast-math"),
        _table_of(table, "severity", (str,), "a string"),
        _table_of(table, "thresholds", (int, float), "a number"),
        {pattern: _strings(ignores, pattern) for pattern in ignores},
    )


def _kernel_settings(table: dict[str, Any], folder: str) -> KernelSettings:
    block, grid = (parse_shape(table[key]) if key in table else None for key in ("block", "grid"))
    shared = table.get("shared")
    if shared is not None and (type(shared) is not int or shared < 0):
        raise CudalintError("`shared` must be a number of bytes")
    arguments = dict(_arguments(table.get("args", {}), "", folder))
    instances = _strings(table, "template-arguments")
    for each in instances:
        if re.search(r"[;#\r\n]|/[/*]", each):
            raise CudalintError(f'`{each}` is not a list of template arguments, as "float, 32" is')
    return KernelSettings(block, grid, shared, arguments, instances)


def _arguments(table: object, prefix: str, folder: str) -> Iterator[tuple[str, str]]:
    for key, value in _table(table, "args").items():
        if isinstance(value, dict):  # TOML reads `size.x = 4` as a table.
            yield from _arguments(value, f"{prefix}{key}.", folder)
        elif isinstance(value, str):
            yield prefix + key, os.path.join(folder, value) if value.endswith(".npy") else value
        else:
            yield prefix + key, str(value).lower()


def _table(value: object, name: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CudalintError(f"`{name}` must be a table")
    for key in value:
        if keys is not None and key not in keys:
            raise unknown_name("setting", key, keys)
    return value


def _table_of(
    table: dict[str, Any], key: str, types: tuple[type, ...], kind: str
) -> dict[str, Any]:
    found = _table(table.get(key, {}), key)
    for name, value in found.items():
        if type(value) not in types:
            raise CudalintError(f"`{key}.{name}` must be {kind}")
    return found


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise CudalintError(f"`{key}` must be a list of strings")
    if any("\0" in each for each in value):
        raise CudalintError(f"`{key}` holds a null character")
    return tuple(value)
