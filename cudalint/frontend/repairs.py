"""Edits to the text that clang sees, so that one flaw does not cost more than it must.

Every edit keeps the length of the file, so spans still point into the user's own text.
"""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.parse import INCLUDE_FOLDER, Parse, is_stubbed
from cudalint.source import Sources, Span
from cudalint.source.lexing import blank, code_only, list_items

_SPACED_LAUNCH = re.compile(rb"(<[ \t]*<[ \t]*<)[^;{}]*?(>[ \t]*>[ \t]*>)(?=\s*\()")
_LAUNCH = re.compile(rb"(?<![\w:])([\w:]+\s*(?:<[^;{}()]*?>\s*)?)<<<([^;]*?)>>>\s*\(", re.ASCII)
_TORCH_HEADER = re.compile(rb"include *<((?:ATen|c10|THC|torch)/[\w/]+\.\w+)>")
"""There are far too many to list as aliases."""
_TORCH_STUB = b"#include <torch/extension.h>\n"

SALVAGED_LAUNCH = "$"
"""The prelude's function of this name takes a kernel, a grid and a block."""


class Repair(NamedTuple):
    path: str
    start: int
    text: bytes


class PatchedText:
    """The files that clang is to read differently from what is on disk."""

    def __init__(self, sources: Sources) -> None:
        self.overlays: dict[str, bytes] = {}
        self._sources = sources
        self._prepared: set[str] = set()
        self.prepare([path for path, source in sources.items() if source.is_draft])

    def __getitem__(self, path: str) -> bytes:
        return self.overlays.get(path) or self._sources[path].data

    def prepare(self, paths: Iterable[str]) -> bool:
        """Makes the repairs that need no parse. Says whether any file changed."""
        changed = False
        for path in set(paths) - self._prepared:
            self._prepared.add(path)
            if self._sources[path].transcoded or self._sources[path].is_draft:
                self.overlays[path] = self[path]
                changed = True
            for header in _TORCH_HEADER.findall(self[path]):
                if not is_stubbed(name := os.fsdecode(header)):
                    self.overlays[os.path.join(INCLUDE_FOLDER, name)] = _TORCH_STUB
                    changed = True
            changed |= self.apply(_join_launch_brackets(path, self[path]))
        return changed

    def apply(self, repairs: Iterable[Repair]) -> bool:
        changed = False
        for path, start, text in list(repairs):
            before = self[path]
            self.overlays[path] = before[:start] + text + before[start + len(text) :]
            changed |= self.overlays[path] != before
        return changed


def _join_launch_brackets(path: str, data: bytes) -> Iterator[Repair]:
    """nvcc accepts `k << <grid, block >> > ()`, as some editors format it. Clang does not."""
    if b"<< <" not in data and b"< <" not in data and b">> >" not in data:
        return
    for launch in _SPACED_LAUNCH.finditer(code_only(data)):
        for group, brackets in ((1, b"<<<"), (2, b">>>")):
            if launch[group] != brackets:
                yield Repair(path, launch.start(group), brackets.ljust(len(launch[group])))


def salvage_launches(losses: Iterable[Span], text: PatchedText) -> Iterator[Repair]:
    """One bad argument drops a launch, as does a size in braces.

    So `k<<<grid, block>>>(...)` becomes `$(k,grid, block)`.
    """
    for path, start, end in losses:
        if b"<<<" not in text[path][start:end]:
            continue
        code = code_only(text[path])
        for launch in _LAUNCH.finditer(code, start, end):
            sizes = list_items(code, *launch.span(2))[:2]
            close = list_items(code, launch.end(), len(code))[-1][1]
            kept = code[launch.start(2) : sizes[-1][1]]
            call = b"%s(%s,%s)" % (SALVAGED_LAUNCH.encode(), launch[1], kept)
            yield Repair(path, launch.start(), call + blank(code[sizes[-1][1] + 1 : close + 1]))


def mask_instantiation_errors(
    parse: Parse, templates: list[Span], text: PatchedText
) -> Iterator[Repair]:
    """An error in an instantiation costs the whole body; one in the template itself, a statement.

    So each failing expression is overwritten with an unknown name, which fails in the template.
    A broken declaration costs the whole body wherever it fails, and is erased.
    """
    places = {
        (place, bool(error.instantiated_from))
        for error in parse.errors
        for place in (error.span, *error.instantiated_from)
        if any(template.contains(place) for template in templates)
    }
    for place, is_in_instance in sorted(places):
        if culprit := _culprit(parse, parse.root, place):
            span = parse.span(culprit)
            spaces = blank(text[span.path][span.start : span.end])
            if culprit.kind == kinds.DECLARATION:
                yield Repair(span.path, span.start, spaces)
            elif is_in_instance:
                yield Repair(span.path, span.start, re.sub(rb"^ +", _unknown_name, spaces))


def _unknown_name(spaces: re.Match[bytes]) -> bytes:
    return b"$" * len(spaces[0])


def _culprit(parse: Parse, scope: Cursor, place: Span) -> Cursor | None:
    """The full expression at `place` or, failing that, the declaration statement."""
    for child in clang.children(scope):
        if clang.in_system_header(clang.location(child)) or not parse.span(child).contains(place):
            continue
        if child.kind in kinds.EXPRESSIONS:
            return child
        if found := _culprit(parse, child, place):
            return found
        if child.kind == kinds.DECLARATION:
            return child
    return None
