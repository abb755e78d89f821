"""Reusing a file's report, for as long as nothing that it came from has changed.

An entry has a fingerprint of each file that was read for it, and the texts that the whole project
was searched for. Any other file that has changed since must still hold none of those texts.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from cudalint.api.report import Report, from_lists
from cudalint.api.targets import Elsewhere, Target
from cudalint.errors import CudalintError
from cudalint.project.includes import COMPUTED_INCLUDE
from cudalint.project.index import Index, Trail
from cudalint.project.listing import KERNEL_MACRO
from cudalint.project.store import Store, cache_folder, digest

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SECOND = 10**9
_CLOCK_TICK = _SECOND // 50


class Cache:
    def __init__(self, shown: Mapping[str, str], started: int) -> None:
        """`shown` is as for `check_file`. No file was read before `started`, in nanoseconds."""
        self._shown = shown
        self._started = started
        self._store = Store(cache_folder())
        self._stamps = cache(self._stamps_of)
        self._changes = cache(self._changes_since)
        self._fingerprint = cache(_fingerprint_of)
        self._project_key = cache(_project_key_of)
        self._listed: set[str] = set()

    def get(self, target: Target) -> Report | None:
        entry = self._store.get(self._key(target))
        try:
            return from_lists(entry["report"]) if entry and self._holds(entry, target) else None
        except (CudalintError, LookupError, TypeError, ValueError, AttributeError):
            return None

    def put(self, target: Target, report: Report, trail: Trail) -> None:
        if any(self._stamp(path) is None for path in trail.files):
            return
        paths, listing = sorted(trail.files), ""
        if trail.texts:
            listing, stamps = self._stamps(target.project)
            if listing not in self._listed:
                self._listed.add(listing)
                self._store.put(listing, stamps)
        entry = {"files": paths, "texts": sorted(trail.texts), "listing": listing, "report": report}
        if any(COMPUTED_INCLUDE.search(target.project.sources[each].data) for each in paths):
            # There is no telling which new file an `#include MACRO` would lead to.
            entry["all_files"] = digest(target.project.listing.files)
        self._store.put(self._key(target), entry | {"digest": self._digest(target, paths)})

    def _key(self, target: Target) -> str:
        return digest(self._project_key(target.project), target.path, target.shown, target.options)

    def _digest(self, target: Target, paths: list[str]) -> str:
        project, elsewhere = target.project, Elsewhere(target, self._shown)
        own = [(self._fingerprint(project, each), self._shown.get(each)) for each in paths]
        return digest(own, [each in elsewhere for each in project.reached_from(target.path)])

    def _holds(self, entry: Any, target: Target) -> bool:
        if entry["digest"] != self._digest(target, entry["files"]):
            return False
        if "all_files" in entry and entry["all_files"] != digest(target.project.listing.files):
            return False
        if not entry["texts"]:
            return True
        changed = self._changes(target.project, entry["listing"]).difference(entry["files"])
        texts = list(map(os.fsencode, entry["texts"]))
        for data in (target.project.sources[path].data for path in changed):
            if any(text in data for text in texts) or KERNEL_MACRO.search(data):
                return False
        return True

    def _changes_since(self, project: Index, listing: str) -> set[str]:
        current, stamps = self._stamps(project)
        former = stamps if listing == current else self._store.get(listing) or {}
        return {path for path, stamp in stamps.items() if not stamp or former.get(path) != stamp}

    def _stamps_of(self, project: Index) -> tuple[str, dict[str, str | None]]:
        stamps = {path: self._stamp(path) for path in project.listing.files}
        return digest(stamps), stamps

    def _stamp(self, path: str) -> str | None:
        """None if it may have changed during this run."""
        try:
            status = os.stat(path)
        except OSError:
            return "missing"
        changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
        tick = _CLOCK_TICK if changed % _SECOND else 2 * _SECOND
        if self._started - tick <= changed <= time.time_ns() + tick:
            return None
        return f"{status.st_size} {status.st_mtime_ns} {changed} {status.st_ino}"


def _fingerprint_of(project: Index, path: str) -> str:
    """A header that has appeared, or gone, changes where an `#include` leads."""
    return digest(project.sources[path].encoded, project.includes_of(path), project.own_flags(path))


def _project_key_of(project: Index) -> str:
    return digest(_code_digest(), os.getcwd(), project.root, project.database.text)


@cache
def _code_digest() -> str:
    """The version's number is not enough, since an install from git may be of any commit."""
    return digest(sys.version, list(_package_files(_PACKAGE)))


def _package_files(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if not entry.is_dir():
            yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _package_files(entry.path)
