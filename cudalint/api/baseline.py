"""A record of the findings that a project already has, so that only new ones are reported.

A finding is known by its file, rule, kernel and code, and never by its line.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from cudalint.api.report import Diagnostic, Report
from cudalint.errors import CudalintError
from cudalint.source import SourceFile, Sources, read_text
from cudalint.source.changes import replace_file
from cudalint.source.lexing import without_comments

FORMAT_VERSION = 1


class Entry(NamedTuple):
    path: str
    """From the baseline's folder, with forward slashes."""
    rule: str
    kernel: str
    severity: str
    code: str
    """What is marked, without spaces or comments."""
    context: str
    """The line that it starts on, likewise. It tells apart findings that are otherwise alike."""

    @property
    def identity(self) -> tuple[object, ...]:
        """A hint that has grown into a warning is new."""
        return self.rule, self.kernel, self.severity == "hint", self.code


class Baseline(NamedTuple):
    path: str
    entries: tuple[Entry, ...] = ()

    def new_in(self, report: Report) -> Report:
        fresh = self.new_among(report.diagnostics, Sources())
        return report._replace(diagnostics=fresh, baselined=len(report.diagnostics) - len(fresh))

    def new_among(self, found: Sequence[Diagnostic], sources: Sources) -> tuple[Diagnostic, ...]:
        """Each entry accounts for one finding. One whose file is gone may have moved to any."""
        entries = self.entries_for(found, sources)
        spare, waiting = Counter(self.entries), dict(enumerate(entries))
        exists = {each: os.path.exists(self.real_path(each)) for each in {x.path for x in spare}}
        keys: list[tuple[Callable[[Entry], object], bool]] = [
            (lambda each: (each.path, each.identity, each.context), True),
            (lambda each: (each.path, each.identity), True),
            (lambda each: each.identity, False),
        ]
        for key, is_in_place in keys:
            pool = defaultdict(list)
            for old in spare.elements():
                if exists[old.path] == is_in_place:
                    pool[key(old)].append(old)
            for position, entry in list(waiting.items()):
                if matching := pool[key(entry)]:
                    spare[matching.pop()] -= 1
                    del waiting[position]
        return tuple(found[position] for position in waiting)

    def entries_for(self, found: Iterable[Diagnostic], sources: Sources) -> list[Entry]:
        folder = os.path.dirname(os.path.realpath(self.path))
        files: dict[str, tuple[str, SourceFile]] = {}
        entries = []
        for each in found:
            if each.path not in files:
                path = os.path.realpath(each.path)
                files[each.path] = os.path.relpath(path, folder).replace(os.sep, "/"), sources[path]
            name, source = files[each.path]
            lines = [source.line(number) for number in range(each.line, each.end_line + 1)]
            text = "\n".join([*lines[:-1], lines[-1][: each.end_column - 1]])[each.column - 1 :]
            code, context = _bare(text), _bare(lines[0])
            entries.append(Entry(name, each.rule, each.kernel, each.severity, code, context))
        return entries

    def real_path(self, name: str) -> str:
        return os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(self.path)), name))


def read_baseline(path: str) -> Baseline:
    try:
        return Baseline(path, _entries_in(read_text(path)))
    except CudalintError as error:
        advice = "" if os.path.lexists(path) else "; make it with --write-baseline"
        raise CudalintError(f"{path}: {error}{advice}") from None


def write_baseline(
    path: str, report: Report, checked: Iterable[str], is_selected: Callable[[str], bool]
) -> int:
    """Keeps what the file has for paths and rules that were not checked. Returns its new size."""
    is_there = os.path.exists(path) and os.path.getsize(path)
    old = read_baseline(path) if is_there else Baseline(path)
    renewed = tuple(os.path.join(os.path.realpath(each), "") for each in checked)
    failed = tuple(os.path.join(os.path.realpath(each.path), "") for each in report.errors)
    sources = Sources()
    present = {each.identity for each in old.entries_for(report.diagnostics, sources)}

    def stays(entry: Entry) -> bool:
        path = old.real_path(entry.path)
        if not os.path.exists(path) and entry.identity in present:
            return False  # Its file was renamed.
        place = os.path.join(path, "")
        is_renewed = place.startswith(renewed) and not place.startswith(failed)
        return not (is_renewed and is_selected(entry.rule))

    kept = old._replace(entries=tuple(filter(stays, old.entries)))
    added = kept.entries_for(kept.new_among(report.diagnostics, sources), sources)
    entries = sorted([*kept.entries, *added])
    # A line for each, so that a diff of the file is easy to read and to merge.
    rows = ",".join(f"\n  {json.dumps(each._asdict())}" for each in entries)
    replace_file(path, f'{{"version": {FORMAT_VERSION}, "findings": [{rows}\n]}}\n'.encode())
    return len(entries)


def _entries_in(text: str) -> tuple[Entry, ...]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CudalintError(f"not a baseline, since it is not valid JSON: {error}") from None
    if not isinstance(document, dict) or "version" not in document:
        raise CudalintError("not a baseline, since it has no `version`")
    if document["version"] != FORMAT_VERSION:
        version = document["version"]
        raise CudalintError(f"`version` is {version!r}, but this cudalint reads {FORMAT_VERSION}")
    if not isinstance(document.get("findings"), list):
        raise CudalintError("not a baseline, since it has no list of `findings`")
    return tuple(_entry(number, each) for number, each in enumerate(document["findings"], 1))


def _entry(number: int, written: Any) -> Entry:
    for key in Entry._fields:
        if not isinstance(written, dict) or not isinstance(written.get(key), str):
            raise CudalintError(f"finding {number} needs a string as its `{key}`")
    return Entry(*(written[key] for key in Entry._fields))


def _bare(text: str) -> str:
    return "".join(without_comments(text.encode()).decode(errors="replace").split())
