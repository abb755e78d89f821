"""The prelude, parsed once for the many files that follow. That is half the time of most parses."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from cudalint.frontend import libclang as clang

_MOST_KEPT = 4

_descriptors: dict[tuple[str, ...], int] = {}


def precompiled(flags: Sequence[str]) -> str | None:
    """The path of the prelude as it is under these flags, if that has been made."""
    descriptor = _descriptors.get(tuple(flags))
    return None if descriptor is None else f"/proc/self/fd/{descriptor}"


def precompile(flags: Sequence[str], parse: Callable[[str], int | None]) -> None:
    """It is kept as an open file with no name, so nothing is left behind however we end."""
    if sys.platform != "linux" or precompiled(flags) or len(_descriptors) >= _MOST_KEPT:
        return
    from tempfile import TemporaryDirectory

    with suppress(OSError), TemporaryDirectory(prefix="cudalint-") as folder:
        if not os.path.isdir("/proc/self/fd") or not (unit := parse(os.devnull)):
            return
        path = os.path.join(folder, "prelude.pch")
        is_sound = not clang.diagnostic_count(clang.diagnostic_set(unit))
        is_saved = is_sound and clang.save_unit(unit, os.fsencode(path), 0) == 0
        clang.dispose_unit(unit)
        if is_saved:
            _descriptors[tuple(flags)] = os.open(path, os.O_RDONLY)
